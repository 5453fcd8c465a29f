/* Lays out the public constants of a wide ring for one backend. */
#include "wide_ring.h"

enum { TABLES = 7 };

/* The exponent of the root at entry `lane` of group `group`, in each half of each transform. */
static size_t twiddle_exponent(const wide_ring *ring, int table, size_t group, size_t lane)
{
    unsigned log_n = bit_length((uint32_t)ring->n) - 1, log_lanes = ring->kernels->log_lanes;
    unsigned level = bit_length((uint32_t)group | 1) - 1;
    size_t offset = group & (((size_t)1 << level) - 1);
    switch (table) {
    case 0:
        return reverse_bits((uint32_t)group, log_n);
    case 1:
        return reverse_bits((uint32_t)((((1u << log_lanes) + lane) << level) + offset), log_n);
    case 2:
        return -(offset << (log_n - level));
    default:
        return -(((offset << log_lanes) + lane) << (log_n - level - log_lanes));
    }
}

bool pql_wide_ring_init(wide_ring *ring, const wide_kernels *kernels, size_t n,
                        const uint64_t *numbers)
{
    uint128 q = wide(numbers);
    if (n < LEAST_WIDE_N || n > MAX_WIDE_N || n & (n - 1) || q >> MAX_WIDE_Q_BITS || !(q & 1))
        return false;
    *ring = (wide_ring){.kernels = kernels, .n = n, .q = (int128)q, .limbs = 2};
    while (q >> ring->q_bits)
        ring->q_bits++;
    while (LIMB_BITS * ring->limbs < ring->q_bits + 5)
        ring->limbs++;
    ring->words = n * ring->limbs;
    uint64_t inverse = (uint64_t)q; /* each step of Newton's doubles its three right bits */
    for (int step = 0; step < 4; step++)
        inverse *= 2 - (uint64_t)q * inverse;
    ring->minus_q_inverse = -inverse & ((1u << LIMB_BITS) - 1);

    uint64_t *tables = allocate(TABLES * ring->words * sizeof *tables);
    int128 *values = allocate(n * sizeof *values);
    if (!tables || !values) {
        free(tables);
        free(values);
        return false;
    }
    uint64_t **targets[TABLES] = {ring->forward,     ring->forward + 1, ring->inverse,
                                  ring->inverse + 1, &ring->twists,     &ring->modulus,
                                  &ring->r_squared};
    const uint64_t *powers = numbers + 4, *twists = powers + 4 * n;
    size_t last_lane = ((size_t)1 << kernels->log_lanes) - 1;
    for (int table = 0; table < TABLES; table++) {
        for (size_t i = 0; i < n; i++) {
            size_t exponent = twiddle_exponent(ring, table, i >> kernels->log_lanes, i & last_lane);
            values[i] = (int128)wide(table < 4    ? powers + 2 * (exponent & (2 * n - 1))
                                     : table == 4 ? twists + 2 * i
                                                  : numbers + 2 * (table - 5));
        }
        *targets[table] = tables + (size_t)table * ring->words;
        kernels->load(ring, *targets[table], values, n);
    }
    free(values);
    return true;
}

void pql_wide_ring_clear(wide_ring *ring)
{
    free(ring->forward[0]);
}
