/* Exact products of polynomials whose modulus has no NTT. If one factor is small, so is a sum of
 * products, and its residues modulo two NTT primes give it exactly. Each polynomial is transformed
 * once, and each sum is transformed back once. */
#ifndef PQL_PRIME_PAIR_H
#define PQL_PRIME_PAIR_H

#include "ring.h"

/* A transform is PRIMES * n values. A vector of multipliers is 2n values for each entry, for each
 * prime in turn. */
enum { PRIMES = 2 };

typedef struct {
    pql_ring *rings[PRIMES];
    ring_factor first_inverse; /* of the first prime, modulo the second */
} prime_pair;

/* Takes the fastest primes that hold every result below `bound` in magnitude. After a failure, the
 * pair still has to be freed. */
bool pql_pair_init(prime_pair *pair, int backend, uint32_t n, uint64_t bound);
void pql_pair_free(prime_pair *pair);

/* The coefficients of f and s are signed numbers of `bits` bits. scratch holds n values. */
void pql_pair_transform(const prime_pair *pair, uint16_t *out, const uint16_t *f, unsigned bits);
void pql_pair_multiplier(const prime_pair *pair, uint16_t *vector, size_t entry, size_t length,
                         const uint16_t *s, unsigned bits, uint16_t *scratch);

/* The inner product of a vector with transforms that lie `stride` apart: modulo 2^16 in out, and
 * modulo the first prime in residues. */
void pql_pair_dot(const prime_pair *pair, uint16_t *out, uint16_t *residues, const uint16_t *a,
                  size_t stride, const uint16_t *vector, size_t length);

#endif
