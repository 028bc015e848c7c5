/* SVE: predicates that merge or zero, register tuples, and vectors as arguments. */
#include <arm_sve.h>
#include <stdint.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

NOINLINE svint32_t fold(svbool_t active, svint32_t sum, svint32_t values, svint32_t limit) {
    svbool_t above = svcmpgt(active, values, limit);
    sum = svmla_m(above, sum, values, limit);
    if (EDIT == 1) sum = sveor_m(active, sum, limit);
    return svsub_m(svnot_z(active, above), sum, svabs_z(active, values));
}

NOINLINE int64_t fold_all(const int32_t *values, int count, int32_t limit) {
    svint32_t sum = svindex_s32(1, 3);
    for (int i = 0; i < count; i += svcntw()) {
        svbool_t active = svwhilelt_b32(i, count);
        sum = fold(active, sum, svld1(active, values + i), svdup_s32(limit));
    }
    return svaddv(svptrue_b32(), sum);
}

NOINLINE void rotate_pairs(float *pairs, int count, float cosine, float sine) {
    for (int i = 0; i < count; i += svcntw()) {
        svbool_t active = svwhilelt_b32(i, count);
        svfloat32x2_t pair = svld2(active, pairs + 2 * i);
        svfloat32_t x = svget2(pair, 0), y = svget2(pair, 1);
        if (EDIT == 2) x = svmax_m(active, x, y);
        svfloat32_t across = svmls_m(active, svmul_x(active, x, cosine), y, sine);
        svst2(active, pairs + 2 * i, svcreate2(across, svmad_x(active, y, svdup_f32(cosine), x)));
    }
}

NOINLINE int keep_found(int32_t *out, const int32_t *table, const int32_t *indices, int count) {
    int kept = 0, last = 0;
    for (int i = 0; i < count; i += svcntw()) {
        svbool_t active = svwhilelt_b32(i, count);
        svint32_t found = svld1_gather_index(active, table, svand_z(active, svld1(active, indices + i), 31));
        svbool_t positive = svcmpgt(active, found, 0);
        int number = svcntp_b32(active, positive);
        last = svclastb(positive, last, found);
        svst1(svwhilelt_b32(0, number), out + kept, svinsr(svcompact(positive, found), last));
        kept += number;
    }
    return kept;
}

uint64_t checksum(void) {
    int32_t values[45], found[45];
    float pairs[46];
    for (int i = 0; i < 45; i++) pairs[i] = values[i] = i * i * 53 % 181 - 90;
    rotate_pairs(pairs, 21, 0.6f, 0.8f);
    uint64_t sum = fold_all(values, 45, 12);
    for (int i = keep_found(found, values, values + 3, 40); i--;) sum = sum * 31 + found[i];
    for (int i = 0; i < 42; i++) sum = sum * 31 + (int)(8 * pairs[i]);
    return sum;
}
