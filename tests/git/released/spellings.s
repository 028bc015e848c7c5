	.text
	.globl	mask
	.type	mask, @function
mask:
	pushq	%r13
	movq	%rdi, %r13
	movl	0(%r13), %r10d
	movl	%r10d, %r11d
	andl	$0x7f, %r11d
	movl	%r11d, (%rsi)
	popq	%r13
	ret
	.size	mask, .-mask
