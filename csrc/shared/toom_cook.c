/* Toom-Cook-4 over two levels of Karatsuba: Algorithm 6 of "Saber: Module-LWR based key exchange,
 * CPA-secure encryption and CCA-secure KEM". pqlattice/toom_cook.py has it over the integers.
 *
 * Words wrap modulo 2^16, and the interpolation's divisions cost three of those bits. Every loop
 * has a fixed length, which the compiler vectorises. */
#include "kernels.h"

enum { N = 256, LIMB = N / 4, POINTS = 7, LEAF = 16, LEAVES = 9 };
enum { INVERSE_3 = 43691, INVERSE_9 = 36409, INVERSE_15 = 61167 };

INLINE uint16_t times(uint16_t x, uint16_t y)
{
    return (uint16_t)((uint32_t)x * y);
}

/* Writes the 63 leaves of one operand, `stride` values apart. */
INLINE void evaluate(uint16_t *restrict leaves, size_t stride, const uint16_t *restrict f)
{
    uint16_t limbs[POINTS][LIMB];
    for (size_t i = 0; i < LIMB; i++) {
        uint16_t f0 = f[i], f1 = f[LIMB + i], f2 = f[2 * LIMB + i], f3 = f[3 * LIMB + i];
        limbs[0][i] = f3;
        limbs[1][i] = f0 + 2 * f1 + 4 * f2 + 8 * f3;
        limbs[2][i] = f0 + f2 + (f1 + f3);
        limbs[3][i] = f0 + f2 - (f1 + f3);
        limbs[4][i] = 8 * f0 + 2 * f2 + (4 * f1 + f3);
        limbs[5][i] = 8 * f0 + 2 * f2 - (4 * f1 + f3);
        limbs[6][i] = f0;
    }
    for (size_t point = 0; point < POINTS; point++, leaves += LEAVES * stride) {
        const uint16_t *limb = limbs[point];
        for (size_t i = 0; i < LEAF; i++) {
            uint16_t low[3] = {limb[i], limb[2 * LEAF + i], limb[i] + limb[2 * LEAF + i]};
            uint16_t high[3] = {limb[LEAF + i], limb[3 * LEAF + i],
                                limb[LEAF + i] + limb[3 * LEAF + i]};
            UNROLL
            for (size_t half = 0; half < 3; half++) {
                leaves[3 * half * stride + i] = low[half];
                leaves[(3 * half + 1) * stride + i] = high[half];
                leaves[(3 * half + 2) * stride + i] = low[half] + high[half];
            }
        }
    }
}

/* b has LEAF zeros on each side. */
INLINE void schoolbook(uint16_t *restrict out, const uint16_t *a, const uint16_t *b)
{
    for (size_t j = 0; j < 2 * LEAF; j++) {
        uint16_t sum = 0;
        UNROLL
        for (size_t i = 0; i < LEAF; i++)
            sum += times(a[i], (b - i)[j]);
        out[j] = sum;
    }
}

/* Karatsuba's last step. products holds low, high and sum, each of 2 * half values. */
INLINE void join(uint16_t *restrict out, const uint16_t *restrict products, size_t half)
{
    const uint16_t *low = products, *high = low + 2 * half, *sum = high + 2 * half;
    for (size_t i = 0; i < half; i++) {
        uint16_t shared = low[half + i] - high[i];
        out[i] = low[i];
        out[half + i] = sum[i] - low[i] + shared;
        out[2 * half + i] = sum[half + i] - high[half + i] - shared;
        out[3 * half + i] = high[half + i];
    }
}

/* Lines 10 to 25. Afterwards w[j] is the coefficient of y^(6 - j). */
INLINE void interpolate(uint16_t w[POINTS][2 * LIMB])
{
    for (size_t i = 0; i < 2 * LIMB; i++) {
        uint16_t w1 = w[0][i], w2 = w[1][i], w3 = w[2][i], w4 = w[3][i];
        uint16_t w5 = w[4][i], w6 = w[5][i], w7 = w[6][i];
        w2 += w5;
        w6 -= w5;
        w4 = (uint16_t)(w4 - w3) >> 1;
        w5 -= w1 + 64 * w7;
        w3 += w4;
        w5 = 2 * w5 + w6;
        w2 -= 65 * w3;
        w3 -= w7 + w1;
        w2 += 45 * w3;
        w5 = times(w5 - 8 * w3, INVERSE_3) >> 3;
        w6 += w2;
        w2 = times(w2 + 16 * w4, INVERSE_9) >> 1;
        w[2][i] = w3 - w5;
        w[3][i] = -(w4 + w2);
        w[4][i] = w5;
        w[5][i] = w6 = times(30 * w2 - w6, INVERSE_15) >> 2;
        w[1][i] = w2 - w6;
    }
}

void KERNEL(toom_cook)(uint16_t *out, const uint16_t *a, const uint16_t *b)
{
    /* Each leaf of b has zeros on both sides, so that a shifted copy is one load. */
    _Alignas(ALIGNMENT) uint16_t a_leaves[POINTS * LEAVES][LEAF];
    _Alignas(ALIGNMENT) uint16_t b_leaves[(2 * POINTS * LEAVES + 1) * LEAF] = {0};
    _Alignas(ALIGNMENT) uint16_t w[POINTS][2 * LIMB], halves[3 * LIMB], leaves[3 * 2 * LEAF];
    evaluate((uint16_t *)a_leaves, LEAF, a);
    evaluate(b_leaves + LEAF, 2 * LEAF, b);
    for (size_t point = 0, leaf = 0; point < POINTS; point++) {
        for (size_t half = 0; half < 3; half++) {
            for (size_t i = 0; i < 3; i++, leaf++)
                schoolbook(leaves + i * 2 * LEAF, a_leaves[leaf], b_leaves + (2 * leaf + 1) * LEAF);
            join(halves + half * LIMB, leaves, LEAF);
        }
        join(w[point], halves, LIMB / 2);
    }
    interpolate(w);

    /* Limb j of the product is the low half of w[6 - j] plus the high half of w[7 - j]. */
    UNROLL
    for (size_t j = 0; j < 4; j++) {
        for (size_t i = 0; i < LIMB; i++) {
            uint16_t low = w[6 - j][i] + (j > 0 ? w[7 - j][LIMB + i] : 0);
            uint16_t high = (j < 3 ? w[2 - j][i] : 0) + w[3 - j][LIMB + i];
            out[j * LIMB + i] = (low - high) & 0x1fff;
        }
    }
}
