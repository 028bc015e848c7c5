# What the JIT of .NET prints for x64 and x86 under DOTNET_JitDisasm, and what jit-dasm and Disasmo save.
version: 1
name: dotnet
extends: x86
description: Listings of the .NET JIT, for x64 and x86

detect:
  translate: ['; Assembly listing for method ']
  lines: ['.method "']
  priority: 4

translate:
  if: '^; Assembly listing for method '
  unless: '(?i)^; Emitting .*(?:ARM|LOONG|RISCV)|^\s+(?:ldr|stp|movz)\s|^; Assembly listing for method .*["\\]'
  lines:
    # Only its remark tells which string or type a handle is, where all addresses are printed alike.
    - {match: '["\\]', with: '\$0'}
    - {match: '^(\s+\w+\s[^;]*(?:0x[0-9A-Fa-f]{6}|reloc)[^;]*?)\s*; (.+)$', with: '$1 !! .handle "$2"'}
    - {match: '^; Assembly listing for method (.+?)(?: \([\w\s-]+\))?$', hint: '; Assembly', with: ' .method "$1" !! "$1":'}
    - {match: '^; Emitting .* - Windows$', hint: Windows, with: .windows}
    - {match: '^\s+align\s+\[.*', hint: align}
    - {match: '^(\s+j\w+\s+)SHORT\s+', hint: SHORT, with: $1}
    - {match: '\b(?:rex|tail)\.jmp\b', hint: .jmp, with: jmp}
    - {match: '\b(i?mul|i?div)(\s+)[er]dx:[er]ax, ', hint: 'dx:', with: $1$2}
    # This helper has its arguments in rsi and rdi on every platform.
    - {match: '\[(CORINFO_HELP_ASSIGN_BYREF)\]', hint: BYREF, with: $1@indirect}
    # Older versions leave out a first source that is also the destination.
    - match: >-
        ^(\s+v(?!mov[adnqsu]|p?broadcast|cvtt?(?:[pdqu]|s.2u?si)|pmov|p?test|u?comi|(?:sqrt|rcp|rsqrt|round)p|pabs|pshuf[dhl]|p?extr|perm[qp])\w+\s+)([xyz]mm\d+)(, [^,]+(?:, -?\d\w*)?)(?<!mm\d, \d)(?<!mm\d\d, \d)$
      with: $1$2, $2$3
    - {match: '^(\s+vmovs[sd]\s+)(xmm\d+)(, xmm\d+)$', hint: vmovs, with: '$1$2, $2$3'}
    # Tables and constants. A table may name its cases only in comments.
    - {match: '@(RWD\d+)', hint: '@RWD', with: $1}
    - {match: '\bdd\s+[0-9A-F]+h\s*; case (\w+)$', hint: '; case', with: dd $1}
    - {match: '^(RWD\d+)\s+(d[bwdq]\s)', hint: RWD, with: '$1: .$2'}
    - {match: '^\s+(d[bwdq]\s)', with: "\t.$1"}

syntax:
  comments: ;
  line_comments: ''
  separator: '!!'
  integers: false
  keywords: gword bword reloc rel

convention:
  # Stubs take further arguments in these.
  hidden: rax r10 r11

functions:
  - names: >-
      CORINFO_HELP_ASSIGN_BYREF CORINFO_HELP_INIT_PINVOKE_FRAME CORINFO_HELP_STACK_PROBE
      CORINFO_HELP_PROF_FCN_ENTER CORINFO_HELP_PROF_FCN_LEAVE CORINFO_HELP_PROF_FCN_TAILCALL
      CORINFO_HELP_PATCHPOINT CORINFO_HELP_STOP_FOR_GC
      CORINFO_HELP_ASSIGN_REF_EBX CORINFO_HELP_CHECKED_ASSIGN_REF_EBX
      CORINFO_HELP_ASSIGN_REF_EBP CORINFO_HELP_CHECKED_ASSIGN_REF_EBP
      CORINFO_HELP_ASSIGN_REF_ESI CORINFO_HELP_CHECKED_ASSIGN_REF_ESI
      CORINFO_HELP_ASSIGN_REF_EDI CORINFO_HELP_CHECKED_ASSIGN_REF_EDI
    opaque: true

directives:
  data: {.db: 1, .dw: 2, .dd: 4, .dq: 8}
  preamble: .method
  function_start: .method

labels:
  local: G_M#_IG# RWD#
  numeric: false
  # The listing lacks the table that leads to a method's handlers.
  incomplete: true
  prefix: L_

variants:
  - {name: intel, detect: {words: '*', unlisted: true}}
  - {name: windows, detect: {lines: [.windows], unless: esp}}
