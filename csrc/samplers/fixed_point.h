/* Numbers with 120 fraction bits, as in pqlattice/samplers/fixed_point.py. */
#ifndef PQL_SAMPLERS_FIXED_POINT_H
#define PQL_SAMPLERS_FIXED_POINT_H

#include "stream.h"

enum { FRACTION_BITS = 120, REACH = 15, TAYLOR_TERMS = 15 };
#define ONE ((uint128)1 << FRACTION_BITS)

typedef struct {
    uint64_t inverse_sigma[3], whole[128][2], sixty_fourths[64][2];
    uint64_t inverse_factorials[TAYLOR_TERMS][2];
} curve_tables;

/* The full product of two numbers of `size` limbs. */
INLINE void multiply_limbs(uint64_t *out, const uint64_t *a, const uint64_t *b, size_t size)
{
    memset(out, 0, size * sizeof *out);
    UNROLL
    for (size_t i = 0; i < size; i++) {
        uint128 carry = 0;
        UNROLL
        for (size_t j = 0; j < size; j++) {
            carry += (uint128)a[i] * b[j] + out[i + j];
            out[i + j] = (uint64_t)carry;
            carry >>= 64;
        }
        out[i + size] = (uint64_t)carry;
    }
}

INLINE uint128 times(uint128 a, uint128 b)
{
    uint64_t x[2] = {(uint64_t)a, (uint64_t)(a >> 64)}, y[2] = {(uint64_t)b, (uint64_t)(b >> 64)};
    uint64_t product[4];
    multiply_limbs(product, x, y, 2);
    return wide(product + 2) << 8 | product[1] >> 56;
}

INLINE uint128 next_fraction(stream *s)
{
    return next_two_words(s) >> 8;
}

/* exp(-x^2 / 2) for x < 16. */
static inline uint128 curve(const curve_tables *c, uint128 x)
{
    uint128 t = times(x, x) >> 1, rest = t & (ONE / 64 - 1), series = 0;
    for (int j = TAYLOR_TERMS - 1; j >= 0; j--)
        series = wide(c->inverse_factorials[j]) - times(series, rest);
    size_t index = (size_t)(t >> (FRACTION_BITS - 6));
    return times(times(wide(c->whole[index / 64]), wide(c->sixty_fourths[index % 64])), series);
}

/* exp(-z^2 / 2 sigma^2) for z < 16 sigma. */
INLINE uint128 scaled_curve(const curve_tables *c, uint64_t z)
{
    return curve(c, ((uint128)z * c->inverse_sigma[0] >> 64) + z * wide(c->inverse_sigma + 1));
}

INLINE uint128 height_between(stream *s, const uint64_t *low, const uint64_t *high)
{
    return wide(low) + times(next_fraction(s), wide(high) - wide(low));
}

#endif
