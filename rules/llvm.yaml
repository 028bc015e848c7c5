# LLVM IR as text, from clang, rustc, opt and llvm-dis.
version: 1
name: llvm
extends: mangling
description: LLVM IR

detect:
  lines: ['; ModuleID = ', 'source_filename = "', 'target datalayout = "', 'target triple = "',
    'define dso_local ', 'define internal ', 'define linkonce_odr ', 'define noundef ', 'define void @',
    'define ptr @', 'define i1 @', 'define i32 @', 'define i64 @', 'define float @', 'define double @']
  extensions: ll
  priority: 5

syntax:
  comments: ;
  raw_strings: true
  prefixes: tail musttail notail
  keywords: >-
    align x vscale inbounds nuw nusw nsw exact disjoint nneg samesign volatile atomic fast nnan ninf nsz
    arcp contract afn reassoc distinct

directives:
  function_start: define
  function_end: '}'

# Private objects with such names are named from their content.
labels:
  constants: '.str .str.# str str.# # alloc_* alloc# anon.* vtable.* switch.table.* constinit constinit.# .compoundliteral* .ref.tmp*'
  bounds: __start_* __stop_* __*_array_start __*_array_end
  prefix: L_
  constant_prefix: const.

symbols:
  - {match: 'switch\.table\..*?\.(\d+)(?:\.rel)?', hint: switch.table., defined: true, by: content}

# The name of an alias scope only describes it.
rewrite:
  - {match: '^(!\d+ = distinct !\{!\d+, (?:!\d+, )?!"_ZN.*)17h[0-9a-f]{16}', hint: 17h, with: $1}
  # Of a name in Rust's newer scheme, the path before the first type, hash or back-reference is kept.
  - match: '^(!\d+ = distinct !\{!\d+, (?:!\d+, )?!")_R\w*?Cs[0-9A-Za-z]{9,11}_((?:[a-z\d_]|[AD-Z][a-z]{2}|B[a-z]{3}|C[a-rt-z])*)[^":]*'
    hint: '!"_R'
    with: $1$2

effects:
  phis: phi

ssa:
  values: '%'
  symbols: '@$'
  numbered: '!#'
  mnemonic_prefix: llvm.
  statements: >-
    define declare module uselistorder* #dbg_* store load fence atomicrmw cmpxchg va_arg call tail
    musttail notail invoke callbr ret br switch indirectbr resume unreachable catchret cleanupret
  outer_results: type
  symbol_prefixes: _ .L L l L_ l_ L..
  # The linker lays out a section in order, and a program may walk through it.
  placed: section
  declarations: declare
  private: private
  internal: internal
  distinct: distinct
  types: type
  block_addresses: blockaddress
  continuations: to cleanup catch filter i#

  debug:
    - {match: '^#dbg_', hint: '#dbg_'}
    - {match: '^(?:(?:tail )?call|declare) (?:addrspace\(\d+\) )?void @llvm\.dbg\.', hint: '@llvm.dbg.'}
    - {match: '^!\d+ = (?:distinct )?!DI', hint: '!DI'}
    - {match: '^!llvm\.dbg\.cu =', hint: '!llvm.dbg.cu'}
    - {match: '^!\d+ = !\{i32 \d, !"(?:Dwarf|Debug Info) Version"', hint: ' Version"'}
    - {match: '^!\d+ = !\{i32 \d, !"debug-info-assignment-tracking"', hint: '"debug-info-'}
  debug_operands: '!dbg !DIAssignID !heapallocsite !srcloc'
  banners:
    - {match: '^source_filename =', hint: source_filename}
    - {match: '^!llvm\.ident =', hint: '!llvm.ident'}

  # A type keeps its name, less the counter. Then access tags, module flags and the empty node.
  definitions:
    - {match: '^%("?[^\d"].*?)(?:\.\d+)*("?) = type ', hint: ' = type ', with: $1$2}
    - {match: '^!\d+ = !\{!(?:omnipotent_)?(\w+)#\w+, !\S+, i64 (?:0|(\d+))\b', hint: ', i64 ', with: '$1$2#'}
    - {match: '^!\d+ = !\{i32 \d, !"(\w+)', hint: '!{i32 ', with: '$1#'}
    - {match: '^!\d+ = !\{\}', hint: '!{}', with: empty}

  instructions:
    - {names: alloca, stem: var <type> <stored>}
    - {names: store, stores: true}
    - {names: load, stem: ld <source>}
    - {names: getelementptr, stem: gep <source> <numbers>}
    - {names: phi, stem: phi <type> <constants>}
    - {names: icmp fcmp, stem: <word> <constants>}
    - {names: atomicrmw, stem: atomic <word>}
    - {names: call invoke callbr, stem: <callee>}
    - {names: extractvalue extractelement, stem: extract <constants>}
    - {names: insertvalue insertelement, stem: insert <constants>}
    - {names: shufflevector, stem: shuffle <constants>}
    - {names: br, targets: then else}
    - {names: to, targets: ok unwind}
    - {names: switch, targets: default}
    - {names: 'i#', targets: case}

variants:
  # The loader reads types from BTF, which is made of debug information: the fields that CO-RE
  # relocates, the sizes of maps, and the signatures that the verifier checks.
  - name: bpf
    detect:
      lines: ['target triple = "bpf']
    ssa:
      keep:
        - {match: '^(?:@|define |declare !dbg )', hint: '!dbg'}
        - {match: '^!\d+ = (?:distinct )?!DI(?:\w*Type|Sub|Enumerator|\w*Variable)', hint: '!DI'}
      debug_fields: file line scope scopeLine unit

examples:
  - same: numbers, suffixes, and whether the first block has a label
    a: |
      define i32 @f(i32 %0) {
        br label %2
      2:
        %3 = phi i32 [ 0, %1 ], [ %4, %2 ]
        %4 = add i32 %3, %0
        br label %2
      }
    b: |
      define i32 @f(i32 %step) {
      entry:
        br label %for.cond7
      for.cond7:                 ; preds = %entry, %for.cond7
        %sum.0 = phi i32 [ 0, %"entry" ], [ %add12, %for.cond7 ]
        %add12 = add i32 %sum.0, %step
        br label %for.cond7
      }
  - differ: which argument is subtracted
    a: "define i32 @f(i32 %0, i32 %1) {\n %3 = sub i32 %0, %1\n ret i32 %3\n}"
    b: "define i32 @f(i32 %0, i32 %1) {\n %3 = sub i32 %1, %0\n ret i32 %3\n}"
  - differ: a phi takes the value from above or the one from below
    a: "define void @f() {\n %a = call i32 @g()\n br label %l\nl:\n %p = phi i32 [ 0, %0 ], [ %a, %l ]\n %b = call i32 @g()\n br label %l\n}"
    b: "define void @f() {\n %a = call i32 @g()\n br label %l\nl:\n %p = phi i32 [ 0, %0 ], [ %b, %l ]\n %b = call i32 @g()\n br label %l\n}"
  - same: the numbers of attribute groups, metadata and strings
    a: |
      @.str = private constant [3 x i8] c"hi\00"
      define void @f() #0 {
        call void @puts(ptr @.str), !prof !0
        ret void
      }
      attributes #0 = { cold }
      !0 = !{!"branch_weights", i32 1}
    b: |
      @.str.4 = private constant [3 x i8] c"hi\00"
      define void @f() #7 {
        call void @puts(ptr @.str.4), !prof !9
        ret void
      }
      attributes #7 = { cold }
      !9 = !{!"branch_weights", i32 1}
  - differ: what an attribute group holds
    a: "declare void @f() #0\nattributes #0 = { memory(read) }"
    b: "declare void @f() #0\nattributes #0 = { memory(none) }"
  - differ: one alias scope, or two that look alike
    a: "define void @f(ptr %p) {\n store i8 0, ptr %p, !x !0\n store i8 1, ptr %p, !x !0\n}\n!0 = distinct !{!0}"
    b: "define void @f(ptr %p) {\n store i8 0, ptr %p, !x !0\n store i8 1, ptr %p, !x !1\n}\n!0 = distinct !{!0}\n!1 = distinct !{!1}"
  - differ: the order of a table of blocks
    a: "@t = global [2 x ptr] [ptr blockaddress(@f, %1), ptr blockaddress(@f, %2)]\ndefine i8 @f() {\n unreachable\n1:\n ret i8 1\n2:\n ret i8 2\n}"
    b: "@t = global [2 x ptr] [ptr blockaddress(@f, %2), ptr blockaddress(@f, %1)]\ndefine i8 @f() {\n unreachable\n1:\n ret i8 1\n2:\n ret i8 2\n}"
  - differ: a type that has the number of a value
    a: "%0 = type { i8 }\n%1 = type { i64 }\ndefine void @f(i8 %0, i8 %1) {\n %3 = alloca %0\n ret void\n}"
    b: "%0 = type { i64 }\n%1 = type { i8 }\ndefine void @f(i8 %0, i8 %1) {\n %3 = alloca %0\n ret void\n}"
  - differ: arguments that are numbered without being written
    a: "define i8 @f(i8, i8) {\n ret i8 %0\n}"
    b: "define i8 @f(i8, i8) {\n ret i8 %1\n}"
  - differ: globals that other files can see keep their names
    a: '@alloc_count = global i32 0'
    b: '@alloc_limit = global i32 0'
  - differ: a global that other files can see, and that points to one named private
    a: '@alloc_count = global ptr @private'
    b: '@alloc_limit = global ptr @private'
  - differ: a backslash does not escape a quote
    a: '@s = global [2 x i8] c"a\", section "x;1"'
    b: '@s = global [2 x i8] c"a\", section "x;2"'
  - differ: code on the line of a debug record
    a: "define void @f(ptr %p) {\n #dbg_label(!1, !2) store i8 1, ptr %p\n ret void\n}"
    b: "define void @f(ptr %p) {\n #dbg_label(!1, !2) store i8 2, ptr %p\n ret void\n}"
  - differ: which of two statics the module's assembly names
    a: "module asm \"movl n.1(%rip), %eax\"\n@n.1 = internal global i32 1\n@n.2 = internal global i32 2"
    b: "module asm \"movl n.1(%rip), %eax\"\n@n.2 = internal global i32 1\n@n.1 = internal global i32 2"
  - differ: which of two constants inline assembly names, after an escape and a prefix
    a: |
      @.str.1 = private constant i8 1
      @.str.2 = private constant i8 2
      define void @f() {
        call void asm "push\09.L.str.1", ""()
      }
    b: |
      @.str.2 = private constant i8 1
      @.str.1 = private constant i8 2
      define void @f() {
        call void asm "push\09.L.str.1", ""()
      }
  - differ: which of two statics an assembler name stands for
    a: "@\"\\01_n.1\" = external global i32\n@n.1 = internal global i32 1\n@n.2 = internal global i32 2"
    b: "@\"\\01_n.1\" = external global i32\n@n.2 = internal global i32 1\n@n.1 = internal global i32 2"
  - same: a word in a string is not the constant of that name
    a: "@str = private constant [4 x i8] c\"str\\00\""
    b: "@str.1 = private constant [4 x i8] c\"str\\00\""
  - differ: the order of constants in a section of their own
    a: "@0 = private constant i8 1, section \"set\"\n@1 = private constant i8 2, section \"set\""
    b: "@0 = private constant i8 2, section \"set\"\n@1 = private constant i8 1, section \"set\""
  - differ: other files link to an exported function by its number
    a: "define i8 @step.1() {\n ret i8 1\n}"
    b: "define i8 @step.2() {\n ret i8 1\n}"
  - same: the number of an internal function
    a: "define internal i8 @step.1() {\n ret i8 1\n}"
    b: "define internal i8 @step.2() {\n ret i8 1\n}"
