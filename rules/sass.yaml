# NVIDIA's machine code from Volta on, as cuobjdump and nvdisasm print it.
# An operand names only the first register of a group, so an entry lists the qualifiers for which
# its widths hold. The tests check them against `nvdisasm --print-life-ranges`. There is no calling
# convention: any other instruction, and any other function, may read and write every register.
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
    architecture: '^\s*(?:code for|\.target)\s+(sm_\w+)$'
    location: '^\s*//## File "([^"]*)", line (\d+)'
    section: '^\s*\.section\s+([^,]+)'
    function: '^\s*()Function : (.+)$'
    instruction: ['^\s*/\*([0-9a-f]{4,})\*/\s+\{?\s*()([@A-Z].*)']
    encoding: '/\* 0x([0-9a-f]+) \*/'
    ignored: >-
      ^\s*(?:\.{10}|={8,}|Fatbin \w+ code:|compressed|has debug info|\.tkinfo|\.sectionflags\s+@"(?:SHF_NOTE_NV_TKINFO)?"|member .*:|\.text\.\S+:|(?:arch|code version|host|compile_size|producer|identifier|ptxasOptions) =.*|\.size\s.*,\(\S+ - .*\)|\.weak\s+\$.*\$.*)\s*$
  remark: '\s*;|\s+\}|\s*/\*'
  address: '\b(?:BRA|BSSY|CALL\.REL|RET\.REL|LEPC|WARPSYNC\.COLLECTIVE|SSY|PBK|PCNT|PRET|CAL)\b.*[\s,](0x[0-9a-f]+)$'
  filler: ['^NOP$']
  calls: '\bCALL\.REL\b'
  # The stall count, the yield flag, the barriers that it sets and waits for, and the reuse flags.
  schedule: 0x3FFFFE0000000000
  ignored_sections: .debug_* .rel.debug_* .rela.debug_* .nv_debug_* .nv.merc.*debug_* .note.nv.tkinfo
  # A constant bank is a section, and a kernel has some sections to itself.
  reaches:
    - {match: '\bc\[0x([1-9a-f]\w*)\]\[[^&]', with: '.nv.constant$1 .nv.constant$1.{}'}
    # A pointer to a constant starts from the bank's address, which the driver puts into bank 0. Its
    # place varies, so this is all of that bank but for the sizes of the launch, the stack pointer,
    # the descriptor and the parameters.
    - {match: '\bc\[0x0\]\[(?:\w+\+)?0x(?:[3-9a-f]\w|1[02-9a-f]\w|11[0-7]|20[0-7]|2[1-9a-f]\w|3[0-4]\w)\]', with: .nv.constant3}
    - {match: '^', with: '.nv.info.{} .nv.shared.{}'}
  returns:
    - {match: '^((?:MOV R\d+|IMAD\.MOV\.U32 R\d+, RZ, RZ), )(0x[0-9a-f]+)$', number: 2, with: '$1{}'}
  # From sm_80 to sm_89, a global access takes its descriptor from registers that are not printed.
  unprinted:
    - {match: '^((?:@\S+ )?LDG?\.[^,]*, )(\[\w+\.64(?:\+-?0x\w+)?\])', with: '$1desc[UR{}]$2', bytes: 16, bits: [96, 6], otherwise: X}
    - {match: '^((?:@\S+ )?(?:STG?|REDG?|ATOMG?|LDGSTS)\.(?:.*,|\S*) )(\[\w+\.64(?:\+-?0x\w+)?\])', with: '$1desc[UR{}]$2', bytes: 16, bits: [0, 6], otherwise: X}
  # What the driver is told of each function. The first number of a record is its kind and format.
  records:
    sections: .nv.info .nv.info.* .nv.shared.* .nv.constant0.*
    start: '^\s*//-+ nvinfo : '
    end: '^//-{10}'
    tidy:
      - {match: '^\s*//-+ nvinfo : (?:EIATTR_)?', hint: nvinfo}
      - {match: '^\s*(?://.*|\.L_\d+:|\.align\s+4|\.sectionflags\s+@""|/\*\w+\*/\s+\.short\s+\(\.L_\d+ - \.L_\d+\))$'}
      - {match: '\.byte\s+0x(..), 0x(..), 0x(..), 0x(..)$', hint: .byte, with: .word 0x$4$3$2$1}
      - {match: '\.byte\s+0x(..), 0x(..)$', hint: .byte, with: .short 0x$2$1}
      - {match: '^\s*/\*\w+\*/\s+\.(?:byte|short|word)\b'}
      - {match: '^\s*\.(?:type\s+[\w$]+,@object|size\s+[\w$]+,\(\S+ - \S+\))$'}
      - {match: '^\s*\.align\b', hint: .align, with: align}
    home: '^([^\s.$]\S*):$'
    repeats: '^\s*\.sectioninfo\s+@"SHI_REGISTERS=\d+"$'
    forms:
      - {match: '^\.nv\.info REGCOUNT \w+ index@\((\S+)\) (\w+)$', with: '.registers <2>'}
      - {match: '^\.nv\.info FRAME_SIZE \w+ index@\((\S+)\) (\w+)$', with: '.frame_bytes <2>'}
      - {match: '^\.nv\.info MIN_STACK_SIZE \w+ index@\((\S+)\) 0xffffffff$', with: '.stack_bytes unknown'}
      - {match: '^\.nv\.info MIN_STACK_SIZE \w+ index@\((\S+)\) (\w+)$', with: '.stack_bytes <2>'}
      - {match: '^\.nv\.info MAX_STACK_SIZE \w+ index@\((\S+)\) (\w+)$', with: '.max_stack_bytes <2>'}
      # From sm_90 on, the section also holds the kilobyte that the system reserves.
      - match: &shared '^\.nv\.shared\.(\S+) \.section \S+,"aw",@nobits( align \d+)? \S+: \.zero (\d+)$'
        heading: &reserving '(?i)sm_?(?:9|1\d)\d.*ET_EXEC'
        with: '.shared_bytes <3 minus 1024>$2'
      - {match: *shared, with: '.shared_bytes <3>$2'}
      # With debug information, each variable has its own label and size.
      - match: &variables '^\.nv\.shared\.(\S+) \.section \S+,"aw",@nobits( align \d+)? \S+: ((?:(?:[\w$]+:|\.zero \d+) ?)+)$'
        heading: *reserving
        with: '.shared_bytes <3 sum -1024>$2, "$3"'
      - {match: *variables, with: '.shared_bytes <3 sum 0>$2, "$3"'}
      - {match: '^\.nv\.info\.(\S+) NUM_BARRIERS \w+ (\w+) \.zero 1$', with: '.barriers <2>'}
      - {match: '^\.nv\.info\.(\S+) MAXREG_COUNT \w+ (\w+)$', with: '.max_registers <2>'}
      - {match: '^\.nv\.info\.(\S+) MAX_THREADS \w+ (\w+) (\w+) (\w+)$', with: '.max_threads <2>, <3>, <4>'}
      - {match: '^\.nv\.info\.(\S+) REQNTID \w+ (\w+) (\w+) (\w+)$', with: '.required_threads <2>, <3>, <4>'}
      - {match: '^\.nv\.info\.(\S+) CTA_PER_CLUSTER \w+ (\w+) (\w+) (\w+)$', with: '.cluster_blocks <2>, <3>, <4>'}
      - {match: '^\.nv\.info\.(\S+) PARAM_CBANK \w+ index@\(\.nv\.constant0\.\S+\) (\w+) (\w+)$', with: '.params at $2, size <3>'}
      # The size stands above bit 18, and the number of the bank below it.
      - match: '^\.nv\.info\.(\S+) KPARAM_INFO \w+ 0x0+ (\w+) (\w+) (0x\w{3}[159d]f(\w{3}))$'
        with: '.param <2>, offset <3>, size <4 over 262144>, flags 0x$5'
      # These follow from the above or from the code, and most list the offsets of instructions.
      - match: '^\.nv\.info FRAME_SIZE \w+ index@\(\$\S+\$\S+\) \w+$'
      - match: '^\.nv\.info\.\S+ (?:CBANK_PARAM_SIZE|ANNOTATIONS|COOP_GROUP_MASK_REGIDS|INDIRECT_BRANCH_TARGETS|INSTR_REG_MAP|UNUSED_LOAD_BYTE_OFFSET|SYSCALL_OFFSETS|\w+_INSTR_OFFSETS) '
      - match: '^\.nv\.constant0\.\S+ \.section \S+,"a",@(?:progbits|"SHT_CUDA_CONSTANT_B0") \S+: \.zero \d+$'
      - match: '^\.nv\.info\S* \.section \S+,"",@"SHT_CUDA_INFO"$'
      - {match: '^\.nv\.info\.(\S+) CUDA_API_VERSION \w+ (\w+)$', with: '.cuda_version <2>'}
      - {match: '^\.nv\.info\.(\S+) CRS_STACK_SIZE \w+ 0x0+$'}
      # Any other goes by its name, or by its number if the disassembler knows no name.
      - {match: '^\.nv\.info\.(\S+) UNKNOWN 0x(..)0[1-4] ([^;]*)$', with: '.record 0x$2, $3'}
      - {match: '^\.nv\.info\.(\S+) ([A-Z]\w+) 0x..01 \.zero 2$', with: '.record $2'}
      - {match: '^\.nv\.info\.(\S+) ([A-Z]\w+) 0x..0[23] \.zero [12](?: \.zero 1)?$', with: '.record $2 0'}
      - {match: '^\.nv\.info\.(\S+) ([A-Z]\w+) \w+ (\w+)(?: \.zero 1)?$', with: '.record $2 <3>'}
      - {match: '^\.nv\.info\.(\S+) ([A-Z]\w+) \w+ ([^;]*)$', with: '.record $2 $3'}
    parameters:
      base: '^\.params at (\w+)'
      each: '^\.param (\d+), offset (\d+), size (\d+)'
      operand: '\bc\[0x0\]\[(0x\w+)\]'
      prefix: param_
    addresses:
      section: .nv.constant4
      entry: '/\*(\w+)\*/\s+\.dword\s+([\w$.]+)$'
      bytes: 8
      operand: '\bc\[0x4\]\[(0x\w+|U?RZ)\]'
      unless: '\.128\b'
      prefix: '&'
  rewrite:
    # A subroutine is no function of its own.
    - {match: '^\s*\.type\s+\$.*\$[^$,]+,@function', hint: '@function'}
    # Before Volta, the same mnemonics have other operands.
    - {match: '^\s*\.headerflags\s.*\bEF_CUDA_SM[2-6]\d\b.*', hint: EF_CUDA_SM, with: '$0 ; .before_volta'}
    - {match: ', flags 0x000\b', hint: flags}
    - {match: '(\.record 0x..), \.zero 2\b', hint: .record 0x, with: $1}
    # A section's own label must not pass for a part of the first variable in it.
    - {match: '^\.nv\.global(?:\.init)?:$', hint: .nv.global, with: '$0 .zero 0'}
    - {match: '^\s*\.sectioninfo\s+@"SHI_REGISTERS=(\d+)"', hint: SHI_, with: "\t.registers $1"}
    - {match: '\s*\(\*"SpillRefill"\*\)', hint: SpillRefill, with: ' // spill'}
    # Records that have stayed where they are: without their lengths and the offsets of instructions.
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
    # Nor is this one, for a pair in an address where the entries expect a single register.
    - {match: '^((?:@\S+ )?(?:U?LDC|LD[LS]|ST[LS]|ATOMS|SYNCS|ARRIVES)[\w.]*)(.*(?:\bdesc\[|R\d+\.64\b))', hint: '[', with: $1.PAIR$2}
    # Nor is this one, for a carry that goes through a flag.
    - {match: '^((?:@\S+ )?[\w.]+)( \w+\.CC\b)', hint: .CC, with: $1.CC$2}

syntax:
  comments: //
  separator: ;
  guard: '@'
  register_suffixes: true
  any_suffix: true
  group_sign: ':'
  keywords: c desc gdesc idesc tmem

registers:
  general: {views: [{prefix: r, names: 'R{0..254}'}]}
  predicate: {views: [{prefix: p, names: 'P{0..6}'}]}
  uniform: {views: [{prefix: ur, names: 'UR{0..254}'}]}
  upredicate: {views: [{prefix: up, names: 'UP{0..6}'}]}
fixed: RZ PT URZ UPT PR UPR URX
# `URX` is a descriptor that a listing without encodings does not give.
stand_ins: {PR: 'P{0..6}', UPR: 'UP{0..6}', URX: 'UR{0..62}'}

directives:
  strings: .string
  data: {.byte: 1, .short: 2, .word: 4, .dword: 8, .zero .branchtargets: 0}
  banners: .cuda_version
  modes: [.before_volta]
  other_modes: .before_volta
  preamble: .registers .global .weak .type .size .other .align
  function_start: '@function %function'
  define: .embedded
  export: .global
  weak: .weak

sections:
  switch: .section
  debug: .debug_* .nv_debug_* .nv.merc.debug_* .nv.merc.nv_debug_*
  banners: .note.nv.tkinfo
  unordered: .text.* .nv.global .nv.global.init .nv.shared.* .nv.constant#.*
  records: .nv.info* .nv.merc.nv.info* .nv.callgraph .nv.prototype

labels:
  local: .L* $*$*
  constants: $str$#
  incomplete: true

instructions:
  # Control. A barrier's label is where the threads meet anyway.
  - {names: BRA, only: '', operands: x, flow: jump}
  - {names: BRA, only: U DIV CONV ANY, operands: x | r x, flow: branch}
  - {names: BRX BRXU JMX JMXU, only: U, operands: r2, flow: switch}
  - {names: JMP, only: '', operands: x, flow: jump}
  - {names: EXIT, only: '', flow: stop}
  - {names: EXIT, only: '', operands: r}
  - {names: BPT, only: TRAP, operands: r...}
  - {names: CALL, with: REL, only: NOINC, operands: 'x:const | r2', flow: subroutine}
  - {names: CALL, with: ABS, only: NOINC, operands: 'x:const | r2', flow: call}
  - {names: RET, only: REL ABS NODEC, operands: r2, flow: return}
  - {names: LEPC, only: '', operands: w2 r...}
  - names: >-
      NOP BSYNC BREAK YIELD DEPBAR LDGDEPBAR MEMBAR ERRBAR CGAERRBAR FENCE NANOSLEEP BAR ACQBULK
      PREEXIT ENDCOLLECTIVE UCGABAR_ARV UCGABAR_WAIT UTMACMDFLUSH PMTRIG
    operands: r...
  - {names: BSSY, operands: r x | r r x}
  - {names: WARPSYNC, with: COLLECTIVE, only: ALL, operands: x | r x}
  - {names: WARPSYNC, only: ALL EXCLUSIVE, operands: r...}
  - {names: WARPGROUP, only: ARRIVE DEPBAR LE, operands: r...}
  - {names: BMOV, only: 32 CLEAR, operands: w r}
  - {names: B2R, only: RESULT, operands: w | w w}
  - {names: ELECT, only: '', operands: w w r}
  - {names: USETMAXREG, only: TRY_ALLOC DEALLOC CTAPOOL, operands: r | w r}
  - {names: UVIRTCOUNT, only: DEALLOC SMPOOL, operands: r}
  - {names: UGETNEXTWORKID, only: SELFCAST BROADCAST, operands: r2 r}

  # A kernel starts by loading its stack pointer.
  - {names: MOV LDC, only: '', operands: 'w:R1 r:c', stem: sp, traits: [starts_kernel, plain_name]}
  - {names: IMAD, with: MOV, only: U32, operands: 'w:R1 r:RZ r:RZ r:c', stem: sp, traits: [starts_kernel, plain_name]}

  # Memory. A global address and its descriptor take two registers each.
  - {names: LDG, with: '256', only: &access E CONSTANT STRONG SYS GPU SM CTA MMIO EF EL LU NA U U8 S8 U16 S16 LTC* E*L2, operands: 'w4 w4 r2:mem', stem: ld}
  - {names: LDG LD, with: '128', only: *access, operands: 'w4 r2:mem | w4 r2:mem r', stem: ld, traits: [named_by_source]}
  - {names: LDG LD, with: '64', only: *access, operands: 'w2 r2:mem | w2 r2:mem r', stem: ld, traits: [named_by_source]}
  - {names: LDG LD, only: *access, operands: 'w r2:mem | w r2:mem r', stem: ld, traits: [named_by_source]}
  - {names: STG, with: '256', only: *access, operands: r2 r4 r4}
  - {names: STG ST STAS, with: '128', only: *access, operands: r2 r4}
  - {names: STG ST STAS, with: '64', only: *access, operands: r2 r2}
  - {names: STG ST STAS, only: *access, operands: r2 r}
  - {names: LDS LDL LDC LDCU ULDC, with: '128', only: U LU, operands: w4 r, stem: ld}
  - {names: LDS LDL LDC LDCU ULDC, with: '64', only: U LU, operands: w2 r, stem: ld}
  - {names: LDS LDL LDC LDCU ULDC, only: U LU U8 S8 U16 S16, operands: w r, stem: ld}
  - {names: STS STL, with: '128', only: '', operands: r r4}
  - {names: STS STL, with: '64', only: '', operands: r r2}
  - {names: STS STL, only: U8 S8 U16 S16, operands: r r}
  - {names: LDSM, with: 8.MT1616.2, only: '', operands: w4 r, stem: ld}
  - {names: LDSM, with: 8.MT1616, only: '', operands: w2 r, stem: ld}
  - {names: LDSM, with: '4', only: &matrix 16 M88 MT88 M816 U#x16P#TO8, operands: w4 r, stem: ld}
  - {names: LDSM, with: '2', only: *matrix, operands: w2 r, stem: ld}
  - {names: LDSM, only: *matrix, operands: w r, stem: ld}
  - {names: STSM, with: '4', only: 16 M88 MT88, operands: r r4}
  - {names: STSM, with: '2', only: 16 M88 MT88, operands: r r2}
  - {names: STSM, only: 16 M88 MT88, operands: r r}
  - {names: CCTL, only: IVALL}
  - {names: CCTL, with: E, only: PF1 PF2 RML2, operands: r2}
  - {names: QSPC, with: E, only: D G S L, operands: w w r2}

  # Atomics
  - {names: ATOM, with: CAST.SPIN.64, only: E STRONG SM, operands: w rw2 r2 r2 r2, stem: atom}
  - {names: ATOMG ATOM, with: 128 F32x4, only: &atomic E ADD MIN MAX INC DEC AND OR XOR EXCH CAS CAST SPIN S32 F32 F16x2 BF16x2 FTZ RN STRONG SYS GPU SM CTA, operands: w w4 r2 r4 | w w4 r2 r4 r4, stem: atom}
  - {names: ATOMG ATOM, with: 64 S64 F64 F32x2, only: *atomic, operands: w w2 r2 r2 | w w2 r2 r2 r2, stem: atom}
  - {names: ATOMG ATOM, only: *atomic, operands: w w r2 r | w w r2 r r, stem: atom}
  - {names: RED REDG, with: F32x4, only: *atomic, operands: r2 r4}
  - {names: RED REDG, with: 64 S64 F64 F32x2, only: *atomic, operands: r2 r2}
  - {names: RED REDG, only: *atomic, operands: r2 r}
  - {names: ATOMS, with: CAST.SPIN.64, only: '', operands: 'w:predicate r r2 r2 | rw2 r r2 r2', stem: atom}
  - {names: ATOMS, with: 64 S64, only: ARRIVE ADD MIN MAX AND OR XOR EXCH CAS, operands: w2 r | w2 r r2 | w2 r r2 r2, stem: atom}
  - {names: ATOMS, only: ADD MIN MAX INC DEC AND OR XOR EXCH CAS CAST SPIN S32 POPC 32, operands: 'w r:mem r...', stem: atom}

  # Asynchronous copies, and the barriers that wait for them. The first operand of a tensor's copy
  # holds its coordinates, after the address in shared memory and, for a load, the barrier.
  - {names: LDGSTS, only: E BYPASS LTC* ZFILL 64 128, operands: r r2 | r r2 rw}
  - {names: ARRIVES, only: LDGSTSBAR 64 TRANSCNT ARVCNT, operands: r}
  - {names: SYNCS, with: ARRIVE.TRANS64, only: RED A#T# ART# OPTOUT TMASK, operands: w2 r r}
  - {names: SYNCS, with: PHASECHK.TRANS64, only: TRYWAIT, operands: w r r}
  - {names: SYNCS, with: EXCH.64, only: '', operands: w2 r r2}
  - {names: SYNCS, with: CCTL, only: IV IVALL, operands: r...}
  - {names: UBLKCP UBLKRED, only: G S ADD MIN MAX INC DEC AND OR XOR MULTICAST DST_G_BYTE_MASK, operands: r2 r2 r | r2 r2 r r2}
  - {names: UBLKPF, only: L2, operands: r2 r | r2 r r2}
  - {names: UTMALDG, only: '#D MULTICAST 2CTA', count: {match: '\.(\d)D', with: <1 minus -2>}, operands: 'rN r2 | rN r2 r2:desc | rN r2 r | rN r2 r r2'}
  - {names: UTMASTG UTMAREDG, only: '#D ADD MIN MAX INC DEC AND OR XOR', count: {match: '\.(\d)D', with: <1 minus -1>}, operands: rN r2 | rN r2 r2}
  - {names: UTMAPF, only: 'L2 #D', count: {match: '\.(\d)D', with: <1>}, operands: rN r2 | rN r2 r2}
  - {names: UTMACCTL, only: PF IV, operands: r2}

  # Textures and surfaces. Their operands tell how wide the groups are, and the widest is taken.
  - names: TEX TLD TLD4 TXD
    only: SCR B LL LZ LB R G A AOFFI DC NDV NODEP F16 RN
    operands: >-
      rw2:general rw2 r4 r2:uniform r... | rw2:general rw2 r4 r4 r2:uniform r... | rw2:general rw2 r4 r4 r... |
      r:RZ rw2 r4 r2:uniform r... | r:RZ rw2 r4 r4 r2:uniform r... | r:RZ rw2 r4 r4 r...
    stem: tex
  - {names: SULD, with: '128', only: &surface D BA 1D 2D 3D 1D_ARRAY 2D_ARRAY U8 S8 U16 S16 STRONG CTA SM GPU SYS TRAP IGN, operands: 'w4 r3:mem r...', stem: ld}
  - {names: SULD, with: '64', only: *surface, operands: 'w2 r3:mem r...', stem: ld}
  - {names: SULD, only: *surface, operands: 'w r3:mem r...', stem: ld}
  - {names: SUST, with: '128', only: *surface, operands: r3 r4 r...}
  - {names: SUST, with: '64', only: *surface, operands: r3 r2 r...}
  - {names: SUST, only: *surface, operands: r3 r r...}

  # Moves. Instructions that ptxas uses in each other's place have one stem.
  - {names: MOV UMOV R2UR, only: BROADCAST, operands: 'w r:reg', stem: mov, traits: [copy]}
  - {names: MOV, only: '', operands: 'w r:mem', stem: ld}
  - {names: MOV UMOV S2R S2UR, only: '', operands: w r, stem: ''}
  - {names: MOV UMOV, with: '64', only: '', operands: w2 r2, stem: mov}
  - {names: IMAD, with: MOV, only: U32, operands: 'w r r r:const', stem: ''}
  - {names: IMAD, with: MOV, only: '', operands: 'w r r r:-', stem: add, traits: [plain_name, named_by_source]}
  - {names: HFMA2, only: MMA, operands: 'w r:RZ r:RZ r:0 r:0', stem: mov, traits: [plain_name]}
  - {names: HFMA2, only: MMA, operands: 'w r:RZ r:RZ r:const r:const', stem: ''}
  - {names: IMAD, only: MOV U32, operands: 'w r:RZ r:RZ r:reg', stem: mov, traits: [copy]}
  - {names: IMAD, with: MOV, only: U32, operands: 'w r r r:mem', stem: ld}
  - {names: R2UR, only: '', operands: w w r}
  - {names: R2UR, only: OR, operands: rw w r}
  - {names: CS2R CS2UR, with: '32', only: '', operands: w r, stem: ''}
  - {names: CS2R CS2UR, only: '', operands: w2 r, stem: ''}
  - {names: SEL USEL, with: '64', only: '', operands: w2 r2 r2 r}
  - {names: P2R UP2UR, only: B1 B2 B3, operands: w r r r}
  - {names: R2P UR2UP, only: '', operands: rw r r}
  - {names: MOVM, only: 16 MT88, operands: w r}

  # Integers. Predicates that directly follow the result are carries out.
  - {names: IMAD, with: WIDE, only: U32 X, operands: 'w2 w:predicate r r r2 r... | w2 r:PT r r r2 r... | w2 r r r2 r...', stem: wide}
  - {names: IMAD, with: HI, only: U32 X, operands: 'w w:predicate r r r2 r... | w r:PT r r r2 r... | w r r r2 r...', stem: hi}
  - {names: UIMAD, with: WIDE, only: U32 X, operands: 'w2 w:upredicate r r r2 r... | w2 r:UPT r r r2 r... | w2 r r r2 r...', stem: wide}
  - {names: IADD, with: '64', only: X, operands: 'w2 w:predicate r2 r2 r... | w2 r2 r2 r...', stem: add, traits: [plain_name, named_by_source]}
  - {names: UIADD3, with: '64', only: '', operands: w2 r2 r2 r2 | w2 w w r2 r2 r2, stem: add, traits: [plain_name, named_by_source]}
  - {names: IADD IADD3 VIADD, only: X, operands: &sum 'w w:predicate w:predicate r... | w r:PT w:predicate r... | w w:predicate r... | w r...', stem: add, traits: [plain_name, named_by_source]}
  - {names: IMAD, with: IADD X, only: '', operands: *sum, stem: add, traits: [plain_name, named_by_source]}
  - {names: IMAD, with: SHL, only: U32, operands: w r r r, stem: shl, traits: [plain_name]}
  - {names: IMAD LEA, only: X U32 HI SX32 MOV, operands: *sum}
  - names: UIADD3 ULEA
    only: X HI SX32
    operands: 'w w:upredicate w:upredicate r... | w r:UPT w:upredicate r... | w w:upredicate r... | w r...'
  - {names: UIMAD, with: HI, only: U32, operands: 'w w:upredicate r r r2 | w r:UPT r r r2 | w r r r2', stem: hi}
  - {names: UIMAD, only: U32, operands: w r r r}
  - {names: LOP3 ULOP3, only: LUT PAND, operands: w r r r r r | w w r r r r r}
  # A funnel shift spells both halves, whatever its type.
  - {names: SHF, with: L.U32, only: '', operands: w r r r, stem: shl, traits: [plain_name]}
  - {names: SHF USHF, only: L R W U32 S32 U64 S64 HI, operands: w r r r}
  - {names: PRMT UPRMT, only: F4E B4E RC8 RC16 ECL ECR, operands: w r r r}
  - {names: IMNMX UIMNMX, with: S64 U64, only: '', operands: w w w2 r2 r2 r r}
  - {names: IMNMX UIMNMX VIMNMX UVIMNMX SEL USEL, only: &packed U32 S32 16x2 S16x2 U16x2 S8x4 U8x4 RELU, operands: w r r r | w w w r r r | w w w r r r r}
  - {names: VIMNMX3 VIADDMNMX, only: *packed, operands: w r r r r}
  - {names: IDP, only: 4A 2A LO HI U8 S8 U16 S16, operands: w r r r}
  - {names: VABSDIFF VABSDIFF4, only: U32 U8 ACC, operands: w r r r}
  - {names: VIADD, only: *packed, operands: w r r}
  - {names: SGXT USGXT BMSK UBMSK, only: U32 S32 W, operands: w r r}
  - {names: IABS UIABS POPC UPOPC FLO UFLO BREV UBREV, only: U32 SH, operands: w r}

  # Comparisons and votes
  - {names: ISETP UISETP, with: U64 S64, only: EQ NE LT LE GT GE AND OR XOR, operands: w w r2 r2 r, stem: <qualifier>}
  - {names: DSETP, only: EQ* NE* LT* LE* GT* GE* NAN NUM MIN MAX AND OR XOR, operands: w w r2 r2 r, stem: <qualifier>}
  - names: ISETP UISETP FSETP UFSETP HSETP2
    only: EQ* NE* LT* LE* GT* GE* NAN NUM AND OR XOR U32 EX FTZ BF16_V2 H_AND
    operands: w w r r r r...
    stem: <qualifier>
  - {names: PLOP3 UPLOP3, only: LUT, operands: w w r r r r r}
  - {names: VOTE VOTEU, only: ANY ALL EQ, operands: w r | w w r}
  - {names: SHFL, only: IDX UP DOWN BFLY, operands: w w r r r}
  - {names: REDUX CREDUX, only: SUM MIN MAX MINABS MAXABS OR XOR S32 F32 NAN, operands: w r}
  - {names: MATCH, with: U64, only: ANY ALL, operands: w r2 | w w r2}
  - {names: MATCH, only: ANY ALL, operands: w r | w w r}

  # Floating point
  - names: >-
      FADD FMUL FFMA FSEL FMNMX FMNMX3 FSET FCHK FRND UFADD UFMUL UFFMA UFSEL UFMNMX UFSET UFRND HADD2
      HMUL2 HFMA2 HMNMX2 HSET2
    only: FTZ FMZ SAT RN RM RP RZ D2 D4 D8 M2 M4 M8 BF NAN NUM EQ* NE* LT* LE* GT* GE* AND OR XORSIGN FLOOR CEIL TRUNC MMA F32 F16 BF16 BF16_V2 RELU
    operands: w r r...
    traits: [named_by_source]
  - {names: MUFU, only: RCP RSQ SQRT EX2 LG2 SIN COS TANH RCP64H RSQ64H F16 BF16 F16_V2 BF16_V2 F16x2 BF16x2, operands: w r}
  - {names: DADD DMUL DFMA FADD2 FMUL2 FFMA2, only: FTZ RN RM RP RZ, operands: w2 r2 r2 | w2 r2 r2 r2, traits: [named_by_source]}
  - {names: FRND, with: F64, only: FLOOR CEIL TRUNC, operands: w2 r2}

  # Matrix products. A sparse one takes its metadata after the accumulator.
  - {names: HMMA, with: 16816.F32 1688.F32.TF32, only: BF16, operands: w4 r4 r2 r4}
  - {names: HMMA, with: 16816.F16, only: '', operands: w2 r4 r2 r2}
  - {names: HMMA, with: 1688.F32 1684.F32.TF32, only: BF16, operands: w4 r2 r r4}
  - {names: HMMA, with: 1688.F16, only: '', operands: w2 r2 r r2}
  - {names: HMMA, with: SP.16832.F32 SP.16816.F32.TF32, only: BF16, operands: w4 r4 r4 r4 r r}
  - {names: HMMA, with: SP.16832.F16, only: '', operands: w2 r4 r4 r2 r r}
  - {names: HMMA, with: SP.16816.F32 SP.1688.F32.TF32, only: BF16, operands: w4 r2 r2 r4 r r}
  - {names: HMMA, with: SP.16816.F16, only: '', operands: w2 r2 r2 r2 r r}
  - {names: IMMA BMMA, with: 8816 8832 88128, only: &integer U8 S8 U4 S4 SAT AND XOR POPC, operands: w2 r r r2}
  - {names: IMMA BMMA, with: 16816 16832.S4 16832.U4 168128, only: *integer, operands: w4 r2 r r4}
  - {names: IMMA BMMA, with: 16832 16864 168256, only: *integer, operands: w4 r4 r2 r4}
  - {names: IMMA, with: SP.16832, only: U8 S8 SAT, operands: w4 r2 r2 r4 r r}
  - {names: IMMA, with: SP.16864, only: U8 S8 SAT, operands: w4 r4 r4 r4 r r}
  - {names: QMMA, with: 16816.F32, only: &narrow E#M#, operands: w4 r2 r r4}
  - {names: QMMA, with: 16816.F16, only: *narrow, operands: w2 r2 r r2}
  - {names: QMMA, with: 16832.F32, only: *narrow, operands: w4 r4 r2 r4}
  - {names: QMMA, with: 16832.F16, only: *narrow, operands: w2 r4 r2 r2}
  - {names: QMMA, with: SP.16864.F32, only: *narrow, operands: w4 r4 r4 r4 r r}
  - {names: QMMA OMMA, with: SF.16832.F32 SF.16864.F32, only: E#M# E8 UE4M3 4X, operands: w4 r4 r2 r4 r r r}
  - {names: DMMA, with: 884 8x8x4, only: RM RP RZ, operands: w4 r2 r2 r4}
  - {names: DMMA, with: 16x8x4, only: RM RP RZ, operands: w8 r4 r2 r8}
  - {names: DMMA, with: 16x8x8, only: RM RP RZ, operands: w8 r8 r4 r8}
  - {names: DMMA, with: 16x8x16, only: RM RP RZ, operands: w8 r16 r8 r8}
  # The 128 threads of a warp group share an accumulator of 64 rows.
  - names: HGMMA QGMMA
    with: F16
    only: 64x#x# E#M#
    count: {match: '\.64x(\d+)x', with: <1 over 4>}
    operands: &group 'wN r4:general r4:gdesc rN r... | wN r4:gdesc rN r...'
    stem: mma
  - names: HGMMA QGMMA IGMMA BGMMA
    only: 64x#x# F32 BF16 TF32 E#M# S8 U8 SAT AND POPC
    count: {match: '\.64x(\d+)x', with: <1 over 2>}
    operands: *group
    stem: mma

  # Tensor memory
  - {names: UTCHMMA UTCIMMA UTCQMMA, only: 2CTA, operands: 'r2:gdesc r2 r r r r | r:tmem r2 r r r r'}
  - {names: UTCCP, only: T S 2CTA, operands: r r2}
  - {names: UTCBAR, only: 2CTA MULTICAST, operands: r...}
  - {names: UTCATOMSWS, with: FIND_AND_SET, only: ALIGN 2CTA, operands: w w r}
  - {names: UTCATOMSWS, only: AND OR, operands: w r}
  - {names: LDTM, only: '', operands: w r, stem: ld}
  - {names: LDTM, only: 16dp128bit, operands: w2 r, stem: ld}
  - {names: LDTM, only: 16dp256bit, operands: w4 r, stem: ld}
  - {names: LDTM, only: x#, count: &once {match: '\.x(\d+)', with: <1>}, operands: wN r, stem: ld}
  - {names: LDTM, only: x# 16dp128bit, count: &twice {match: '\.x(\d+)', with: <1 times 2>}, operands: wN r, stem: ld}
  - {names: LDTM, only: x# 16dp256bit, count: &fourfold {match: '\.x(\d+)', with: <1 times 4>}, operands: wN r, stem: ld}
  - {names: STTM, only: '', operands: r r}
  - {names: STTM, only: 16dp128bit, operands: r r2}
  - {names: STTM, only: 16dp256bit, operands: r r4}
  - {names: STTM, only: x#, count: *once, operands: r rN}
  - {names: STTM, only: x# 16dp128bit, count: *twice, operands: r rN}
  - {names: STTM, only: x# 16dp256bit, count: *fourfold, operands: r rN}

  # Conversions name the result's type first, and leave out a type that is the usual one.
  - {names: F2F, with: F64.F32 F64.F16 F64.BF16, only: FTZ, operands: w2 r, stem: cvt}
  - {names: F2F, with: F32.F64 F16.F64 BF16.F64, only: FTZ RN RM RP RZ, operands: w r2, stem: cvt}
  - {names: F2I, with: S64.F64 U64.F64, only: FLOOR CEIL TRUNC NTZ, operands: w2 r2, stem: cvt}
  - {names: F2I, with: S64 U64, only: F16 BF16 FTZ FLOOR CEIL TRUNC NTZ, operands: w2 r, stem: cvt}
  - {names: F2I, with: F64, only: U32 S16 U16 S8 U8 FLOOR CEIL TRUNC NTZ, operands: w r2, stem: cvt}
  - {names: I2F, with: F64.S64 F64.U64, only: RM RP RZ, operands: w2 r2, stem: cvt}
  - {names: I2F, with: F64, only: U32 S16 U16 S8 U8, operands: w2 r, stem: cvt}
  - {names: I2F, with: S64 U64, only: F16 BF16 RM RP RZ, operands: w r2, stem: cvt}
  - names: I2F I2FP F2I F2IP F2F F2FP I2I I2IP UI2F UI2FP UF2I UF2IP UF2F UF2FP UI2I UI2IP
    only: >-
      F32 F16 BF16 TF32 E#M# E8 S32 U32 S16 U16 S8 U8 S4 U4 FTZ RN RNA RM RP RZ FLOOR CEIL TRUNC NTZ SAT
      SATFINITE RELU PACK_AB PACK_B PACK_AB_MERGE_C UNPACK_B UNPACK_B_MERGE_C MERGE_C
    operands: w r | w r r | w r r r
    stem: cvt

branches:
  jump: BRA
  negation: '!'

effects:
  constants: RZ PT URZ UPT PR UPR URX
  volatile: sr_clock* sr_globaltimer* sr_pm* sr_snap* sr_virt* sr_*error* sr_esr* sr_hwtask* sr_variable* sr#
  # ptxas picks among these to balance the work of its pipes.
  spellings:
    - {match: '^(?:MOV (R\d+),|IMAD\.MOV(?:\.U32)? (R\d+), RZ, RZ,) (?:RZ|0x0)$', hint: MOV, with: 'MOV $1$2, RZ'}
    - {match: '^HFMA2(?:\.MMA)? (R\d+), -RZ, RZ, 0, 0$', hint: HFMA2, with: 'MOV $1, RZ'}
    - {match: '^(?:MOV (R\d+),|IMAD\.MOV(?:\.U32)? (R\d+), RZ, RZ,) (-?0x\w+)$', hint: MOV, with: 'MOV $1$2, <3 word>'}
    - {match: '^HFMA2(?:\.MMA)? (R\d+), -RZ, RZ, ([^,]+), ([^,]+)$', hint: HFMA2, with: 'MOV $1, 0x<2 half><3 half>'}
    - {match: '^IMAD(?:\.MOV)?(?:\.U32)? (R\d+), RZ, RZ, (U?R\d+|\.L\w+)$', hint: IMAD, with: 'MOV $1, $2'}
    - {match: '^(?:LDC (R\d+),|IMAD\.MOV(?:\.U32)? (R\d+), RZ, RZ,) (c\[\w+\]\[(?:0x\w+|param_[\d+]+|&[^\]]+)\])$', hint: 'c[', with: 'MOV $1$2, $3'}
    # Of the terms of a sum, the one with a sign comes last.
    - {match: '^(?:IMAD\.MOV (R\d+), RZ, RZ,|IADD (R\d+), RZ,) (-R\d+)$', hint: '-R', with: 'IADD $1$2, RZ, $3'}
    - {match: '^IADD3 (R\d+),(?: PT, PT,)? (-R\d+), (R\w+), RZ$', hint: '-R', with: 'IADD $1, $3, $2'}
    - {match: '^IADD3 (R\d+),(?: PT, PT,)? (-?R\d+), (-?0x\w+), RZ$', hint: IADD3, with: 'IADD $1, $2, <3 word>'}
    - {match: '^V?IADD (R\d+), (-?R\d+), (-?0x\w+)$', hint: IADD, with: 'IADD $1, $2, <3 word>'}
    - {match: '^IADD3 (R\d+),(?: PT, PT,)? (-?R\w+), (-?U?R\w+|-?c\[[^,]*), RZ$', hint: IADD3, with: 'IADD $1, $2, $3'}
    - {match: '^VIADD (R\d+), (R\d+), (-?U?R\d+)$', hint: VIADD, with: 'IADD $1, $2, $3'}
    - {match: '^IMAD\.IADD (R\d+), (R\d+), 0x1, (-?(?:R\d+|c\[[^,]*))$', hint: IMAD.IADD, with: 'IADD $1, $2, $3'}
    - {match: '^IADD3\.X (R\d+),(?: PT, PT,)? (~R\d+), (R\w+), RZ, (P\d+), !PT$', hint: '~R', with: 'IADD.X $1, $3, $2, $4'}
    - {match: '^IADD3\.X (R\d+),(?: PT, PT,)? (R\d+), RZ, RZ, (P\d+), !PT$', hint: IADD3.X, with: 'IADD.X $1, RZ, $2, $3'}
    - {match: '^IADD3\.X (R\d+),(?: PT, PT,)? (R\w+), (~?(?:U?R\w+|c\[[^,]*)), RZ, (P\d+), !PT$', hint: IADD3.X, with: 'IADD.X $1, $2, $3, $4'}
    - {match: '^IMAD\.X (R\d+), (?:(R\d+), 0x1|(RZ), RZ), (~?(?:R\w+|c\[[^,]*)), (P\d+)$', hint: IMAD.X, with: 'IADD.X $1, $2$3, $4, $5'}
    - {match: '^IMAD(?:\.SHL)?\.U32 (R\d+), (R\d+), (0x\w+), RZ$', hint: IMAD, with: 'SHF.L.U32 $1, $2, <3 log2>, RZ'}
    - {match: '^IMAD (R\d+), (R\d+), (0x\w+), (R\d+)$', hint: IMAD, with: 'LEA $1, $2, $4, <3 log2>'}
  instructions:
    - {names: '*.STRONG* *.MMIO*', barrier: true}
    # Its table holds offsets from the instruction itself.
    - {names: BRX BRXU BRXU.*, barrier: true, relative: true}
    - {names: LDG.*, memory: load, space: global}
    - {names: STG.*, memory: store, space: global}
    - {names: LDL LDL.*, memory: load, space: local}
    - {names: STL STL.*, memory: store, space: local}
    # A volatile access to shared memory looks like any other.
    - {names: LDS LDS.* LDSM.* STS STS.* STSM.*, memory: ordered, space: shared}
    - {names: LD.* ST.* BAR.SYNC BAR.SYNC.DEFER_BLOCKING, memory: ordered}
    # These depend on which threads run together.
    - {names: VOTE VOTEU SHFL REDUX CREDUX MATCH MOVM HMMA IMMA BMMA QMMA OMMA DMMA, endings: .*, memory: load, space: warp}
    - {names: BSSY, endings: .*, memory: ordered, space: warp}
    - names: >-
        LDC LDCU ULDC MOV UMOV S2R S2UR CS2R R2UR P2R R2P SEL USEL IMAD UIMAD IADD IADD3 UIADD3 VIADD LEA ULEA
        LOP3 ULOP3 PLOP3 UPLOP3 SHF USHF PRMT UPRMT IMNMX VIMNMX VIMNMX3 UVIMNMX VIADDMNMX IDP VABSDIFF VABSDIFF4
        SGXT USGXT BMSK UBMSK IABS POPC UPOPC FLO UFLO BREV UBREV ISETP UISETP FSETP UFSETP DSETP HSETP2 FADD FMUL
        FFMA FADD2 FMUL2 FFMA2 FSEL FMNMX FMNMX3 FSET FCHK FRND UFADD UFMUL UFFMA UFSEL HADD2 HMUL2 HFMA2 HMNMX2
        HSET2 MUFU DADD DMUL DFMA F2F F2FP F2I F2IP I2F I2FP I2IP UI2F UI2FP UF2I
      endings: .*
    - {names: '*', barrier: true}

analysis:
  stack: {always: ldl stl, stores: stl}
  # The widest access to memory that several elements share.
  vectors:
    - {names: 'ldg.*.256* stg.*.256*', bits: 256}
    - {names: 'ld.*128* ldg.*.128* lds.*128 ldgsts.*.128* st.*128* stg.*.128* sts.128', bits: 128}
    - {names: 'ld.*64* ldg.*.64* lds.*64 ldgsts.*.64* st.*64* stg.*.64* sts.64 fadd2 fadd2.* fmul2 fmul2.* ffma2 ffma2.*', bits: 64}
  resources:
    frame: '(?:\.frame_bytes|\bV?IADD3? R1,(?: PT, PT,)? R1,) (\d+\b|-0x\w+|0xff\w{6})'
    dynamic_frame: '\.stack_bytes unknown'
    records:
      - {figure: registers, match: '\.registers (\d+)', hint: .registers}
      - {figure: shared_bytes, match: '\.shared_bytes (\d+)', hint: .shared_bytes}
      # Only a kernel that has been linked has this record, and it has no others for what is zero.
      - {figure: shared_bytes, match: '\.stack_bytes', hint: .stack_bytes, each: 0}
      - {figure: spill_store_bytes, match: '\.frame_bytes', hint: .frame_bytes, each: 0}
      - {figure: spill_load_bytes, match: '\.frame_bytes', hint: .frame_bytes, each: 0}
      - {figure: spill_store_bytes, match: '\bSTL\.U8 .*// spill$', hint: spill, each: 1}
      - {figure: spill_store_bytes, match: '\bSTL\.[SU]16 .*// spill$', hint: spill, each: 2}
      - {figure: spill_store_bytes, match: '\bSTL .*// spill$', hint: spill, each: 4}
      - {figure: spill_store_bytes, match: '\bSTL\.64 .*// spill$', hint: spill, each: 8}
      - {figure: spill_store_bytes, match: '\bSTL\.128 .*// spill$', hint: spill, each: 16}
      - {figure: spill_load_bytes, match: '\bLDL(?:\.LU)?\.[SU]8 .*// spill$', hint: spill, each: 1}
      - {figure: spill_load_bytes, match: '\bLDL(?:\.LU)?\.[SU]16 .*// spill$', hint: spill, each: 2}
      - {figure: spill_load_bytes, match: '\bLDL(?:\.LU)? .*// spill$', hint: spill, each: 4}
      - {figure: spill_load_bytes, match: '\bLDL(?:\.LU)?\.64 .*// spill$', hint: spill, each: 8}
      - {figure: spill_load_bytes, match: '\bLDL(?:\.LU)?\.128 .*// spill$', hint: spill, each: 16}
  occupancy:
    target: '^\s*\.(?:target|code)\s+sm_(\d+)'
    block_size: '\.(?:max|required)_threads (\d+), (\d+), (\d+)'
    warp_threads: 32
    most_block_threads: 1024
    partitions: 4
    partition_registers: 16384
    register_unit: 256
    machines:
      - {names: '70', warps: 64, blocks: 32, shared_bytes: 98304, shared_unit: 256}
      - {names: '75', warps: 32, blocks: 16, shared_bytes: 65536, shared_unit: 256}
      - {names: '80', warps: 64, blocks: 32, shared_bytes: 167936, shared_unit: 128, shared_reserved: 1024}
      - {names: 86 88, warps: 48, blocks: 16, shared_bytes: 102400, shared_unit: 128, shared_reserved: 1024}
      - {names: '87', warps: 48, blocks: 16, shared_bytes: 167936, shared_unit: 128, shared_reserved: 1024}
      - {names: 89 120 121, warps: 48, blocks: 24, shared_bytes: 102400, shared_unit: 128, shared_reserved: 1024}
      - {names: 90 100 103, warps: 64, blocks: 32, shared_bytes: 233472, shared_unit: 128, shared_reserved: 1024}
      - {names: '107', warps: 32, blocks: 16, shared_bytes: 233472, shared_unit: 128, shared_reserved: 1024}
      - {names: '110', warps: 48, blocks: 24, shared_bytes: 233472, shared_unit: 128, shared_reserved: 1024}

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
