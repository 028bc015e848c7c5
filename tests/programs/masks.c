/* AVX-512 masks: merging, zeroing, and instructions that consume their mask. */
#include <immintrin.h>
#include <stdint.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

NOINLINE int filter_between(int *out, const int *in, int count, int low, int high) {
    int kept = 0;
    for (int i = 0; i < count; i += 16) {
        __mmask16 valid = count - i >= 16 ? 0xffff : (1u << (count - i)) - 1;
        __m512i values = _mm512_maskz_loadu_epi32(valid, in + i);
        if (EDIT == 1) values = _mm512_abs_epi32(values);
        __mmask16 above = _mm512_mask_cmpgt_epi32_mask(valid, values, _mm512_set1_epi32(low));
        __mmask16 inside = _mm512_mask_cmplt_epi32_mask(above, values, _mm512_set1_epi32(high));
        _mm512_mask_compressstoreu_epi32(out + kept, inside, values);
        kept += __builtin_popcount(inside);
    }
    return kept;
}

NOINLINE int gather_odd(const int *table, const int *indices, int rounds) {
    __m512i index = _mm512_loadu_si512(indices), sum = _mm512_set1_epi32(rounds);
    while (rounds--) {
        __mmask16 odd = _mm512_test_epi32_mask(index, _mm512_set1_epi32(1));
        __m512i slot = _mm512_and_si512(index, _mm512_set1_epi32(31));
        __m512i found = _mm512_mask_i32gather_epi32(sum, odd, slot, table, 4);
        sum = _mm512_mask_sub_epi32(found, _knot_mask16(odd), sum, index);
        if (EDIT == 2) sum = _mm512_mask_slli_epi32(sum, odd, sum, 1);
        index = _mm512_ternarylogic_epi32(index, found, _mm512_permutex2var_epi32(sum, slot, found), 0x96);
    }
    return _mm512_reduce_max_epi32(sum);
}

NOINLINE float leaky_sum(const int *values, float slope) {
    __m512 x = _mm512_cvtepi32_ps(_mm512_loadu_si512(values)), factor = _mm512_set1_ps(slope);
    __mmask16 negative = _mm512_cmp_ps_mask(x, _mm512_setzero_ps(), _CMP_LT_OQ);
    return _mm512_reduce_add_ps(_mm512_mask_fmadd_ps(x, negative, factor, _mm512_maskz_mov_ps(0x0ff0, x)));
}

uint64_t checksum(void) {
    int in[48], out[48];
    for (int i = 0; i < 48; i++) in[i] = i * i * 37 % 201 - 100;
    int kept = filter_between(out, in, 43, -60, 70);
    uint64_t sum = gather_odd(in, in + 20, 3) + (int)leaky_sum(in + 5, 0.25f);
    while (kept--) sum = sum * 31 + out[kept];
    return sum;
}
