#include "modular.h"

bool KERNEL(prepare)(pql_ring *ring)
{
    (void)ring;
    return true;
}

/* Compilers vectorise across groups if they know that the groups are short. */
INLINE void layer(const pql_ring *ring, modulus m, uint16_t *f, size_t distance, bool inverse)
{
    if (distance == 1)
        memory_layer(ring, m, f, 1, inverse);
    else if (distance == 2)
        memory_layer(ring, m, f, 2, inverse);
    else if (distance == 4)
        memory_layer(ring, m, f, 4, inverse);
    else
        memory_layer(ring, m, f, distance & ~(size_t)7, inverse);
}

INLINE void ntt(const pql_ring *ring, modulus m, uint16_t *f)
{
    for (size_t distance = ring->n / 2; distance >= ring->degree; distance /= 2)
        layer(ring, m, f, distance, false);
    for (size_t i = 0, n = ring->n; i < n; i++)
        f[i] = canonical(f[i], m);
}

void KERNEL(ntt)(const pql_ring *ring, uint16_t *f)
{
    BY_LAZINESS(ntt, ring, f);
}

INLINE void inverse_ntt(const pql_ring *ring, modulus m, uint16_t *f)
{
    for (size_t distance = ring->degree; distance < ring->n / 2; distance *= 2)
        layer(ring, m, f, distance, true);
    last_inverse_layer(ring, m, f);
}

void KERNEL(inverse_ntt)(const pql_ring *ring, uint16_t *f)
{
    BY_LAZINESS(inverse_ntt, ring, f);
}

void KERNEL(bit_reverse)(const pql_ring *ring, uint16_t *out, const uint16_t *f)
{
    for (size_t i = 0, n = ring->n; i < n; i++)
        out[i] = f[ring->reversal[i]];
}
