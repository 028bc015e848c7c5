// Mixes the 256 bytes that p points to, with pairs, moving bases and elements of vectors.
TEXT ·mix(SB), NOSPLIT, $0-8
	MOVD    p+0(FP), R0
	LDP     (R0), (R1, R2)
	MOVK    $77, R1
	BFI     $8, R1, $12, R2
	STP     (R2, R1), 16(R0)
	MOVD    32(R0), R3
	MOVD    R3, 40(R0)
	MOVBU   48(R0), R4
	SUB     R4, R3
	UMULH   R3, R2, R5
	MADD    R5, R1, R3, R6
	CMP     R5, R6
	CSEL    HI, R5, R6, R7
	MOVD    R7, 56(R0)
	ADD     $64, R0, R8
	MOVD    $4, R9

next:
	LDP.P   16(R8), (R10, R11)
	EOR     R10@>9, R7, R7
	TBZ     $0, R11, even
	ADDW    R11, R7
	B       even
	NEG     R10, R10

even:
	MOVD    R7, -8(R8)
	SUB     $1, R9
	CBNZ    R9, next
	VLD1.P  32(R8), [V0.B16, V1.B16]
	VADD    V0.S4, V1.S4, V2.S4
	VEOR    V0.B16, V2.B16, V3.B16
	VST1.P  [V3.B16], 16(R8)
	VMOV    R7, V2.D[1]
	VUSHR   $5, V2.S4, V4.S4
	VSLI    $9, V1.S4, V4.S4
	VBIT    V0.B16, V2.B16, V3.B16
	VST1.P  [V4.B16], 16(R8)
	VST1    [V3.B16], (R8)
	VMOV    V4.D[1], R12
	FMOVD   R12, F5
	FMOVD   F5, 240(R0)
	RET
