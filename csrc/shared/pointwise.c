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

INLINE void subtract(const pql_ring *ring, modulus m, uint16_t *restrict out,
                     const uint16_t *restrict f)
{
    for (size_t i = 0, n = ring->n; i < n; i += LANES16)
        store16(out + i, subtract_mod(load16(out + i), load16(f + i), m));
}

void KERNEL(subtract)(const pql_ring *ring, uint16_t *out, const uint16_t *f)
{
    BY_LAZINESS(subtract, ring, out, f);
}

/* The quotient of 2^bits x + (q - 1) / 2 by q. Once the remainder is taken off, the division is
 * exact, so it is a multiplication by 1/q modulo 2^16. */
INLINE void compress(const pql_ring *ring, modulus m, uint16_t *f, unsigned bits)
{
    factor power = splat_factor(ring->powers_of_two[bits]);
    lanes16 shift = splat16((uint16_t)(1u << bits)), half = splat16(ring->q / 2);
    lanes16 mask = shift - 1;
    for (size_t i = 0, n = ring->n; i < n; i += LANES16) {
        lanes16 x = load16(f + i), remainder = add_mod(multiply_mod(x, power, m), half, m);
        store16(f + i, mul_low(mul_low(x, shift) + half - remainder, m.q_inverse) & mask);
    }
}

void KERNEL(compress)(const pql_ring *ring, uint16_t *f, unsigned bits)
{
    BY_LAZINESS(compress, ring, f, bits);
}

/* q y / 2^bits is the high half of a 32-bit product, and the low half's top bit rounds it. */
void KERNEL(decompress)(const pql_ring *ring, uint16_t *f, unsigned bits)
{
    lanes16 q = splat16(ring->q), shift = splat16((uint16_t)(1u << (16 - bits)));
    for (size_t i = 0, n = ring->n; i < n; i += LANES16) {
        lanes16 y = mul_low(load16(f + i), shift);
        store16(f + i, mul_high(y, q) + (mul_low(y, q) >> 15));
    }
}

INLINE void lift(const pql_ring *ring, modulus m, uint16_t *restrict out,
                 const uint16_t *restrict f, unsigned bits)
{
    lanes16 sign = splat16((uint16_t)(1u << (bits - 1)));
    for (size_t i = 0, n = ring->n; i < n; i += LANES16) {
        lanes16 x = (load16(f + i) ^ sign) - sign;
        store16(out + i, m.lazy ? canonical(x, m) : x + (m.q & (lanes16)(0 - (x >> 15))));
    }
}

void KERNEL(lift)(const pql_ring *ring, uint16_t *out, const uint16_t *f, unsigned bits)
{
    BY_LAZINESS(lift, ring, out, f, bits);
}

/* Garner's formula x = g + p t, with t = (f - g) / p mod q taken from the centred range. */
INLINE void combine(const pql_ring *ring, modulus m, uint16_t *restrict f,
                    const uint16_t *restrict g, uint16_t p, ring_factor p_inverse)
{
    factor inverse = splat_factor(p_inverse);
    lanes16 half = splat16(ring->q / 2);
    for (size_t i = 0, n = ring->n; i < n; i += LANES16) {
        lanes16 low = load16(g + i);
        lanes16 t = multiply_mod(subtract_mod(load16(f + i), low, m), inverse, m);
        store16(f + i, low + mul_low(t - where_below(half, t, m.q), splat16(p)));
    }
}

void KERNEL(combine)(const pql_ring *ring, uint16_t *f, const uint16_t *g, uint16_t p,
                     ring_factor p_inverse)
{
    BY_LAZINESS(combine, ring, f, g, p, p_inverse);
}

void KERNEL(select_bits)(uint16_t *f, size_t count, uint16_t offset, unsigned top, unsigned bits)
{
    lanes16 up = splat16((uint16_t)(1u << (16 - top))), down = splat16((uint16_t)(1u << bits));
    for (size_t i = 0; i < count; i += LANES16) {
        lanes16 x = mul_low(load16(f + i) + offset, up);
        store16(f + i, bits < 16 ? mul_high(x, down) : x);
    }
}
