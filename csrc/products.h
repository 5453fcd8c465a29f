/* Products in the NTT domain. Degree 1 is the same on every backend; the file that includes this
 * one defines the functions for degree 2, which mix neighbouring positions. */
#ifndef PQL_PRODUCTS_H
#define PQL_PRODUCTS_H

#include "modular.h"

typedef struct {
    uint16_t *out;
    const uint16_t *addend, *a, *b;
    size_t stride, terms;
} dot_operands;

INLINE void pair_multiplier(const pql_ring *ring, modulus m, uint16_t *out, const uint16_t *f);
INLINE void pair_dot(const pql_ring *ring, modulus m, dot_operands d);

INLINE void start_sum(dot_operands d, size_t n)
{
    if (!d.addend)
        memset(d.out, 0, n * sizeof *d.out);
    else if (d.addend != d.out)
        memcpy(d.out, d.addend, n * sizeof *d.out);
}

/* a * b mod q in [0, q), for a in [0, q) and b as multiplier wrote it. */
INLINE lanes16 product_mod(lanes16 a, lanes16 b, modulus m)
{
    return multiply_mod(a, (factor){b, mul_low(b, m.q_inverse)}, m);
}

/* A multiplier carries the 2^16 that Montgomery's reduction of each product takes out. */
INLINE void multiplier(const pql_ring *ring, modulus m, uint16_t *restrict out,
                       const uint16_t *restrict f)
{
    if (ring->degree == 2) {
        pair_multiplier(ring, m, out, f);
        return;
    }
    factor radix = splat_factor(ring->powers_of_two[16]);
    for (size_t i = 0, n = ring->n; i < n; i += LANES16)
        store16(out + i, montgomery(load16(f + i), radix, m));
}

void KERNEL(multiplier)(const pql_ring *ring, uint16_t *out, const uint16_t *f)
{
    BY_LAZINESS(multiplier, ring, out, f);
}

INLINE void dot(const pql_ring *ring, modulus m, dot_operands d)
{
    size_t n = ring->n;
    if (ring->degree == 2) {
        pair_dot(ring, m, d);
        return;
    }
    start_sum(d, n);
    for (size_t j = 0; j < d.terms; j++) {
        const uint16_t *a = d.a + j * d.stride, *b = d.b + j * n;
        for (size_t i = 0; i < n; i += LANES16) {
            lanes16 product = product_mod(load16(a + i), load16(b + i), m);
            store16(d.out + i, add_mod(load16(d.out + i), product, m));
        }
    }
}

void KERNEL(dot)(const pql_ring *ring, uint16_t *out, const uint16_t *addend, const uint16_t *a,
                 size_t stride, const uint16_t *b, size_t terms)
{
    dot_operands operands = {out, addend, a, b, stride, terms};
    BY_LAZINESS(dot, ring, operands);
}

#endif
