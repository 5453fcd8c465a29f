/* The constants of one ring Z_q[X]/(X^n + 1). kernels.h describes its operations. */
#ifndef PQL_RING_H
#define PQL_RING_H

#include "kernels.h"

enum { MAX_RING_SIZE = 4096, LAZY_MODULUS_LIMIT = 1 << 14 };

struct pql_ring {
    const ring_kernels *kernels;
    size_t n, degree;
    unsigned layers; /* log2(n / degree) */

    /* Below LAZY_MODULUS_LIMIT, values inside a kernel are signed and reduced only where they
     * could overflow, and factors are centred. Above it there is no room, and all stay in [0, q).
     */
    bool lazy;
    uint16_t q, q_inverse; /* q * q_inverse = 1 mod 2^16 */
    uint16_t reciprocal;   /* floor(2^16 / q) */
    uint16_t barrett;      /* round(2^15 / q) */

    /* The layer whose butterflies span `distance` is bit `distance` of these sets. */
    uint32_t forward_reductions, inverse_reductions;
    size_t terms_per_reduction; /* how many degree-2 products a 32-bit sum can take */

    ring_factor powers_of_two[17];
    ring_factor scale; /* 2^-layers */

    /* Butterflies at `distance` on position i use entry (n + i) / (2 * distance). Entry 1 of the
     * inverse table includes the scale. */
    ring_factor *zetas, *inverse_zetas;
    /* For degree 2, n values and then their twists. Position 2i has the factor 2^16, and 2i + 1
     * has 2^16 * gamma_i, where X^2 - gamma_i is the modulus of that pair. */
    uint16_t *gammas;
    uint16_t *reversal; /* each position with its log2(n) bits reversed */
    void *backend_tables;
};

/* A root of unity of this order, a power of two that divides q - 1, for a prime q. */
uint32_t pql_some_root(uint32_t q, uint32_t order);

/* 1 / w, for a prime q that does not divide w. */
ring_factor pql_inverse_factor(const pql_ring *ring, uint32_t w);

#endif
