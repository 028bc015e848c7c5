# AMD's GPUs, CDNA and RDNA (gfx9 to gfx12), as LLVM writes their code.
#
# A wave runs each instruction for 32 or 64 threads. Each thread has vector registers and
# accumulators of its own; the scalar registers are shared. `exec` has a bit for each thread that
# runs, and a vector instruction writes only the registers of those.
version: 1
name: amdgpu
extends: gas
description: AMD GPUs, CDNA and RDNA

detect:
  lines: [.amdgcn_target, .amdhsa_, .amdgpu_metadata, .amd_amdgpu_isa, '.section .AMDGPU.']
  words: s_endpgm s_wait* s_load_* s_cbranch_* s_*_b32 s_*_b64 v_*32 v_*64 global_load_* global_store_*

syntax:
  comments: ; //
  # `a :: b` is two instructions that run at once.
  separator: '::'
  ignore_case: false
  # LLVM has one way to spell each number, and that shows the bits of a float.
  integers: false
  register_suffixes: true
  # Square brackets hold lists of registers, and an address has none.
  memory_bracket: (
  keywords: v s ds dual nc cbranch glc slc dlc sc0 sc1 nt offen idxen clamp

registers:
  vector: {views: [{prefix: v, names: 'v{0..255}'}]}
  accumulator: {views: [{prefix: a, names: 'a{0..255}'}]}
  scalar: {views: [{prefix: s, names: 's{0..105} vcc_lo vcc_hi'}]}
fixed: exec exec_lo exec_hi m0 null off
tuples:
  prefixes: v s a acc
  bytes: 4
  named: {vcc: vcc_lo vcc_hi}

# The text does not tell which of LLVM's conventions it follows, and callers rely on just what a
# callee of the same file writes. So no register counts as saved, or as a call's result: a value
# that is live after a call is shown with its register there, and a return may read any register.
convention:
  integers: 'v{0..31}'
  hidden: 's{0..33} a{0..31}'
  results: ''
  # The short encodings can name no other.
  pinned: vcc_lo vcc_hi

threads:
  classes: vector accumulator
  mask: exec exec_lo exec_hi
  crossing: '^(?:v_(?:read\w*lane|writelane|permlane|mfma|smfmac|wmma|swmmac)|ds_(?:b?permute|swizzle|gws_|\w+_tr)|global_load_tr|image_)|_dpp\b|\b(?:row_|quad_perm|wave_|dpp8)'
  choosing: '^v_writelane'
  # DPP leaves some threads alone, SDWA and the halves of registers some bits, and a load with `lds`
  # has no destination.
  partial: '_dpp\b|\b(?:row_|quad_perm|wave_|dpp8|UNUSED_PRESERVE|(?:lds|tfe|lwe)\b)|dst_sel:[BW]\w+(?:\s+[^d\s]|$)|^\S+\s+v\d+\.[hl]|^v_cvt\S+\s.*op_sel'
  selecting: '_sel|_sdwa|\.[hl]\b'
  overwriting: '^v_(?:s?mfma|s?wmma|m?qsad)'
  # Older assemblers do not name the register that `tfe` adds.
  indexed: '^(?:[sv]_movrel|v_swaprel|s_set_gpr_idx|t?buffer_\w+\s+v\d+,.*\btfe\b)'
  # llvm-objdump prints RDNA's code for waves of 32 threads, unless it is told otherwise.
  narrow: '^v_(?:cmp_\w+\s+(?:vcc_lo|s\d+),[^,]+,|(?:\w+_co_|mad_[iu]64|div_scale)\w+\s+[^,]+,\s*(?:vcc_lo|s\d+),[^,]+,|cndmask\w+\s(?:[^,]+,){3}\s*(?:vcc_lo|s\d+)\b)'
  logic:
    - {names: s_mov_b32 s_mov_b64, result: a}
    - {names: s_not_b#, result: '!a'}
    - {names: s_and_b#, result: a&b}
    - {names: s_or_b#, result: a|b}
    - {names: s_xor_b#, result: a&!b | !a&b}
    - {names: s_andn2_b# s_and_not1_b#, result: a&!b}
    - {names: s_orn2_b# s_or_not1_b#, result: a|!b}
    - {names: s_cselect_b#, result: a&? | b&? | a&b}
    - {names: s_and_saveexec_b#, result: m, mask: a&m}
    - {names: s_or_saveexec_b#, result: m, mask: a|m}
    - {names: s_xor_saveexec_b#, result: m, mask: a&!m | !a&m}
    - {names: s_andn2_saveexec_b# s_and_not1_saveexec_b#, result: m, mask: a&!m}
    - {names: s_*exec_b#, mask: '?'}
    # A comparison gives 0 for a thread that does not run.
    - {names: v_cmpx_*, result: m&?, mask: m&?}
    - {names: v_cmp_*, result: m&?}
    - {names: s_cbranch_execz, idle: taken}
    - {names: s_cbranch_execnz, idle: next}
  loads:
    - {names: global_* buffer_* tbuffer_* scratch_*, wait: 'vmcnt\(0\)|^s_wait_loadcnt\w*\s+(?:0x)?0$', in_order: true}
    - {names: image_*, wait: 'vmcnt\(0\)', in_order: true}
    - {names: ds_*, wait: 'lgkmcnt\(0\)|^s_wait_\w*dscnt\s+(?:0x)?0$', in_order: true}
    # A flat address may lead to either memory, so such a load keeps no order and needs both waits.
    - {names: flat_*, wait: 'vmcnt\(0\)|^s_wait_loadcnt\w*\s+(?:0x)?0$'}
    - {names: flat_*, wait: 'lgkmcnt\(0\)|^s_wait_\w*dscnt\s+(?:0x)?0$'}
    - {names: s_*load_* s_*atomic_* s_mem*time s_sendmsg_rtn_* s_get_*, wait: 'lgkmcnt\(0\)|^s_wait_kmcnt\s+(?:0x)?0$'}

directives:
  appendix: .amdhsa_kernel
  inline_start: ASMSTART
  inline_end: ASMEND
  modes: [.amdgcn_target]

sections:
  plain: .AMDGPU.csdata .AMDGPU.gpr_maximums

labels:
  positions: .Lpost_getpc#
  descriptors: .kd .num_vgpr .num_agpr .numbered_sgpr

counts:
  - {directive: .amdhsa_next_free_sgpr, registers: 's{0..105}'}
  - {directive: .amdhsa_next_free_vgpr, registers: 'v{0..255}'}
  - {directive: .amdhsa_next_free_vgpr, registers: 'a{0..255}', from: .amdhsa_accum_offset}
  - {directive: .amdhsa_accum_offset, registers: 'v{0..255}'}
  # From LLVM 20 on, each function also has symbols for these.
  - {directive: .num_vgpr, registers: 'v{0..255}'}
  - {directive: .num_agpr, registers: 'a{0..255}'}
  - {directive: .numbered_sgpr, registers: 's{0..105}'}

document:
  start: .amdgpu_metadata
  end: .end_amdgpu_metadata
  entry: '  -'
  name: '.symbol:'
  counts: '.agpr_count: .sgpr_count: .vgpr_count: .sgpr_spill_count: .vgpr_spill_count:'

symbols:
  # The hash of a source's path and of the compiler's options.
  - {match: '__hip_(?:cuid|gpubin_handle|fatbin)_([0-9a-f]{8,})', hint: __hip_}
  - {match: '.+\.(?:static|intern|anon)\.([0-9a-f]{8,})(?:\.kd)?', hint: ., defined: true}

# Of the globs that match a mnemonic, the first counts whose operands fit.
instructions:
  # Control. `s_setpc_b64` returns, makes a tail call, or branches further than `s_branch` can.
  - {names: s_branch, operands: x, flow: jump}
  - {names: s_cbranch_scc0 s_cbranch_scc1 s_cbranch_execz s_cbranch_execnz, operands: x, flow: branch}
  - {names: s_cbranch_vccz s_cbranch_vccnz, operands: x, reads: vcc_lo vcc_hi, flow: branch}
  - {names: s_setpc_b64, operands: r, flow: jump}
  - {names: s_swappc_b64, operands: w r, flow: call}
  - {names: s_endpgm s_code_end, operands: r..., flow: stop}
  - {names: s_trap, operands: r, passes: s0 s1 v0}
  - names: >-
      s_nop v_nop ds_nop s_clause s_delay_alu s_sleep s_sleep_var s_wakeup s_sethalt s_setprio s_sendmsg
      s_sendmsghalt s_ttracedata s_incperflevel s_decperflevel s_round_mode s_denorm_mode s_version
      s_setreg_b32 s_setreg_imm32_b32 s_inst_prefetch s_set_inst_prefetch_distance v_pipeflush
    globs: s_wait* s_barrier* s_prefetch_* s_buffer_prefetch_* s_set_gpr_idx_* s_dcache_* *_inv *_invl2 *_wb *_wbl2 *_wbinv* ds_gws_*
    operands: r...

  # Memory. A load of 16 bits (`d16`) keeps the other half of its register.
  - {globs: ds_bvh_stack_*, operands: w rw r..., stem: stack}
  - {globs: ds_*_rtn* ds_append ds_consume, operands: w r..., stem: atomic}
  - {globs: buffer_store_b16 buffer_store_b8 buffer_store_short buffer_store_byte, operands: rh r...}
  - {globs: '*_store_b16 *_store_b8 *_store_short *_store_byte ds_write_b16 ds_write_b8', operands: r rh r...}
  - {globs: '*_load_lds_* *_store_* image_store ds_write*', operands: r...}
  - {globs: '*_load*_d16* ds_read*_d16* image_load* image_sample* image_gather* image_get_*', operands: rw r..., stem: ld}
  - {globs: s_load_*, operands: 'w r r:const', stem: ld, traits: [named_by_offset, plain_name]}
  - globs: s_load_* s_buffer_load_* s_scratch_load_* global_load_* flat_load_* scratch_load_* buffer_load_* tbuffer_load_* ds_read* ds_load_*
    operands: w r...
    stem: ld
  # An atomic has a further operand if it returns the old value; one of a buffer returns it in place.
  - {globs: global_atomic_*, operands: 'r r r | w r r:vector r | w r r:accumulator r', stem: atomic}
  - {globs: flat_atomic_*, operands: 'r r | w r r:vector | w r r:accumulator', stem: atomic}
  - {globs: buffer_atomic_* image_atomic_* s_atomic_* s_buffer_atomic_*, operands: rw r..., stem: atomic}
  - {globs: ds_permute_* ds_bpermute_* ds_swizzle_*, operands: w r..., stem: <operation>}
  - globs: ds_add_* ds_sub_* ds_rsub_* ds_inc_* ds_dec_* ds_min_* ds_max_* ds_and_* ds_or_* ds_xor_* ds_mskor_* ds_cmpst* ds_pk_add_* ds_cond_sub_*
    operands: r r | r r r
  - {names: exp export, operands: r...}

  # Copies
  - {globs: s_mov_b# v_mov_b32* v_mov_b64* v_accvgpr_*, operands: 'w r:reg', stem: mov, traits: [copy]}
  - {globs: s_mov_b# s_movk_i32 v_mov_b32* v_mov_b64* v_accvgpr_*, operands: w r, stem: ''}
  - {globs: v_swap_b* v_permlane#_swap_*, operands: rw rw}

  # Two instructions on a line
  - {names: v_dual_mov_b32, operands: 'w r:reg', stem: mov, traits: [copy, paired]}
  - {names: v_dual_mov_b32, operands: w r, stem: '', traits: [paired]}
  - {names: v_dual_cndmask_b32, operands: w r r, reads: vcc_lo, stem: cndmask, traits: [paired]}
  - {globs: v_dual_fmac_f32 v_dual_dot2acc_*, operands: rw r r, stem: <operation>, traits: [paired, accumulates]}
  - globs: v_dual_add_* v_dual_sub* v_dual_mul_* v_dual_fmaak_* v_dual_fmamk_* v_dual_min_* v_dual_max_* v_dual_and_* v_dual_lshlrev_*
    operands: w r r | w r r r
    stem: <operation>
    traits: [paired, named_by_numbered_source]

  # Scalar arithmetic
  - {globs: s_cmp_* s_cmpk_* s_bitcmp#_*, operands: r r}
  - {globs: s_addk_* s_mulk_* s_cmov* s_bitset#_* s_fmac_* s_movreld_* s_*_f16, operands: rw r..., stem: <operation>}
  - {globs: s_*_saveexec_b# s_*_wrexec_b#, operands: w r, stem: exec}
  - globs: >-
      s_add* s_sub_* s_subb_* s_mul_* s_abs* s_min* s_max* s_and* s_or* s_xor_* s_nand_* s_nor_* s_xnor_* s_not_*
      s_lshl* s_lshr_* s_ashr_* s_bfe_* s_bfm_* s_brev_* s_bcnt#_* s_ff#_* s_flbit_* s_cls_* s_clz_* s_ctz_* s_sext_*
      s_pack_* s_cselect_* s_wqm_* s_quadmask_* s_bitreplicate_* s_cvt_* s_ceil_* s_floor_* s_trunc_* s_rndne_*
      s_fmaak_* s_fmamk_* s_movrels_* s_getpc_b64 s_getreg_b32 s_mem*time s_sendmsg_rtn_* s_get_barrier_state
    operands: w r...
    stem: <operation>

  # Comparisons. Since gfx10, one that sets `exec` has no destination.
  - {globs: v_cmpx_*, operands: r r | w r r, stem: <operation>}
  - {globs: v_cmp_*_f16* v_cmp_*_i16* v_cmp_*_u16*, operands: w rh rh, stem: <operation>}
  - {globs: v_cmp_*, operands: w r r, stem: <operation>}
  # An assembler also takes these without their `vcc`.
  - {globs: v_cmp_*, operands: r r, reads: vcc_lo vcc_hi, writes: vcc_lo vcc_hi}
  - {globs: v_cndmask_*, operands: rw r r, reads: vcc_lo vcc_hi, stem: cndmask}

  # Carries, and a selection
  - {globs: v_add_co_ci_* v_sub_co_ci_* v_subrev_co_ci_* v_addc_* v_subb*, operands: w w r r r, stem: <operation>}
  - {globs: v_add_co_u32* v_sub_co_u32* v_subrev_co_u32*, operands: w w r r, stem: <operation>}
  - {globs: v_mad_u64_u32* v_mad_i64_i32* v_mad_co_* v_div_scale_*, operands: w w r r r, stem: <operation>}
  - {globs: v_div_fmas_*, operands: w r r r, reads: vcc_lo vcc_hi, stem: <operation>}
  - {globs: v_cndmask_b32*, operands: w r r r, stem: cndmask}
  - {globs: v_cndmask_b16*, operands: rw r r r, stem: cndmask}

  # These add to their destination, or write only a part of it.
  - globs: >-
      v_fmac_* v_mac_* v_pk_fmac_* v_dot#c_* v_dot2acc_* v_smfmac_* v_swmmac_* v_wmma_f16_* v_wmma_bf16_*
      v_writelane_* v_permlane* v_movrel* v_cvt_pk_*8_f32* v_cvt_pk_*8_f16* v_cvt_pkaccum_* v_cvt_sr_* v_cvt_scale* v_sat_pk_*
    operands: rw r...
    stem: <operation>
    traits: [accumulates]
  - {globs: v_mfma_* v_wmma_*, operands: w r r r r..., stem: <operation>, traits: [plain_name, accumulates]}
  # An operand of 16 bits is the low half of its register. From gfx10 on, a result keeps the other.
  - {globs: v_cvt_f32_f16* v_pack_b32_f16*, operands: w rh | w rh rh, stem: <operation>}
  - {globs: v_cvt_f16_f32* v_fma_mixlo_f16* v_mad_mixlo_f16*, operands: wh r..., stem: <operation>}
  - globs: v_pk_* v_cvt_pk* v_cvt_f32_* v_cvt_i32_* v_cvt_u32_* v_pack_* v_mad_*32_*16* v_dot2_*32_* v_*sad_*
    operands: w r | w r r | w r r r
    stem: <operation>
  - globs: >-
      v_add_*16* v_sub_*16* v_subrev_*16* v_mul_*16* v_fma_f16* v_fmaak_f16 v_fmamk_f16 v_mad_f16* v_mad_u16* v_mad_i16*
      v_mad_legacy_*16* v_min*16* v_max*16* v_med3_*16* v_lshlrev_b16* v_lshrrev_b16* v_ashrrev_i16* v_and_b16*
      v_or_b16* v_xor_b16* v_rcp_f16* v_rsq_f16* v_sqrt_f16* v_exp_f16* v_log_f16* v_div_fixup_f16* v_cvt_f16_*16*
      v_cvt_i16_f16* v_cvt_u16_f16* v_floor_f16* v_ceil_f16* v_trunc_f16* v_rndne_f16*
    operands: wh rh | wh rh rh | wh rh rh rh
    stem: <operation>
  - {globs: v_*_f16* v_*_bf16* v_*_i16* v_*_u16* v_*_b16*, operands: rw r..., stem: <operation>}

  # Other vector arithmetic
  - globs: >-
      v_add_f* v_add_i* v_add_u* v_add_nc_* v_sub_f* v_sub_i* v_sub_u* v_sub_nc_* v_subrev_f* v_subrev_i* v_subrev_u*
      v_subrev_nc_*
    # Up to gfx8, the integer ones have a carry.
    operands: w r r | w rw r r
    stem: <operation>
    traits: [named_by_numbered_source]
  - globs: >-
      v_add3_* v_add_lshl_* v_mul* v_fma_* v_fmaak_* v_fmamk_* v_madak_* v_madmk_* v_mad_f* v_mad_legacy_* v_mad_mix_*
      v_mad_*24* v_min* v_max* v_med3_* v_and_* v_or_* v_or3_* v_xor* v_xnor_* v_xad_* v_not_* v_bitop3_* v_lshl* v_lshr*
      v_ashr_i* v_ashrrev_* v_align* v_bfe_* v_bfi_* v_bfm_* v_bfrev_* v_bcnt_* v_mbcnt_* v_ffb* v_cls_* v_clz_* v_ctz_*
      v_perm_* v_lerp_* v_dot4_* v_dot8_* v_cvt_* v_ceil_* v_floor_* v_trunc_* v_rndne_* v_fract_* v_frexp_* v_ldexp_*
      v_exp_* v_log_* v_rcp_* v_rsq_* v_sqrt_* v_sin_* v_cos_* v_s_* v_div_fixup_* v_trig_preop_* v_cube* v_readlane_*
      v_readfirstlane_*
    operands: w r | w r r | w r r r
    stem: <operation>
    traits: [named_by_numbered_source]

branches:
  jump: s_branch
  opposites:
    - s_cbranch_scc0 / s_cbranch_scc1
    - s_cbranch_vccz / s_cbranch_vccnz
    - s_cbranch_execz / s_cbranch_execnz

# The flags are `scc`.
effects:
  hints: s_delay_alu s_clause s_inst_prefetch s_set_inst_prefetch_distance
  origins: s_getpc_b64
  constants: 'null off'
  # Registers that are mere words here, offsets from `s_getpc_b64`, and what uses further counters.
  volatile: >-
    scc vccz execz src_* ttmp* flat_scratch* xnack_mask* tba* tma* lds_direct rel32 gotpcrel32 .lpost_getpc#
    expcnt lds gds
  instructions:
    - {names: s_cbranch_scc#, flags: read, barrier: true}
    - {names: s_cbranch_* s_endpgm s_nop v_nop v_cmpx_* s_barrier s_barrier_wait s_wait_alu s_waitcnt_depctr s_sendmsg *_inv *_wb, barrier: true}
    - {names: s_*exec_b#, flags: write, barrier: true}
    - {names: s_waitcnt s_waitcnt_vscnt s_wait_loadcnt* s_wait_storecnt* s_wait_dscnt s_wait_kmcnt, memory: ordered, waits: true}
    - {names: s_load_* s_buffer_load_*, memory: load}
    - {names: '*_lds_* flat_*', memory: ordered}
    - {names: global_load_* global_store_* global_atomic_* buffer_load_* buffer_store_* buffer_atomic_* scratch_*, memory: ordered, space: global}
    - {names: ds_gws_* ds_nop, barrier: true}
    - {names: ds_*, memory: ordered, space: lds}
    - {names: s_cmp_* s_cmpk_* s_bitcmp#_*, flags: write}
    - {names: v_* s_mov_* s_movk_* s_mul_* s_mulk_* s_add_nc_* s_sub_nc_* s_brev_* s_sext_* s_pack_* s_*_f32 s_*_f16}
    - {names: s_cselect_* s_cmov*, flags: read}
    - {names: s_addc_* s_subb_* s_*_co_ci_*, flags: update}
    - names: >-
        s_add_* s_addk_* s_sub_* s_and* s_or* s_xor_* s_nand_* s_nor_* s_xnor_* s_not_*
        s_lshl* s_lshr_* s_ashr_* s_bfe_* s_min_* s_max_* s_abs*
      flags: write

analysis:
  vectors:
    - {names: global_*x4 flat_*x4 buffer_*x4 scratch_*x4 global_*_b128 flat_*_b128 buffer_*_b128 scratch_*_b128 ds_*_b128, bits: 128}
    - {names: global_*x3 flat_*x3 buffer_*x3 scratch_*x3 global_*_b96 flat_*_b96 buffer_*_b96 scratch_*_b96 ds_*_b96, bits: 96}
    - {names: global_*x2 flat_*x2 buffer_*x2 scratch_*x2 global_*_b64 flat_*_b64 buffer_*_b64 scratch_*_b64 ds_*_b64, bits: 64}
  # The compiler's comments say most. A code object has only the metadata, whose count of vector
  # registers takes in the accumulators.
  resources:
    # An entry of the metadata is about no function until it names one.
    subject: '^(?:\s*\.type|    \.name:|  - \.name:|  -)\s+([^\s,]+)'
    named_only: true
    records:
      - {figure: bytes, match: '^; codeLenInByte = (\d+)$', hint: codeLen}
      - {figure: vector_registers, match: '^(?:; NumVgprs|    \.vgpr_count): +(\d+)$', hint: gpr, first: true}
      - {figure: scalar_registers, match: '^(?:; (?:Total)?NumSgprs|    \.sgpr_count): +(\d+)$', hint: gpr}
      - {figure: accumulator_registers, match: '^(?:; NumAgprs|    \.agpr_count): +(\d+)$', hint: gpr}
      - {figure: scratch_bytes, match: '^(?:; ScratchSize:|    \.private_segment_fixed_size:) +(\d+)$', hint: ize}
      - {figure: lds_bytes, match: '^(?:\s*\.amdhsa_|    \.)group_segment_fixed_size:? +(\d+)$', hint: group_segment}
      - {figure: vector_spills, match: '^    \.vgpr_spill_count: +(\d+)$', hint: spill_count}
      - {figure: scalar_spills, match: '^    \.sgpr_spill_count: +(\d+)$', hint: spill_count}
      - {figure: occupancy, match: '^; Occupancy: (\d+)$', hint: Occupancy}
  occupancy:
    target: '^amdhsa\.target:.*-(gfx\w+)'
    block_size: '^    \.max_flat_workgroup_size: +(\d+)$'
    wave_size: '^    \.wavefront_size: +(\d+)$'
    partitions: 4
    simds:
      - {names: gfx90a gfx94#, waves: 8, registers: 32768, register_unit: 512, scalar_registers: 800, lds_bytes: 65536}
      - {names: gfx950, waves: 8, registers: 32768, register_unit: 512, scalar_registers: 800, lds_bytes: 163840}
      - {names: gfx1100 gfx1101 gfx1151 gfx1200 gfx1201, waves: 16, registers: 49152, register_unit: 768, lds_bytes: 131072}
      - {names: gfx103# gfx1102 gfx1103 gfx1150 gfx1152, waves: 16, registers: 32768, register_unit: 512, lds_bytes: 131072}

examples:
  - same: registers and tuples
    a: "k:\n s_load_b64 s[2:3], s[0:1], 0x0\n v_mov_b32 v1, 7\n s_waitcnt lgkmcnt(0)\n global_store_b32 v0, v1, s[2:3]\n s_endpgm"
    b: "k:\n s_load_b64 s[8:9], s[0:1], 0x0\n v_mov_b32 v5, 7\n s_waitcnt lgkmcnt(0)\n global_store_b32 v0, v5, s[8:9]\n s_endpgm"
  - same: a value that only the threads of one branch need
    a: "k:\n v_mov_b32 v1, 7\n ds_store_b32 v0, v1\n s_and_saveexec_b32 s4, s2\n v_mov_b32 v1, 8\n ds_store_b32 v0, v1\n s_or_b32 exec_lo, exec_lo, s4\n s_endpgm"
    b: "k:\n v_mov_b32 v1, 7\n ds_store_b32 v0, v1\n s_and_saveexec_b32 s5, s2\n v_mov_b32 v2, 8\n ds_store_b32 v0, v2\n s_or_b32 exec_lo, exec_lo, s5\n s_endpgm"
  - differ: a value that the other threads keep
    a: "k:\n v_mov_b32 v1, 7\n ds_store_b32 v0, v1\n s_and_saveexec_b32 s4, s2\n v_mov_b32 v1, 8\n s_or_b32 exec_lo, exec_lo, s4\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n v_mov_b32 v2, 7\n ds_store_b32 v0, v2\n s_and_saveexec_b32 s4, s2\n v_mov_b32 v1, 8\n s_or_b32 exec_lo, exec_lo, s4\n ds_store_b32 v0, v1\n s_endpgm"
  - differ: the same under a comparison that sets the mask, in the upper half of a wave
    a: "k:\n v_mov_b32 v1, 7\n s_mov_b32 s4, exec_hi\n v_cmpx_eq_u32 0, v0\n v_mov_b32 v1, 8\n s_mov_b32 exec_hi, s4\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n v_mov_b32 v2, 7\n s_mov_b32 s4, exec_hi\n v_cmpx_eq_u32 0, v0\n v_mov_b32 v1, 8\n s_mov_b32 exec_hi, s4\n ds_store_b32 v0, v1\n s_endpgm"
  - differ: a value that another thread reads
    a: "k:\n v_mov_b32 v1, 7\n v_cmpx_eq_u32 0, v0\n v_mov_b32 v1, 8\n v_readlane_b32 s4, v1, 5\n s_mov_b32 m0, s4\n s_endpgm"
    b: "k:\n v_mov_b32 v2, 7\n v_cmpx_eq_u32 0, v0\n v_mov_b32 v1, 8\n v_readlane_b32 s4, v1, 5\n s_mov_b32 m0, s4\n s_endpgm"
  - differ: the last register of a tuple
    a: "k:\n v_mov_b32 v7, 1\n ds_load_b128 v[4:7], v0\n s_waitcnt lgkmcnt(0)\n ds_store_b32 v4, v7\n s_endpgm"
    b: "k:\n v_mov_b32 v8, 1\n ds_load_b128 v[4:7], v0\n s_waitcnt lgkmcnt(0)\n ds_store_b32 v4, v8\n s_endpgm"
  - differ: the width of a tuple
    a: "k:\n image_load v[4:6], v0, s[0:7] dmask:0xf\n s_endpgm"
    b: "k:\n image_load v[4:7], v0, s[0:7] dmask:0xf\n s_endpgm"
  - differ: a tuple that is spelled as a sum
    a: "k:\n v_mov_b32 v2, 1\n ds_store_b32 v0, v[1+1]\n s_endpgm"
    b: "k:\n v_mov_b32 v3, 1\n ds_store_b32 v0, v[1+1]\n s_endpgm"
  - differ: the half that a load of 16 bits keeps
    a: "k:\n v_mov_b32 v1, 1\n ds_load_u16_d16_hi v1, v0\n s_waitcnt lgkmcnt(0)\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n v_mov_b32 v2, 1\n ds_load_u16_d16_hi v1, v0\n s_waitcnt lgkmcnt(0)\n ds_store_b32 v0, v1\n s_endpgm"
  - same: the half that a result of 16 bits keeps, if nothing reads it
    a: "k:\n v_mov_b32 v1, 1\n v_cvt_f16_f32 v1, v1\n ds_store_b16 v0, v1\n s_endpgm"
    b: "k:\n v_mov_b32 v1, 1\n v_cvt_f16_f32 v2, v1\n ds_store_b16 v0, v2\n s_endpgm"
  - differ: the same, if a later instruction selects it
    a: "k:\n v_mov_b32 v1, 1\n v_cvt_f16_f32 v1, v1\n v_pack_b32_f16 v3, v1, v1 op_sel:[0,1,0]\n ds_store_b32 v0, v3\n s_endpgm"
    b: "k:\n v_mov_b32 v1, 1\n v_cvt_f16_f32 v2, v1\n v_pack_b32_f16 v3, v2, v2 op_sel:[0,1,0]\n ds_store_b32 v0, v3\n s_endpgm"
  - differ: a product of matrices that overwrites a factor
    a: "k:\n v_mov_b32 v2, 1\n v_mfma_f32_32x32x2f32 v[8:23], v2, v0, 0\n ds_write_b128 v0, v[8:11]\n s_endpgm"
    b: "k:\n v_mov_b32 v9, 1\n v_mfma_f32_32x32x2f32 v[8:23], v9, v0, 0\n ds_write_b128 v0, v[8:11]\n s_endpgm"
  - differ: the register behind the result of a load with tfe
    a: "k:\n v_mov_b32 v3, 0\n buffer_load_dword v2, v0, s[0:3], 0 offen tfe\n ds_write_b32 v2, v3\n s_endpgm"
    b: "k:\n v_mov_b32 v4, 0\n buffer_load_dword v2, v0, s[0:3], 0 offen tfe\n ds_write_b32 v2, v4\n s_endpgm"
  - differ: the bits that SDWA keeps unless it is told otherwise
    a: "k:\n v_mov_b32 v1, 1\n v_or_b32 v1, v0, v0 dst_sel:WORD_1 src0_sel:BYTE_0\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n v_mov_b32 v2, 1\n v_or_b32 v1, v0, v0 dst_sel:WORD_1 src0_sel:BYTE_0\n ds_store_b32 v0, v1\n s_endpgm"
  - differ: the address of a load into LDS
    a: "k:\n v_mov_b32 v1, 1\n buffer_load_dword v1, s[0:3], 0 offen lds\n s_endpgm"
    b: "k:\n v_mov_b32 v2, 1\n buffer_load_dword v1, s[0:3], 0 offen lds\n s_endpgm"
  - differ: the old value, which the second of a pair reads
    a: "k:\n v_mov_b32 v2, 1\n v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v1, v2\n ds_store_b32 v1, v2\n s_endpgm"
    b: "k:\n v_mov_b32 v4, 1\n v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v1, v2\n ds_store_b32 v1, v2\n s_endpgm"
  - differ: the sum that the second of a pair adds to
    a: "k:\n v_mov_b32 v1, 1\n v_dual_mov_b32 v2, v0 :: v_dual_fmac_f32 v1, 2.0, v0\n ds_store_b32 v1, v2\n s_endpgm"
    b: "k:\n v_mov_b32 v3, 1\n v_dual_mov_b32 v2, v0 :: v_dual_fmac_f32 v1, 2.0, v0\n ds_store_b32 v1, v2\n s_endpgm"
  - differ: a register that is reached by an index
    a: "k:\n v_mov_b32 v1, 1\n v_mov_b32 v2, 2\n v_movrels_b32 v3, v1\n ds_store_b32 v3, v2\n s_endpgm"
    b: "k:\n v_mov_b32 v1, 1\n v_mov_b32 v4, 2\n v_movrels_b32 v3, v1\n ds_store_b32 v3, v4\n s_endpgm"
  - differ: a write that a load may yet undo
    a: "k:\n s_load_b64 s[2:3], s[0:1], 0x0\n s_mov_b32 s4, 1\n s_waitcnt lgkmcnt(0)\n s_add_i32 m0, s2, s4\n s_endpgm"
    b: "k:\n s_load_b64 s[2:3], s[0:1], 0x0\n s_mov_b32 s3, 1\n s_waitcnt lgkmcnt(0)\n s_add_i32 m0, s2, s3\n s_endpgm"
  - differ: a register that a function fails to keep, although a call follows
    a: "f:\n s_mov_b32 s34, 1\n s_mov_b32 m0, s34\n s_swappc_b64 s[30:31], s[16:17]\n s_setpc_b64 s[36:37]"
    b: "f:\n s_mov_b32 s35, 1\n s_mov_b32 m0, s35\n s_swappc_b64 s[30:31], s[16:17]\n s_setpc_b64 s[36:37]"
  - differ: a value that lives across a call
    a: "k:\n v_mov_b32 v40, 1\n s_swappc_b64 s[30:31], s[16:17]\n ds_store_b32 v0, v40\n s_endpgm"
    b: "k:\n v_mov_b32 v39, 1\n s_swappc_b64 s[30:31], s[16:17]\n ds_store_b32 v0, v39\n s_endpgm"
  - differ: a value that a long branch takes along
    a: "k:\n v_mov_b32 v1, 1\n s_cbranch_scc0 .L1\n s_getpc_b64 s[4:5]\n.Lpost_getpc0:\n s_add_u32 s4, s4, (.L2-.Lpost_getpc0)&4294967295\n s_setpc_b64 s[4:5]\n.L1:\n v_mov_b32 v1, 2\n.L2:\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n v_mov_b32 v1, 1\n s_cbranch_scc0 .L1\n s_getpc_b64 s[4:5]\n.Lpost_getpc0:\n s_add_u32 s4, s4, (.L2-.Lpost_getpc0)&4294967295\n s_setpc_b64 s[4:5]\n.L1:\n v_mov_b32 v2, 2\n.L2:\n ds_store_b32 v0, v2\n s_endpgm"
  - same: a count of registers that covers them all
    a: "k:\n v_mov_b32 v1, 1\n ds_store_b32 v0, v1\n s_endpgm\n .amdhsa_next_free_vgpr 2"
    b: "k:\n v_mov_b32 v6, 1\n ds_store_b32 v0, v6\n s_endpgm\n .amdhsa_next_free_vgpr 7"
  - differ: a count that is too low
    a: "k:\n v_mov_b32 v1, 1\n ds_store_b32 v0, v1\n s_endpgm\n .amdhsa_next_free_vgpr 2"
    b: "k:\n v_mov_b32 v9, 1\n ds_store_b32 v0, v9\n s_endpgm\n .amdhsa_next_free_vgpr 2"
  - differ: a count that leaves out an accumulator
    a: "k:\n v_accvgpr_write_b32 a0, 1\n ds_store_b32 v0, a0\n s_endpgm\n .amdhsa_next_free_vgpr 5\n .amdhsa_accum_offset 4"
    b: "k:\n v_accvgpr_write_b32 a0, 1\n ds_store_b32 v0, a0\n s_endpgm\n .amdhsa_next_free_vgpr 5\n .amdhsa_accum_offset 8"
  - differ: a second write that a load may undo
    a: "k:\n global_load_b32 v1, v0, s[0:1]\n v_mov_b32 v1, 0\n ds_store_b32 v0, v1\n v_mov_b32 v1, 3\n s_waitcnt vmcnt(0) lgkmcnt(0)\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n global_load_b32 v1, v0, s[0:1]\n v_mov_b32 v1, 0\n ds_store_b32 v0, v1\n v_mov_b32 v2, 3\n s_waitcnt vmcnt(0) lgkmcnt(0)\n ds_store_b32 v0, v2\n s_endpgm"
  - differ: which of two loads may undo a write
    a: "k:\n global_load_b32 v1, v0, s[0:1]\n global_load_b32 v2, v0, s[2:3]\n s_waitcnt vmcnt(1)\n v_mov_b32 v1, 0\n s_waitcnt vmcnt(0) lgkmcnt(0)\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n global_load_b32 v2, v0, s[0:1]\n global_load_b32 v1, v0, s[2:3]\n s_waitcnt vmcnt(1)\n v_mov_b32 v1, 0\n s_waitcnt vmcnt(0) lgkmcnt(0)\n ds_store_b32 v0, v1\n s_endpgm"
  - differ: a flat load that may overtake another
    a: "k:\n global_load_b32 v1, v0, s[0:1]\n flat_load_b32 v1, v[6:7]\n s_waitcnt vmcnt(0) lgkmcnt(0)\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n global_load_b32 v1, v0, s[0:1]\n flat_load_b32 v2, v[6:7]\n s_waitcnt vmcnt(0) lgkmcnt(0)\n ds_store_b32 v0, v2\n s_endpgm"
  - differ: the half of a mask that a listing for the wrong size of wave leaves out
    a: "k:\n s_mov_b32 s4, 0\n s_mov_b32 s5, 1\n v_cndmask_b32_e64 v1, 0, 1, s4\n s_mov_b64 exec, -1\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n s_mov_b32 s4, 0\n s_mov_b32 s7, 1\n v_cndmask_b32_e64 v1, 0, 1, s4\n s_mov_b64 exec, -1\n ds_store_b32 v0, v1\n s_endpgm"
  - differ: the half that a packed conversion keeps
    a: "k:\n v_mov_b32 v1, 7\n v_cvt_pk_fp8_f16 v1, v0\n ds_store_b32 v0, v1\n s_endpgm"
    b: "k:\n v_mov_b32 v2, 7\n v_cvt_pk_fp8_f16 v1, v0\n ds_store_b32 v0, v1\n s_endpgm"
  - differ: the count of a kernel that jumps to other code
    a: "k:\n s_branch elsewhere\n .amdhsa_next_free_vgpr 8"
    b: "k:\n s_branch elsewhere\n .amdhsa_next_free_vgpr 64"
  - differ: the count of a kernel that runs on
    a: "k:\n s_nop 0\n .amdhsa_next_free_vgpr 8"
    b: "k:\n s_nop 0\n .amdhsa_next_free_vgpr 64"
  - differ: the count of another function
    a: "k:\n s_endpgm\n .set j.num_vgpr, 8"
    b: "k:\n s_endpgm\n .set j.num_vgpr, 64"
  - differ: what follows a semicolon in the metadata
    a: ".amdgpu_metadata\namdhsa.printf:\n  - '1:1:4:a;b'\n.end_amdgpu_metadata"
    b: ".amdgpu_metadata\namdhsa.printf:\n  - '1:1:4:a;c'\n.end_amdgpu_metadata"
