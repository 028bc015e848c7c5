# Go's assembler for arm64. Operands are listed destination first, as everywhere.
version: 1
name: go-arm64
extends: gas
description: Go assembly for arm64

detect:
  lines: ['TEXT ', 'GLOBL ', '#include "textflag.h"']
  needs: movd movd.* fmovd rsp zr ldp* stp* cbz cbnz v#.*
  # Go spells its other machines much alike.
  unless: >-
    mov movv movdu movwz movhz movbz cmpu cmpwu cmpbeq cmpbne addc adde mulld sld srd mvc br
    cmpub* stmg lmg xc fidbr fcmpu vlrep* vrepi* fsqrt frim frip friz addu subu jal sqrtd i32const i64const
    movf movm* rsb *.eq *.ne *.cs *.cc *.hs *.lo *.hi *.ls *.ge *.lt *.gt *.le *.mi *.pl
  priority: 2

syntax:
  comments: //
  destination_last: true
  register_suffixes: true
  any_suffix: true
  immediate_sigils: $
  memory_bracket: (
  keywords: FP SB

registers:
  integer:
    views: [{prefix: r, names: 'R{0..17} R{19..26}'}]
  vector:
    views:
      - {prefix: v, names: 'V{0..31}'}
      - {prefix: f, names: 'F{0..31}'}
# The assembler builds large constants in R27.
fixed: RSP ZR SP FP SB PC R18_PLATFORM R27 g R29 R30 LR

# Arguments and results lie on the stack. A callee may be written by hand, and look at any register.
convention:
  integers: R{0..17} R{19..26}
  floats: V{0..31}
  results: ''
  stack: RSP

labels: {scoped: true, numeric: false, prefix: L_}

macros:
  always: true
  function_start: TEXT
  declarations: DATA GLOBL
  asides: PCALIGN PCDATA FUNCDATA NO_LOCAL_POINTERS GO_ARGS GO_RESULTS_INITIALIZED
  instructions: WORD DWORD
  operands: eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al nv pld* pst* pli* nzcv fpcr fpsr *_el#
  # Only Go code calls a function that is named `·f(SB)`.
  private: '^[\x00-\x7F]|<'

suffixes:
  condition: {words: eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le}
  word: {words: w}
  size: {words: b h w d}
  float: {words: s d}
  ordering: {words: a l al}
  upper: {words: '2'}

instructions:
  # Control
  - {names: ret, flow: return}
  - {names: call bl, operands: 'x:SB | x:PC | r:reg | r:mem | x', flow: call}
  - {names: jmp b, operands: 'x:SB | x:PC | r:reg | r:mem | x', flow: jump}
  - {names: b, suffixes: condition, operands: x, flow: branch}
  - {names: cbz cbnz, suffixes: word, operands: x r, flow: branch}
  - {names: tbz tbnz, operands: x r r, flow: branch}
  - {names: undef brk, operands: r..., flow: trap}
  - {names: svc, operands: r..., passes: 'R{0..8} R16', writes: R0}
  - {names: nop noop yield dmb dsb isb clrex prfm msr, operands: r...}

  # Loads, stores and moves. With `.P` or `.W` the base moves.
  - names: &moves movd movw movwu movh movhu movb movbu fmovs fmovd fmovq
    with: p w
    operands: 'rw!:mem r | w rw!:mem'
    stem: ld
  - {names: movd fmovd, only: '', operands: 'w r:reg', stem: mov, traits: [copy]}
  - {names: *moves, only: '', operands: 'w r:mem', stem: ld}
  - {names: *moves, only: '', operands: w r, stem: ''}
  - {names: &load_pairs ldp ldpw ldpsw fldps fldpd fldpq, with: p w, operands: w! rw!, stem: ld}
  - {names: *load_pairs, only: '', operands: w! r, stem: ld}
  - {names: &store_pairs stp stpw fstps fstpd fstpq, with: p w, operands: rw! r}
  - {names: *store_pairs, only: '', operands: r r}
  - {names: &vector_loads vld1 vld2 vld3 vld4 vld1r vld2r vld3r vld4r, with: p, operands: 'rw:vector rw! | w rw!', stem: ld}
  - {names: *vector_loads, only: '', operands: 'rw:vector r | w r', stem: ld}
  - {names: vst1 vst2 vst3 vst4, with: p, operands: rw! r}
  - {names: vst1 vst2 vst3 vst4, only: '', operands: r r}
  - {names: ldar ldaxr ldxr, suffixes: size, operands: w r, stem: ld}
  - {names: ldxp ldaxp, suffixes: word, operands: w! r, stem: ld}
  - {names: stlr, suffixes: size, operands: r r}
  - {names: stxr stlxr stxp stlxp, suffixes: size, operands: w r r, stem: status}
  - {names: ldadd ldclr ldeor ldor swp, suffixes: ordering size, operands: w r r}
  - {names: cas, suffixes: ordering size, operands: r r rw}

  # Integers. With two operands, the destination is the first source too.
  - {names: cmp cmn tst ccmp ccmn, suffixes: word, operands: r...}
  - {names: movk bfi bfxil bfm, suffixes: word, operands: rw r...}
  - names: add adds sub subs adc adcs sbc sbcs and ands orr orn eor eon bic bics lsl lsr asr ror mul mneg sdiv udiv rem urem
    suffixes: word
    operands: rw r | w r r
  - {names: smull umull smnegl umnegl smulh umulh crc32b crc32h crc32w crc32x crc32cb crc32ch crc32cw crc32cx, operands: rw r | w r r}
  - {names: neg negs, suffixes: word, operands: rw | w r}
  - names: mvn ngc ngcs movz movn cls clz rbit rev rev16 rev32 sxtb sxth sxtw uxtb uxth uxtw cset csetm mrs
    suffixes: word
    operands: w r
  - {names: cinc cinv cneg, suffixes: word, operands: w r r}
  - names: madd msub smaddl smsubl umaddl umsubl sbfx ubfx sbfiz ubfiz sbfm ubfm extr csel csinc csinv csneg
    suffixes: word
    operands: w r r r

  # Floating point
  - {names: fcmp fcmpe fccmp fccmpe, suffixes: float, operands: r...}
  - {names: fadd fsub fmul fnmul fdiv fmax fmin fmaxnm fminnm, suffixes: float, operands: rw r | w r r}
  - {names: fmadd fmsub fnmadd fnmsub fcsel, suffixes: float, operands: w r r r}
  - names: fabs fneg fsqrt frinta frinti frintm frintn frintp frintx frintz fcvtzs fcvtzu scvtf ucvtf scvtfw ucvtfw fcvts fcvtd
    suffixes: float word
    operands: w r

  # Vectors
  - {names: vmov, operands: 'rw:[ r | w r', stem: mov}
  - names: >-
      vbsl vbit vbif vsli vsri vusra vfmla vfmls vtbx aese aesd sha1c sha1m sha1p sha1su0 sha1su1 sha256h
      sha256h2 sha256su0 sha256su1 sha512h sha512h2 sha512su0 sha512su1
    operands: rw r...
  - {names: vadd vsub, operands: rw r | w r r}
  - {names: vmovi vmovs vmovd vmovq, operands: w r..., stem: ''}
  - {names: vdup vcnt vrbit vrev16 vrev32 vrev64 vaddv vuaddlv vuxtl aesmc aesimc sha1h, suffixes: upper, operands: w r}
  - names: >-
      vand vorr veor vaddp vcmeq vcmtst vumax vumin vshl vushr vushll vuaddw vpmull vtbl vzip1 vzip2 vuzp1
      vuzp2 vtrn1 vtrn2 vrax1
    suffixes: upper
    operands: w r r
  - {names: vext veor3 vbcax vxar, operands: w r r r}

examples:
  - same: other registers in a pair
    a: "TEXT ·f(SB), $0-16\n MOVD p+0(FP), R0\n LDP (R0), (R1, R2)\n SUB R1, R2\n MOVD R2, r+8(FP)\n RET"
    b: "TEXT ·f(SB), $0-16\n MOVD p+0(FP), R5\n LDP (R5), (R7, R3)\n SUB R7, R3\n MOVD R3, r+8(FP)\n RET"
  - differ: the order in a pair
    a: "TEXT ·f(SB), $0-16\n MOVD p+0(FP), R0\n LDP (R0), (R1, R2)\n SUB R1, R2\n MOVD R2, r+8(FP)\n RET"
    b: "TEXT ·f(SB), $0-16\n MOVD p+0(FP), R0\n LDP (R0), (R2, R1)\n SUB R1, R2\n MOVD R2, r+8(FP)\n RET"
  - differ: the vector that an element lands in
    a: "TEXT ·f(SB), $0\n VLD1 (R0), [V1.B16]\n VST1 [V1.B16], (R2)\n VMOV R1, V1.D[1]\n VST1 [V1.B16], (R0)\n RET"
    b: "TEXT ·f(SB), $0\n VLD1 (R0), [V2.B16]\n VST1 [V2.B16], (R2)\n VMOV R1, V1.D[1]\n VST1 [V1.B16], (R0)\n RET"
