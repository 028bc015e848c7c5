# Which program reads which binary file. The first entry that fits is used.
# This is no rule file, and is only ever read from inside the binary: rule files cannot name programs.
# A file's kind is its format and its machine, as the `object` crate calls them, or the machine's
# number in ELF.

# Compiled for link-time optimization only: there is no machine code yet.
- files: '*'
  has: __gnu_lto_slim

- files: Elf_190
  programs: nvdisasm
  arguments: -hex
  source_lines: -gi
  complete: true
  package: the CUDA toolkit

# Without the program, a host file shows its device code as data.
- files: Fatbin Elf_* Coff_* Pe_*
  has: .nv_fatbin __nv_relfatbin .nv_fatb
  unpacks: true
  dialect: sass
  programs: cuobjdump
  arguments: -all -xelf all -xptx all
  package: the CUDA toolkit

# An LLVM that is older than the GPU fails, so newer ones are tried after it.
- files: Elf_224
  variable: OBJDUMP
  programs: llvm-objdump /opt/rocm/llvm/bin/llvm-objdump llvm-objdump-22 llvm-objdump-21 llvm-objdump-20 llvm-objdump-19
  arguments: -drz
  # RDNA's code is printed for waves of 32 threads, whatever the kernels' descriptors say.
  if_clear: {symbols: '*.kd', byte: 57, mask: 4, arguments: --mattr=+wavefrontsize64}
  source_lines: -l
  package: LLVM or ROCm

- files: Elf_X86_64* Elf_I386
  variable: OBJDUMP
  programs: objdump x86_64-linux-gnu-objdump i686-linux-gnu-objdump llvm-objdump
  moves_data: true
  arguments: -drz
  source_lines: -l
  variants: {intel: -M intel}
  package: binutils or LLVM

- files: Elf_Aarch64*
  variable: OBJDUMP
  programs: aarch64-linux-gnu-objdump aarch64-none-elf-objdump objdump llvm-objdump
  arguments: -drz
  source_lines: -l
  package: binutils for AArch64 or LLVM

- files: Elf_Arm
  variable: OBJDUMP
  programs: arm-linux-gnueabihf-objdump arm-linux-gnueabi-objdump arm-none-eabi-objdump objdump llvm-objdump
  arguments: -drz
  source_lines: -l
  package: binutils for ARM or LLVM

- files: Elf_Riscv*
  variable: OBJDUMP
  programs: riscv64-linux-gnu-objdump riscv64-unknown-elf-objdump riscv32-unknown-elf-objdump objdump llvm-objdump
  arguments: -drz
  source_lines: -l
  package: binutils for RISC-V or LLVM

- files: MachO_X86_64 MachO_Aarch64 Coff_X86_64 Coff_I386 Coff_Aarch64 Pe_X86_64 Pe_I386 Pe_Aarch64
  variable: OBJDUMP
  programs: llvm-objdump objdump
  arguments: -drz
  source_lines: -l
  variants: {intel: -M intel}
  package: LLVM
