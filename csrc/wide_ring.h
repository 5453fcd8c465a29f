/* Z_q[X]/(X^n + 1) for a prime q < 2^125, with Montgomery's reduction on signed 26-bit limbs.
 *
 * An element is a row of groups. A group holds `lanes` coefficients: all their lowest limbs, then
 * the next, and so on, each in 64 bits. R = 2^(26 limbs) is at least 32q, so a product with a
 * factor in (-q, q) lies in (-q, 2q), and no sum needs a carry before it is multiplied again. */
#ifndef PQL_WIDE_RING_H
#define PQL_WIDE_RING_H

#include "support.h"

enum { LIMB_BITS = 26, MAX_LIMBS = 5, MAX_WIDE_Q_BITS = 125 };
enum { LEAST_WIDE_N = 64, MAX_WIDE_N = 8192 };

typedef struct wide_ring wide_ring;

/* count is a multiple of `lanes`, and each value lies in (-q, q). */
typedef void wide_load_kernel(const wide_ring *ring, uint64_t *out, const int128 *values,
                              size_t count);
/* The NTT, in an order of the backend's own. It destroys f. Out: below 27q in size. */
typedef void wide_ntt_kernel(const wide_ring *ring, uint64_t *out, uint64_t *f);
/* Destroys f and scratch. In: below 6q in size. Out: in (-q, 2q). */
typedef void wide_inverse_kernel(const wide_ring *ring, int128 *out, uint64_t *f,
                                 uint64_t *scratch);
/* out = a * b / R + addend, which may be NULL. In: |a| <= 32q, and b is a multiplier.
 * The product lies in (-2q, 3q). out may be any of the inputs. */
typedef void wide_multiply_kernel(const wide_ring *ring, uint64_t *out, const uint64_t *a,
                                  const uint64_t *b, const uint64_t *addend);
/* Makes a multiplier: out = f * R, in (-q, 2q). Returns whether no entry is 0 modulo q. */
typedef bool wide_multiplier_kernel(const wide_ring *ring, uint64_t *out, const uint64_t *f);

typedef struct {
    unsigned log_lanes;
    wide_load_kernel *load;
    wide_ntt_kernel *ntt;
    wide_inverse_kernel *inverse_ntt;
    wide_multiply_kernel *multiply;
    wide_multiplier_kernel *multiplier;
} wide_kernels;

struct wide_ring {
    const wide_kernels *kernels;
    size_t n, words; /* words in an element */
    unsigned limbs, q_bits;
    int128 q;
    uint64_t minus_q_inverse; /* modulo 2^26 */
    /* Elements. Each half of a transform has its own twiddles: see shared/wide_ntt.c. */
    uint64_t *forward[2], *inverse[2], *twists, *modulus, *r_squared;
};

/* Numbers are two words each, low word first: q, R^2 mod q, then R root^i for i < 2n, then
 * R / (n root^i) for i < n. Returns false past a limit, or if memory runs out. */
bool pql_wide_ring_init(wide_ring *ring, const wide_kernels *kernels, size_t n,
                        const uint64_t *numbers);
void pql_wide_ring_clear(wide_ring *ring);

#endif
