# What lldb prints for `disassemble`. It names a target only in a remark, so each line is first respelled
# as gdb would have it.
version: 1
name: lldb
extends: gdb
description: What lldb's `disassemble` prints, read in its machine's dialect

detect:
  translate: [' <+']

translate:
  if: '^[^\s`]+`.*:\s*\n(?:.*\n)*?(?:->)?\s*(?:\S+\[)?0x[0-9a-f]+\]? <\+\d+>: '
  lines:
    - {match: '^\(lldb\) .*|^Current executable .*'}
    - {match: '^[^\s`]+`(.+):$', hint: '`', with: 'Dump of assembler code for function $1:'}
    - {match: '^(?:->)?\s*(?:\S+\[)?(0x[0-9a-f]+)\]?( <\+\d+>)?: +', with: "   $1$2:\t"}
    - {match: '>:\t((?:[0-9a-f]{2} )+|0x(?:[0-9a-f]{4}){1,2} ) +', with: ">:\t$1\t"}
    - {match: '>:\t0x', with: ">:\t"}
    # Within a string, these must not be taken for the start of a remark or of a target.
    - {match: ' ([#;@/<])(?=(?:[^"\\]|\\.)*"$)', hint: '"', with: '\040$1'}
    - {match: '(;.*?) at \S+:\d+(?::\d+)?$', hint: ' at ', with: $1}
    - {match: '; symbol stub for: (.+)', hint: stub, with: '; $1@plt'}
    - {match: '(;.*) \+ (\d+)$', hint: ' + ', with: $1+$2}
    - {match: '^(.*\t(?:\w+ +)?(?:j|call|loop|b|[ct]bn?z|tail)\S* +(?:[^;]*, )?0x[0-9a-f]+) +; (?:<(\+\d+)>|(.+))$', with: $1 <$2$3>}
    - {match: '-?0x[0-9a-f]+(\(%rip\)[^;]*?) *; ([A-Za-z_][\w.]*(?:\+\d+)?|"[^"\\]*")$', hint: rip, with: $2$1}
    - {match: '\[rip [+-] 0x[0-9a-f]+(\][^;]*?) *; ([A-Za-z_][\w.]*(?:\+\d+)?|"[^"\\]*")$', hint: rip, with: '[rip+$2$1'}
    # Any other remark that names data stays beside the number.
    - {match: '^(   0x[^;]*(?:rip|\t(?:add|adr|ldr) )[^;]*; )([^"\\=]+)$', with: '$1"$2"'}
    - {match: '^(   0x[^;]*?)(\(%rip\)[^;]*?|\][^;]*?|) *; ("(?:[^"\\]|\\.)*")$', hint: '"', with: $1+$3$2}
    - {match: '^(   0x[^;]*?) {2,}; .*', hint: ;, with: $1}
