/* Our integer ziggurat, the paper's rounded one, and the discrete ziggurat. */
#include "fixed_point.h"

enum { LAYERS = 128, TAIL_STEPS = 44, RECTANGLES = 256 };

typedef struct {
    curve_tables curve;
    uint64_t greatest, inside[LAYERS], heights[LAYERS + 1][2];
    uint64_t widths[LAYERS][3], tail_share[3], tail_step[3], tail_starts[TAIL_STEPS][3];
} ziggurat_tables;

/* The integer nearest to start + u * width. u has 192 fraction bits, and the others 128. */
INLINE uint64_t rounded(const uint64_t *u, const uint64_t *width, const uint64_t *start)
{
    uint64_t product[6];
    multiply_limbs(product, u, width, 3);
    uint128 fraction = wide(product + 3) + wide(start);
    return product[5] + start[2] + (fraction < wide(start)) + (uint64_t)(fraction >> 127);
}

INLINE int64_t ziggurat(const ziggurat_tables *t, const uint32_t *unused, stream *s)
{
    (void)unused;
    static const uint64_t ZERO[3];
    for (;;) {
        uint64_t word = next_word(s), top = word & ~(uint64_t)0xff, sign = word >> 7;
        size_t i = word % LAYERS;
        uint64_t part = t->widths[i][1], whole = t->widths[i][2];
        uint128 point = (uint128)top * whole + ((uint128)top * part >> 64) + ((uint64_t)1 << 63);
        uint64_t z = (uint64_t)(point >> 64);
        bool settled = ((uint128)(uint64_t)point + 256 * ((uint128)whole + 1) + 2) >> 64 == 0;
        if (__builtin_expect(settled && z <= t->inside[i], 1))
            return with_sign(z, sign);

        uint64_t u[3];
        u[0] = next_word(s);
        u[1] = next_word(s);
        u[2] = top | (u[0] & 0xff);
        u[0] &= ~(uint64_t)0xff;
        z = rounded(u, t->widths[i], ZERO);
        if (z <= t->inside[i])
            return with_sign(z, sign);
        int halvings = 0;
        if (i == LAYERS - 1 &&
            (u[2] != t->tail_share[2] ? u[2] > t->tail_share[2] : wide(u) >= wide(t->tail_share))) {
            halvings = __builtin_ctzll(next_word(s) | (uint64_t)1 << TAIL_STEPS);
            if (halvings == TAIL_STEPS)
                continue;
            for (int limb = 0; limb < 3; limb++)
                u[limb] = next_word(s);
            z = rounded(u, t->tail_step, t->tail_starts[halvings]);
        }
        if (z <= t->greatest && height_between(s, t->heights[i + 1], t->heights[i]) >> halvings <
                                    scaled_curve(&t->curve, z))
            return with_sign(z, sign);
    }
}

SEQUENTIAL_SAMPLER(pql_ziggurat, ziggurat)

typedef struct {
    curve_tables curve;
    uint64_t sigma[2], ln2_over_r[2], ktab[LAYERS][2], wtab[LAYERS][2], ytab[LAYERS + 1][2];
} rounded_tables;

static uint128 negative_log2(uint128 u)
{
    uint128 result = 0;
    for (; u < ONE; u <<= 1)
        result += ONE;
    for (uint128 bit = ONE >> 1; bit; bit >>= 1) {
        u = times(u, u);
        if (u >= 2 * ONE) {
            u >>= 1;
            result -= bit;
        }
    }
    return result;
}

INLINE int64_t rounded_ziggurat(const rounded_tables *t, const uint32_t *unused, stream *s)
{
    (void)unused;
    for (;;) {
        uint128 words = next_two_words(s), j = words >> 8;
        size_t i = (size_t)words % LAYERS;
        uint128 x = times(j, wide(t->wtab[i]));
        if (j >= wide(t->ktab[i])) {
            if (i < LAYERS - 1) {
                if (height_between(s, t->ytab[i + 1], t->ytab[i]) >= curve(&t->curve, x))
                    continue;
            } else {
                uint128 beyond = times(negative_log2(ONE - next_fraction(s)), wide(t->ln2_over_r));
                if (beyond >= REACH * ONE || next_fraction(s) >= curve(&t->curve, beyond))
                    continue;
                x = wide(t->wtab[LAYERS - 2]) + beyond;
            }
        }
        uint128 scaled = times(x, wide(t->sigma)) + ((uint64_t)1 << 63);
        return with_sign((uint64_t)(scaled >> 64), (uint64_t)words >> 7);
    }
}

SEQUENTIAL_SAMPLER(pql_rounded_ziggurat, rounded_ziggurat)

typedef struct {
    curve_tables curve;
    uint64_t widths[RECTANGLES + 1], heights[RECTANGLES + 1][2];
} discrete_tables;

INLINE int64_t discrete_ziggurat(const discrete_tables *t, const uint32_t *unused, stream *s)
{
    (void)unused;
    for (;;) {
        uint64_t word = next_word(s), sign = word >> 8 & 1;
        size_t i = word % RECTANGLES;
        if (!t->widths[i])
            continue;
        uint64_t x = next_below(s, t->widths[i]);
        if ((x || sign) &&
            (x < t->widths[i + 1] ||
             height_between(s, t->heights[i], t->heights[i + 1]) < scaled_curve(&t->curve, x)))
            return with_sign(x, sign);
    }
}

SEQUENTIAL_SAMPLER(pql_discrete_ziggurat, discrete_ziggurat)
