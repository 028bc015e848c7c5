# NVIDIA's machine code from Volta on, as cuobjdump and nvdisasm print it.
# An operand names only the first register of a group, so an entry lists the qualifiers for which
# its widths hold. A function with any other instruction, or that calls
# another, keeps its registers.
version: 1
name: sass
extends: mangling
description: NVIDIA SASS, from cuobjdump and nvdisasm

detect:
  listing: ['code for sm_', .elftype, '0*/  ']

listing:
  dialect: sass
  assembly: true
  lines:
    file: '^\s*(?:code for|\.elftype)()\s+(\S+)$'
    section: '^\s*\.section\s+([^,]+)'
    function: '^\s*()Function : (.+)$'
    instruction: ['^\s*/\*([0-9a-f]{4,})\*/\s+\{?\s*()([@A-Z].*)']
    encoding: '/\* 0x([0-9a-f]+) \*/'
    ignored: >-
      ^\s*(?:\.{10}|={8,}|Fatbin \w+ code:|compressed|has debug info|member .*:|\.text\.\S+:|(?:arch|code version|host|compile_size|producer|identifier|ptxasOptions) =.*|\.size\s.*,\(\.L\w+ - .*\)|\.weak\s+\$.*\$.*)\s*$
  remark: '\s*;|\s+\}|\s*/\*'
  address: '\b(?:BRA|BSSY|CALL\.REL|RET\.REL|LEPC|WARPSYNC\.COLLECTIVE|SSY|PBK|PCNT|PRET|CAL)\b.*[\s,](0x[0-9a-f]+)$'
  filler: ['^NOP$']
  calls: '\bCALL\.REL\b'
  # The stall count, the yield flag, the barriers that it sets and waits for, and the reuse flags.
  schedule: 0x3FFFFE0000000000
  ignored_sections: .debug_* .rel.debug_* .rela.debug_* .nv_debug_* .nv.merc.*debug_* .note.nv.tkinfo
  # A constant bank is a section, and a kernel has some sections to itself.
  reaches:
    - {match: '\bc\[0x([1-9a-f]\w*)\]', with: '.nv.constant$1 .nv.constant$1.{}'}
    - {match: '^', with: '.nv.info.{} .nv.shared.{}'}
  returns:
    - {match: '^((?:MOV R\d+|IMAD\.MOV\.U32 R\d+, RZ, RZ), )(0x[0-9a-f]+)$', number: 2, with: '$1{}'}
  # Nothing calls a kernel, so each of its returns leads back to one of its own calls.
  entry: '^(?:MOV|LDC|IMAD\.MOV\.U32) R1, (?:RZ, RZ, )?c\[0x0\]'
  in_entry:
    - {match: '\bRET\.REL\.NODEC\b', hint: RET, with: RET.REL.NODEC.INNER}
  rewrite:
    - {match: '^\s*\.type\s+\$.*\$([^$,]+),@function', hint: '@function', with: "\t.subroutine $1"}
    # The driver's records: their names, without their lengths and the offsets of instructions.
    - {match: '//-+ nvinfo : ', hint: nvinfo, with: '.record '}
    - {match: '\.short\s+\(\.L_\d+ - \.L_\d+\)$', hint: .short}
    - {match: '\.word\s+\.L_(?:x_)?\d+@srel$', hint: '@srel'}
    - {match: '^\s*code for ', hint: code for, with: "\t.code "}
    # A hint for the operand cache. It is compared with the other bits of `schedule`.
    - {match: '\.reuse\b', hint: .reuse}
    - {match: '`\(([^()]*)\)', hint: '`', with: $1}
    - {match: '\(\*"BRANCH_TARGETS ([^"]*)"\*\)', hint: BRANCH_TARGETS, with: '; .branchtargets $1'}
    # A constant bank in a pair of registers may be any operand, so this qualifier is in no entry.
    - {match: '^((?:@\S+ )?[\w.]+)(.*\bcx\[)', hint: 'cx[', with: $1.CX$2}

syntax:
  comments: //
  separator: ;
  guard: '@'
  register_suffixes: true
  any_suffix: true
  group_sign: ':'
  keywords: c desc

registers:
  general: {views: [{prefix: r, names: 'R{0..254}'}]}
  predicate: {views: [{prefix: p, names: 'P{0..6}'}]}
  uniform: {views: [{prefix: ur, names: 'UR{0..254}'}]}
  upredicate: {views: [{prefix: up, names: 'UP{0..6}'}]}
fixed: RZ PT URZ UPT

directives:
  strings: .string
  data: {.byte: 1, .short: 2, .word: 4, .dword: 8, .zero .branchtargets: 0}
  preamble: .global .weak .type .other .align
  function_start: '@function %function'
  define: .embedded
  export: .global
  weak: .weak

sections:
  switch: .section
  debug: .debug_* .nv_debug_* .nv.merc.debug_* .nv.merc.nv_debug_*
  banners: .note.nv.tkinfo
  unordered: .text.* .nv.shared.* .nv.constant#.*
  records: .nv.info* .nv.merc.nv.info* .nv.callgraph .nv.prototype

labels:
  local: .L* $*$*
  constants: $str$#
  incomplete: true

instructions:
  # Control. A barrier's label is where the threads meet anyway.
  - {names: BRA, only: '', operands: x, flow: jump}
  - {names: BRA, only: U DIV CONV ANY, operands: x | r x, flow: branch}
  - {names: BRX, only: '', operands: r2, flow: switch}
  - {names: EXIT, only: '', flow: stop}
  - {names: BPT, only: TRAP, operands: r...}
  - {names: CALL, with: REL, only: NOINC, operands: 'x:const', flow: jump}
  - {names: RET, with: INNER, operands: r2, flow: switch}
  - {names: CALL, operands: r..., flow: call}
  - {names: RET, operands: r..., flow: return}
  - {names: LEPC, only: '', operands: w2 r...}
  - names: NOP BSSY BSYNC BREAK YIELD DEPBAR LDGDEPBAR MEMBAR ERRBAR CGAERRBAR FENCE NANOSLEEP BAR
    operands: r...
  - {names: WARPSYNC, only: ALL, operands: r...}
  - {names: CCTL, only: IVALL}
  - {names: BMOV, only: 32 CLEAR, operands: w r}
  - {names: B2R, only: RESULT, operands: w | w w}

  # Memory. A global address and its descriptor take two registers each.
  - {names: LDG LD, with: '128', only: &access E CONSTANT STRONG SYS GPU SM CTA MMIO EF EL LU NA U U8 S8 U16 S16 LTC*, operands: w4 r2 | w4 r2 r, stem: ld}
  - {names: LDG LD, with: '64', only: *access, operands: w2 r2 | w2 r2 r, stem: ld}
  - {names: LDG LD, only: *access, operands: 'w r2:mem | w r2:mem r', stem: ld}
  - {names: STG ST, with: '128', only: *access, operands: r2 r4}
  - {names: STG ST, with: '64', only: *access, operands: r2 r2}
  - {names: STG ST, only: *access, operands: r2 r}
  - {names: LDS LDL LDC LDCU ULDC, with: '128', only: U LU, operands: w4 r, stem: ld}
  - {names: LDS LDL LDC LDCU ULDC, with: '64', only: U LU, operands: w2 r, stem: ld}
  - {names: LDS LDL LDC LDCU ULDC, only: U LU U8 S8 U16 S16, operands: w r, stem: ld}
  - {names: STS STL, with: '128', only: '', operands: r r4}
  - {names: STS STL, with: '64', only: '', operands: r r2}
  - {names: STS STL, only: U8 S8 U16 S16, operands: r r}
  - {names: LDGSTS, only: E BYPASS LTC* ZFILL 64 128, operands: r r2 r...}
  - {names: LDSM, with: '4', only: 16 M88 MT88, operands: w4 r, stem: ld}
  - {names: LDSM, with: '2', only: 16 M88 MT88, operands: w2 r, stem: ld}
  - {names: LDSM, only: 16 M88 MT88, operands: w r, stem: ld}
  - {names: ATOMG ATOM, with: 64 S64 F64, only: &atomic E ADD MIN MAX INC DEC AND OR XOR EXCH CAS S32 F32 FTZ RN STRONG SYS GPU SM CTA, operands: w w2 r2 r2 | w w2 r2 r2 r2, stem: atom}
  - {names: ATOMG ATOM, only: *atomic, operands: w w r2 r | w w r2 r r, stem: atom}
  - {names: RED REDG, with: 64 S64 F64, only: *atomic, operands: r2 r2}
  - {names: RED REDG, only: *atomic, operands: r2 r}
  - {names: ATOMS, only: ADD MIN MAX INC DEC AND OR XOR EXCH S32 POPC 32, operands: 'w r:mem r...', stem: atom}

  # Moves
  - {names: MOV UMOV R2UR, only: '', operands: 'w r:reg', stem: mov, traits: [copy]}
  - {names: MOV UMOV S2R S2UR, only: '', operands: w r, stem: ''}
  - {names: MOV UMOV, with: '64', only: '', operands: w2 r2, stem: mov}
  - {names: IMAD, with: MOV, only: U32, operands: 'w r:RZ r:RZ r:reg', stem: mov, traits: [copy]}
  - {names: IMAD, with: MOV, only: U32, operands: w r r r, stem: ''}
  - {names: CS2R CS2UR, with: '32', only: '', operands: w r, stem: ''}
  - {names: CS2R CS2UR, only: '', operands: w2 r, stem: ''}
  - {names: SEL USEL, with: '64', only: '', operands: w2 r2 r2 r}

  # Integers. Predicates that directly follow the result are carries out.
  - {names: IMAD, with: WIDE, only: U32 X, operands: 'w2 w:predicate r r r2 r... | w2 r:PT r r r2 r... | w2 r r r2 r...', stem: wide}
  - {names: IMAD, with: HI, only: U32 X, operands: 'w w:predicate r r r2 r... | w r:PT r r r2 r... | w r r r2 r...', stem: hi}
  - {names: UIMAD, with: WIDE, only: U32 X, operands: 'w2 w:upredicate r r r2 r... | w2 r:UPT r r r2 r... | w2 r r r2 r...', stem: wide}
  - {names: IADD, with: '64', only: '', operands: w2 r2 r2}
  - {names: UIADD3, with: '64', only: '', operands: w2 r2 r2 r2 | w2 w w r2 r2 r2}
  - names: IADD IADD3 IMAD LEA
    only: X U32 IADD SHL HI SX32
    operands: 'w w:predicate w:predicate r... | w r:PT w:predicate r... | w w:predicate r... | w r...'
  - names: UIADD3 ULEA
    only: X HI SX32
    operands: 'w w:upredicate w:upredicate r... | w r:UPT w:upredicate r... | w w:upredicate r... | w r...'
  - {names: UIMAD, only: U32, operands: w r r r}
  - {names: LOP3 ULOP3, only: LUT, operands: w r r r r r | w w r r r r r}
  # A funnel shift spells both halves, whatever its type.
  - {names: SHF USHF, only: L R W U32 S32 U64 S64 HI, operands: w r r r}
  - {names: PRMT UPRMT VIADDMNMX, only: U32 S32 RELU F4E B4E RC8 RC16 ECL ECR, operands: w r r r | w r r r r}
  - {names: IMNMX VIMNMX UVIMNMX SEL USEL, only: U32 S32, operands: w r r r}
  - {names: IDP, only: 4A 2A LO HI U8 S8 U16 S16, operands: w r r r}
  - {names: VIADD SGXT USGXT BMSK UBMSK, only: U32 S32 W, operands: w r r}
  - {names: IABS POPC UPOPC FLO UFLO BREV UBREV, only: U32 SH, operands: w r}

  # Comparisons and votes
  - {names: ISETP UISETP, with: U64 S64, only: EQ NE LT LE GT GE AND OR XOR, operands: w w r2 r2 r, stem: <qualifier>}
  - {names: DSETP, only: EQ* NE* LT* LE* GT* GE* NAN NUM MIN MAX AND OR XOR, operands: w w r2 r2 r, stem: <qualifier>}
  - names: ISETP UISETP FSETP UFSETP HSETP2
    only: EQ* NE* LT* LE* GT* GE* NAN NUM AND OR XOR U32 EX FTZ
    operands: w w r r r r...
    stem: <qualifier>
  - {names: PLOP3 UPLOP3, only: LUT, operands: w w r r r r r}
  - {names: VOTE VOTEU, only: ANY ALL EQ, operands: w r | w w r}
  - {names: SHFL, only: IDX UP DOWN BFLY, operands: w w r r r}
  - {names: REDUX, only: SUM MIN MAX OR XOR S32, operands: w r}
  - {names: MATCH, with: ANY, only: '', operands: w r}

  # Floating point
  - names: FADD FMUL FFMA FSEL FMNMX FSET FCHK FRND UFADD UFMUL UFFMA UFSEL HADD2 HMUL2 HFMA2 HMNMX2
    only: FTZ FMZ SAT RN RM RP RZ D2 D4 D8 M2 M4 M8 BF NAN EQ* NE* LT* LE* GT* GE* AND FLOOR CEIL TRUNC MMA F32 BF16_V2 RELU
    operands: w r r...
  - {names: MUFU, only: RCP RSQ SQRT EX2 LG2 SIN COS TANH RCP64H RSQ64H F16, operands: w r}
  - {names: DADD DMUL DFMA, only: RN RM RP RZ, operands: w2 r2 r2 | w2 r2 r2 r2}
  - {names: FRND, with: F64, only: FLOOR CEIL TRUNC, operands: w2 r2}
  - {names: HMMA, with: 16816.F32, only: BF16, operands: w4 r4 r2 r4}
  - {names: HMMA, with: 16816.F16, only: '', operands: w2 r4 r2 r2}
  - {names: HMMA, with: 1688.F32, only: BF16, operands: w4 r2 r r4}
  - {names: HMMA, with: 1688.F16, only: '', operands: w2 r2 r r2}

  # Conversions name the result's type first, and leave out a type that is the usual one.
  - {names: F2F, with: F64.F32, only: FTZ, operands: w2 r, stem: cvt}
  - {names: F2F, with: F32.F64, only: FTZ RN RM RP RZ, operands: w r2, stem: cvt}
  - {names: F2I, with: S64.F64 U64.F64, only: FLOOR CEIL TRUNC NTZ, operands: w2 r2, stem: cvt}
  - {names: F2I, with: S64 U64, only: FTZ FLOOR CEIL TRUNC NTZ, operands: w2 r, stem: cvt}
  - {names: F2I, with: F64, only: U32 FLOOR CEIL TRUNC NTZ, operands: w r2, stem: cvt}
  - {names: I2F, with: F64.S64 F64.U64, only: RM RP RZ, operands: w2 r2, stem: cvt}
  - {names: I2F, with: F64, only: U32 S16 U16 S8 U8, operands: w2 r, stem: cvt}
  - {names: I2F, with: S64 U64, only: RM RP RZ, operands: w r2, stem: cvt}
  - names: I2F I2FP F2I F2F F2FP UI2F UI2FP UF2I
    only: F32 F16 BF16 S32 U32 S16 U16 S8 U8 FTZ RN RM RP RZ FLOOR CEIL TRUNC NTZ PACK_AB
    operands: w r | w r r
    stem: cvt

examples:
  - same: registers, pairs and predicates
    a: "k:\n S2R R5, SR_TID.X\n LDC.64 R2, c[0x0][0x210]\n ISETP.GE.AND P0, PT, R5, 0x8, PT\n @P0 EXIT\n STG.E [R2.64], R5\n EXIT"
    b: "k:\n S2R R0, SR_TID.X\n LDC.64 R6, c[0x0][0x210]\n ISETP.GE.AND P3, PT, R0, 0x8, PT\n @P3 EXIT\n STG.E [R6.64], R0\n EXIT"
  - differ: the last register of a wide load
    a: "k:\n MOV R7, 0x1\n STS [RZ], R7\n LDS.128 R4, [RZ]\n STS [RZ], R7\n EXIT"
    b: "k:\n MOV R9, 0x1\n STS [RZ], R9\n LDS.128 R4, [RZ]\n STS [RZ], R9\n EXIT"
  - differ: the upper half of an address
    a: "k:\n MOV R2, 0x8\n MOV R3, 0x1\n MOV R5, 0x2\n STG.E [R2.64], RZ\n EXIT"
    b: "k:\n MOV R2, 0x8\n MOV R5, 0x1\n MOV R3, 0x2\n STG.E [R2.64], RZ\n EXIT"
  - differ: a carry that overwrites a predicate
    a: "k:\n ISETP.NE.AND P0, PT, R0, RZ, PT\n IADD3 R2, P0, R0, R0, RZ\n @P0 EXIT\n STS [RZ], R2\n EXIT"
    b: "k:\n ISETP.NE.AND P0, PT, R0, RZ, PT\n IADD3 R2, P1, R0, R0, RZ\n @P0 EXIT\n STS [RZ], R2\n EXIT"
  - differ: the second destination of a shuffle
    a: "k:\n MOV R4, 0x1\n SHFL.DOWN PT, R4, R0, 0x1, 0x1f\n STS [RZ], R4\n EXIT"
    b: "k:\n MOV R4, 0x1\n SHFL.DOWN PT, R5, R0, 0x1, 0x1f\n STS [RZ], R4\n EXIT"
  - differ: the upper half of a wide product, and of a double
    a: "k:\n MOV R3, 0x1\n MOV R7, 0x2\n IMAD.WIDE R2, R0, 0x4, RZ\n DMUL R4, R2, R2\n STS [R3], R7\n EXIT"
    b: "k:\n MOV R3, 0x1\n MOV R7, 0x2\n IMAD.WIDE R2, R0, 0x4, RZ\n DMUL R6, R2, R2\n STS [R3], R7\n EXIT"
  - differ: a pair that is cleared
    a: "k:\n MOV R3, 0x1\n CS2R R2, SRZ\n STS [RZ], R3\n EXIT"
    b: "k:\n MOV R3, 0x1\n CS2R R4, SRZ\n STS [RZ], R3\n EXIT"
  - differ: the last register of a matrix product
    a: "k:\n MOV R11, 0x1\n HMMA.16816.F32 R8, R0, R4, RZ\n STS [RZ], R11\n EXIT"
    b: "k:\n MOV R11, 0x1\n HMMA.16816.F32 R12, R0, R4, RZ\n STS [RZ], R11\n EXIT"
  - differ: registers near an instruction of unknown width
    a: "k:\n MOV R30, 0x1\n HGMMA.64x64x16.F32 R24, gdesc[UR4], R24\n EXIT"
    b: "k:\n MOV R90, 0x1\n HGMMA.64x64x16.F32 R24, gdesc[UR4], R24\n EXIT"
  - differ: which parameter is read
    a: "k:\n LDC R0, c[0x0][0x210]\n STS [RZ], R0\n EXIT"
    b: "k:\n LDC R0, c[0x0][0x214]\n STS [RZ], R0\n EXIT"
