# NVIDIA PTX, from nvcc, clang, Triton, rustc and gcc.
# Only what a .reg declares is renamed, so special registers such as %tid.x stay.
version: 1
name: ptx
extends: mangling
description: NVIDIA PTX

detect:
  lines: ['.target sm_', '.target compute_', .address_size, '.visible .entry', '.visible .func', '.reg .']
  words: '%r# %rd# %rs# %f# %fd# %p# %tid.* %ctaid.* ld.* st.* setp.* cvt.* cvta.* mad.* bra'
  # x86 has %r8 to %r15 too.
  unless: '%rsp %rip movq'
  extensions: ptx

syntax:
  comments: // @@DWARF
  separator: ;
  blocks: true
  raw_strings: true
  keywords: function_name inlined_at
  guard: '@'
  register_suffixes: true
  integers: true
  optional_zero: true

# The declarations are dropped, so a name's prefix says its type.
declared:
  directive: .reg
  # An instruction says whether it takes an integer for signed.
  aliases: {.s8: .b8, .u8: .b8, .s16: .b16, .u16: .b16, .s32: .b32, .u32: .b32, .s64: .b64, .u64: .b64}
  prefixes: {.pred: p, .b16: rs, .b32: r, .b64: rd, .b128: rq, .f32: f, .f64: fd}

directives:
  debug: .loc .file
  one_line: .version .target .address_size .file .loc .section .b8 .b16 .b32 .b64
  function_start: .entry .func
  export: .visible .common
  weak: .weak
  define: .global .const .shared .extern .visible .weak .common .tex
  data:
    .branchtargets .calltargets .callprototype: 0

sections:
  switch: .section
  debug: .debug*

labels:
  local: '$L* BB#_# LBB#_# Lt_* $Lt_* prototype_# $ftbl* Ltmp# Lfunc_* tmp# func_begin# func_end#'
  constants: $str $str$# $str# _$_str* $LC# __unnamed_#
  stems: false
  prefix: $L_
  constant_prefix: $LC_

symbols:
  - {match: '(.+_)param_\d+', hint: _param_, by: function}
  - {match: '__local_depot(\d+)', hint: __local_depot, by: function}
  # gcc's clones and static locals; LLVM's, with dots spelled `_$_`.
  - {match: '.*\$(?:constprop|isra|part|_omp_fn)\$(\d+).*', hint: $, internal: true}
  - {match: '[\w$]*[A-Za-z_]\w*\$_?(\d+)', hint: $, internal: true, by: user}
  - {match: '__cuda_local_var_(\d+_\d+)_.*', hint: __cuda_local_var_}

# What stands in square brackets is read, so one entry serves loads and stores alike.
instructions:
  - {names: bra, operands: x, flow: jump}
  - {names: brx, operands: r r, flow: switch}
  - {names: ret exit, flow: return}
  - {names: trap, flow: stop}
  - {names: call, operands: 'w:( r... | r...', traits: [plain_name]}

  - {names: mov, operands: 'w:reg r:reg', traits: [copy]}
  - {names: mov, operands: w r, stem: ''}
  - {names: ld, with: param param::entry param::func, operands: w r, stem: ''}
  - {names: ld ldu, operands: w r..., stem: ld}
  - {names: cvta, operands: w r, traits: [copy]}
  - {names: setp set testp, operands: w r..., stem: <qualifier>}
  - {names: min max selp, operands: w r..., traits: [named_as_source]}
  - {names: and or xor, operands: w r...}

  # Their first operand is a register that is read, unless they reduce.
  - {names: bar barrier, with: red, operands: w r...}
  - {names: bar barrier nanosleep stackrestore setmaxnreg pmevent brkpt, operands: r...}
  - {names: tcgen05, with: ld, operands: w r...}
  - {names: tcgen05, operands: r...}
  - {names: wgmma, with: mma_async, operands: rw r...}
  - names: >-
      st red sust sured stmatrix cp prefetch prefetchu discard applypriority fence membar wgmma
      tensormap griddepcontrol
    operands: r...
  - {names: mbarrier multimem wmma clusterlaunchcontrol, operands: 'r:mem r... | w r...'}
  - names: >-
      abs activemask add addc alloca atom bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy
      cvt div dp2a dp4a elect ex2 fma fns getctarank isspacep istypep ldmatrix lg2 lop3 mad mad24
      madc mapa match mma movmatrix mul mul24 neg not popc prmt rcp redux rem rsqrt sad shf shfl shl
      shr sin slct sqrt stacksave sub subc suld suq szext tanh tex tld4 txq vote vabsdiff vabsdiff2
      vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2
      vset4 vshl vshr vsub vsub2 vsub4
    operands: w r...
    traits: [named_by_source]

effects:
  volatile: '%clock* %globaltimer* %pm* %smid %warpid'
  instructions:
    - names: >-
        *.volatile* *.relaxed* *.acquire* *.release* *.mmio* *.async* *.bulk* *.cv.* *.cv *::*
      barrier: true
    - {names: '*.cc.* *.cc', flags: update}
    - {names: 'addc.* subc.* madc.*', flags: read}
    # PTX spells its ordering, so plain loads may pass each other, and any access one in another space.
    - {names: 'ld.global.*', memory: load, space: global}
    - {names: 'st.global.*', memory: store, space: global}
    - {names: 'ld.shared.*', memory: load, space: shared}
    - {names: 'st.shared.*', memory: store, space: shared}
    - {names: 'ld.local.*', memory: load, space: local}
    - {names: 'st.local.*', memory: store, space: local}
    # The address of a parameter can be taken, and then lies in local memory.
    - {names: 'ld.param.*', memory: load, space: local}
    - {names: 'st.param.*', memory: store, space: local}
    - {names: 'ld.const.*', memory: load, space: const}
    - {names: 'ld.*', memory: load}
    - {names: 'st.*', memory: store}
    - names: >-
        mov.* add.* sub.* mul.* mul24.* mad.* mad24.* fma.* div.* rem.* abs.* neg.* min.* max.*
        and.* or.* xor.* not.* shl.* shr.* shf.* setp.* set.* selp.* slct.* cvt.* cvta.* rcp.*
        sqrt.* rsqrt.* sin.* cos.* lg2.* ex2.* tanh.* copysign.* popc.* clz.* brev.* bfe.* bfi.*
        bfind.* prmt.* lop3.* sad.* dp4a.* dp2a.*

branches:
  jump: bra.uni
  negation: '!'

analysis:
  stack:
    pointer: '%SP %SPL'
    locals: .local
    word: 8
    adds: add
    moves: mov cvta
    stores: st
    transfers: ld st
    always: ld.local* st.local* ld.volatile.local* st.volatile.local*
  widths:
    - {names: '*.v4.*64 *.v8.*32', bytes: 32}
    - {names: '*.v2.*64 *.v4.*32 *128', bytes: 16}
    - {names: '*.v2.*32 *.v4.*16 *64', bytes: 8}
    - {names: '*.v2.*16 *.v4.*8 *32', bytes: 4}
    - {names: '*.v2.*8 *16', bytes: 2}
    - {names: '*8', bytes: 1}
  vectors:
    - {names: '*.v4.*64 *.v8.*32', bits: 256}
    - {names: '*.v2.*64 *.v4.*32', bits: 128}
    - {names: '*.v2.*32 *.v4.*16 *.f32x2', bits: 64}
    - {names: '*.v2.*16 *.v4.*8 *16x2', bits: 32}
  alignment:
    - {match: '\.align\s+\d+\s+', hint: .align}
  source:
    files: {.file: 2}
    lines: {.loc: 0}
    inlined: inlined_at
  divergence:
    kernel: .entry
    private: .param .local
    # Any other special register is taken to differ between threads.
    special: '%*'
    uniform: >-
      %ctaid* %nctaid* %ntid* %gridid %warpid %nwarpid %smid %nsmid %clusterid* %nclusterid* %cluster_*
      %is_explicit_cluster %dynamic_smem_size %total_smem_size %aggr_smem_size %envreg#
    instructions:
      - {names: ld.*volatile* ld.*relaxed* ld.*acquire* ld.*mmio*, result: divergent}
      - {names: ld.global* ld.shared* ld.const* ld.param* ld.weak.global* ld.weak.shared*, result: operands}
      # A generic address may be local. The carry that addc reads is not followed.
      - names: >-
          ld atom multimem mbarrier call alloca stacksave shfl elect match mma wmma wgmma tcgen05
          ldmatrix movmatrix clusterlaunchcontrol addc subc madc
        result: divergent
      # All the threads of one mask get one answer.
      - {names: vote redux, result: last_operand}

examples:
  - same: register numbers, counts, labels and the kernel's index
    a: |
      .visible .entry k(.param .u64 k_param_0) {
        .local .align 4 .b8 __local_depot0[8];
        .reg .pred %p<2>; .reg .b64 %rd<3>;
        ld.param.u64 %rd1, [k_param_0];
        setp.eq.s64 %p1, %rd1, 0;
        @%p1 bra $L__BB0_2;
        mov.u64 %rd2, __local_depot0;
        st.u64 [%rd1], %rd2;
      $L__BB0_2:
        ret;
      }
    b: |
      .visible .entry k(.param .u64 k_param_0) {
        .local .align 4 .b8 __local_depot3[8];
        .reg .pred %p<8>; .reg .b64 %rd<9>;
        ld.param.u64 %rd8, [k_param_0];
        setp.eq.s64 %p7, %rd8, 0;
        @%p7 bra $L__BB3_9;
        mov.u64 %rd1, __local_depot3;
        st.u64 [%rd8], %rd1;
      $L__BB3_9:
        ret;
      }
  - differ: a guarded write keeps the old value where the guard fails
    a: '.func f() { .reg .b32 x, y; .reg .pred p; mov.b32 x, 1; mov.b32 y, 1; @p mov.b32 x, 2; st.u32 [a], x; st.u32 [b], y; }'
    b: '.func f() { .reg .b32 x, y; .reg .pred p; mov.b32 x, 1; mov.b32 y, 1; @p mov.b32 y, 2; st.u32 [a], x; st.u32 [b], y; }'
  - differ: a barrier reads its first operand
    a: '.func f() { .reg .b32 x, y; mov.b32 x, 1; mov.b32 y, 2; bar.sync x; }'
    b: '.func f() { .reg .b32 x, y; mov.b32 x, 1; mov.b32 y, 2; bar.sync y; }'
  - differ: a matrix accumulator is read too
    a: '.func f() { .reg .f32 x, y; mov.f32 x, 1; mov.f32 y, 2; wgmma.mma_async.sync {x}, 0, 0; }'
    b: '.func f() { .reg .f32 x, y; mov.f32 x, 1; mov.f32 y, 2; wgmma.mma_async.sync {y}, 0, 0; }'
  - differ: the type of a register
    a: '.func f() { .reg .b32 x; ld.u8 x, [a]; st.u8 [b], x; }'
    b: '.func f() { .reg .b16 x; ld.u8 x, [a]; st.u8 [b], x; }'
  - same: an inner scope has its own registers and labels
    a: '.func f() { .reg .pred p; setp.eq.s32 p, 1, 2; { .reg .pred p; setp.ne.s32 p, 1, 2; @p bra DONE; DONE: } @p exit; }'
    b: '.func f() { .reg .pred p; setp.eq.s32 p, 1, 2; { .reg .pred q; setp.ne.s32 q, 1, 2; @q bra SKIP; SKIP: } @p exit; }'
  - same: an anonymous namespace whose name ends in a process id
    a: '.entry _ZN45_GLOBAL__N__5e0c1f77_7_only_cu_b2113b11_218064stepEv() { ret; }'
    b: '.entry _ZN44_GLOBAL__N__0a91c3d2_7_only_cu_b2113b11_97314stepEv() { ret; }'
  - differ: the name behind that process id
    a: '.entry _ZN45_GLOBAL__N__5e0c1f77_7_only_cu_b2113b11_218064stepEv() { ret; }'
    b: '.entry _ZN45_GLOBAL__N__5e0c1f77_7_only_cu_b2113b11_218064stopEv() { ret; }'
