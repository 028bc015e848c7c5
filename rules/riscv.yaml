# RISC-V, 32- and 64-bit. A vector register can stand for a group of any size, so those stay.
version: 1
name: riscv
extends: gas
description: RISC-V, RV32 and RV64

detect:
  lines: ['.attribute arch, "rv', '.attribute 5, "rv', .option pic, .option nopic, .option push]
  words: a# fa# ft# fs# t# ra zero addi addiw addw subw slli srli srai lui auipc li mv lw sw ld sd lbu beqz bnez jalr
  # MIPS and LoongArch have many of its mnemonics.
  unless: '$# $a# $t# $v# $f# $fa# $r# $sp $ra $fp $zero'

syntax:
  comments: '#'
  memory_bracket: (
  symbol_after: '%*'
  verbatim: fli.*

registers:
  integer:
    dwarf: 1 {5..7} {28..31} {10..17} 8 9 {18..27}
    views:
      - prefix: x
        names: >-
          ra/x1 t0/x5 t1/x6 t2/x7 t3/x28 t4/x29 t5/x30 t6/x31 a0/x10 a1/x11 a2/x12 a3/x13 a4/x14 a5/x15
          a6/x16 a7/x17 s0/x8/fp s1/x9 s2/x18 s3/x19 s4/x20 s5/x21 s6/x22 s7/x23 s8/x24 s9/x25 s10/x26
          s11/x27
  float:
    dwarf: '{32..39} {60..63} {42..49} 40 41 {50..59}'
    views:
      - prefix: f
        names: >-
          ft0/f0 ft1/f1 ft2/f2 ft3/f3 ft4/f4 ft5/f5 ft6/f6 ft7/f7 ft8/f28 ft9/f29 ft10/f30 ft11/f31
          fa0/f10 fa1/f11 fa2/f12 fa3/f13 fa4/f14 fa5/f15 fa6/f16 fa7/f17 fs0/f8 fs1/f9 fs2/f18 fs3/f19
          fs4/f20 fs5/f21 fs6/f22 fs7/f23 fs8/f24 fs9/f25 fs10/f26 fs11/f27
fixed: zero/x0 sp/x2 gp/x3 tp/x4 v{0..31}

convention:
  integers: a{0..7}
  floats: fa{0..7}
  float_slots: 2
  # The static chain of a nested function.
  hidden: t2
  results: a0 a1 fa0 fa1
  saved: s{0..11} fs{0..11}
  linker: t1 t3
  link: ra
  stack: sp
  frame: s0

functions:
  - names: >-
      __riscv_restore_0 __riscv_restore_1 __riscv_restore_2 __riscv_restore_3 __riscv_restore_4
      __riscv_restore_5 __riscv_restore_6 __riscv_restore_7 __riscv_restore_8 __riscv_restore_9
      __riscv_restore_10 __riscv_restore_11 __riscv_restore_12
    opaque: true

macros:
  operands: '%* e# m# mf# ta tu ma mu rne rtz rdn rup rmm dyn r w rw iorw fcsr fflags frm vl vlenb vtype vstart'
  addresses: la lla lga

suffixes:
  word: {words: w}
  immediate: {words: i}
  unsigned: {words: u}

# `call t0, __riscv_save_4` and the cm.* instructions are left unknown: they fix every register.
instructions:
  - {names: ret, passes: ra, flow: return}
  - {names: jr, operands: 'k:ra', flow: return}
  # A jump through t0 returns, and one through t2 needs no landing pad.
  - {names: jr, operands: 'k:t0 | k:t2 | r', flow: jump}
  - {names: j, operands: x, flow: jump}
  - {names: tail, operands: x..., clobbers: t1, flow: jump}
  - {names: jump, operands: x w, flow: jump}
  - {names: call jal, operands: 'x | x:ra x', flow: call}
  - {names: jalr, operands: 'r | x:ra r', flow: call}
  - {names: beq bne blt bge bgt ble, suffixes: unsigned, operands: r r x, flow: branch}
  - {names: beqz bnez bltz bgez bgtz blez, operands: r x, flow: branch}
  - {names: unimp ebreak, flow: trap}
  # RV32E has the call's number in t0.
  - {names: ecall, passes: 'a{0..7} t0', writes: a0}
  - {names: nop fence pause wfi csrw csrs csrc csrwi csrsi csrci prefetch cbo wrs ntl, operands: r...}

  # Privileged. `mret` and `sret` go to code that follows no convention, and so stay unknown.
  - {names: sfence sinval hfence hinval hsv, operands: r...}
  - {names: hlv hlvx, operands: w r, stem: ld}

  # A global's name may stand for the address, with a register to build it in.
  - {names: lb lh lw ld, suffixes: unsigned, operands: 'w r:mem | w x', stem: ld}
  - {names: flh flw fld flq, operands: 'w r:mem | w x w', stem: ld}
  - {names: sb sh sw sd fsh fsw fsd fsq, operands: 'r r:mem | r x w'}
  - {names: la lla lga, operands: w x}
  - {names: lr sc amoswap amoadd amoand amoor amoxor amomax amomin amomaxu amominu, operands: w r...}
  # Twice as wide as a register, it works on pairs, and so stays unknown.
  - {names: amocas, with: b h w, operands: rw r r}

  - {names: mv, operands: w r, traits: [copy]}
  - {names: fmv, operands: 'w:float r | w r:float', traits: [copy]}
  - {names: sext zext, operands: w r}
  - {names: li, operands: w r, stem: ''}
  - names: add sub and or xor sll srl sra slt sgt mul div rem rol ror neg clz ctz cpop bclr bset binv bext
    suffixes: immediate unsigned word
    operands: w r r...
  - names: >-
      lui auipc not seqz snez sltz sgtz mulh mulhu mulhsu andn orn xnor min max minu maxu rev8 orc sh1add
      sh2add sh3add clmul clmulh clmulr pack packh packw brev8 czero csrr csrrw csrrs csrrc csrrwi csrrsi
      csrrci rdcycle rdtime rdinstret rdcycleh rdtimeh rdinstreth frflags frrm frcsr zip unzip xperm4 xperm8 aes64ds aes64dsm
      aes64es aes64esm aes64im aes64ks1i aes64ks2 aes32dsi aes32dsmi aes32esi aes32esmi sha256sig0 sha256sig1
      sha256sum0 sha256sum1 sha512sig0 sha512sig1 sha512sum0 sha512sum1 sm3p0 sm3p1 sm4ed sm4ks
    operands: w r...
  # Zdinx keeps a double in a pair of integer registers, and so stays unknown.
  - names: >-
      fadd fsub fmul fdiv fsqrt fmadd fmsub fnmadd fnmsub fmin fmax fneg fabs fsgnj fsgnjn fsgnjx fcvt
      fclass feq flt fle fgt fge fli fround froundnx fminm fmaxm fleq fltq fcvtmod fmvh fmvp
    operands: 'w:float r... | w r:float r...'
  - {names: fsflags fsrm fscsr fsflagsi fsrmi, operands: r | w r}

  # Vectors. These write a scalar register; the rest only read them.
  - {names: vsetvli vsetivli vsetvl vmv vfmv vcpop vfirst, operands: w r..., traits: [plain_name]}
  - globs: >-
      vle# vle#ff vse# vlse# vsse# vl*xei# vs*xei# vlm vsm vl#r vl#re# vs#r vmv#r vlseg#e# vlseg#e#ff vsseg#e#
      vlsseg#e# vssseg#e# vl*xseg#ei# vs*xseg#ei#
    operands: r...
  - names: >-
      vadd vsub vrsub vneg vadc vsbc vmadc vmsbc vand vandn vor vxor vnot vsll vsrl vsra vssrl vssra vnsrl vnsra
      vnclip vncvt vmin vmax vmul vmulh vmulhsu vsmul vdiv vrem vmacc vmadd vnmsac vnmsub vsadd vssub vaadd vasub
      vwadd vwsub vwmul vwmulsu vwmacc vwmaccsu vwmaccus vwcvt vwsll vsext vzext vmerge vmseq vmsne vmslt vmsle
      vmsgt vmsge vmand vmandn vmor vmorn vmxor vmnot vmnand vmnor vmxnor vmmv vmset vmclr vmsbf vmsif vmsof vid
      viota vrgather vrgatherei16 vcompress vslideup vslidedown vslide1up vslide1down vredsum vredmax vredmin
      vredand vredor vredxor vwredsum vbrev vbrev8 vrev8 vclz vctz vrol vror vclmul vclmulh
    suffixes: unsigned
    operands: r...
  - names: >-
      vfadd vfsub vfrsub vfmul vfdiv vfrdiv vfsqrt vfrsqrt7 vfrec7 vfclass vfneg vfabs vfmin vfmax vfsgnj vfsgnjn
      vfsgnjx vfmacc vfmadd vfmsac vfmsub vfnmacc vfnmadd vfnmsac vfnmsub vfwadd vfwsub vfwmul vfwmacc vfwmsac
      vfwnmacc vfwnmsac vfwmaccbf16 vfmerge vfcvt vfwcvt vfncvt vfwcvtbf16 vfncvtbf16 vmfeq vmfne vmflt vmfle
      vmfgt vmfge vfredusum vfredosum vfwredusum vfwredosum vfredmax vfredmin vfslide1up vfslide1down
      vaesdf vaesdm vaesef vaesem vaeskf1 vaeskf2 vaesz vghsh vgmul vsha2ch vsha2cl vsha2ms vsm3c vsm3me vsm4k vsm4r
    operands: r...

effects:
  instructions:
    - {names: ld lw lwu lh lhu lb lbu sd sw sh sb fld flw fsd fsw, memory: ordered, sized: true}
    - {names: auipc, relative: true}
    - {names: add addi sub sll slli srl srli sra srai mul div divu rem remu neg, endings: w}
    - names: >-
        mv li lui la lla not and andi or ori xor xori slt slti sltu sltiu sgt sgtu seqz snez sltz
        sgtz mulh mulhu mulhsu sext.* zext.* add.uw sh1add* sh2add* sh3add* andn orn xnor min minu
        max maxu
    - names: >-
        fmv.* fadd.* fsub.* fmul.* fdiv.* fsqrt.* fmadd.* fmsub.* fnmadd.* fnmsub.* fneg.* fabs.*
        fmin.* fmax.* fsgnj* fcvt.* feq.* flt.* fle.* fgt.* fge.*

branches:
  jump: j
  opposites:
    - beq / bne
    - blt / bge
    - bltu / bgeu
    - bgt / ble
    - bgtu / bleu
    - beqz / bnez
    - bltz / bgez
    - bgtz / blez

analysis:
  stack:
    pointer: sp
    frame_pointers: s0
    word: 8
    moves: mv li
    uppers: lui
    adds: add addi addiw
    subtracts: sub
    aligns: andi
    stores: sb sh sw sd fsh fsw fsd fsq vs*
    transfers: lb lbu lh lhu lw lwu ld flh flw fld sb sh sw sd fsh fsw fsd
  widths:
    - {names: lb lbu sb, bytes: 1}
    - {names: lh lhu sh flh fsh, bytes: 2}
    - {names: lw lwu sw flw fsw, bytes: 4}
    - {names: flq fsq, bytes: 16}
  vectors:
    - {names: v#, bits: 128, scalable: true}

variants:
  - name: rv64
    detect:
      lines: ['.attribute arch, "rv64', '.attribute 5, "rv64']
      unlisted: true
    instructions:
      - {names: amocas, with: d, operands: rw r r}

examples:
  - differ: what a compare-and-swap expects
    a: "f:\n lw t0, 0(a1)\n sw t0, 4(a1)\n amocas.w t0, a2, (a0)\n mv a0, t0\n ret"
    b: "f:\n lw t1, 0(a1)\n sw t1, 4(a1)\n amocas.w t0, a2, (a0)\n mv a0, t0\n ret"
  - differ: the second register of its pair
    a: "f:\n lw t2, 0(a1)\n sw t2, 4(a1)\n amocas.d t1, a2, (a0)\n ret"
    b: "f:\n lw t3, 0(a1)\n sw t3, 4(a1)\n amocas.d t1, a2, (a0)\n ret"
  - same: both spellings of the registers, and another temporary
    a: "f:\n lw t0, 0(a0)\n add a0, a1, t0\n ret"
    b: "f:\n lw x29, 0(x10)\n add x10, x11, x29\n ret"
  - differ: the register in which a store builds its address
    a: "f:\n li t0, 1\n sw a0, total, t1\n sw t0, 0(a1)\n ret"
    b: "f:\n li t0, 1\n sw a0, total, t0\n sw t0, 0(a1)\n ret"
  - differ: which pc-relative address is completed
    a: "f:\n.Lpcrel_hi0:\n auipc t0, %pcrel_hi(x)\n.Lpcrel_hi1:\n auipc t1, %pcrel_hi(y)\n lw a0, %pcrel_lo(.Lpcrel_hi0)(t0)\n sw a0, %pcrel_lo(.Lpcrel_hi1)(t1)\n ret"
    b: "f:\n.Lpcrel_hi0:\n auipc t0, %pcrel_hi(x)\n.Lpcrel_hi1:\n auipc t1, %pcrel_hi(y)\n lw a0, %pcrel_lo(.Lpcrel_hi1)(t0)\n sw a0, %pcrel_lo(.Lpcrel_hi0)(t1)\n ret"
  - differ: globals named like registers
    a: "f:\n lui a0, %hi(s1)\n lw a0, %lo(s1)(a0)\n ret"
    b: "f:\n lui a0, %hi(s2)\n lw a0, %lo(s2)(a0)\n ret"
  - differ: a member of a vector group
    a: "f:\n vl2re32.v v8, (a0)\n vs1r.v v9, (a1)\n ret"
    b: "f:\n vl2re32.v v10, (a0)\n vs1r.v v9, (a1)\n ret"
  - differ: the upper half of a double in integer registers
    a: "f:\n lw t2, 4(a0)\n sw t2, 0(a2)\n fneg.d a0, t1\n ret"
    b: "f:\n lw t5, 4(a0)\n sw t5, 0(a2)\n fneg.d a0, t1\n ret"
  - differ: the number of a system call on RV32E
    a: "f:\n lw t0, 0(a0)\n sw t0, 0(a1)\n ecall\n ret"
    b: "f:\n lw t1, 0(a0)\n sw t1, 0(a1)\n ecall\n ret"
