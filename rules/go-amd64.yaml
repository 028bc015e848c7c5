# Go's assembler for amd64. A register has one name for all its widths, so the mnemonic says how many
# lanes an instruction uses. Operands are listed destination first, as everywhere.
version: 1
name: go-amd64
extends: simd
description: Go assembly for amd64, as people and avo write it

detect:
  lines: ['TEXT ', 'GLOBL ', '#include "textflag.h"']
  needs: ax bx cx dx si di movq movl leaq movou movsd movss vmovdqu*
  priority: 3

syntax:
  comments: //
  destination_last: true
  immediate_sigils: $
  memory_bracket: (
  mask_class: mask
  zeroing: Z
  keywords: FP SB

registers:
  # Lanes: the low byte, the second byte, the rest. `AL` is only another way to write `AX`.
  integer:
    lanes: 3
    views:
      - {prefix: r, names: 'AX CX DX BX BP SI DI R{8..15}'}
      - {prefix: r, names: 'AL CL DL BL BPB SIB DIB R{8..15}B'}
      - {prefix: h, names: AH CH DH BH, first: 1, lanes: 1}
  vector:
    lanes: 2
    views:
      - {prefix: z, names: 'Z{0..31}'}
      - {prefix: y, names: 'Y{0..31}'}
      - {prefix: x, names: 'X{0..31}', lanes: 1, clears: true}
      - {prefix: upper, names: 'Y{0..15}-upper', first: 1, lanes: 1}
  mask:
    views: [{prefix: k, names: 'K{0..7}'}]
fixed: SP FP SB PC TLS CS DS ES FS GS SS F{0..7} M{0..7}

# Arguments and results lie on the stack. A callee may be written by hand, and look at any register.
convention:
  integers: AX CX DX BX BP SI DI R{8..15}
  floats: Z{0..31}
  hidden: K{0..7}
  results: ''
  stack: SP

labels: {scoped: true, numeric: false, prefix: L_}

macros:
  always: true
  function_start: TEXT
  declarations: DATA GLOBL
  asides: PCALIGN PCDATA FUNCDATA NO_LOCAL_POINTERS GO_ARGS GO_RESULTS_INITIALIZED
  instructions: BYTE WORD LONG QUAD
  operands: sb
  addresses: sb
  # Only Go code calls a function that is named `·f(SB)`.
  private: '^[\x00-\x7F]|<'
  # The assembler saves the frame pointer only for a function with a frame. NOFRAME is 512.
  also_saved: BP
  frameless: '\$(?![1-9]\d*\s*(?:-|$))|NOFRAME|\b\d{3}\s*[,|+]|^[^$]*$'

suffixes:
  byte: {words: b}
  word: {words: w}
  long: {words: l q}
  size: {words: b w l q}
  element: {words: b w d q l o}
  condition:
    words: >-
      eq ne lt le gt ge cs cc hi ls mi pl os oc ps pc
      a ae b be c e g l hs lo na nae nb nbe nc ng nge nl nle no np ns nz o p pe po s z

instructions:
  # Control
  - {names: ret, flow: return}
  - {names: call, operands: 'x:SB | x:PC | r:reg | r:mem | x', flow: call}
  - {names: jmp, operands: 'x:SB | x:PC | r:reg | r:mem | x', flow: jump}
  - {names: jcxzl jcxzq, operands: x, reads: CX, flow: branch}
  - {names: j, suffixes: condition, operands: x..., flow: branch}
  - {names: loop loopeq loopne, operands: x, reads: CX, writes: CX, flow: branch}
  - {names: undef ud2, flow: trap}
  - {names: int, operands: 'r:3', flow: trap}
  - names: >-
      nop nopl nopw pause lfence sfence mfence cld std clc stc cmc emms lock rep repn prefetcht0 prefetcht1
      prefetcht2 prefetchnta clflush clflushopt clwb ldmxcsr stmxcsr
    operands: r...

  # Strings. After REP they count in CX.
  - {names: movs cmps, suffixes: size, reads: SI DI CX, writes: SI DI CX}
  - {names: stos scas, suffixes: size, reads: AX DI CX, writes: DI CX}
  - {names: lods, suffixes: size, reads: AX SI CX, writes: AX SI CX}

  # Moves
  - {names: movb, operands: 'w/1 r/1:mem', stem: ld}
  - {names: movw movbew, operands: 'w/2 r/2:mem', stem: ld}
  - {names: movb, operands: w/1 r/1, stem: mov}
  - {names: movw movbew, operands: w/2 r/2, stem: mov}
  - {names: movl movq movd, operands: 'w r:reg', stem: mov, traits: [copy, keeps_upper]}
  - {names: movl movq movd movbel movbeq movbell movbeqq movntil movntiq, operands: 'w r:mem', stem: ld, traits: [keeps_upper]}
  - {names: movl movq movd movbel movbeq movbell movbeqq movntil movntiq, operands: w r, stem: '', traits: [keeps_upper]}
  - {names: movblzx movbqzx movblsx movbqsx, operands: w r/1, stem: byte}
  - {names: movwlzx movwqzx movwlsx movwqsx, operands: w r/2, stem: word}
  - {names: movbwzx movbwsx, operands: w/2 r/1, stem: byte}
  - {names: movlqzx movlqsx, operands: w r, stem: long}
  - {names: cmovw cmovl cmovq, suffixes: condition, operands: rw r, stem: cmov}
  - {names: set, suffixes: condition, operands: w/1, stem: <suffix>}
  - {names: xchg xadd, suffixes: size, operands: rw rw}
  - {names: pushq, operands: r}
  - {names: popq, operands: w}

  # Integers
  - {names: xor, suffixes: long, operands: rw r, stem: xor/zero, traits: [idiom]}
  - {names: sbb, suffixes: long, operands: rw r, stem: sbb/borrow, traits: [idiom]}
  - {names: add adc sub and or bts btr btc bsf bsr adcx adox crc32 imul, suffixes: long, operands: rw r}
  - {names: add adc sub sbb and or xor bts btr btc bsf bsr imul, suffixes: word, operands: rw/2 r/2}
  - {names: add adc sub sbb and or xor, suffixes: byte, operands: rw/1 r/1}
  - {names: crc32b, operands: rw r/1}
  - {names: crc32w, operands: rw r/2}
  - {names: shl shr sal sar rol ror rcl rcr, suffixes: long, operands: rw r/1 | rw r r/1}
  - {names: shl shr sal sar rol ror rcl rcr, suffixes: word, operands: rw/2 r/1 | rw/2 r/2 r/1}
  - {names: shl shr sal sar rol ror rcl rcr, suffixes: byte, operands: rw/1 r/1}
  - {names: inc dec neg not bswap, suffixes: long, operands: rw}
  - {names: inc dec neg not, suffixes: word, operands: rw/2}
  - {names: inc dec neg not, suffixes: byte, operands: rw/1}
  - {names: cmp test bt, suffixes: long, operands: r r}
  - {names: cmp test bt, suffixes: word, operands: r/2 r/2}
  - {names: cmp test, suffixes: byte, operands: r/1 r/1}
  - names: lea imul3 popcnt lzcnt tzcnt andn bextr blsi blsr blsmsk bzhi pdep pext rorx sarx shlx shrx rdrand rdseed
    suffixes: long
    operands: w r...
  - {names: leaw imul3w popcntw lzcntw tzcntw, operands: w/2 r...}
  - {names: mul imul, suffixes: long, operands: r, reads: AX, writes: AX DX, stem: mul}
  - {names: mul imul div idiv, suffixes: size, operands: r, reads: AX DX, writes: AX DX}
  - {names: mulx, suffixes: long, operands: w w r, reads: DX}
  - {names: cdq cqo, reads: AX, writes: DX, stem: sign}
  - {names: cdqe cwde cbw, reads: AX, writes: AX, stem: sext}
  - {names: cmpxchg, suffixes: size, operands: rw r, reads: AX, writes: AX}
  - {names: cmpxchg8b cmpxchg16b, operands: r, reads: AX DX BX CX, writes: AX DX}

  # System
  - {names: syscall, reads: AX, passes: DI SI DX R10 R8 R9, writes: AX CX R11}
  - {names: cpuid, reads: AX, passes: CX, writes: AX BX CX DX}
  - {names: rdtsc, writes: AX DX}
  - {names: rdtscp, writes: AX DX CX}
  - {names: xgetbv, reads: CX, writes: AX DX}

  # Vectors, where Go has names of its own, or the mask as an operand.
  - {names: movo movou movoa, operands: 'w r:reg', stem: mov, traits: [copy, keeps_upper]}
  - {names: movo movou movoa movnto, operands: w r, stem: ld, traits: [keeps_upper]}
  - names: pshufl cvtpl2pd cvtpl2ps cvtpd2pl cvtps2pl cvttpd2pl cvttps2pl cvtsd2sl cvtsd2sq cvtss2sl cvtss2sq cvttsd2sl cvttsd2sq cvttss2sl cvttss2sq
    operands: w r...
    traits: [keeps_upper]
  - names: packsslw punpckllq punpcklwl punpckhlq punpckhwl pmululq pmaddwl cvtsl2sd cvtsl2ss cvtsq2sd cvtsq2ss
    operands: rw r
    traits: [keeps_upper]
  - {names: cmpps cmppd cmpss cmpsd, operands: 'r:const rw r', traits: [keeps_upper]}
  - {names: pcmpestri vpcmpestri, operands: r r r, reads: AX DX, writes: CX}
  - {names: pcmpistri vpcmpistri, operands: r r r, writes: CX}
  - {names: vzeroupper, clobbers: 'Y{0..15}-upper'}
  - {names: vzeroall, clobbers: 'Z{0..15}'}
  - {names: vmovaps vmovapd vmovups vmovupd vmovdqa vmovdqu, suffixes: bits, operands: 'w r:mask r', stem: mov}
  - {names: vpxord vpxorq vxorps vxorpd vpcmpeqb vpcmpeqw vpcmpeqd vpcmpeqq, operands: 'w r:mask r r'}
  - {names: vpmov vpmovs vpmovus, suffixes: narrowing, operands: 'w r:mask r'}
  - names: vscatterdps vscatterdpd vscatterqps vscatterqpd vpscatterdd vpscatterdq vpscatterqd vpscatterqq
    operands: 'r rw:mask r'

examples:
  - same: other registers, among them one that is spelled by its low byte
    a: "TEXT ·f(SB), $0-16\n MOVQ p+0(FP), AX\nloop:\n MOVB (AX), BL\n MOVB BL, 1(AX)\n JMP loop"
    b: "TEXT ·f(SB), $0-16\n MOVQ p+0(FP), R9\nagain:\n MOVB (R9), SI\n MOVB SI, 1(R9)\n JMP again"
  - differ: a byte that lands in a value
    a: "TEXT ·f(SB), $0-16\n MOVQ a+0(FP), AX\n MOVB $1, AX\n MOVB $2, CX\n MOVB CX, b+0(FP)\n MOVQ AX, r+8(FP)\n RET"
    b: "TEXT ·f(SB), $0-16\n MOVQ a+0(FP), CX\n MOVB $1, AX\n MOVB $2, CX\n MOVB CX, b+0(FP)\n MOVQ AX, r+8(FP)\n RET"
  - differ: what a mask merges into
    a: "TEXT ·f(SB), $0\n VMOVUPS (AX), Z1\n VMOVUPS Z1, (BX)\n VADDPS Z3, Z3, K1, Z1\n VMOVUPS Z1, (AX)\n RET"
    b: "TEXT ·f(SB), $0\n VMOVUPS (AX), Z2\n VMOVUPS Z2, (BX)\n VADDPS Z3, Z3, K1, Z1\n VMOVUPS Z1, (AX)\n RET"
  - same: the frame pointer as a temporary, where the assembler saves it
    a: "TEXT ·f(SB), $8-16\n MOVQ a+0(FP), BP\n MOVQ BP, r+8(FP)\n RET"
    b: "TEXT ·f(SB), $8-16\n MOVQ a+0(FP), BX\n MOVQ BX, r+8(FP)\n RET"
  - differ: the same without a frame
    a: "TEXT ·f(SB), $0-16\n MOVQ a+0(FP), BP\n MOVQ BP, r+8(FP)\n RET"
    b: "TEXT ·f(SB), $0-16\n MOVQ a+0(FP), BX\n MOVQ BX, r+8(FP)\n RET"
  - differ: a result in a register
    a: "TEXT ·f<ABIInternal>(SB), $0\n MOVQ (AX), BX\n MOVQ BX, 8(AX)\n RET"
    b: "TEXT ·f<ABIInternal>(SB), $0\n MOVQ (AX), CX\n MOVQ CX, 8(AX)\n RET"
  - differ: symbols that would be registers in upper case
    a: "TEXT ·f(SB), $0\n MOVQ (AX), X1\n MOVOU x1<>(SB), X3\n PXOR X1, X3\n MOVOU X3, (AX)\n RET"
    b: "TEXT ·f(SB), $0\n MOVQ (AX), X2\n MOVOU x2<>(SB), X3\n PXOR X2, X3\n MOVOU X3, (AX)\n RET"
