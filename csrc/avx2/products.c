/* Multipliers of degree 2 are laid out as in portable/products.c, so that each half of a product
 * is a sum over two neighbouring lanes. */
#include "products.h"

INLINE void pair_multiplier(const pql_ring *ring, modulus m, uint16_t *out, const uint16_t *f)
{
    size_t n = ring->n;
    const uint16_t *gammas = ring->gammas;
    factor radix = splat_factor(ring->powers_of_two[16]);
    for (size_t i = 0; i < n; i += LANES16) {
        lanes16 b = load16(f + i);
        store16(out + i, montgomery(b, (factor){load16(gammas + i), load16(gammas + n + i)}, m));
        store16(out + n + i, montgomery(swap_neighbours(b), radix, m));
    }
}

/* Sums whole 32-bit products, then applies Montgomery's reduction once. */
INLINE void lazy_pair_dot(size_t n, modulus m, dot_operands d)
{
    enum { VECTORS = LEAST_RING_SIZE / LANES16 };
    for (size_t start = 0; start < n; start += LEAST_RING_SIZE) {
        lanes32 even[VECTORS] = {0}, odd[VECTORS] = {0};
        const uint16_t *a = d.a + start, *b = d.b + start;
        for (size_t j = 0; j < d.terms; j++, a += d.stride, b += 2 * n) {
            UNROLL
            for (size_t v = 0; v < VECTORS; v++) {
                lanes16 x = load16(a + v * LANES16);
                even[v] += (lanes32)APPLY(madd_epi16, x, load16(b + v * LANES16));
                odd[v] += (lanes32)APPLY(madd_epi16, x, load16(b + n + v * LANES16));
            }
        }
        UNROLL
        for (size_t v = 0; v < VECTORS; v++) {
            size_t i = start + v * LANES16;
            lanes16 low = blend_odd((lanes16)even[v], (lanes16)(odd[v] << 16));
            lanes16 high = blend_odd((lanes16)(even[v] >> 16), (lanes16)odd[v]);
            lanes16 sum = canonical(high - mul_high_signed(mul_low(low, m.q_inverse), m.q), m);
            store16(d.out + i, d.addend ? add_mod(load16(d.addend + i), sum, m) : sum);
        }
    }
}

INLINE void pair_dot(const pql_ring *ring, modulus m, dot_operands d)
{
    size_t n = ring->n;
    if (m.lazy) {
        size_t left = d.terms;
        do {
            d.terms = smaller(left, ring->terms_per_reduction);
            lazy_pair_dot(n, m, d);
            d.addend = d.out;
            d.a += d.terms * d.stride;
            d.b += d.terms * 2 * n;
            left -= d.terms;
        } while (left);
        return;
    }
    start_sum(d, n);
    for (size_t j = 0; j < d.terms; j++) {
        for (size_t i = 0; i < n; i += LANES16) {
            lanes16 a = load16(d.a + j * d.stride + i);
            lanes16 even = product_mod(a, load16(d.b + 2 * j * n + i), m);
            lanes16 odd = product_mod(a, load16(d.b + (2 * j + 1) * n + i), m);
            lanes16 sum = add_mod(blend_odd(even, odd), swap_neighbours(blend_odd(odd, even)), m);
            store16(d.out + i, add_mod(load16(d.out + i), sum, m));
        }
    }
}
