# The listings of GNU objdump and llvm-objdump. They are turned into assembler text, which is then
# read in the dialect of its machine. docs/rules.md explains the keys.
version: 1
name: objdump
description: Listings of GNU objdump and llvm-objdump, read in their machine's dialect

detect:
  listing: ['file format ', ">:\n", ">:\r\n", '>: ']

listing:
  dialect: +disassembled
  lines:
    file: '^([^\t ].*):[\t ]+file format ([\w -]+?)\s*$'
    section: '^Disassembly of section (.+):$'
    function: '^([0-9a-f]{8,16}) <(.+)>:$'
    # `--visualize-jumps` draws its arrows after the address.
    instruction:
      - '^ *([0-9a-f]{1,16}):\t[ |/\\+>X-]*((?:(?:[0-9a-f]{2})+ +)+)\t'
      - '^ *([0-9a-f]{1,16}):[\t ][ |/\\+>X-]*([0-9a-f]{2}(?: [0-9a-f]{2})*)$'
      - '^ *([0-9a-f]{1,16}): ((?:(?:[0-9a-f]{2})+ ?)*) *\t'
      - '^ *([0-9a-f]{1,16}):\t[ |/\\+>X-]*()(.*)'
      # Lines whose tabs have become spaces. One mnemonic looks like an encoding.
      - '^ *([0-9a-f]{1,16}): [ |/\\+>X-]*()(fadd +(?:\w+[,.(]|[^0-9a-f ]|0x).*)'
      - '^ *([0-9a-f]{1,16}): [ |/\\+>X-]*((?:[0-9a-f]{2} +)*|[0-9a-f]{8} +|(?:[0-9a-f]{4} +){1,2})((?:[g-z.({<@;]|[a-f][0-9a-f]*[g-z.]|(?:[a-f]|ad[cd]|dec|b[ac]c)\b|addcc |adccc |f?addb |decb |fadd +[^0-9a-f ]|fadd +\w+[,.(]|fadd +0x).*)'
      # Data among the code.
      - '^ *([0-9a-f]{1,16}): +()((?:[0-9a-f]{2})+ .*)'
    relocation: '(?:\t+|^ +|  +)([0-9a-f]{1,16}): +([A-Za-z]\w*[A-Z\d]\w*)[\t ]+([^\t]*)'
    location: '^(?:; )?([^\s;?][^\t]*):(\d+)(?: \(discriminator \d+\))?$'
    gap: '^\s+\.\.\.$'
    ignored: '^In (?:nested )?archive .*:$'
  address: '(?:^|[\s,(])((?:0x)?[0-9a-f]+) <(.*)>'
  # The last three are data, which is printed as numbers and then as characters.
  undecoded: '\(bad\)|<unknown>|<UNPREDICTABLE>|<UNDEFINED>|<illegal |^(?:[0-9a-f]{2})+ [0-9a-f]{2,} |^[0-9a-f]{2}  |^[0-9a-f]{8,} '
  generated: >-
    .plt .plt.got .plt.sec .iplt .eh_frame_hdr .sframe .relro_padding __TEXT,__stubs __TEXT,__stub_helper
    __TEXT,__unwind_info
  indirect_sections: __DATA,__thread_vars
  address_tables: .got .got.plt .igot .igot.plt
  # Debug information, build ids, and what only other tools read.
  ignored_sections: >-
    .debug .debug$* .debug_abbrev* .debug_addr .debug_aranges .debug_frame .debug_gnu_pub* .debug_info*
    .debug_line* .debug_loc* .debug_mac* .debug_names .debug_pub* .debug_ranges .debug_rnglists* .debug_str*
    .debug_types* .debug_gdb_scripts .zdebug_* .gnu.debuglto_* .stab .stabstr .gdb_index .gnu_debug* __DWARF,*
    .note.gnu.build-id .note.go.buildid .note.gnu.gold-version .note.stapsdt .gnu.build.attributes* .comment
    .GCC.command.line .llvm_addrsig .llvm.call-graph-profile .stack_sizes .rdata$zzz .buildid
  unread: .gnu.lto_* .llvm.lto .llvmbc .llvmcmd .rmeta .rustc __LLVM,*
  unwinding:
    .eh_frame __TEXT,__eh_frame: dwarf
    .ARM.exidx*: arm
    .pdata*: functions
    __LD,__compact_unwind: compact
  local: .L* GCC_except_table# $a $d $t $x $a.* $d.* $t.* $x.* $xrv*
  parts: .cold .cold.#
  symbols:
    - {match: ' \[clone (\.[\w.]+)\]', hint: '[clone', with: $1}
    - {match: ' \((\.[\w.]+)\)$', hint: (., with: $1}
    - {match: '@@?Base$', hint: '@Base'}

# Of several variants that fit, the earlier has the last word.
variants:
  # Calling conventions that the format settles.
  - name: windows
    detect:
      listing: [coff-x86-64, pe-x86-64, pei-x86-64, pe-bigobj-x86-64]
    listing: {dialect: x86+disassembled+windows}
  - name: i386
    detect:
      listing: [i386]
    listing:
      dialect: x86+disassembled+i386
      # In 64-bit code these clear the upper half of the register.
      padding:
        - '^leal?\s+(?:%cs:)?(?:0x0|0)?\(%esi(?:,%eiz(?:,1)?)?\), ?%esi$'
        - '^lea\s+esi, ?(?:cs:)?\[esi(?: ?\+ ?eiz(?:\*1)?)?(?:\+0x0)?\]$'
      # The address of the GOT, from which all data is then addressed.
      unresolved:
        - {match: '^call', then: '^(?:pop|addl?\s+(?:\$0x\w{3,}, ?%e(?:.x|.i|bp)|e(?:.x|.i|bp), ?0x\w{3,}))'}
      got:
        register: '\b(e(?:[a-d]x|[sd]i|bp))\b'
        # A function restores the register at each of its exits, and other blocks follow those.
        writes: ['^(?!cmp|test|push|pop).*[\s,]%(e\w\w)$', '^(?!cmp|test|push|pop)\w+\s+(e\w\w)\b']
        setup:
          - {match: '^(addl?\s+\$)(0x\w{3,})(, ?%e\w\w)$', number: 2, with: '$1{}@GOTPC$3'}
          - {match: '^(add\s+e\w\w, ?)(0x\w{3,})$', number: 2, with: '$1offset {}@GOTPC'}
        offsets:
          - {match: '(?<![\w@+])(-?0x\w+)(\(%e(?!sp)[^)]*\))', number: 1, with: '{}@GOTOFF$2'}
          - {match: '(\[e(?!sp)[^\]]*?) ?([+-] ?0x\w+)\]', number: 2, with: '$1+{}@GOTOFF]'}
  - name: coff-arm64
    detect:
      listing: [coff-arm64]
    listing:
      unwinding: {.pdata*: short_functions}
  - name: macho-x86
    detect:
      listing: [mach-o 64-bit x86-64, mach-o-x86-64]
    listing: {dialect: x86+disassembled+macho, local: &assembler_local ltmp# l_* L_* lCPI* lJTI* l.*}
  - name: macho-arm64
    detect:
      listing: [mach-o arm64, mach-o-arm64]
    listing: {dialect: aarch64+disassembled+macho, separator: '%%', local: *assembler_local}

  - name: x86
    detect:
      listing: [x86-64, i386, (%r, (%e, 'PTR [', 'ptr [']
    listing:
      dialect: x86+disassembled
      remark: '\s+##? '
      bare_addresses:
        - '^(?:(?:addr32|bnd|data16|rex\.W|[cd]s) +)*(?:j[a-z,]+|call|loop[a-z]*|xbegin)[lq]?\s+(0x[0-9a-f]+)$'
        - &bare_remark '^\s+##? (0x[0-9a-f]+)$'
      padding:
        - '^(?:(?:data16|cs|ds) +)*nop[wlq]?\b'
        - '^xchg +%?ax, ?%?ax$'
      filler: ['^int3$']
      alignment: 8
      jumps: '^(?:\w+ )?(?:j|loop|xbegin)'
      ends: '^(?:\w+ )?(?:jmp|ret|ud2|hlt)'
      accesses:
        - {match: '^(?:lea|f?x(?:save|rstor)|fn?(?:save|stenv)|fldenv|frstor|ldtilecfg|movdir64b)'}
        - {match: 'zmm.*rip|rip.*zmm', bytes: 64}
        - {match: 'ymm.*rip|rip.*ymm', bytes: 32}
        - {match: '^v?[a-oq-uw-z]\w*ss\s.*rip', bytes: 4}
        - {match: '^v?[a-oq-uw-z]\w*sd\s.*rip', bytes: 8}
        - {match: '^movl?\s+\S*\(%rip\), ?%(?:e..|r\d+d)$', bytes: 4}
        # These may read more than their registers hold.
        - {match: '^v(?:cvt|fpclass).*rip', bytes: 64}
        - {match: '^(?:f|(?:lock )?cmpxchg16b).*rip|mm.*rip|rip.*mm', bytes: 16}
        - {match: '[(\[]%?rip', bytes: 8}
      unresolved:
        # A thread's variable, other than the stack protector's. Windows has its table at 0x58 or 0x2c.
        - {match: '[fg]s:(?:[^0]|0x0\b|0\b|0xf|0x58\b|0x2c\b)'}
        # A distance for which no remark gave the address.
        - {match: '[(\[]%?[re]ip\b'}
      # An immediate that is moved, compared or added, and then a displacement; in both syntaxes.
      absolute:
        - {match: '^((?:mov|movabs|push|cmp|add|sub)[lq]?\s+\$)(\d\w{4,})', number: 2, with: '$1{}'}
        - {match: '^((?:mov|movabs|cmp|add|sub)\s[^%]*, ?|push\s+)(\d\w{4,})$', number: 2, with: '$1offset {}'}
        - {match: '([\s,*])(\d\w{4,})(\([%,]|, ?%)', number: 2, with: '$1{}$3'}
        - {match: '^(\w+\s+\*?|.*[%$].*, ?)(\d\w{4,})$', number: 2, with: '$1{}'}
        - {match: '([\[+] ?|ds:)(\d\w{4,})(\]|,|$)', number: 2, with: '$1{}$3'}
      masks: '^(?:and|or|xor|test|cmp|imul)[lq]?\s'
      relative_pointer: 8
      calls: '^(?:\w+ )?call'
      relative: &relative
        - {match: '(?:-?\d\w*)?\(%rip\)', with: '{}(%rip)'}
        - {match: '\[rip(?: ?[+-] ?\d\w*)?\]', with: '[rip+{}]'}
      relocations:
        - kinds:
            R_X86_64_PC32 R_X86_64_PLT32 R_386_PC32 R_386_PLT32: '{}'
            R_X86_64_*GOTPCREL*: '{}@GOTPCREL'
            R_X86_64_GOTTPOFF: '{}@GOTTPOFF'
            R_X86_64_TLSGD: '{}@TLSGD'
            R_X86_64_TLSLD: '{}@TLSLD'
          base: field
          fields: *relative
        - kinds:
            IMAGE_REL_AMD64_REL32 IMAGE_REL_I386_REL32 DISP32 X86_64_RELOC_BRANCH X86_64_RELOC_SIGNED*: '{}'
            X86_64_RELOC_GOT X86_64_RELOC_GOT_LOAD: '{}@GOTPCREL'
          base: field_end
          fields: *relative
        - kinds:
            R_X86_64_32 R_X86_64_32S R_386_32 IMAGE_REL_I386_DIR32 dir32: '{}'
            R_X86_64_TPOFF32: '{}@TPOFF'
            R_X86_64_DTPOFF32: '{}@DTPOFF'
            R_386_GOTOFF: '{}@GOTOFF'
            R_386_GOT32 R_386_GOT32X: '{}@GOT'
            R_386_GOTPC: '{}@GOTPC'
          # An immediate comes last in an instruction, and a displacement before it.
          fields:
            - {match: '\$(-?\d\w*)', with: '$${}', number: 1, last: 4}
            - {match: '^([^%]*,|push) *(-?\d\w*)$', with: '$1 offset {}', number: 2, last: 4}
            - {match: '([\s,*:])(-?\d\w*)?(\([%,])', with: '$1{}$3', number: 2}
            - {match: '\[(\d\w*)\]', with: '[{}]', number: 1}
            - {match: '( ?[+-] ?\d\w*)?\]', with: '+{}]', number: 1}
            - {match: '(s:)(\d\w*)', with: '$1{}', number: 2}
            - {match: '^([^%]*[\s*]|.*[%$].*[\s,])(\d\w*)($|, ?%)', with: '$1{}$3', number: 2}
        - kinds: {R_X86_64_64: '{}'}
          fields:
            - {match: '\$0(?:x0)?,', with: '$${},'}
            - {match: '^(movabs\s+\w+, ?)0(?:x0)?$', with: '$1offset {}'}

  - name: aarch64
    detect:
      listing: [aarch64, arm64]
    listing:
      dialect: aarch64+disassembled
      remark: '\s+(?://|;) '
      bare_addresses: ['^(?:bl|bc?(?:\.\w+)?|[ct]bn?z|adrp?|ldr|ldrsw|prfm)\s+(?:#?\w+, )*(0x[0-9a-f]+)$']
      padding: ['^nop$']
      filler: ['^udf\s+#0(?:x0)?$']
      calls: '^blr?\b'
      alignment: 8
      jumps: '^(?:bc?(?:\.\w+)?|[ct]bn?z)\s'
      ends: '^(?:b|br\w*|ret\w*)(?:\s|$)'
      # A page is no address yet: the instruction that completes it tells.
      accesses:
        - {match: '^adrp', bytes: 1}
        - {match: '^(?:ld|st)\w*\s+q', bytes: 16}
        - {match: '^(?:ld|st)\w*\s+[sw]', bytes: 4}
        - {match: '^(?:ld|st)', bytes: 8}
      anchor_reach: 4096
      unresolved:
        - {match: '^adr'}
        - {match: '^ldr\w*\s+\w+, [#\d]'}
        # A thread's variables, in ELF and on Windows.
        - {match: '^mrs.*(?i:tpidr)'}
        - {match: '\[x18, #(?:88|0x58)\]'}
      halves: '^movk'
      relative_pointer: 1027
      relocations:
        - kinds:
            R_AARCH64_CALL26 R_AARCH64_JUMP26 R_AARCH64_CONDBR19 R_AARCH64_TSTBR14: '{}'
            R_AARCH64_ADR_PREL_PG_HI21 R_AARCH64_ADR_PREL_LO21 R_AARCH64_LD_PREL_LO19: '{}'
            R_AARCH64_ADD_ABS_LO12_NC R_AARCH64_LDST*_ABS_LO12_NC: ':lo12:{}'
            R_AARCH64_ADR_GOT_PAGE: ':got:{}'
            R_AARCH64_LD64_GOT_LO12_NC: ':got_lo12:{}'
            R_AARCH64_LD64_GOTPAGE_LO15: ':gotpage_lo15:{}'
            R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21: ':gottprel:{}'
            R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC: ':gottprel_lo12:{}'
            R_AARCH64_TLSLE_ADD_TPREL_HI12: ':tprel_hi12:{}'
            R_AARCH64_TLSLE_ADD_TPREL_LO12_NC: ':tprel_lo12_nc:{}'
            R_AARCH64_TLSDESC_ADR_PAGE21: ':tlsdesc:{}'
            R_AARCH64_TLSDESC_*_LO12: ':tlsdesc_lo12:{}'
            ARM64_RELOC_BRANCH26 IMAGE_REL_ARM64_BRANCH26: '{}'
            ARM64_RELOC_PAGE21: '{}@PAGE'
            ARM64_RELOC_PAGEOFF12: '{}@PAGEOFF'
            ARM64_RELOC_GOT_LOAD_PAGE21: '{}@GOTPAGE'
            ARM64_RELOC_GOT_LOAD_PAGEOFF12: '{}@GOTPAGEOFF'
          fields:
            - {match: '#0(?:x0)?($|, lsl)', with: '{}$1'}
            - {match: '\[(\w+)\]$', with: '[$1, {}]'}
        - kinds: {R_AARCH64_TLSDESC_CALL: '{}'}
          fields: [{match: '^blr\b', with: '.tlsdesccall {}; blr'}]
      pairs:
        register: '\b[xw](\d+)\b'
        saved: 19 20 21 22 23 24 25 26 27 28
        first: {match: '^adrp\s+x(\d+), .*', with: 'adrp x$1, {}'}
        start: page
        second:
          - {match: '^(add\s+x\d+, x(\d+), )#(\w+)$', register: 2, number: 3, with: '$1:lo12:{}'}
          - {match: '\[x(\d+)(?:, #(\w+))?\]$', register: 1, number: 2, with: '[x$1, :lo12:{}]'}

  - name: arm
    detect:
      listing: [littlearm, bigarm]
    listing:
      dialect: arm+disassembled
      remark: '\s+[@;] '
      # A bare number in a remark may as well repeat an immediate.
      bare_addresses:
        - '^(?:bl?x?(?:eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(?:\.[nw])?\s+|cbn?z\s+\w+, )(0x[0-9a-f]+)$'
      padding: ['^nop(?:\.[nw])?(?:\s+\{0\})?$']
      calls: '^blx?\s'
      alignment: 4
      jumps: '^(?:bl?x?(?:eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(?:\.[nw])?|cbn?z)\s'
      ends: '^(?:bx?(?:\.[nw])?\s|(?:pop|ldm\w*)(?:\.w)?\s.*pc\})'
      anchor_reach: 4096
      unresolved:
        - {match: '^add\S*\s.*, pc(?:, \w+)?$'}
        - {match: '^ldr\s+\w+, \[pc, [a-z]'}
        # With a condition or a width too, unless it loads `pc`, as gcc's switches do.
        - {match: '^ldr\S*\s+[^p]\w+, \[pc, [a-z]'}
        - {match: '^mrc|__aeabi_read_tp'}
      halves: '^movt'
      absolute: [{match: '^(\.word\s+)(\w+)$', number: 2, with: '$1{}'}]
      absolute_pairs:
        register: &arm_register '\b(r\d+|sb|sl|fp|ip|lr)\b'
        saved: &arm_saved r4 r5 r6 r7 r8 r9 r10 r11 sb sl fp
        first: {match: '^(movw[a-z]*)\s+(\w+), #(\w+)$', number: 3, with: '$1 $2, #:lower16:{}'}
        first_register: 2
        start: low
        second:
          - {match: '^(movt[a-z]*)\s+(\w+), #(\w+)$', register: 2, number: 3, with: '$1 $2, #:upper16:{}'}
      data_mapping: $d $d.*
      mapping: $a $t $a.* $t.*
      relative_pointer: 23
      symbols:
        # The entry for ARM code follows the one for Thumb.
        - {match: '@plt\+0x4$', hint: '@plt+', with: '@plt'}
      rewrite:
        # Which encoding reaches a label depends on the code between.
        - {match: '^(b[a-z]{0,2})\.[nw]\b', hint: ., with: $1}
      relative:
        - {match: '\[pc(?:, #-?\w+)?\]$', with: '{}'}
        - {match: '^(?:add|sub)w?(?:\.w)?\s+(\w+), pc, #\w+$', with: 'adr $1, {}'}
      relocations:
        - kinds: {R_ARM_CALL R_ARM_JUMP24 R_ARM_PC24 R_ARM_PLT32 R_ARM_THM_CALL R_ARM_THM_JUMP#: '{}'}
          base: zero
        - kinds:
            R_ARM_ABS32: '{}'
            R_ARM_GOT32 R_ARM_GOT_BREL: '{}(GOT)'
            R_ARM_MOVW_ABS_NC R_ARM_THM_MOVW_ABS_NC: '#:lower16:{}'
            R_ARM_MOVT_ABS R_ARM_THM_MOVT_ABS: '#:upper16:{}'
          fields:
            - {match: '^\.word\s+(\w+)$', with: '.word {}', number: 1}
            - {match: '#(\w+)$', with: '{}', number: 1}
      pairs:
        register: *arm_register
        saved: *arm_saved
        first: {match: '^ldr(?:\.w)?\s+(\w+), \[pc(?:, #-?\w+)?\]$', then: '^\.word\s+(\w+)$', with: '.word {}'}
        start: literal
        relative: R_ARM_REL32 R_ARM_GOTPC R_ARM_BASE_PREL
        second:
          - {match: '^add\s+(\w+), pc$', register: 1, ahead: 4}
          - {match: '^add\s+\w+, pc, (\w+)$', register: 1, ahead: 8}
          - {match: '^ldr\s+\w+, \[pc, (\w+)\]$', register: 1, ahead: 8}
          - {match: '^ldr(?:\.w)?\s+\w+, \[\w+, ([a-z]\w+)\]$', register: 1, in_got: true}

  - name: amdgpu
    detect:
      listing: [amdgpu]
    listing:
      dialect: amdgpu+disassembled
      separator: '::'
      text_first:
        line: '^\s*(.*?)\s*// ([0-9A-F]{12,16}): ([0-9A-F]{2,}(?: [0-9A-F]{2,})*)(?: <.*>)?(.*)$'
        branch: '^s_c?branch\w*\s+'
        step_bytes: 4
      undecoded: '^\.|/\*|;'
      # Any other no-op may be there for a hazard.
      filler: ['^s_nop 0$', '^s_code_end$']
      calls: '^s_swappc'
      jumps: '^s_c?branch'
      ends: '^s_(?:endpgm|setpc|branch)'
      # The labels of `--symbolize-operands`.
      local: L#
      relative_pointer: 13
      counter:
        copy: '^s_getpc_b64 s\[(\d+):'
        sum: '^s_add(?:_co)?_u32 s\d+, s(\d+), (?:lit\()?(-?\d\w*)\)?$'
        with: '{}@rel32@lo'
        relocations: R_AMDGPU_REL32_* R_AMDGPU_GOTPCREL32_*
      relocations:
        - kinds:
            R_AMDGPU_REL32_LO: '{}@rel32@lo'
            R_AMDGPU_REL32_HI: '{}@rel32@hi'
            R_AMDGPU_GOTPCREL32_LO: '{}@gotpcrel32@lo'
            R_AMDGPU_GOTPCREL32_HI: '{}@gotpcrel32@hi'
          fields: [{match: '^(s_addc?(?:_co|_co_ci)?_u32 s\d+, s\d+, )(?:0|lit\(0x0\))$', with: '$1{}'}]
      descriptors: {symbols: '*.kd', offset: 16}
      notes: {owner: AMDGPU, type: 32, start: .amdgpu_metadata, end: .end_amdgpu_metadata, name: .name}

  - name: riscv
    detect:
      listing: [riscv]
    listing:
      dialect: riscv+disassembled
      remark: '\s+# '
      bare_addresses:
        - '^(?:c\.)?(?:j|jal|b(?:eq|ne|lt|ge|gt|le)[uz]?)\s+(?:\w+, ?)*(0x[0-9a-f]+)$'
        - *bare_remark
      padding: ['^(?:c\.)?nop$']
      filler: ['^unimp$']
      calls: '^jalr?\s'
      alignment: 4
      jumps: '^(?:c\.)?(?:j|b(?:eq|ne|lt|ge|gt|le)[uz]?)\s|^auipc\s+(?:ra|t1),\s*0(?:x0)?$'
      ends: '^(?:c\.)?(?:j|jr|ret)(?:\s|$)'
      accesses: [{match: '^(?:c\.)?f?[ls][bhwd]u?\s', bytes: 8}]
      anchor_reach: 2048
      unresolved: [{match: '^auipc'}, {match: '[\s,(][gt]p\b'}]
      halves: '^(?:c\.)?lui'
      absolute_pairs:
        register: '\b(ra|[ast]\d+)\b'
        saved: s#
        first: {match: '^lui\s+(\w+), ?(\w+)$', number: 2, with: 'lui $1, %hi({})'}
        start: high
        second:
          - {match: '^addi?\s+(\w+), ?(\w+), ?(-?\d\w*)$', register: 2, number: 3, with: 'addi $1, $2, %lo({})'}
          - {match: '^mv\s+(\w+), ?(\w+)$', register: 2, with: 'addi $1, $2, %lo({})'}
          - {match: '(-?\b\d\w*)\((\w+)\)$', register: 2, number: 1, with: '%lo({})($2)'}
      relative_pointer: 3
      hints: R_RISCV_RELAX R_RISCV_ALIGN R_RISCV_TPREL_ADD
      differences: {33 37: 1, 34 38: 2, 35 39: 4, 36 40: 8}
      relative:
        - {match: '-?\w+\(gp\)$', with: '%gprel({})(gp)'}
        - {match: '^addi?\s+(\w+), ?gp, ?-?\w+$', with: 'addi $1, gp, %gprel({})'}
      relocations:
        - kinds: {R_RISCV_BRANCH R_RISCV_JAL R_RISCV_RVC_BRANCH R_RISCV_RVC_JUMP: '{}'}
        - kinds: {R_RISCV_CALL R_RISCV_CALL_PLT: '{}'}
          fields:
            - {match: '^auipc\s+ra, ?0(?:x0)?$', then: '^jalr\s+ra\b(?: <.*>)?$', with: 'call {}'}
            - {match: '^auipc\s+t1, ?0(?:x0)?$', then: '^jr\s+t1\b(?: <.*>)?$', with: 'tail {}'}
        - kinds:
            R_RISCV_PCREL_HI20: '%pcrel_hi({})'
            R_RISCV_GOT_HI20: '%got_pcrel_hi({})'
            R_RISCV_TLS_GOT_HI20: '%tls_ie_pcrel_hi({})'
            R_RISCV_TLS_GD_HI20: '%tls_gd_pcrel_hi({})'
            R_RISCV_HI20: '%hi({})'
            R_RISCV_LO12_*: '%lo({})'
            R_RISCV_TPREL_HI20: '%tprel_hi({})'
            R_RISCV_TPREL_LO12_*: '%tprel_lo({})'
            # The base register tells which address is completed, and `completions` checks that.
            R_RISCV_PCREL_LO12_*: '%pcrel_lo'
          fields:
            - {match: '^mv\s+(\w+), ?(\w+)$', with: 'addi $1, $2, {}'}
            - {match: ', ?(?:0x)?0(\(\w+\))?$', with: ', {}$1'}
      pairs:
        register: '\b(ra|[ast]\d+)\b'
        saved: s#
        first: {match: '^auipc\s+(\w+), ?(\w+)$', number: 2, with: 'auipc $1, %pcrel_hi({})'}
        completions: R_RISCV_PCREL_LO12_*
        start: upper
        second:
          - {match: '^addi?\s+(\w+), ?(\w+), ?(-?\d\w*)$', register: 2, number: 3, with: 'addi $1, $2, %pcrel_lo({})'}
          - {match: '^mv\s+(\w+), ?(\w+)$', register: 2, with: 'addi $1, $2, %pcrel_lo({})'}
          - {match: '(-?\b\d\w*)\((\w+)\)$', register: 2, number: 1, with: '%pcrel_lo({})($2)'}
