/* (a0 + a1 X)(b0 + b1 X) = (a0 b0 + a1 b1 gamma) + (a0 b1 + a1 b0) X modulo X^2 - gamma.
 * The first half of a multiplier holds (b0, b1 gamma), and the second (b1, b0). */
#include "products.h"

INLINE void pair_multiplier(const pql_ring *ring, modulus m, uint16_t *out, const uint16_t *f)
{
    size_t n = ring->n;
    const uint16_t *restrict gammas = ring->gammas;
    factor radix = splat_factor(ring->powers_of_two[16]);
    for (size_t i = 0; i < n; i += 2) {
        out[i] = out[n + i + 1] = montgomery(f[i], radix, m);
        out[i + 1] = montgomery(f[i + 1], (factor){gammas[i + 1], gammas[n + i + 1]}, m);
        out[n + i] = montgomery(f[i + 1], radix, m);
    }
}

INLINE void pair_dot(const pql_ring *ring, modulus m, dot_operands d)
{
    size_t n = ring->n;
    start_sum(d, n);
    for (size_t j = 0; j < d.terms; j++) {
        const uint16_t *restrict a = d.a + j * d.stride, *restrict b = d.b + 2 * j * n;
        uint16_t *restrict out = d.out;
        for (size_t i = 0; i < n; i += 2) {
            UNROLL
            for (size_t half = 0; half < 2; half++) {
                lanes16 first = product_mod(a[i], b[half * n + i], m);
                lanes16 second = product_mod(a[i + 1], b[half * n + i + 1], m);
                out[i + half] = add_mod(out[i + half], add_mod(first, second, m), m);
            }
        }
    }
}
