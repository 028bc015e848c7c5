// Mixes the 256 bytes that p points to, with writes of every width and unnamed operands.
TEXT ·mix(SB), NOSPLIT, $8-8
	MOVQ    p+0(FP), DI
	MOVQ    (DI), BX
	MOVQ    8(DI), R8
	MOVB    16(DI), BX
	MOVW    18(DI), R8
	MOVQ    BX, 24(DI)
	MOVQ    R8, 32(DI)
	MOVQ    40(DI), R9
	MOVQ    R9, 48(DI)
	MOVB    56(DI), R10
	MOVB    R10, 57(DI)
	CMPQ    BX, R8
	SETHI   R9
	CMOVQCS R8, BX
	MOVQ    R9, 64(DI)
	MOVQ    72(DI), AX
	MULQ    BX
	XORQ    DX, AX
	MOVQ    AX, 80(DI)
	MOVL    $6, R11
	LEAQ    88(DI), SI
	XORL    R12, R12

next:
	MOVBLZX (SI), R13
	MOVWLZX 2(SI), R9
	IMUL3Q  $33, R12, R12
	ADDQ    R13, R12
	SUBL    R9, R12
	TESTB   $1, R13
	JEQ     even
	ROLQ    $7, R12
	XCHGQ   R12, R8
	JMP     even
	NOTQ    R13

even:
	SHRQ    $3, R8, R12
	MOVQ    R12, (SI)
	ADDQ    $8, SI
	DECL    R11
	JNE     next
	MOVOU   144(DI), X0
	MOVOU   160(DI), X1
	PSHUFL  $27, X0, X2
	PADDL   X1, X2
	MOVOU   X1, 176(DI)
	MOVSD   X0, X1
	PINSRW  $2, R12, X2
	MOVO    X2, X3
	PSLLO   $3, X3
	PUNPCKLLQ X1, X3
	MOVOU   X3, 192(DI)
	MOVOU   X1, 208(DI)
	MOVQ    X2, CX
	BSWAPQ  CX
	MOVQ    CX, 224(DI)
	RET
