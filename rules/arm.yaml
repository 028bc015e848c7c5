# 32-bit ARM and Thumb-2 in unified syntax, with VFP and NEON.
version: 1
name: arm
extends: gas
description: 32-bit ARM and Thumb-2, with VFP and NEON

detect:
  lines: [.eabi_attribute, .syntax unified, '.fpu ', .thumb, .code 16, .code 32, .fnstart]
  words: r# lr pc ip bx blx vldr* vstr* vmov.* vadd.* vmul.* it ite itt
  priority: 1

syntax:
  comments: '@ //'
  immediate_sigils: '#'
  symbol_after: ': ='
  register_suffixes: true
  # In hexadecimal, their immediate may be the encoding of a float.
  verbatim: vmov*.f* fconst*
  writeback: true

registers:
  integer:
    dwarf: '{0..12} 14'
    views: [{prefix: r, names: r0/a1 r1/a2 r2/a3 r3/a4 r4/v1 r5/v2 r6/v3 r7/v4 r8/v5 r9/sb/v6 r10/sl/v7 r11/fp/v8 r12/ip lr/r14}]
  # s0 and s1 make up d0; d0 and d1 make up q0.
  vector:
    packed: true
    dwarf: '{64..95}'
    views:
      - {prefix: s, names: 's{0..31}', lanes: 1}
      - {prefix: d, names: 'd{0..31}', lanes: 2}
      - {prefix: q, names: 'q{0..15}', lanes: 4}
fixed: sp/r13 pc/r15

convention:
  integers: r{0..3}
  floats: d{0..7}
  # Under soft float a double takes two integer registers.
  float_slots: 2
  chain: r12
  # Under soft float, a 128-bit vector fills r0 to r3.
  results: r{0..3} d{0..7}
  saved: r{4..11} d{8..15}
  linker: r12
  link: lr
  stack: sp
  frame: r7 r11

functions:
  # Thumb's indirect calls, before it had `blx`.
  - names: >-
      _call_via_r0 _call_via_r1 _call_via_r2 _call_via_r3 _call_via_r4 _call_via_r5 _call_via_r6
      _call_via_r7 _call_via_r8 _call_via_r9 _call_via_sl _call_via_fp _call_via_ip _call_via_lr
    opaque: true
  - {names: __aeabi_idiv __aeabi_uidiv __aeabi_idivmod __aeabi_uidivmod __aeabi_l2d __aeabi_ul2d __aeabi_l2f __aeabi_ul2f __aeabi_d2lz __aeabi_d2ulz, integers: 2}
  - {names: __aeabi_ldivmod __aeabi_uldivmod, integers: 4, writes: 'r{0..3} r12'}
  - {names: __aeabi_read_tp, reads: '', writes: r0 r12}
  # Their tables follow the call.
  - {names: __gnu_thumb1_case_uqi __gnu_thumb1_case_sqi __gnu_thumb1_case_uhi __gnu_thumb1_case_shi __gnu_thumb1_case_si __chkstk, opaque: true}

directives:
  frames: .fnstart .fnend .save .vsave .pad .setfp .movsp .unwind_raw
  function_end: .fnend
  define: .thumb_set
  uncommented: .symver
  preamble: .thumb_func .arch .fpu .arch_extension
  modes: [.thumb .arm .code, .syntax]

sections:
  handler_data: .handlerdata

macros:
  operands: >-
    lsl asl lsr asr ror rrx eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al sy st ish* osh* nsh* apsr* fpscr
  addresses: adr adrl plt got got_* gotoff gottpoff

suffixes:
  condition: {words: eq ne cs/hs cc/lo mi pl vs vc hi ls ge lt gt le, effect: conditional}
  flags: {words: s, effect: sets_flags}
  size: {words: b h sb sh t bt ht sbt sht}
  mode: {words: ia ib da db fd fa ed ea}
  then: {words: t e tt te et ee ttt tte tet tee ett ete eet eee}
  halves: {words: bb bt tb tt wb wt}
  lanes: {words: 8 16}

instructions:
  # Control. Any write to pc is a jump.
  - {names: bx, suffixes: condition, operands: 'k:lr', flow: return}
  - {names: mov, suffixes: condition, operands: 'w:pc k:lr', flow: return}
  - {names: pop, suffixes: condition, operands: 'w:pc', flow: return, traits: [ordered]}
  - {names: ldm, suffixes: mode condition, operands: 'r:sp w:pc', flow: return, traits: [ordered]}
  - {names: ldr, suffixes: condition, operands: 'w:pc r:sp r', flow: return}
  - {names: ldm, suffixes: mode condition, operands: 'r w:pc', flow: jump, traits: [ordered]}
  - {names: add, suffixes: condition, operands: 'w:pc r...', flow: switch}
  - {names: mov mvn ldr sub rsb adc sbc and orr eor bic lsl lsr asr ror, suffixes: flags condition, operands: 'w:pc r...', flow: jump}
  - {names: tbb tbh, suffixes: condition, operands: r, flow: switch}
  - {names: bx, suffixes: condition, operands: r, flow: jump}
  - {names: b, suffixes: condition, operands: x..., flow: jump}
  - {names: cbz cbnz, operands: r x, flow: branch}
  - {names: bl, suffixes: condition, operands: x..., flow: call}
  - {names: blx, suffixes: condition, operands: 'r:reg | x...', flow: call}
  - {names: udf trap bkpt, operands: r..., flow: trap}
  - {names: .inst, operands: 'r:0xdeff | r:0xdefe | r:0xe7f000f0 | r:0xe7ffdefe', flow: trap}
  - {names: svc swi, suffixes: condition, operands: r, passes: 'r{0..7}', writes: r0}
  - {names: it, suffixes: then, operands: x}
  - {names: nop yield wfe wfi sev dmb dsb isb clrex sevl csdb cpsid cpsie pld pldw pli mcr mcrr, suffixes: condition, operands: r...}
  - {names: cmp cmn tst teq msr, suffixes: condition, operands: r..., traits: [sets_flags]}

  # Loads and stores. `ldrd r4, [r0]` also writes r5.
  - {names: adr, suffixes: condition, operands: w x}
  - {names: ldr vldr, suffixes: size condition, operands: 'w r:mem r... | w x...', stem: ld}
  - {names: ldrd ldrexd ldaexd, suffixes: condition, operands: 'w w:reg r... | w2 r...', stem: ld}
  - {names: strd, suffixes: condition, operands: 'r r:reg r... | r2 r...'}
  - {names: ldrex ldaex lda, suffixes: size condition, operands: w r, stem: ld}
  - {names: strexd stlexd, suffixes: condition, operands: w r r r | w r2 r, stem: status}
  - {names: strex stlex, suffixes: size condition, operands: w r r, stem: status}
  - {names: str stl vstr, suffixes: size condition, operands: r...}
  - {names: push vpush, suffixes: condition, operands: r, traits: [ordered]}
  - {names: pop vpop, suffixes: condition, operands: w, stem: pop, traits: [ordered]}
  - {names: stm vstm, suffixes: mode condition, operands: r r, traits: [ordered]}
  - {names: ldm vldm, suffixes: mode condition, operands: r w, stem: ld, traits: [ordered]}

  # Integers. With two operands, the destination is the first source.
  - {names: mov, suffixes: flags condition, operands: 'w r:reg', traits: [copy]}
  - {names: mov movw, suffixes: flags condition, operands: w r..., stem: ''}
  - {names: movt bfi bfc, suffixes: condition, operands: rw r...}
  - names: add addw adc sub subw sbc rsb rsc and orr orn eor bic lsl asl lsr asr ror mul sdiv udiv
    suffixes: flags condition
    operands: rw r | rw r r:lsl | rw r r:lsr | rw r r:asr | rw r r:ror | w r r r...
  - {names: umull smull, suffixes: flags condition, operands: w w r r}
  - {names: umlal smlal umaal smlald smlaldx smlsld smlsldx, suffixes: halves flags condition, operands: rw rw r r}
  - {names: mvn neg rrx mla, suffixes: flags condition, operands: w r...}
  - names: >-
      mls clz rbit rev rev16 revsh ubfx sbfx uxtb uxth sxtb sxth uxtb16 sxtb16 ssat usat ssat16 usat16
      mrs smmla smmls smlad smladx smlsd usada8 smlsdx smmlar smmlsr
    suffixes: condition
    operands: w r...
  - names: >-
      uxtab uxtah sxtab sxtah uxtab16 sxtab16 pkhbt pkhtb sel qadd qsub qdadd qdsub uqadd uqsub sadd uadd
      ssub usub shadd uhadd shsub uhsub usad8 smmul smuad smuadx smusd smul smla crc32b crc32h crc32w
      crc32cb crc32ch crc32cw smmulr smusdx sasx ssax uasx usax qasx qsax uqasx uqsax shasx shsax uhasx uhsax
    suffixes: halves lanes condition
    operands: w r r r...
  - {names: mrc, suffixes: condition, operands: x x w x...}
  - {names: mrrc, suffixes: condition, operands: x x w w x}

  # VFP and NEON
  - {names: vmrs, suffixes: condition, operands: w x, traits: [sets_flags]}
  - {names: vmsr vcmp vcmpe, suffixes: condition, operands: r...}
  - {names: vmov, suffixes: condition, operands: 'w r:reg', stem: mov, traits: [copy]}
  - {names: vmov, suffixes: condition, operands: w r | w w r r, stem: ''}
  - {names: vmov, suffixes: condition, operands: 'w:vector r r | w w r', stem: mov, traits: [copy]}
  - {names: vld1 vld2 vld3 vld4, suffixes: condition, operands: w r..., stem: ld}
  - {names: vst1 vst2 vst3 vst4, suffixes: condition, operands: r...}
  - {names: vswp vtrn vuzp vzip, suffixes: condition, operands: rw rw}
  - names: >-
      vmla vmls vnmla vnmls vfma vfms vfnma vfnms vmlal vmlsl vqdmlal vqdmlsl vaba vabal vpadal vsra
      vrsra vsli vsri vbsl vbit vbif vtbx vcvtb vcvtt vsdot vudot aese aesd vcmla vqrdmlah vqrdmlsh
      sha1c sha1m sha1p sha1su0 sha1su1 sha256h sha256h2 sha256su0 sha256su1
    suffixes: condition
    operands: rw r...
  - names: >-
      vabs vneg vsqrt vmvn vdup vcvt vcvtr vcvta vcvtm vcvtn vcvtp vrinta vrintm vrintn vrintp vrintr
      vrintx vrintz vmovl vmovn vqmovn vqmovun vcls vclz vcnt vrev16 vrev32 vrev64 vrecpe vrsqrte vpaddl
      vqabs vqneg aesmc aesimc sha1h vcadd
    suffixes: condition
    operands: w r...
  - names: >-
      vadd vsub vmul vnmul vdiv vand vorr vorn veor vbic vmax vmin vmaxnm vminnm vabd vabdl vaddl vaddw
      vsubl vsubw vaddhn vsubhn vraddhn vrsubhn vhadd vrhadd vhsub vqadd vqsub vmull vqdmull vqdmulh
      vqrdmulh vpadd vpmax vpmin vrecps vrsqrts vshl vshll vshr vshrn vrshl vrshr vrshrn vqshl vqshlu
      vqrshl vqshrn vqshrun vqrshrn vqrshrun vceq vcge vcgt vcle vclt vacge vacgt vtst vtbl vseleq vselge
      vselgt vselvs
    suffixes: condition
    operands: rw r | w r r
  - {names: vext, suffixes: condition, operands: rw r r | w r r r}

effects:
  volatile: pc r15 rrx
  # In Thumb's older syntax, most instructions set the flags without saying so.
  unless: '^(?!.*unified).*\.(?:thumb|code\s+16)'
  conditionals: 'it*'
  conditions: eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le
  instructions:
    - names: ldr ldrb ldrh ldrsb ldrsh ldrd str strb strh strd
      endings: .n .w
      memory: ordered
      sized: true
      relative: true
    - {names: adr, endings: .n .w, relative: true}
    - {names: push pop vpush vpop, endings: .w .64, stack: true}
    - {names: ldm ldmia ldmib stm stmia stmib, memory: ordered}
    - {names: vldr vstr, endings: .32 .64, memory: ordered, sized: true, relative: true}
    - names: >-
        mov movw movt mvn add addw sub subw rsb and orr orn eor bic lsl lsr asr ror mul mla mls
        umull smull umlal smlal smulbb clz rev rev16 rbit sxtb sxth uxtb uxth uxtab uxtah sxtab
        sxtah ubfx sbfx bfi bfc
      endings: .n .w
    - {names: vmov vadd vsub vmul vdiv vmla vmls vfma vneg vabs vsqrt, endings: .f32 .f64 .i32 .i64 .32}
    - {names: 'vcvt.*'}
    - {names: cmp cmn adds subs rsbs negs, endings: .n .w, flags: write}
    - {names: adc sbc rsc, endings: .n .w, flags: read}
    - names: tst teq movs mvns ands orrs orns eors bics lsls lsrs asrs rors muls
      endings: .n .w
      flags: partial
    - {names: adcs sbcs rscs, endings: .n .w, flags: update}
    - {names: 'it*', flags: read}
    - {names: cbz cbnz, barrier: true}

branches:
  jump: b
  opposites:
    - beq beq.n beq.w / bne bne.n bne.w
    - bcs bhs bcs.n bhs.n bcs.w bhs.w / bcc blo bcc.n blo.n bcc.w blo.w
    - bmi bmi.n bmi.w / bpl bpl.n bpl.w
    - bvs bvs.n bvs.w / bvc bvc.n bvc.w
    - bhi bhi.n bhi.w / bls bls.n bls.w
    - bge bge.n bge.w / blt blt.n blt.w
    - bgt bgt.n bgt.w / ble ble.n ble.w
    - cbz / cbnz

analysis:
  stack:
    pointer: sp
    frame_pointers: r7 r11
    word: 4
    moves: mov movs movw
    adds: add adds addw addeq addne addcs addcc addhs addlo addhi addls addge addlt addgt addle addmi addpl
    subtracts: sub subs subw
    aligns: bic bfc
    compares: cmp
    pushes: push* vpush* stmdb* stmfd* vstmdb*
    pops: pop* vpop* ldm* vldm*
    stores: st* vst*
    transfers: ldr ldrb ldrh ldrd vldr str strb strh strd vstr
  register_bytes: {r s pc: 4, d: 8, q: 16}
  widths:
    - {names: ldrb* ldrsb* strb*, bytes: 1}
    - {names: ldrh ldrsh strh, bytes: 2}
    - {names: ldrd* strd*, bytes: 8}
  vectors:
    - {names: q#, bits: 128}
    - {names: d#, bits: 64}
  scalar: '*.f64* vldr* vstr* vldm* vstm* vpush* vpop* vmov vmov.i64'

variants:
  - name: hardfloat
    detect:
      lines: ['.eabi_attribute 28, 1', '.eabi_attribute 28,1']
      unlisted: true
    convention:
      results: r0 r1 d{0..7}
    examples:
      - same: the third and the fourth register hold no result
        a: "f:\n ldr r2, [r0]\n str r2, [r1]\n bx lr"
        b: "f:\n ldr r3, [r0]\n str r3, [r1]\n bx lr"

examples:
  - same: two opposite conditional writes make one new value
    a: "f:\n ldr r2, [r0]\n cmp r2, #0\n ite eq\n moveq r2, #4\n movne r2, #9\n str r2, [r1]\n bx lr"
    b: "f:\n ldr r12, [r0]\n cmp r12, #0\n ite eq\n moveq r2, #4\n movne r2, #9\n str r2, [r1]\n bx lr"
  - differ: one conditional write keeps the old value
    a: "f:\n ldr r2, [r0]\n cmp r2, #0\n it eq\n moveq r2, #4\n str r2, [r1]\n bx lr"
    b: "f:\n ldr r3, [r0]\n cmp r3, #0\n it eq\n moveq r2, #4\n str r2, [r1]\n bx lr"
  - differ: opposite conditions on different flags
    a: "f:\n ldr r2, [r0]\n cmp r2, #0\n moveq r2, #4\n cmpeq r1, #0\n movne r2, #9\n str r2, [r1]\n bx lr"
    b: "f:\n ldr r2, [r0]\n cmp r2, #0\n moveq r3, #4\n cmpeq r1, #0\n movne r2, #9\n str r2, [r1]\n bx lr"
  - differ: a list is loaded in the order of the registers' numbers
    a: "f:\n ldm r0, {r2, r3}\n sub r0, r2, r3\n bx lr"
    b: "f:\n ldm r0, {r3, r2}\n sub r0, r3, r2\n bx lr"
  - differ: results in the third and the fourth register
    a: "f:\n movs r2, #1\n movs r3, #2\n bx lr"
    b: "f:\n movs r3, #1\n movs r2, #2\n bx lr"
  - same: a jump to an empty block above a constant pool
    a: "f:\n vldr d16, .LCPI0_0\n vstr d16, [r0]\n b .LBB0_1\n.LBB0_1:\n.LCPI0_0:\n .long 0, 1"
    b: "f:\n vldr d17, .LCPI0_0\n vstr d17, [r0]\n b .LBB0_1\n.LBB0_1:\n.LCPI0_0:\n .long 0, 1"
  - differ: the halves of a double register
    a: "f:\n vldr d16, [r0]\n vmov d15, d16\n vstr s30, [r1]\n bx lr"
    b: "f:\n vldr d16, [r0]\n vmov d15, d16\n vstr s31, [r1]\n bx lr"
  - same: a pair that is spelled by its first register
    a: "f:\n push {r4, r5}\n ldrd r4, [r0]\n sub r0, r4, r5\n pop {r4, r5}\n bx lr"
    b: "f:\n push {r6-r7}\n ldrd r6, r7, [r0]\n sub r0, r6, r7\n pop {r6-r7}\n bx lr"
  - differ: a function called by its alias overwrites a value that the caller keeps
    a: "g:\n ldr r2, [r0]\n str r2, [r1]\n bx lr\n .thumb_set g.localalias,g\nf:\n push {r4, lr}\n bl g.localalias\n str r3, [r1]\n pop {r4, pc}"
    b: "g:\n ldr r3, [r0]\n str r3, [r1]\n bx lr\n .thumb_set g.localalias,g\nf:\n push {r4, lr}\n bl g.localalias\n str r3, [r1]\n pop {r4, pc}"
  - differ: the arguments of a jump through a callee-saved register
    a: "f:\n ldr r0, [r2]\n ldr r1, [r3]\n cmp r0, r1\n bx r4"
    b: "f:\n ldr r1, [r2]\n ldr r0, [r3]\n cmp r1, r0\n bx r4"
  - differ: the last word of a vector result under soft float
    a: "f:\n ldr r3, [r0]\n str r3, [r1]\n bx lr"
    b: "f:\n ldr r12, [r0]\n str r12, [r1]\n bx lr"
