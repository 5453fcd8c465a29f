#include "prime_pair.h"

/* Each prime is below 2^14 or above 2^15, as lift needs. */
static const uint16_t PAIRS[][PRIMES] = {{3329, 7681}, {13313, 15361}, {61441, 64513}};

bool pql_pair_init(prime_pair *pair, int backend, uint32_t n, uint64_t bound)
{
    for (size_t i = 0; i < sizeof PAIRS / sizeof *PAIRS; i++) {
        const uint16_t *primes = PAIRS[i];
        if (bound >= (uint64_t)primes[0] * (primes[1] / 2) || (primes[0] - 1) & (n - 1))
            continue;
        for (size_t p = 0; p < PRIMES; p++)
            pair->rings[p] = pql_ring_new(backend, n, primes[p], pql_some_root(primes[p], n), 2);
        if (!pair->rings[0] || !pair->rings[1])
            return false;
        pair->first_inverse = pql_inverse_factor(pair->rings[1], primes[0]);
        return true;
    }
    return false;
}

void pql_pair_free(prime_pair *pair)
{
    for (size_t p = 0; p < PRIMES; p++)
        pql_ring_free(pair->rings[p]);
}

static void transform(const pql_ring *ring, uint16_t *out, const uint16_t *f, unsigned bits)
{
    ring->kernels->lift(ring, out, f, bits);
    ring->kernels->ntt(ring, out);
}

void pql_pair_transform(const prime_pair *pair, uint16_t *out, const uint16_t *f, unsigned bits)
{
    for (size_t p = 0; p < PRIMES; p++)
        transform(pair->rings[p], out + p * pair->rings[p]->n, f, bits);
}

void pql_pair_multiplier(const prime_pair *pair, uint16_t *vector, size_t entry, size_t length,
                         const uint16_t *s, unsigned bits, uint16_t *scratch)
{
    for (size_t p = 0; p < PRIMES; p++) {
        const pql_ring *ring = pair->rings[p];
        transform(ring, scratch, s, bits);
        ring->kernels->multiplier(ring, vector + (p * length + entry) * 2 * ring->n, scratch);
    }
}

void pql_pair_dot(const prime_pair *pair, uint16_t *out, uint16_t *residues, const uint16_t *a,
                  size_t stride, const uint16_t *vector, size_t length)
{
    for (size_t p = 0; p < PRIMES; p++) {
        const pql_ring *ring = pair->rings[p];
        uint16_t *f = p ? out : residues;
        ring->kernels->dot(ring, f, NULL, a + p * ring->n, stride,
                           vector + p * length * 2 * ring->n, length);
        ring->kernels->inverse_ntt(ring, f);
    }
    const pql_ring *second = pair->rings[1];
    second->kernels->combine(second, out, residues, pair->rings[0]->q, pair->first_inverse);
}
