# x86-64 and i386. Operands are listed destination first, for both syntaxes.
version: 1
name: x86
extends: simd
description: x86-64 and i386, in AT&T or Intel syntax

detect:
  lines: [.intel_syntax, .att_syntax, .code64]
  # Compilers name the other machines, or write their own kind of comment.
  data_fallback: ["\n.globl ", "\n.comm ", "\n.ident \"", "\n.build_version "]
  words: >-
    %r*x %e*x %rsi %rdi %esi %edi %rbp %rsp %ebp %esp %rip %r#d %r#w %r#b %r8 %r9 %al %bl %cl %dl
    %*mm# %st rax rbx rcx rdx rsi rdi rbp rsp rip eax ebx ecx edx esi edi ebp esp r#d xmm# ymm# zmm#
    al cl ptr movq movl movb leaq leal pushq popq retq callq jmp jne je endbr64 addq subq cmpq

syntax:
  comments: '#'
  destination_last: true
  register_sigil: '%'
  immediate_sigils: $
  memory_bracket: (
  prefixes: lock rep repe repz repne repnz notrack bnd data16 addr32 rex64 rex rex.* cs ds xacquire xrelease {*}
  zeroing: z
  optional_zero: true
  keywords: ptr byte word dword qword tbyte xmmword ymmword zmmword offset flat rip z

registers:
  # Lanes: the low byte, the second byte, the rest.
  integer:
    lanes: 3
    dwarf: 0 2 1 3 6 4 5 {8..15}
    views:
      - {prefix: r, names: 'rax rcx rdx rbx rbp rsi rdi r{8..15}'}
      - {prefix: e, names: 'eax ecx edx ebx ebp esi edi r{8..15}d'}
      - {prefix: w, names: 'ax cx dx bx bp si di r{8..15}w', lanes: 2}
      - {prefix: b, names: 'al cl dl bl bpl sil dil r{8..15}b', lanes: 1}
      - {prefix: h, names: ah ch dh bh, first: 1, lanes: 1}
  # Lanes: the low 128 bits, the rest.
  vector:
    lanes: 2
    dwarf: '{17..32}'
    views:
      - {prefix: z, names: 'zmm{0..31}'}
      - {prefix: y, names: 'ymm{0..31}'}
      - {prefix: x, names: 'xmm{0..31}', lanes: 1, clears: true}
      - {prefix: upper, names: 'ymm{0..15}-upper', first: 1, lanes: 1}
  mask:
    views: [{prefix: k, names: 'k{0..7}'}]
# MMX registers share their bits with the x87 stack, whose names are positions. APX's registers are
# renamed only in its variant, since so many lanes make every analysis slower.
fixed: rsp esp sp spl rip eip st cs ds es fs gs ss mm{0..7} tmm{0..7} r{16..31} r{16..31}d r{16..31}w r{16..31}b

convention:
  integers: rdi rsi rdx rcx r8 r9
  floats: zmm{0..7}
  # The static chain of a nested function.
  hidden: r10
  count: al
  results: rax rdx zmm0 zmm1
  saved: rbx rbp r{12..15}
  linker: r11
  stack: rsp esp
  frame: rbp

functions:
  - {names: __tls_get_addr, integers: 1}
  - {names: ___tls_get_addr, reads: eax ebx}
  - {names: __chkstk ___chkstk_ms __rust_probestack, reads: rax, writes: r10 r11}
  # It is called when the result is in place already.
  - {names: __security_check_cookie, reads: rcx, writes: rcx}
  - {names: __x86.get_pc_thunk.ax, reads: '', writes: eax}
  - {names: __x86.get_pc_thunk.bx, reads: '', writes: ebx}
  - {names: __x86.get_pc_thunk.cx, reads: '', writes: ecx}
  - {names: __x86.get_pc_thunk.dx, reads: '', writes: edx}
  - {names: __x86.get_pc_thunk.si, reads: '', writes: esi}
  - {names: __x86.get_pc_thunk.di, reads: '', writes: edi}
  - {names: __x86.get_pc_thunk.bp, reads: '', writes: ebp}
  - names: >-
      __x86_indirect_thunk __x86_indirect_thunk_rax __x86_indirect_thunk_rbx __x86_indirect_thunk_rcx
      __x86_indirect_thunk_rdx __x86_indirect_thunk_rsi __x86_indirect_thunk_rdi
      __x86_indirect_thunk_rbp __x86_indirect_thunk_r8 __x86_indirect_thunk_r9
      __x86_indirect_thunk_r10 __x86_indirect_thunk_r11 __x86_indirect_thunk_r12
      __x86_indirect_thunk_r13 __x86_indirect_thunk_r14 __x86_indirect_thunk_r15 __x86_return_thunk
      __llvm_retpoline_r11 __guard_dispatch_icall_fptr __alloca _alloca ____chkstk_darwin
    opaque: true

directives:
  data: {.word: 2}
  modes: [.intel_syntax .att_syntax, .code16 .code32 .code64]
  other_modes: .intel_syntax

macros:
  operands: ptr byte word dword qword tbyte xmmword ymmword zmmword offset flat z sae rn rd ru rz
  addresses: offset
  asides: _CET_ENDBR ENDBR ZSTD_CET_ENDBRANCH
  instructions: RET
  # Windows and i386 keep these too.
  also_saved: rsi rdi xmm{6..15}
  other_platform: '*WIN32* *WIN64* *WINDOWS* _MSC_VER __CYGWIN* __MINGW* __i386* esp .rdata .def .seh_*'

suffixes:
  size: {words: b w l q}
  extension: {words: bw bl bq wl wq lq x xd xb xw xl}
  condition: {words: a ae b be c e g ge l le na nae nb nbe nc ne ng nge nl nle no np ns nz o p pe po s z}
  x87: {words: s l t q ll p ps pl pt pq pll pp}

instructions:
  # Control
  - {names: ret, suffixes: size, operands: '| r:const', flow: return}
  - {names: call, suffixes: size, operands: 'r:TLSCALL', reads: rax, writes: rax}
  - {names: call, suffixes: size, operands: 'r:reg | r:* | r:ptr | r:[ | x...', flow: call}
  - {names: jmp, suffixes: size, operands: 'r:reg | r:* | r:ptr | r:[ | x...', flow: jump}
  - {names: jrcxz jecxz, operands: x, reads: rcx, flow: branch}
  - {names: j, suffixes: condition, operands: x..., flow: branch}
  - {names: loop loope loopne loopz loopnz, operands: x, reads: rcx, writes: rcx, flow: branch}
  - {names: xbegin, operands: x, reads: eax, writes: eax, flow: branch}
  - {names: ud2 ud2a ud0 ud1 ud1l int3 hlt, operands: r..., flow: trap}
  - names: >-
      nop endbr64 endbr32 pause lfence sfence mfence cld std clc stc cmc cli sti
      emms femms wait fwait xend xtest xabort serialize pushf popf
      prefetch prefetchw prefetcht0 prefetcht1 prefetcht2 prefetchnta clflush clflushopt clwb cldemote
      ldmxcsr stmxcsr vldmxcsr vstmxcsr incsspq incsspd rstorssp saveprevssp
    suffixes: size
    operands: r...
  # A prefix on a line of its own.
  - {names: lock rep repe repz repne repnz rex64 data16 notrack}
  # Padding in the sequence that finds a thread's variable.
  - {names: .value .word .byte, operands: 'r:0x6666 | r:0x66 | r:102'}

  # Strings. With a prefix they count in rcx.
  - {names: movs, suffixes: size, operands: '| r:mem r:mem', reads: rsi rdi rcx, writes: rsi rdi rcx}
  - {names: cmps, suffixes: size, operands: '| r:mem r:mem', reads: rsi rdi rcx, writes: rsi rdi rcx}
  - {names: movsd cmpsd, operands: '| r:mem r:mem', reads: rsi rdi rcx, writes: rsi rdi rcx}
  - {names: stos stosd scas scasd, suffixes: size, operands: r..., reads: rax rdi rcx, writes: rdi rcx}
  - {names: lods lodsd, suffixes: size, operands: '| rw r', reads: rax rsi rcx, writes: rax rsi rcx}

  # Moves. The call that finds a Mach-O thread variable keeps every argument.
  - {names: mov, suffixes: size, operands: 'w r:TLVP', passes: 'rsi rdx rcx r8 r9 zmm{0..7}', stem: tls, traits: [keeps_upper]}
  - {names: mov movd, suffixes: size, operands: 'w r:reg', stem: mov, traits: [copy, keeps_upper]}
  - {names: mov movd movbe movnti, suffixes: size, operands: 'w r:mem', stem: ld, traits: [keeps_upper]}
  - {names: mov movd movabs, suffixes: size, operands: w r, stem: '', traits: [keeps_upper]}
  - {names: movz movs, suffixes: extension, operands: 'w r:mem', stem: ld}
  - {names: movz, suffixes: extension, operands: w r, stem: zext}
  - {names: movs, suffixes: extension, operands: w r, stem: sext}
  - {names: cmov, suffixes: condition size, operands: rw r}
  - {names: set, suffixes: condition, operands: w, stem: <suffix>}
  - {names: xchg xadd, suffixes: size, operands: rw rw}
  - {names: push, suffixes: size, operands: r}
  - {names: pop, suffixes: size, operands: w}
  - {names: leave, suffixes: size, reads: rbp, writes: rbp}

  # Integers
  - {names: xor, suffixes: size, operands: rw r, stem: xor/zero, traits: [idiom]}
  - {names: sbb, suffixes: size, operands: rw r, stem: sbb/borrow, traits: [idiom]}
  - {names: or, suffixes: size, operands: 'w r:-1', stem: ''}
  - {names: add adc sub and or bts btr btc bsf bsr adcx adox crc32, suffixes: size, operands: rw r}
  - {names: shl shr sal sar rol ror rcl rcr, suffixes: size, operands: rw | rw r}
  - {names: shld shrd, suffixes: size, operands: rw r r}
  - {names: shld shrd, suffixes: size, operands: rw r, reads: cl}
  - {names: inc dec neg not bswap rdsspq rdsspd, suffixes: size, operands: rw}
  - {names: cmp test bt, suffixes: size, operands: r r}
  - {names: imul, suffixes: size, operands: rw r | w r r}
  - names: lea popcnt lzcnt tzcnt andn bextr blsi blsr blsmsk bzhi pdep pext rorx sarx shlx shrx movbe movnti
    suffixes: size
    operands: w r...
  - {names: rdrand rdseed rdpid rdfsbase rdgsbase, suffixes: size, operands: w}
  - {names: mulb imulb divb idivb, operands: r, reads: ax, writes: ax}
  - {names: mull mulq imull imulq, operands: r, reads: rax, writes: rax rdx, stem: mul}
  # Where the width is not in the name, it may be one that leaves part of rdx alone.
  - {names: mul imul div idiv, suffixes: size, operands: r, reads: rax rdx, writes: rax rdx}
  - {names: mulx, suffixes: size, operands: w w r, reads: rdx}
  - {names: cltq cdqe cwtl cwde cbtw cbw, reads: rax, writes: rax, stem: sext}
  - {names: cltd cdq cqto cqo, reads: rax, writes: rdx, stem: sign}
  - {names: cwtd cwd, reads: ax, writes: dx, stem: sign}
  - {names: cmpxchg, suffixes: size, operands: rw r, reads: rax, writes: rax}
  - {names: cmpxchg8b cmpxchg16b, operands: r, reads: rax rdx rbx rcx, writes: rax rdx}
  - {names: lahf, writes: ah}
  - {names: sahf, reads: ah}
  - {names: xlat xlatb, operands: r..., reads: al rbx, writes: al}

  # APX: forms with a new destination, pairs on the stack, and conditional comparisons.
  - {names: add adc sub sbb and or xor shl shr sal sar rol ror rcl rcr adcx adox, suffixes: size, operands: w r r}
  - {names: cmov cfcmov, suffixes: condition size, operands: w r r}
  - {names: cfcmov, suffixes: condition size, operands: rw r}
  - {names: shld shrd, suffixes: size, operands: w r r r}
  - {names: inc dec neg not, suffixes: size, operands: w r}
  - {names: imulzu, suffixes: size, operands: w r r, stem: imul}
  - {names: setzu, suffixes: condition, operands: w, stem: <suffix>}
  - {names: ccmp ctest ccmpt ctestt ccmpf ctestf, suffixes: condition size, operands: r r}
  - {names: pushp push2 push2p, operands: r...}
  - {names: popp pop2 pop2p, operands: w...}

  # System
  - {names: syscall, reads: rax, passes: rdi rsi rdx r10 r8 r9, writes: rax rcx r11}
  - {names: cpuid, reads: eax, passes: ecx, writes: eax ebx ecx edx}
  - {names: rdtsc, writes: eax edx}
  - {names: rdtscp, writes: eax edx ecx}
  - {names: xgetbv rdpkru rdpmc, reads: ecx, writes: eax edx}
  - {names: tpause umwait, operands: r, reads: eax edx}
  - {names: umonitor wrfsbase wrgsbase ptwrite movdiri movdir64b wrssd wrssq prefetchwt1 prefetchit0 prefetchit1, suffixes: size, operands: r...}
  - {names: ldtilecfg sttilecfg tilerelease tilezero tileloadd tileloaddt1 tilestored tdpbf16ps tdpfp16ps tdpbssd tdpbsud tdpbusd tdpbuud, operands: r...}
  - {names: wrpkru, reads: eax ecx edx}
  - {names: fxsave fxsave64, suffixes: size, operands: r, passes: 'xmm{0..15}'}
  - {names: xsave xsavec xsaveopt xsave64 xsavec64, operands: r, reads: eax edx, passes: 'zmm{0..31} k{0..7}'}

  # x87 names no register that we rename, but for the status word.
  - {names: fnstsw fstsw, operands: w}
  - names: >-
      fld fst fild fist fistt fadd fsub fsubr fmul fdiv fdivr fiadd fisub fisubr fimul fidiv fidivr
      fcom fucom fcomi fucomi fcompi fucompi ficom fxch fchs fabs fsqrt frndint fscale fprem fprem1
      fxtract f2xm1 fyl2x fyl2xp1 fsin fcos fsincos fptan fpatan fxam ftst fld1 fldz fldpi fldl2e
      fldl2t fldlg2 fldln2 fldcw fnstcw fstcw fldenv fnstenv fstenv fnclex fclex fninit finit ffree
      fincstp fdecstp fcmovb fcmove fcmovbe fcmovu fcmovnb fcmovne fcmovnbe fcmovnu fnop fbld fbstp
      fnsave fsave frstor
    suffixes: x87
    operands: r...

  # The vector instructions that use a register without naming it. `simd` has the others.
  - {names: pblendvb blendvps blendvpd sha256rnds2, operands: rw r, reads: xmm0, traits: [keeps_upper]}
  - {names: pcmpistri vpcmpistri, operands: r r r, writes: ecx}
  - {names: pcmpestri vpcmpestri, suffixes: size, operands: r r r, reads: rax rdx, writes: ecx}
  - {names: pcmpistrm, operands: r r r, writes: xmm0, traits: [keeps_upper]}
  - {names: pcmpestrm, suffixes: size, operands: r r r, reads: rax rdx, writes: xmm0, traits: [keeps_upper]}
  - {names: vpcmpistrm, operands: r r r, writes: xmm0}
  - {names: vpcmpestrm, suffixes: size, operands: r r r, reads: rax rdx, writes: xmm0}
  - {names: maskmovq maskmovdqu vmaskmovdqu, operands: r r, reads: rdi}
  - {names: cmp, suffixes: predicate float, operands: rw r r..., traits: [keeps_upper]}
  - {names: vzeroupper, clobbers: 'ymm{0..15}-upper'}
  - {names: vzeroall, clobbers: 'zmm{0..15}'}

effects:
  red_zone_bytes: 128
  no_op_byte: 0x90
  volatile: '%cr# %dr# %db# cr# dr# _global_offset_table_'
  relative: rip eip
  instructions:
    # These touch memory that no operand shows, or order it.
    - names: >-
        movs cmps maskmov* vmaskmovdqu movnt* vmovnt* movdir* vp*gather* vp*scatter*
      endings: b w l q
      flags: update
      barrier: true
    - {names: push pop, endings: w l q, stack: true, memory: operand}
    - {names: lea, endings: b w l q}
    - {names: mov movabs movbe not bswap, endings: b w l q, memory: operand, sized: true}
    - names: >-
        movzx movsx movsxd movzbw movzbl movzbq movzwl movzwq movsbw movsbl movsbq movswl movswq
        movslq
      memory: operand
      sized: true
    - {names: cbtw cwtl cltq cwtd cltd cqto cbw cwde cdqe cwd cdq cqo}
    - names: >-
        add sub and or xor cmp test neg imul mul popcnt lzcnt tzcnt andn
      endings: b w l q
      flags: write
      memory: operand
      sized: true
    # A division may trap, so it keeps its place among the accesses.
    - {names: div idiv, endings: b w l q, flags: write, memory: ordered}
    - {names: adc sbb, endings: b w l q, flags: update, memory: operand, sized: true}
    # A shift by zero keeps all flags.
    - {names: inc dec, endings: b w l q, flags: partial, memory: operand, sized: true}
    - names: sal shl sar shr rol ror shld shrd bt btc btr bts bsf bsr
      endings: b w l q
      flags: partial
      memory: operand
    - {names: shlx shrx sarx rorx mulx pdep pext, endings: b w l q, memory: operand}
    - names: >-
        cmov* seta* setb* setc sete setg* setl* setn* seto setp* sets setz
      flags: read
      memory: operand
    - {names: 'comis* ucomis* vcomis* vucomis* ptest vptest vtestp*', flags: write, memory: operand}
    - {names: 'pcmpestr* pcmpistr* vpcmpestr* vpcmpistr* pause', flags: update, barrier: true}
    - names: >-
        movaps movapd movups movupd movss movsd movd movdqa movdqu vmovaps vmovapd vmovups vmovupd
        vmovss vmovsd vmovd vmovq vmovdqa* vmovdqu* addss addsd subss subsd mulss mulsd divss divsd
      memory: operand
      sized: true
    - names: >-
        movdq* movhp* movlp* movhlps movlhps movddup movmskp* addp*
        adds* subp* subs* mulp* muls* divp* divs* sqrt* minp* mins* maxp* maxs* andp* andnp* orp*
        xorp* cvt* shufp* unpck* blend* round* padd* psub* pmul* pmadd* pand* por pxor pcmp* pshuf*
        psll* psrl* psra* punpck* pack* pmin* pmax* pmov* pextr* pinsr* palignr pblend*
      memory: operand
    - names: >-
        vmov* vadd* vsub* vmul* vdiv* vsqrt* vmin* vmax* vand* vor* vxor* vcvt* vshuf* vunpck*
        vblend* vfm* vfnm* vcmp* vbroadcast* vextract* vinsert* vperm* vpadd* vpsub* vpmul* vpmadd*
        vpand* vpor* vpxor* vpcmp* vpshuf* vpsll* vpsrl* vpsra* vpunpck* vpack* vpmin* vpmax* vpmov*
        vpextr* vpinsr* vpalignr vpblend* vpbroadcast*
      memory: operand

branches:
  jump: jmp
  opposites:
    - je jz / jne jnz
    - jl jnge / jge jnl
    - jle jng / jg jnle
    - jb jc jnae / jae jnb jnc
    - jbe jna / ja jnbe
    - js / jns
    - jo / jno
    - jp jpe / jnp jpo

analysis:
  stack:
    pointer: rsp esp
    frame_pointers: rbp ebp
    word: 8
    return_address: 8
    moves: mov movl movq movabs movabsq
    adds: add addl addq
    subtracts: sub subl subq
    aligns: and andl andq
    addresses: lea leal leaq
    compares: cmp cmpl cmpq
    pushes: push*
    pops: pop popw popl popq popp pop2* popf*
    leaves: leave*
    stores: fst* fist* fnst* stmxcsr vstmxcsr
    transfers: >-
      mov movb movw movl movq movd movss movsd movap* movup* movdq* vmovd vmovq vmovss vmovsd vmovap*
      vmovup* vmovdq* kmov*
  register_bytes: {b h: 1, w: 2, e: 4, r k: 8, x: 16, y: 32, z: 64}
  widths:
    - {names: byte set* movzb* movsbw movsbl movsbq *pextrb *pinsrb *broadcastb, bytes: 1}
    - {names: word movzw* movswl movswq *pextrw *pinsrw *broadcastw f*cw filds fist*s, bytes: 2}
    - {names: dword movslq movd vmovd *cvtss2* *cvttss2* *cvtsi2*l *broadcastd *mxcsr fi*l, bytes: 4}
    - {names: qword movq vmovq *cvtsd2* *cvttsd2* *cvtsi2*q *broadcastq *movlp* *movhp* fi*ll fi*q f*l, bytes: 8}
    - {names: tbyte xword fldt fstpt, bytes: 10}
    - {names: xmmword, bytes: 16}
    - {names: ymmword, bytes: 32}
    - {names: zmmword, bytes: 64}
    - {names: p* vp*, bytes: 8, at_least: true}
    - {names: '*ss f*s', bytes: 4}
    - {names: '*sd', bytes: 8}
    - {names: '*b', bytes: 1, at_least: true}
    - {names: '*w', bytes: 2, at_least: true}
    - {names: '*l', bytes: 4, at_least: true}
  vectors:
    - {names: zmm#, bits: 512}
    - {names: ymm#, bits: 256}
    - {names: xmm#, bits: 128}
  # Scalar code finds signs and absolute values with the packed logic.
  scalar: >-
    *ss *sd *sh *cvtsi2* *cvtusi2* *cvts*2* *cvtts*2* movd movq vmovd vmovq *xorp* *andp* *andnp* orp*
    vorp* *blendvp*
  packed: p* vp* vbroadcast*

variants:
  - name: intel
    detect:
      lines: [.intel_syntax noprefix]
      words: rax rbx rcx rdx rsi rdi rbp rsp rip eax ebx ecx edx esi edi ebp esp r#d xmm# ymm# zmm# al cl ptr
      unless: '%r* %e* %*mm#'
    syntax:
      destination_last: false
      register_sigil: ''
      immediate_sigils: ''
      memory_bracket: '['
      symbol_after: 'rip offset OFFSET ptr PTR :'
    directives: {other_modes: .att_syntax}
    examples:
      - same: a temporary
        a: "f:\n mov ecx, dword ptr [rdi]\n mov dword ptr [rsi], ecx\n ret"
        b: "f:\n mov r9d, dword ptr [rdi]\n mov dword ptr [rsi], r9d\n ret"
      - differ: globals named like registers
        a: "f:\n mov eax, dword ptr [rip + rbx]\n ret"
        b: "f:\n mov eax, dword ptr [rip + r12]\n ret"
  - name: windows
    detect:
      lines: ['.def ', .seh_proc]
      unless: '%esp esp pushl calll retl'
    convention:
      integers: rcx rdx r8 r9
      floats: zmm{0..5}
      float_slots: 1
      count: ''
      chain: rax
      results: rax zmm{0..3}
      saved: rbx rbp rsi rdi r{12..15} xmm{6..15}
    effects: {callee_bytes: 32, red_zone_bytes: 0}
    examples:
      - same: rsi and rdi are callee-saved
        a: "f:\n pushq %rsi\n movq %rcx, %rsi\n callq g\n movq %rsi, %rax\n popq %rsi\n retq"
        b: "f:\n pushq %rbx\n movq %rcx, %rbx\n callq g\n movq %rbx, %rax\n popq %rbx\n retq"
  - name: apx
    detect:
      words: >-
        r16* r17* r18* r19* r20* r21* r22* r23* r24* r25* r26* r27* r28* r29* r30* r31*
        %r16* %r17* %r18* %r19* %r2#* %r3#*
      # Compilers take this one first.
      late_words: r16
      unlisted: true
    registers:
      integer:
        lanes: 3
        dwarf: 0 2 1 3 6 4 5 {8..15} {130..145}
        views:
          - {prefix: r, names: 'rax rcx rdx rbx rbp rsi rdi r{8..31}'}
          - {prefix: e, names: 'eax ecx edx ebx ebp esi edi r{8..31}d'}
          - {prefix: w, names: 'ax cx dx bx bp si di r{8..31}w', lanes: 2}
          - {prefix: b, names: 'al cl dl bl bpl sil dil r{8..31}b', lanes: 1}
          - {prefix: h, names: ah ch dh bh, first: 1, lanes: 1}
    examples:
      - same: a temporary in a new register, and a new destination
        a: "f:\n movq (%rdi), %r10\n addq %rsi, %r10, %r11\n imulq %r11, %r10, %rax\n ret"
        b: "f:\n movq (%rdi), %r31\n addq %rsi, %r31, %r16\n imulq %r16, %r31, %rax\n ret"
      - differ: the order of the sources
        a: "f:\n movq (%rdi), %r16\n movq (%rsi), %r17\n subq %r16, %r17, %rax\n ret"
        b: "f:\n movq (%rdi), %r17\n movq (%rsi), %r16\n subq %r16, %r17, %rax\n ret"
  # C's symbols start with an underscore there, which leaves `L` to gcc's labels.
  - name: mingw32
    detect:
      lines: ['.def _', '.def @']
      unless: '%r*x %rsp %rip %rbp %rsi %rdi %r#* rsp rip rbp rax rcx rdx rsi rdi retq'
      unlisted: true
    syntax: {symbol_prefix: _}
    labels:
      prefix: L_
      constant_prefix: LC_
      local: >-
        L# LC# LFB# LFE# LFSB# LEHB# LEHE# LLSDA* LCOLDB# LCOLDE# LHOTB# LHOTE# LDFCM#
        LVL# LVU# LVUS# LBB# LBE# LBI# LASF# LLST# LLRL# Ltext# Ltext_cold# Letext# Letext_cold# Ldebug_*
      constants: LC# LDFCM#
  - name: i386
    detect:
      words: '%esp esp pushl calll retl'
      unless: '%rsp %rip %rbp %r*x %rsi %rdi rsp rip rbp rax rsi rdi'
    registers:
      integer:
        lanes: 3
        dwarf: 0 1 2 3 5 6 7
        views:
          - {prefix: e, names: eax/rax ecx/rcx edx/rdx ebx/rbx ebp/rbp esi/rsi edi/rdi r8 r9 r10 r11}
          - {prefix: w, names: ax cx dx bx bp si di, lanes: 2}
          - {prefix: b, names: al cl dl bl, lanes: 1}
          - {prefix: h, names: ah ch dh bh, first: 1, lanes: 1}
    # Arguments are on the stack, but for regparm, fastcall and vectors. The PLT needs ebx.
    convention:
      integers: eax edx ecx
      floats: zmm{0..3}
      always: ebx
      hidden: ''
      count: ''
      results: eax edx zmm{0..3}
      saved: ebx ebp esi edi
      linker: ''
    analysis:
      stack: {word: 4, return_address: 4}
    macros: {other_machine: rsp rip rax rcx rsi rdi}
    effects: {callees_pop: true, red_zone_bytes: 0}
    # On Windows, local labels have no dot.
    labels:
      local: LBB#_# LJTI#_# LCPI#_# Ltmp# Lfunc_begin# Lfunc_end# L_*.* L_str
      constants: LCPI* L_*.* L_str
      pools: LCPI*
    examples:
      - differ: arguments of the C library under regparm
        a: "f:\n movl p, %eax\n movl q, %edx\n cmpl %eax, %edx\n jne strcmp\n ret"
        b: "f:\n movl p, %edx\n movl q, %eax\n cmpl %edx, %eax\n jne strcmp\n ret"
      - differ: an argument in a register
        a: "f:\n movl 4(%esp), %ecx\n testl %ecx, %ecx\n jmp g"
        b: "f:\n movl 4(%esp), %edx\n testl %edx, %edx\n jmp g"

examples:
  - differ: a result that is set before Windows checks the stack
    a: "f:\n movl (%rcx), %eax\n movl %eax, (%rdx)\n call __security_check_cookie\n addq $56, %rsp\n ret"
    b: "f:\n movl (%rcx), %r11d\n movl %r11d, (%rdx)\n call __security_check_cookie\n addq $56, %rsp\n ret"
  - differ: exported symbols that look numbered
    a: ".globl step.1\nstep.1:\n ret\n.globl step.2\nstep.2:\n jmp g"
    b: ".globl step.2\nstep.2:\n ret\n.globl step.1\nstep.1:\n jmp g"
  - differ: exported symbols that look local
    a: ".globl .L1\n.globl .L2\nf:\n.L1:\n ret\n.L2:\n jmp g"
    b: ".globl .L2\n.globl .L1\nf:\n.L2:\n ret\n.L1:\n jmp g"
  - differ: a name that only resembles one of CUDA's
    a: "f:\n jmp BASE16_INTERNAL_encode"
    b: "f:\n jmp BASE16_INTERNAL_decode"
  - differ: pool entries that hold different numbered statics
    a: ".data\nn.1:\n .long 0\nn.2:\n .long 0\n.LCPI0_0:\n .quad n.1\n.LCPI0_1:\n .quad n.2\n.text\nf:\n movq .LCPI0_0, %rax\n ret"
    b: ".data\nn.1:\n .long 0\nn.2:\n .long 0\n.LCPI0_0:\n .quad n.1\n.LCPI0_1:\n .quad n.2\n.text\nf:\n movq .LCPI0_1, %rax\n ret"
  - same: one register for two values, or two
    a: "f:\n movl (%rdi), %ecx\n movb %cl, (%rsi)\n movl 4(%rdi), %ecx\n movw %cx, 2(%rsi)\n ret"
    b: "f:\n movl (%rdi), %r8d\n movb %r8b, (%rsi)\n movl 4(%rdi), %r11d\n movw %r11w, 2(%rsi)\n ret"
  - differ: which argument is read
    a: "f:\n leal 3(%rdx), %eax\n ret"
    b: "f:\n leal 3(%rcx), %eax\n ret"
  - differ: a value that is tested and may also be passed
    a: "f:\n movq (%rdi), %rdx\n testq %rdx, %rdx\n jne g\n ret"
    b: "f:\n movq (%rdi), %rcx\n testq %rcx, %rcx\n jne g\n ret"
  - same: the same, where the callee is known to take one argument
    a: "f:\n movq (%rdi), %rsi\n testq %rsi, %rsi\n jne free\n ret"
    b: "f:\n movq (%rdi), %rcx\n testq %rcx, %rcx\n jne free\n ret"
  - differ: the high and the low half of a product
    a: "f:\n movq %rdi, %rax\n mulq %rsi\n movq %rdx, (%rcx)\n ret"
    b: "f:\n movq %rdi, %rax\n mulq %rsi\n movq %rax, (%rcx)\n ret"
  - differ: a byte written into a cleared register, or into another
    a: "f:\n xorl %r8d, %r8d\n movl $-1, %r9d\n sete %r8b\n movl %r8d, (%rdi)\n movl %r9d, (%rsi)\n ret"
    b: "f:\n xorl %r8d, %r8d\n movl $-1, %r9d\n sete %r9b\n movl %r8d, (%rdi)\n movl %r9d, (%rsi)\n ret"
  - differ: a merge under a mask
    a: "f:\n vmovaps (%rdi), %zmm8\n vmovaps %zmm8, (%rsi)\n vaddps %zmm0, %zmm1, %zmm8{%k1}\n vmovaps %zmm8, (%rdx)\n ret"
    b: "f:\n vmovaps (%rdi), %zmm8\n vmovaps %zmm8, (%rsi)\n vaddps %zmm0, %zmm1, %zmm9{%k1}\n vmovaps %zmm9, (%rdx)\n ret"
  - differ: a wide value across vzeroupper
    a: "f:\n vmovaps (%rdi), %ymm16\n vzeroupper\n vmovaps %ymm16, (%rsi)\n ret"
    b: "f:\n vmovaps (%rdi), %ymm15\n vzeroupper\n vmovaps %ymm15, (%rsi)\n ret"
  - differ: a callee in the file overwrites an argument of the next call
    a: "g:\n movl (%rdi), %r10d\n movl %r10d, 4(%rdi)\n ret\nf:\n call g\n jmp h"
    b: "g:\n movl (%rdi), %esi\n movl %esi, 4(%rdi)\n ret\nf:\n call g\n jmp h"
  - differ: a register that crosses a plain label
    a: "f:\n movl $1, %ebx\n movl $2, %r12d\n jmp next\nnext:\n movl %ebx, %eax\n ret"
    b: "f:\n movl $1, %ebx\n movl $2, %r12d\n jmp next\nnext:\n movl %r12d, %eax\n ret"
  - differ: a callee-saved register is lost on the way to a throw
    a: "f:\n movl (%rdi), %r11d\n movl %r11d, (%rsi)\n call __cxa_rethrow"
    b: "f:\n movl (%rdi), %ebx\n movl %ebx, (%rsi)\n call __cxa_rethrow"
  - differ: a result in a callee-saved register
    a: "f:\n movl (%rsp), %ebx\n ret"
    b: "f:\n movl (%rsp), %ebp\n ret"
  - differ: a write with no other purpose
    a: "f:\n mulxq %rsi, %r8, %rax\n ret"
    b: "f:\n mulxq %rsi, %r9, %rax\n ret"
  - differ: a count of vector arguments that is copied, not set
    a: "f:\n movl %edi, %eax\n jmp printf"
    b: "f:\n movl %edi, %r11d\n jmp printf"
  - differ: pool entries that hold different labels
    a: ".section .rodata\n.LCPI0_0:\n .quad .Ltmp0\n.LCPI0_1:\n .quad .Ltmp1\n.text\nf:\n jmpq *.LCPI0_0(%rip)\n.Ltmp0:\n ud2\n.Ltmp1:\n ret"
    b: ".section .rodata\n.LCPI0_0:\n .quad .Ltmp0\n.LCPI0_1:\n .quad .Ltmp1\n.text\nf:\n jmpq *.LCPI0_1(%rip)\n.Ltmp0:\n ud2\n.Ltmp1:\n ret"
  - same: numeric labels
    a: "f:\n1: decl %edi\n jz 2f\n jmp 1b\n2: ret"
    b: "f:\n7: decl %edi\n jz 7f\n jmp 7b\n7: ret"
  - differ: a callee-saved register as an operand
    a: "f:\n movq %rbx, %rax\n subq %r12, %rax\n ret"
    b: "f:\n movq %r12, %rax\n subq %rbx, %rax\n ret"
  - differ: a caller's value that is saved, and then read
    a: "f:\n pushq %rbx\n addq $1, %rbx\n movq %rbx, %rax\n popq %rbx\n ret"
    b: "f:\n pushq %r12\n addq $1, %r12\n movq %r12, %rax\n popq %r12\n ret"
  - differ: a caller's value that is saved, and then read in a loop
    a: "f:\n pushq %rbx\n1: movq %rbx, (%rdi)\n movq (%rsi), %rbx\n decl %edx\n jne 1b\n popq %rbx\n ret"
    b: "f:\n pushq %r12\n1: movq %r12, (%rdi)\n movq (%rsi), %r12\n decl %edx\n jne 1b\n popq %r12\n ret"
  - same: a variable that one path leaves unset
    a: "f:\n pushq %rbx\n testl %edx, %edx\n je 1f\n movq (%rsi), %rbx\n1: movq %rbx, (%rdi)\n popq %rbx\n ret"
    b: "f:\n pushq %r12\n testl %edx, %edx\n je 1f\n movq (%rsi), %r12\n1: movq %r12, (%rdi)\n popq %r12\n ret"
  - differ: what a caller leaves in a register that its callee borrows
    a: "g:\n movq %r13, %rax\n ret\nf:\n pushq %r13\n pushq %rbx\n movq %rdi, %r13\n movq %rsi, %rbx\n call g\n addq %r13, %rax\n subq %rbx, %rax\n popq %rbx\n popq %r13\n ret"
    b: "g:\n movq %r13, %rax\n ret\nf:\n pushq %rbx\n pushq %r13\n movq %rdi, %rbx\n movq %rsi, %r13\n call g\n addq %rbx, %rax\n subq %r13, %rax\n popq %r13\n popq %rbx\n ret"
  - differ: the registers that a switch of stacks keeps
    a: "f:\n pushq %rbx\n movq %rsp, (%rdi)\n movq %rsi, %rsp\n popq %rbx\n ret"
    b: "f:\n pushq %r12\n movq %rsp, (%rdi)\n movq %rsi, %rsp\n popq %r12\n ret"
  - same: an array of variable length switches no stack
    a: "f:\n pushq %rbp\n movq %rsp, %rbp\n pushq %rbx\n movq %rsp, %rbx\n subq %rdi, %rsp\n call g\n movq %rbx, %rsp\n movq -8(%rbp), %rbx\n leave\n ret"
    b: "f:\n pushq %rbp\n movq %rsp, %rbp\n pushq %r12\n movq %rsp, %r12\n subq %rdi, %rsp\n call g\n movq %r12, %rsp\n movq -8(%rbp), %r12\n leave\n ret"
  - differ: a secret that is not in the register that is wiped
    a: "f:\n movq (%rdi), %r8\n movq %r8, (%rsi)\n xorl %r8d, %r8d\n ret"
    b: "f:\n movq (%rdi), %r9\n movq %r9, (%rsi)\n xorl %r8d, %r8d\n ret"
  - differ: what a callee with an unknown instruction may read
    a: "g:\n .byte 0x66, 0x4c, 0x0f, 0x7e, 0xc0\n ret\nf:\n movq (%rdi), %xmm8\n movq %xmm8, (%rsi)\n call g\n ret"
    b: "g:\n .byte 0x66, 0x4c, 0x0f, 0x7e, 0xc0\n ret\nf:\n movq (%rdi), %xmm9\n movq %xmm9, (%rsi)\n call g\n ret"
  - differ: a static chain that is also read
    a: "f:\n movq (%rdi), %r10\n movq %r10, (%rsi)\n jmp g"
    b: "f:\n movq (%rdi), %r11\n movq %r11, (%rsi)\n jmp g"
  - differ: what a handler finds at a trap
    a: "f:\n movq (%rdi), %r8\n movq %r8, (%rsi)\n ud2"
    b: "f:\n movq (%rdi), %r9\n movq %r9, (%rsi)\n ud2"
  - differ: code that runs on past its size
    a: ".type f, @function\nf:\n movq (%rdi), %r8\n movq %r8, (%rsi)\n .size f, .-f\n.type g, @function\ng:\n movq %r8, %rax\n ret"
    b: ".type f, @function\nf:\n movq (%rdi), %r9\n movq %r9, (%rsi)\n .size f, .-f\n.type g, @function\ng:\n movq %r8, %rax\n ret"
  - differ: a value that only a fault handler reads
    a: "f:\n movl $-14, %r8d\n movl %r8d, (%rsi)\n1:\n movl (%rdi), %r9d\n movl $0, %r8d\n2:\n movl %r8d, %eax\n ret\n .section fixups, \"a\"\n .quad 1b, 2b"
    b: "f:\n movl $-14, %r9d\n movl %r9d, (%rsi)\n1:\n movl (%rdi), %r9d\n movl $0, %r8d\n2:\n movl %r8d, %eax\n ret\n .section fixups, \"a\"\n .quad 1b, 2b"
  - differ: vector registers that are saved as a block
    a: "f:\n movq %rsi, %xmm8\n movq %xmm8, (%rdx)\n fxsave (%rdi)\n ret"
    b: "f:\n movq %rsi, %xmm9\n movq %xmm9, (%rdx)\n fxsave (%rdi)\n ret"
  - differ: a second name for a register
    a: ".set held, %r8\nf:\n movq (%rdi), %r8\n movq %r8, (%rsi)\n movq held, %rax\n ret"
    b: ".set held, %r8\nf:\n movq (%rdi), %r9\n movq %r9, (%rsi)\n movq held, %rax\n ret"
  - differ: a statement after a line marker
    a: "f:\n nop\n# 1 \"f.c\"; incl %eax\n ret"
    b: "f:\n nop\n# 1 \"f.c\"; decl %eax\n ret"
