# What the CPU dialects share: the directives of the GNU assembler and of LLVM's, the labels that
# compilers make, and the C library.
version: 1
name: gas
extends: mangling
description: 'Shared by the CPU dialects: directives, labels and the C library'

syntax:
  separator: ;
  line_comments: '# //'
  ignore_case: true
  integers: true
  # A float's digits are no integer, and an encoding reads best as it is.
  verbatim: .float* .single .double .inst* .insn

directives:
  debug: .loc .loc_mark_labels .loc_label .cv_* .stabs .stabn .stabd .ln
  frames: .cfi_* .seh_*
  frame_registers: >-
    .cfi_offset .cfi_rel_offset .cfi_restore .cfi_same_value .cfi_undefined .cfi_register
    .cfi_def_cfa .cfi_def_cfa_register
  banners: .file .ident
  # These decide how exceptions are handled.
  keep: .cfi_personality .cfi_lsda .cfi_signal_frame .seh_handler .seh_handlerdata
  # Macros and preprocessors; then the keywords of MASM, armasm, IAR, Go and NASM.
  source: >-
    .macro .altmacro .rept .rep .irp .irpc .irep .irepc .include .req .dn .qn .if .ifdef .ifndef .ifc .ifnc .ifb
    .ifnb .ifeq .ifne .ifgt .iflt .endif .endc #define #include #if #ifdef #ifndef
    L( ENTRY ENTRY( END( SYM_FUNC_START( SYM_FUNC_START_LOCAL( SYM_TYPED_FUNC_START( BEGIN_FUNCTION END_FUNCTION
    PROC ENDP SEGMENT INCLUDELIB AREA PRESERVE8 RSEG SECTION PUBLIC EXTERN EXTRN EXPORT IMPORT TEXT GLOBL
    section segment global extern %define %macro %include
  inline_start: APP
  inline_end: NO_APP
  strings: .string .ascii .asciz
  unterminated: .ascii
  data:
    .byte .1byte: 1
    .short .hword .2byte .value .half: 2
    .long .int .4byte .word .rva .secrel32: 4
    .quad .xword .dword .8byte: 8
    .octa .zero .space .skip .fill .uleb128 .sleb128 .float .single .double .incbin .base64 .org: 0
    .dc .dc.a .dc.b .dc.w .dc.l .dcb .dcb.b .ds .ds.b .nops .float16 .string8 .string16 .string32: 0
    .secidx .secrel .secoffset: 0
    .inst .inst.n .inst.w .insn: 4
  preamble: >-
    .globl .global .weak .local .hidden .internal .protected .type .align .p2align .p2alignl
    .p2alignw .balign .prefalign .def .scl .endef .linkonce .private_extern .weak_definition
    .weak_def_can_be_hidden .alt_entry .no_dead_strip .variant_pcs .variant_cc
    .subsections_via_symbols .addrsig .addrsig_sym
  function_start: '@function %function STT_FUNC @gnu_indirect_function %gnu_indirect_function .def'
  function_end: .size .cfi_endproc .seh_endproc
  export: .globl .global .private_extern
  weak: .weak .weak_definition .weak_def_can_be_hidden
  rebind: .symver .weakref
  define: .set .equ .equiv .eqv .comm .lcomm

macros:
  if: '#if #ifdef #ifndef .if*'
  else_if: '#elif #elifdef #elifndef .elseif'
  else: '#else .else .elsec'
  end_if: '#endif .endif .endc'
  define: '#define'
  macro: .macro
  end_macro: .endm .endmacro
  repeat: .rept .rep .irp .irpc .irep .irepc
  end_repeat: .endr
  alias: .req .dn .qn
  include: '#include #include_next #import .include'
  declarations: '#undef #pragma #error #warning #line .unreq .purgem .error .warning .err'
  directives: >-
    .arch .arch_extension .cpu .fpu .syntax .option .attribute .eabi_attribute .gnu_attribute .object_arch
    .arm .thumb .code .thumb_func .force_thumb .ltorg .pool .extern .func .endfunc .balignw .balignl .even
    .end .list .nolist .title .weak_reference .indirect_symbol .build_version .data_region .end_data_region
  comments: //
  # The wrappers of the C libraries, the kernels and XNNPACK.
  function_start: >-
    ENTRY ENTRY_ALIGN ENTRY_P2ALIGN ENTRY_NP ENTRY_PRIVATE SYM_FUNC_START SYM_FUNC_START_LOCAL
    SYM_FUNC_START_NOALIGN SYM_TYPED_FUNC_START BEGIN_FUNCTION
  function_end: END ENDPROC SYM_FUNC_END END_FUNCTION
  labels: L LOCAL_LABEL
  asides: >-
    cfi_startproc cfi_endproc cfi_adjust_cfa_offset cfi_def_cfa* cfi_offset cfi_rel_offset cfi_restore*
    cfi_remember_state cfi_register cfi_undefined libc_hidden_def libc_hidden_builtin_def EXPORT_SYMBOL*

sections:
  # One that is missing here would leave its data in the debug section before it.
  switch: .section .section.s .sect .sect.s .subsection .struct .offset
  named: >-
    .text .data .bss .rodata .rdata .sdata .sbss .tdata .data.rel .data.rel.ro .cstring .const .const_data
    .literal4 .literal8 .literal16 .static_const .static_data .constructor .destructor .mod_init_func
    .mod_term_func .lazy_symbol_pointer .non_lazy_symbol_pointer .thread_local_variable_pointer .tlv
    .thread_init_func
  push: .pushsection
  pop: .popsection
  previous: .previous
  # By their full names, for a program may have a section such as .debug_commands of its own.
  debug: >-
    .debug .debug$* .debug_abbrev* .debug_addr .debug_aranges .debug_frame .debug_gnu_pub* .debug_info*
    .debug_line* .debug_loc .debug_loc.* .debug_loclists* .debug_macinfo* .debug_macro* .debug_names
    .debug_pub* .debug_ranges .debug_rnglists* .debug_str .debug_str.* .debug_str_offsets* .debug_types*
    .debug_gdb_scripts .zdebug_* .gnu.debuglto_* .stab .stabstr .stab.* .apple_* __DWARF,*
  frames: .eh_frame __TEXT,__eh_frame
  banners: .comment .GCC.command.line
  exceptions: .gcc_except_table* .ARM.extab* .xdata* __TEXT,__gcc_except_tab
  plain: .text* .data .bss .rodata* __TEXT,__text
  # The objects in any other section may form a table, as those of .init_array do.
  unordered: >-
    .text* .data* .bss* .rodata* .rdata* .sdata* .sbss* .srodata* .ldata* .lbss* .lrodata* .tdata* .tbss*
    .gcc_except_table* .ARM.extab* .xdata* .cstring .const .const_data .literal# __TEXT,* __DATA,__data
    __DATA,__const __DATA,__bss __DATA,__common __DATA,__thread_* __DATA_CONST,__const
  records: __patchable_function_entries __mcount_loc .stack_sizes .llvm_bb_addr_map .note.stapsdt xray_*
  handler_data: .seh_handlerdata

labels:
  local: .L* GCC_except_table# ..B#.# ..LN# ..___tag_value_* ..TXTST# $ehgcr_#_#
  constants: .LC# .LCPI* .L.* .L_* .Lanon.* .Lswitch.* .Lstr* .Lconstinit* .Lalloc* .Lvtable* .Lreltable* .LDFCM#
  pools: .LCPI*
  anchors: .LANCHOR#
  positions: .Lrtx# .LPIC# .LPC#_# .Lpcrel_hi# .L#$pb
  parts: .cold .cold.#
  functions: _Z* _R* *(* *$local
  outlined: OUTLINED_FUNCTION_* _OUTLINED_FUNCTION_*
  bounds: __start_* __stop_* __*_array_start __*_array_end section$*
  numeric: true

# A signature narrows what a call may read. None of these takes a 64-bit integer by value, which
# would need two registers on a 32-bit target.
functions:
  - {names: abort __stack_chk_fail __stack_chk_fail_local __cxa_rethrow _ZSt9terminatev, integers: 0, noreturn: true}
  - names: _ZSt17__throw_bad_allocv _ZSt28__throw_bad_array_new_lengthv __cxa_throw_bad_array_new_length _ZSt16__throw_bad_castv _ZSt25__throw_bad_function_callv __cxa_bad_cast __cxa_bad_typeid
    integers: 0
    noreturn: true
  - names: exit _exit _Exit quick_exit pthread_exit _Unwind_Resume __clang_call_terminate _ZSt20__throw_length_errorPKc _ZSt19__throw_logic_errorPKc _ZSt20__throw_out_of_rangePKc _ZSt20__throw_system_errori
    integers: 1
    noreturn: true
  - names: >-
      _ZSt24__throw_invalid_argumentPKc _ZSt21__throw_runtime_errorPKc _ZSt22__throw_overflow_errorPKc
      _ZSt20__throw_domain_errorPKc _ZSt19__throw_range_errorPKc
    integers: 1
    noreturn: true
  - {names: longjmp _longjmp siglongjmp __longjmp_chk, integers: 2, noreturn: true}
  - {names: __cxa_throw, integers: 3, noreturn: true}
  - {names: __assert_fail __assert_rtn, integers: 4, noreturn: true}
  - {names: _ZSt24__throw_out_of_range_fmtPKcz, noreturn: true}
  - names: __errno_location __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc localeconv rand random clock getchar getpid tmpfile __cxa_end_catch
    integers: 0
  - names: >-
      free malloc strlen strdup strerror puts putchar fclose fflush feof ferror clearerr fgetc getc
      getc_unlocked ftell fileno rewind flockfile funlockfile getenv atoi atol atof abs labs toupper
      tolower isalpha isdigit isspace isalnum perror remove close time srand system _setjmp setjmp
      pthread_mutex_lock pthread_mutex_unlock __uflow _Znwm _Znam _Znwj _Znaj _ZdlPv _ZdaPv
      __cxa_begin_catch __cxa_allocate_exception __cxa_free_exception __cxa_guard_acquire
      __cxa_guard_release __cxa_guard_abort
    integers: 1
  - names: >-
      calloc realloc aligned_alloc strcmp strcoll strcasecmp strcpy stpcpy strcat strchr strrchr
      strstr strspn strcspn strpbrk strnlen strndup strtod strtof strtok fopen fopen64 fdopen fputs
      fputc putc ungetc rename setlocale bzero _ZdlPvm _ZdaPvm _ZdlPvj
    integers: 2
  - names: >-
      memcpy memmove memset memcmp bcmp memchr mempcpy strncmp strncasecmp strncpy strncat strtol
      strtoul strtoll strtoull fgets freopen freopen64 fseek read write vfprintf vsprintf
      posix_memalign __cxa_atexit __aeabi_memcpy __aeabi_memmove __aeabi_memset __aeabi_memclr
    integers: 3
  - {names: fread fwrite qsort vsnprintf setvbuf strftime __memcpy_chk __memmove_chk __memset_chk, integers: 4}
  # What libstdc++ does not inline of its maps and strings.
  - names: >-
      _ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base
      _ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base
      _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE10_M_disposeEv
    integers: 1
  - names: >-
      _ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_
      _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_assignERKS4_
      _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7reserveEm
      _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE4swapERS4_
    integers: 2
  - names: >-
      _ZSt11_Hash_bytesPKvmm
      _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_createERmm
      _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_appendEPKcm
      _ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE12_M_constructEmc
    integers: 3
  - {names: _ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_, integers: 4}
  - names: >-
      sqrt sqrtf cbrt sin sinf cos cosf tan tanf asin acos atan sinh cosh tanh tanhf exp expf exp2
      exp2f expm1 log logf log2 log2f log10 log1p floor floorf ceil ceilf trunc truncf round roundf
      rint fabs erf erff
    floats: 1
  - {names: pow powf fmod fmodf atan2 atan2f hypot fmin fmax fminf fmaxf copysign, floats: 2}
  - {names: fma fmaf, floats: 3}
  - {names: ldexp frexp modf scalbn, integers: 1, floats: 1}
  - {names: sincos sincosf, integers: 2, floats: 1}
  # Profilers' hooks keep the arguments of the function that calls them.
  - {names: mcount _mcount __fentry__ __gnu_mcount_nc __morestack, opaque: true}

analysis:
  stack:
    spill_comments: Spill Reload
  alignment:
    - {match: '^\s*\.(?:p2align[lw]?|balign[lw]?|align|prefalign)\s[^;]*', hint: align}
    - {match: '^(\s*\.comm\s+[^,]+,\s*\d+)\s*,\s*\d+', hint: .comm, with: $1}
  source:
    files: {.file: 2, .cv_file: 1}
    lines: {.loc: 0, .cv_loc: 1}

variants:
  # Text made from a listing, by the rules of `objdump`.
  - name: disassembled
    labels: {incomplete: true}
    # A disassembler has one way to spell each number.
    syntax: {integers: false}
    # In a linked file: a function without a symbol, and local symbols that share a name.
    symbols:
      - {match: 'sub_([0-9a-f]+)', hint: sub_, internal: true, defined: true}
      - {match: '.+\.local_(\d+)(?:\.cold.*)?', hint: .local_, internal: true, defined: true}
    directives:
      preamble: .version .binding .other .desc
      variant: .other
  - name: macho
    detect:
      lines: ['.section __TEXT,', '.section __DATA,', .build_version, .macosx_version_min, .subsections_via_symbols, .private_extern, LBB]
    syntax: {symbol_prefix: _}
    directives:
      define: .zerofill .tbss
    labels:
      local: L* l_* l.* ltmp# lCPI* lJTI* lC#
      constants: L_* l_* L.* l.* LCPI* lCPI* LC# lC#
      pools: LCPI* lCPI*
      positions: Lloh# LPC#_# L#$pb
      functions: _*
      prefix: L_
      constant_prefix: LC_
