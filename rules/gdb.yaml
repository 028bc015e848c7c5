# What gdb prints for `disassemble`, with or without /r and /s, and for `x/i`. It differs from objdump's
# listing only in its lines.
version: 1
name: gdb
extends: objdump
description: What gdb's `disassemble` prints, read in its machine's dialect

detect:
  listing: ['Dump of assembler code ', ">:\t", '<+0>: ']

listing:
  lines:
    function: '^()Dump of assembler code for function (.+):$'
    instruction:
      - '^(?:=>)?\s*0x([0-9a-f]+)(?: <.*?>)?:\s((?:(?:[0-9a-f]{2})+ ?)+) *\t(.*)'
      - '^(?:=>)?\s*0x([0-9a-f]+)(?: <.*?>)?:\s+()(.*)'
    ignored: '^(?:End of assembler dump\.|Address range .*:|\(gdb\) .*)$'

# No heading names the machine, so its registers must.
variants:
  - {name: x86, detect: {listing: ['%r', '%e', 'rax,', 'eax,', rsp, rbp]}}
  - {name: aarch64, detect: {listing: [', [x', 'x29, ', ' w0, ', "\tw0, ", ' x0, ', "\tx0, "]}}
  - {name: arm, detect: {listing: [', [r', 'r0, ', 'lr}']}}
  - {name: riscv, detect: {listing: [(sp), (a0), ' a0,', "\ta0,"]}}
