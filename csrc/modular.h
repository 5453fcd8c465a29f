/* Arithmetic modulo a 16-bit q on a backend's lanes16. All operands but q may be secret.
 *
 * `lazy` is the ring's flag as a compile-time constant; see BY_LAZINESS. */
#ifndef PQL_MODULAR_H
#define PQL_MODULAR_H

#include "ring.h"
#include "simd.h"

typedef struct {
    lanes16 q, q_inverse, barrett;
    bool lazy;
} modulus;

typedef struct {
    lanes16 value, twisted;
} factor;

INLINE modulus modulus_of(const pql_ring *ring, bool lazy)
{
    return (modulus){splat16(ring->q), splat16(ring->q_inverse), splat16(ring->barrett), lazy};
}

/* Inlines function(ring, modulus, ...) once for each kind of modulus. */
#define BY_LAZINESS(function, ring, ...)                                                           \
    ((ring)->lazy ? function(ring, modulus_of(ring, true), __VA_ARGS__)                            \
                  : function(ring, modulus_of(ring, false), __VA_ARGS__))

INLINE factor splat_factor(ring_factor w)
{
    return (factor){splat16(w.value), splat16(w.twisted)};
}

/* In: a in [0, q), b in [0, q]. Out: in [0, q). */
INLINE lanes16 subtract_mod(lanes16 a, lanes16 b, modulus m)
{
    return m.lazy ? lift_negative(a - b, m.q) : a - b + where_below(a, b, m.q);
}

INLINE lanes16 add_mod(lanes16 a, lanes16 b, modulus m)
{
    return subtract_mod(a, m.q - b, m);
}

/* a * w.value / 2^16 mod q, for any a. Subtracting the multiple of q that has the same low half
 * as the product leaves only the high halves.
 * Out, lazy: at most q / 2 + |a * w.value| / 2^16 in magnitude. Otherwise: in [0, q). */
INLINE lanes16 montgomery(lanes16 a, factor w, modulus m)
{
    lanes16 quotient = mul_low(a, w.twisted);
    if (m.lazy)
        return mul_high_signed(a, w.value) - mul_high_signed(quotient, m.q);
    return subtract_mod(mul_high(a, w.value), mul_high(quotient, m.q), m);
}

/* The same in [0, q). In, lazy: |a * w.value| < 2^15 * q. */
INLINE lanes16 multiply_mod(lanes16 a, factor w, modulus m)
{
    lanes16 product = montgomery(a, w, m);
    return m.lazy ? lift_negative(product, m.q) : product;
}

/* Lazy only. In: any signed a. Out: congruent, and at most q / 2 + |a| * |1 - barrett * q / 2^15|
 * in magnitude, which is below q. */
INLINE lanes16 barrett(lanes16 a, modulus m)
{
    return a - mul_low(mul_round_signed(a, m.barrett), m.q);
}

/* From a value inside a kernel to [0, q). */
INLINE lanes16 canonical(lanes16 a, modulus m)
{
    return m.lazy ? lift_negative(barrett(a, m), m.q) : a;
}

/* Cooley-Tukey: (a + wb, a - wb). */
INLINE void forward_butterfly(lanes16 *a, lanes16 *b, factor w, bool reduce, modulus m)
{
    lanes16 x = m.lazy && reduce ? barrett(*a, m) : *a, product = montgomery(*b, w, m);
    *a = m.lazy ? x + product : add_mod(x, product, m);
    *b = m.lazy ? x - product : subtract_mod(x, product, m);
}

/* Gentleman-Sande: (a + b, w(a - b)). */
INLINE void inverse_butterfly(lanes16 *a, lanes16 *b, factor w, bool reduce, modulus m)
{
    lanes16 sum = m.lazy ? *a + *b : add_mod(*a, *b, m);
    lanes16 difference = m.lazy ? *a - *b : subtract_mod(*a, *b, m);
    *a = m.lazy && reduce ? barrett(sum, m) : sum;
    *b = montgomery(difference, w, m);
}

INLINE void butterfly(lanes16 *a, lanes16 *b, factor w, bool inverse, bool reduce, modulus m)
{
    if (inverse)
        inverse_butterfly(a, b, w, reduce, m);
    else
        forward_butterfly(a, b, w, reduce, m);
}

INLINE void memory_butterflies(const pql_ring *ring, modulus m, uint16_t *restrict f,
                               size_t distance, bool inverse, bool reduce)
{
    const ring_factor *restrict zetas = inverse ? ring->inverse_zetas : ring->zetas;
    size_t groups = ring->n >> bit_length((uint32_t)distance);
    for (size_t group = 0; group < groups; group++) {
        factor w = splat_factor(zetas[groups + group]);
        uint16_t *low = f + 2 * distance * group, *high = low + distance;
        for (size_t i = 0; i < distance; i += LANES16) {
            lanes16 a = load16(low + i), b = load16(high + i);
            butterfly(&a, &b, w, inverse, reduce, m);
            store16(low + i, a);
            store16(high + i, b);
        }
    }
}

/* One layer of either transform, for distance >= LANES16. */
INLINE void memory_layer(const pql_ring *ring, modulus m, uint16_t *f, size_t distance,
                         bool inverse)
{
    if (m.lazy && (inverse ? ring->inverse_reductions : ring->forward_reductions) & distance)
        memory_butterflies(ring, m, f, distance, inverse, true);
    else
        memory_butterflies(ring, m, f, distance, inverse, false);
}

/* The inverse transform's last layer, which also scales and leaves every value in [0, q). */
INLINE void last_inverse_layer(const pql_ring *ring, modulus m, uint16_t *f)
{
    factor w = splat_factor(ring->inverse_zetas[1]), scale = splat_factor(ring->scale);
    size_t half = ring->n / 2;
    for (size_t i = 0; i < half; i += LANES16) {
        lanes16 a = load16(f + i), b = load16(f + half + i);
        inverse_butterfly(&a, &b, w, false, m);
        store16(f + i, multiply_mod(a, scale, m));
        store16(f + half + i, m.lazy ? lift_negative(b, m.q) : b);
    }
}

#endif
