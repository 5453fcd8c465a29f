/* The ring kernels that treat each position alone. */
#include "modular.h"

/* Unsigned Barrett reduction. With reciprocal = floor(2^16 / q) the quotient is short by at most
 * 1, so the remainder is below 2q; it is also at most f, so it fits 16 bits. */
void KERNEL(reduce)(const pql_ring *ring, uint16_t *f)
{
    lanes16 q = splat16(ring->q), reciprocal = splat16(ring->reciprocal);
    for (size_t i = 0, n = ring->n; i < n; i += LANES16) {
        lanes16 x = load16(f + i);
        x -= mul_low(mul_high(x, reciprocal), q);
        store16(f + i, x - q + where_below(x, q, q));
    }
}

INLINE void add(const pql_ring *ring, modulus m, uint16_t *restrict out, const uint16_t *restrict f)
{
    for (size_t i = 0, n = ring->n; i < n; i += LANES16)
        store16(out + i, add_mod(load16(out + i), load16(f + i), m));
}

void KERNEL(add)(const pql_ring *ring, uint16_t *out, const uint16_t *f)
{
    BY_LAZINESS(add, ring, out, f);
}
