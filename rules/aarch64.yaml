# AArch64, with NEON and SVE, in the GNU and Apple spellings.
version: 1
name: aarch64
extends: gas
description: AArch64, with NEON and SVE

detect:
  lines: ['.arch armv8', '.arch armv9', .xword]
  data: [',@object // @', " ; @"]
  words: x# w# xzr wzr v#.* z#.* ldp stp adrp csel cset fmov fadd fmul fsub fdiv fmadd b.* tbz tbnz
  # SPARC has .xword too.
  unless: '%o# %i# %g#'

syntax:
  comments: //
  register_suffixes: true
  immediate_sigils: '#'
  symbol_after: ':'
  writeback: true
  # In hexadecimal, their immediate is the encoding of a float.
  verbatim: fmov* fcpy fdup
  merging: /m
  keywords: mul vl z m

registers:
  integer:
    dwarf: '{0..28} 30'
    views:
      - {prefix: x, names: 'x{0..15} x16/ip0 x17/ip1 x{18..28} x30/lr'}
      - {prefix: w, names: 'w{0..28} w30'}
  # Lanes: the low 64 bits, which are all that a callee saves, and the rest.
  vector:
    lanes: 2
    dwarf: '{64..95}'
    views:
      - {prefix: v, names: 'v{0..31}'}
      - {prefix: z, names: 'z{0..31}'}
      - {prefix: q, names: 'q{0..31}'}
      - {prefix: d, names: 'd{0..31}', lanes: 1, clears: true}
      - {prefix: s, names: 's{0..31}', lanes: 1, clears: true}
      - {prefix: h, names: 'h{0..31}', lanes: 1, clears: true}
      - {prefix: b, names: 'b{0..31}', lanes: 1, clears: true}
  predicate:
    views:
      - {prefix: p, names: 'p{0..15}'}
      - {prefix: pn, names: 'pn{0..15}'}
fixed: sp wsp xzr wzr x29/fp w29

convention:
  integers: x{0..7}
  floats: v{0..7}
  # The address of a large result, and SVE's predicates.
  hidden: x8 p{0..3}
  results: x0 x1 v{0..3} p0
  saved: x{19..28} d{8..15}
  # The vector conventions, which `.variant_pcs` announces.
  variant_saved: v{8..23} p{4..15}
  # The platform's register, and gcc's static chain.
  reserved: x18
  linker: x16 x17
  link: x30
  stack: sp x29

functions:
  - {names: ___chkstk_darwin __chkstk __chkstk_darwin, opaque: true}

directives:
  data: {.tlsdesccall: 0}
  variant: .variant_pcs

macros:
  operands: >-
    lsl lsr asr ror msl uxt* sxt* eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al mul vl vl# all z m
    c j jc sy ld st ish* osh* nsh* pld* pst* pli* nzcv fpcr fpsr *_el#
  addresses: adr adrp
  asides: AARCH64_VALID_*_TARGET BTI_C BTI_J
  instructions: AARCH64_SIGN_LINK_REGISTER AARCH64_VALIDATE_LINK_REGISTER

suffixes:
  condition: {words: eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al}
  size: {words: b h sb sh sw w d q}
  ordering: {words: a l al}
  upper: {words: '2'}
  half: {words: b t}
  sign: {words: s u}

instructions:
  # Control
  - {names: ret retaa retab, passes: x30, flow: return}
  - {names: ret, operands: r, flow: return}
  - {names: b bc, with: eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al none any first nfrst last nlast pmore plast tcont tstop, operands: x..., flow: branch}
  - {names: b, operands: x..., flow: jump}
  - {names: b, suffixes: condition, operands: x..., flow: branch}
  - {names: cbz cbnz, operands: r x, flow: branch}
  - {names: tbz tbnz, operands: r r x, flow: branch}
  # `bti c` accepts a jump only through these two.
  - {names: br, operands: 'k:x16 | k:x17', flow: jump}
  - {names: braa brab braaz brabz, operands: 'k:x16 r... | k:x17 r...', flow: jump}
  - {names: br braa brab braaz brabz, operands: r..., flow: jump}
  - {names: bl, operands: x..., flow: call}
  - {names: blr blraa blrab blraaz blrabz, operands: r..., flow: call}
  - {names: brk udf hlt, operands: r, flow: trap}
  - {names: svc, operands: r, passes: 'x{0..8} x16', writes: x0}
  # The calls that find a thread's variable keep every argument.
  - {names: .tlsdesccall, operands: x, passes: 'x{1..8} v{0..7}'}
  - {names: ldr, operands: 'w r:TLVPPAGEOFF', passes: 'x{1..8} v{0..7}', stem: tls}
  - {names: paciasp autiasp pacibsp autibsp xpaclri paciaz autiaz pacibz autibz, reads: x30, writes: x30}
  - {names: aarch64_sign_link_register aarch64_validate_link_register, reads: x30, writes: x30}
  - {names: pacia1716 pacib1716 autia1716 autib1716, reads: x16 x17, writes: x17}
  - {names: hint, operands: 'r:25 | r:27 | r:29 | r:31 | r:7', reads: x30, writes: x30}
  - {names: hint, operands: 'r:32 | r:34 | r:36 | r:38 | r:20'}
  - {names: nop yield wfe wfi sev sevl dmb dsb isb clrex bti csdb ssbb pssbb sb prfm prfum prf msr dc ic tlbi esb dgh rmif setf8 setf16 cfinv stgp setffr wrffr, suffixes: size, operands: r...}

  # Loads and stores
  - {names: adr adrp, operands: 'w r:mem | w x...'}
  - {names: ldr ldrsw, operands: 'w r:mem r... | w x...', stem: ld}
  - {names: ldr ldur ldtr ldar ldapr ldapur ldlar ldxr ldaxr ldraa ldrab, suffixes: size, operands: w r..., stem: ld}
  - {names: ldp ldpsw ldnp ldxp ldaxp, operands: w w r..., stem: ld}
  - {names: ld1 ld2 ld3 ld4 ld1r ld2r ld3r ld4r ld1rq ld1ro ldff1 ldnf1 ldnt1, suffixes: size, operands: w r..., stem: ld}
  - {names: str stur sttr stlr stlur stllr stp stnp st1 st2 st3 st4 stnt1 stg st2g stzg stz2g, suffixes: size, operands: r...}
  - {names: stxr stlxr stxp stlxp, suffixes: size, operands: w r..., stem: status}
  - {names: ldadd ldclr ldeor ldset ldsmax ldsmin ldumax ldumin swp, suffixes: ordering size, operands: r w r}
  - {names: stadd stclr steor stset stsmax stsmin stumax stumin, suffixes: ordering size, operands: r r}
  - {names: cas, suffixes: ordering size, operands: rw r r}
  - {names: casp, suffixes: ordering, operands: rw rw r r r}

  # Moves and comparisons
  - {names: mov fmov, operands: 'w r:reg', stem: mov, traits: [copy]}
  - {names: mov movi movz fmov, operands: w r..., stem: ''}
  - {names: cmp cmn tst ccmp ccmn fcmp fcmpe fccmp fccmpe ptest ctermeq ctermne, operands: r...}

  # The destination is also a source. So it is with a lane, and under /m.
  - {names: orr bic, operands: 'rw r:const | rw r:const r:const'}
  - names: >-
      movk bfi bfc bfm bfxil ins insr bsl bit bif sli sri ssra usra srsra ursra saba uaba sadalp uadalp
      suqadd usqadd mla mls fmla fmls fcmla sqrdmlah sqrdmlsh sdot udot usdot sudot bfdot cdot cmla
      smmla ummla usmmla bfmmla fmmla tbx aese aesd sha1c sha1m sha1p sha1su0 sha1su1 sha256h sha256h2
      sha256su0 sha256su1 sha512h sha512h2 sha512su0 sha512su1 pacia pacib pacda pacdb paciza pacizb
      autia autib autda autdb autiza autizb xpaci xpacd ldg xtn2 sqxtn2 uqxtn2 sqxtun2 shrn2 rshrn2
      sqshrn2 uqshrn2 sqrshrn2 uqrshrn2 sqshrun2 sqrshrun2 addhn2 raddhn2 subhn2 rsubhn2 fcvtn2 fcvtxn2
      bfcvtn2 shrnt rshrnt sqxtnt uqxtnt sqxtunt addhnt subhnt eorbt eortb sqshrnt uqshrnt sqrshrnt
      uqrshrnt sqshrunt sqrshrunt raddhnt rsubhnt fcvtnt bfcvtnt sqrdcmlah sqdmlalbt sqdmlslbt sm3partw1
      sm3partw2 sm3tt1a sm3tt1b sm3tt2a sm3tt2b sm4e
    operands: rw r...
  - {names: smlal smlsl umlal umlsl sqdmlal sqdmlsl sabal uabal fmlal fmlsl bfmlal adcl sbcl, suffixes: upper half, operands: rw r...}
  - {names: inc dec sqinc sqdec uqinc uqdec incp decp sqincp sqdecp uqincp uqdecp, suffixes: size, operands: rw r...}

  # The destination is only written.
  - names: >-
      add adds sub subs adc adcs sbc sbcs neg negs ngc ngcs and ands orr orrs orn eor eors eon bic bics
      mvn mvni movn movs lsl lsr asr ror lslv lsrv asrv rorv mul mneg madd msub smaddl smsubl umaddl
      umsubl smnegl umnegl smulh umulh sdiv udiv sxtb sxth sxtw uxtb uxth uxtw sbfx ubfx sbfiz ubfiz
      sbfm ubfm extr cls clz ctz rbit rev rev16 rev32 rev64 csel csinc csinv csneg cset csetm cinc cinv
      cneg crc32b crc32h crc32w crc32x crc32cb crc32ch crc32cw crc32cx mrs irg gmi addg subg pacga
      fadd fsub fmul fmulx fdiv fnmul fmadd fmsub fnmadd fnmsub fabs fabd fneg fsqrt fmax fmin fmaxnm
      fminnm fcsel fcvt fcvtn fcvtxn bfcvt bfcvtn fjcvtzs scvtf ucvtf frinta frinti frintm frintn frintp
      frintx frintz frint32x frint32z frint64x frint64z frecpe frecps frecpx frsqrte frsqrts fcadd faddp
      fmaxp fminp fmaxnmp fminnmp fmaxv fminv fmaxnmv fminnmv fcmeq fcmge fcmgt fcmle fcmlt facge facgt
      abs cnt not dup ext tbl umov smov zip1 zip2 uzp1 uzp2 trn1 trn2 addp addv cmeq cmge cmgt cmhi cmhs
      cmle cmlt cmtst shl sshl ushl srshl urshl sshr ushr srshr urshr sqshl uqshl sqshlu sqrshl uqrshl
      smax smin umax umin smaxp sminp umaxp uminp smaxv sminv umaxv uminv sabd uabd shadd uhadd srhadd
      urhadd shsub uhsub sqadd uqadd sqsub uqsub sqabs sqneg sqdmulh sqrdmulh saddlp uaddlp saddlv uaddlv
      pmul urecpe ursqrte xtn sqxtn uqxtn sqxtun shrn rshrn sqshrn uqshrn sqrshrn uqrshrn sqshrun
      sqrshrun addhn raddhn subhn rsubhn aesmc aesimc sha1h eor3 bcax rax1 xar sm3ss1 sm4ekey subp subps
    operands: w r...
  - {names: fcvta fcvtm fcvtn fcvtp fcvtz, suffixes: sign, operands: w r..., stem: fcvt}
  - names: smull umull sqdmull pmull saddl uaddl ssubl usubl saddw uaddw ssubw usubw sabdl uabdl shll sshll ushll sxtl uxtl fcvtl
    suffixes: upper half
    operands: w r...
  # SVE. Its destructive forms spell the destination again among the sources.
  - names: >-
      ptrue ptrues pfalse pfirst pnext whilelo whilels whilelt whilele whilehi whilehs whilegt whilege
      whilerw whilewr index sel cpy fcpy fdup dupm movprfx compact splice lasta lastb clasta clastb cntb
      cnth cntw cntd cntp addvl addpl rdvl rdffr rdffrs punpklo punpkhi sunpklo sunpkhi uunpklo uunpkhi
      saddv uaddv faddv fadda andv orv eorv cmpeq cmpne cmpge cmpgt cmple cmplt cmphi cmphs cmplo cmpls
      fcmne fcmuo facle faclt brka brkas brkb brkbs brkn brkpa brkpb nand nands nor nors nots cnot mad msb
      fmad fmsb fnmad fnmsb fnmla fnmls subr fsubr fdivr sdivr udivr asrr lslr lsrr asrd fscale fexpa
      ftmad ftsmul ftssel revb revh revw match nmatch histcnt nbsl bsl1n bsl2n bdep bext bgrp
      shrnb rshrnb sqshrnb uqshrnb sqrshrnb uqrshrnb sqshrunb sqrshrunb sqxtnb uqxtnb sqxtunb addhnb raddhnb
      subhnb rsubhnb saddlbt ssublbt ssubltb shsubr uhsubr sqsubr uqsubr srshlr urshlr sqshlr uqshlr sqrshlr
      uqrshlr brkns brkpas brkpbs orns histseg flogb
    operands: w r...

effects:
  # The tiles of SME, which are no registers here.
  volatile: za za.* za#* zt0
  instructions:
    - {names: ldr ldur ldp str stur stp, endings: b h sb sh sw, memory: ordered, sized: true, relative: true}
    - {names: adr adrp, relative: true}
    - names: >-
        mov movk movz movn movi mvni mvn neg add sub and orr orn eor eon bic lsl lsr asr ror mul
        mneg madd msub smull umull smulh umulh smaddl umaddl smsubl umsubl sdiv udiv sxtb
        sxth sxtw uxtb uxth uxtw sbfx ubfx sbfiz ubfiz bfi bfxil extr clz cls rbit rev rev16 rev32
        rev64 cnt
    - names: >-
        fmov fadd fsub fmul fdiv fneg fabs fsqrt fmadd fmsub fnmadd fnmsub fnmul fmla fmls fmin fmax
        fminnm fmaxnm fcvt* frint* scvtf ucvtf dup ins umov smov ext mla mls shl ushr sshr addv
        uaddlv zip1 zip2 uzp1 uzp2
    - {names: cmp cmn tst adds subs ands bics negs fcmp fcmpe, flags: write}
    - {names: csel cset csetm csinc csinv csneg cinc cinv cneg fcsel adc sbc, flags: read}
    - {names: ccmp ccmn fccmp fccmpe adcs sbcs, flags: update}
    - {names: cbz cbnz tbz tbnz, barrier: true}

branches:
  jump: b
  opposites:
    - b.eq beq / b.ne bne
    - b.cs b.hs bcs bhs / b.cc b.lo bcc blo
    - b.mi bmi / b.pl bpl
    - b.vs bvs / b.vc bvc
    - b.hi bhi / b.ls bls
    - b.ge bge / b.lt blt
    - b.gt bgt / b.le ble
    - cbz / cbnz
    - tbz / tbnz

analysis:
  stack:
    pointer: sp
    frame_pointers: x29
    word: 8
    moves: mov movz
    adds: add
    subtracts: sub subs
    aligns: and
    shifts: lsl
    compares: cmp
    stores: st*
    transfers: ldr ldur ldp ldrb ldurb ldrh ldurh str stur stp strb sturb strh sturh
    # Which of the two is used depends on the offset.
    spellings: {ldur: ldr, stur: str}
  register_bytes: {b: 1, h: 2, w s wzr: 4, x d xzr x29: 8, q v z: 16}
  widths:
    - {names: ld*b st*b, bytes: 1}
    - {names: ld*h st*h, bytes: 2}
    - {names: ldrsw ldursw, bytes: 4}
  vectors:
    - {names: z#, bits: 128, scalable: true}
    - {names: q# .16b .8h .4s .2d *.16b *.8h *.4s *.2d, bits: 128}
    - {names: .8b .4h .2s *.8b *.4h *.2s, bits: 64}
  scalar: movi mvni bif bit bsl

variants:
  - name: macho
    syntax: {comments: '; //', separator: '%%'}

examples:
  - same: temporaries, in both widths and in a range
    a: "f:\n ldr w9, [x0]\n add x10, x1, x9\n ld2 {v16.4s - v17.4s}, [x10]\n fsub v0.4s, v17.4s, v16.4s\n ret"
    b: "f:\n ldr w13, [x0]\n add x13, x1, x13\n ld2 {v31.4s - v0.4s}, [x13]\n fsub v0.4s, v0.4s, v31.4s\n ret"
  - differ: an index register that a load has moved on
    a: "f:\n mov x9, x0\n ldr x10, [x9], 8\n str x10, [x9]\n ret"
    b: "f:\n mov x9, x0\n ldr x10, [x9], 8\n str x10, [x0]\n ret"
  - differ: a lane written into another vector
    a: "f:\n ldr q16, [x0]\n str q16, [x1]\n ins v16.s[1], w2\n str q16, [x3]\n ret"
    b: "f:\n ldr q16, [x0]\n str q16, [x1]\n ins v17.s[1], w2\n str q17, [x3]\n ret"
  - differ: merging under a predicate
    a: "f:\n ldr z16, [x0]\n str z16, [x1]\n fneg z16.s, p0/m, z0.s\n str z16, [x2]\n ret"
    b: "f:\n ldr z16, [x0]\n str z16, [x1]\n fneg z17.s, p0/m, z0.s\n str z17, [x2]\n ret"
  - differ: the address of a large result
    a: "f:\n ldr x8, [x0]\n str xzr, [x8]\n b g"
    b: "f:\n ldr x9, [x0]\n str xzr, [x9]\n b g"
  - differ: globals named like registers
    a: "f:\n adrp x0, x19\n add x0, x0, :lo12:x19\n ret"
    b: "f:\n adrp x0, x20\n add x0, x0, :lo12:x20\n ret"
  - differ: a function called by its alias overwrites a value that the caller keeps
    a: "g:\n ldr x10, [x0]\n str x10, [x1]\n ret\n .set g.localalias,g\nf:\n mov x9, x0\n bl g.localalias\n mov x0, x9\n b h"
    b: "g:\n ldr x9, [x0]\n str x9, [x1]\n ret\n .set g.localalias,g\nf:\n mov x9, x0\n bl g.localalias\n mov x0, x9\n b h"
  - same: a save on the way to a call that does not return
    a: "f:\n cbnz x0, 1f\n str x19, [sp, 8]\n bl fail\n1: ret"
    b: "f:\n cbnz x0, 1f\n str x20, [sp, 8]\n bl fail\n1: ret"
  - differ: the platform's register
    a: "f:\n ldr x9, [x0]\n str x9, [x1]\n ret"
    b: "f:\n ldr x18, [x0]\n str x18, [x1]\n ret"
  - differ: a jump that a landing pad accepts
    a: "f:\n ldr x16, [x0]\n br x16"
    b: "f:\n ldr x9, [x0]\n br x9"
  - differ: a register that the vector convention keeps
    a: ".variant_pcs f\nf:\n mov z24.s, #5\n add z0.s, z0.s, z24.s\n ret"
    b: ".variant_pcs f\nf:\n mov z16.s, #5\n add z0.s, z0.s, z16.s\n ret"
  - differ: an outlined spill and reload
    a: "OUTLINED_FUNCTION_0:\n str x19, [sp, 8]\n ldr x19, [sp, 16]\n ret"
    b: "OUTLINED_FUNCTION_0:\n str x20, [sp, 8]\n ldr x20, [sp, 16]\n ret"
  - differ: what a weak thunk reads
    a: ".weak g\ng:\n mov x16, x9\n br x16\nf:\n ldr x9, [x0]\n str x9, [x1]\n b g"
    b: ".weak g\ng:\n mov x16, x9\n br x16\nf:\n ldr x10, [x0]\n str x10, [x1]\n b g"
