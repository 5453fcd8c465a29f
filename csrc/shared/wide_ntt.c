/* The kernels of wide_ring.h.
 *
 * No butterfly crosses lanes. A transform first splits the polynomial into one part for each lane,
 * then transposes so that each lane holds a part, and finishes all the parts side by side. The
 * inverse uses the same butterfly, whose outputs grow by only 2q a level, and then undoes the
 * twist by the root's powers. */
#include "kernels.h"
#include "simd.h"

enum { LANES = 1 << LOG_LIMB_LANES };
#define LIMB_MASK (((uint64_t)1 << LIMB_BITS) - 1)

/* Gives each count of limbs its own unrolled code. */
#define WITH_LIMBS(function, ...)                                                                  \
    (ring->limbs == 2   ? function(2, __VA_ARGS__)                                                 \
     : ring->limbs == 3 ? function(3, __VA_ARGS__)                                                 \
     : ring->limbs == 4 ? function(4, __VA_ARGS__)                                                 \
                        : function(5, __VA_ARGS__))

typedef struct {
    limb_lanes q[MAX_LIMBS], minus_q_inverse;
} modulus;

INLINE modulus modulus_of(const wide_ring *ring, size_t limbs)
{
    modulus m = {.minus_q_inverse = (limb_lanes){0} + ring->minus_q_inverse};
    memcpy(m.q, ring->modulus, limbs * sizeof *m.q);
    return m;
}

/* a * b / R, with every limb but the signed top one in [0, 2^26). AVX2 cannot shift signed words,
 * so each column starts from a bias that makes it positive, and that its carry cancels. */
INLINE void montgomery(size_t limbs, limb_lanes *out, const limb_lanes *a, const limb_lanes *b,
                       const modulus *m)
{
    const uint64_t bias = (uint64_t)1 << 62;
    limb_lanes column[2 * MAX_LIMBS];
    UNROLL
    for (size_t k = 0; k < 2 * limbs; k++)
        column[k] =
            (limb_lanes){0} + ((k < 2 * limbs - 1 ? bias : 0) - (k ? bias >> LIMB_BITS : 0));
    UNROLL
    for (size_t i = 0; i < limbs; i++) {
        UNROLL
        for (size_t j = 0; j < limbs; j++)
            column[i + j] += mul_limbs(a[i], b[j]);
        limb_lanes quotient = mul_limbs(column[i], m->minus_q_inverse) & LIMB_MASK;
        UNROLL
        for (size_t j = 0; j < limbs; j++)
            column[i + j] += mul_limbs(quotient, m->q[j]);
        column[i + 1] += column[i] >> LIMB_BITS;
    }
    UNROLL
    for (size_t k = limbs; k < 2 * limbs - 1; k++) {
        column[k + 1] += column[k] >> LIMB_BITS;
        out[k - limbs] = column[k] & LIMB_MASK;
    }
    out[limbs - 1] = column[2 * limbs - 1];
}

/* One level, on blocks of 2 * half groups. Twiddles advance by block or else within a block. */
INLINE void butterflies(size_t limbs, const wide_ring *ring, limb_lanes *f,
                        const limb_lanes *twiddles, size_t half, bool by_block)
{
    modulus m = modulus_of(ring, limbs);
    unsigned log_half = (unsigned)__builtin_ctzll(half);
    for (size_t i = 0; i < ring->n / LANES / 2; i++) {
        size_t within_block = i & (half - 1);
        limb_lanes *x = f + (2 * i - within_block) * limbs, *y = x + half * limbs, t[MAX_LIMBS];
        montgomery(limbs, t, y, twiddles + (by_block ? i >> log_half : within_block) * limbs, &m);
        UNROLL
        for (size_t k = 0; k < limbs; k++) {
            y[k] = x[k] - t[k];
            x[k] += t[k];
        }
    }
}

static void level(const wide_ring *ring, uint64_t *f, const uint64_t *table, size_t first_twiddle,
                  size_t half, bool by_block)
{
    const limb_lanes *twiddles = (const limb_lanes *)table + first_twiddle * ring->limbs;
    WITH_LIMBS(butterflies, ring, (limb_lanes *)f, twiddles, half, by_block);
}

/* Coefficient l * groups + j of the natural order is lane l of group j in the transposed one. */
static void transpose(const wide_ring *ring, uint64_t *out, const uint64_t *f, bool to_natural)
{
    size_t limbs = ring->limbs, part = ring->n / LANES * limbs;
    for (size_t start = 0; start < part; start += LANES * limbs) {
        for (size_t k = 0; k < limbs; k++) {
            size_t natural = start + k * LANES, transposed = (start + k) * LANES;
            size_t from = to_natural ? LANES * limbs : part, to = to_natural ? part : LANES * limbs;
            limb_lanes rows[LANES];
            UNROLL
            for (size_t l = 0; l < LANES; l++)
                rows[l] = *(const limb_lanes *)(f + (to_natural ? transposed : natural) + l * from);
            transpose_limbs(rows);
            UNROLL
            for (size_t l = 0; l < LANES; l++)
                *(limb_lanes *)(out + (to_natural ? natural : transposed) + l * to) = rows[l];
        }
    }
}

INLINE void split(size_t limbs, uint64_t *restrict out, const int128 *restrict values, size_t count)
{
    for (size_t i = 0; i < count; i += LANES, out += limbs * LANES) {
        for (size_t l = 0; l < LANES; l++) {
            UNROLL
            for (size_t k = 0; k < limbs; k++)
                out[k * LANES + l] = (uint64_t)(values[i + l] >> k * LIMB_BITS) &
                                     (k < limbs - 1 ? LIMB_MASK : UINT64_MAX);
        }
    }
}

void KERNEL(wide_load)(const wide_ring *ring, uint64_t *out, const int128 *values, size_t count)
{
    WITH_LIMBS(split, out, values, count);
}

void KERNEL(wide_ntt)(const wide_ring *ring, uint64_t *out, uint64_t *f)
{
    size_t groups = ring->n / LANES;
    for (size_t blocks = 1, half = groups / 2; blocks < LANES; blocks *= 2, half /= 2)
        level(ring, f, ring->forward[0], blocks, half, true);
    transpose(ring, out, f, false);
    for (size_t blocks = 1, half = groups / 2; half; blocks *= 2, half /= 2)
        level(ring, out, ring->forward[1], blocks, half, true);
}

INLINE void untwist(size_t limbs, const wide_ring *ring, int128 *out, const limb_lanes *f)
{
    modulus m = modulus_of(ring, limbs);
    for (size_t i = 0; i < ring->n / LANES; i++) {
        limb_lanes t[MAX_LIMBS];
        uint64_t words[MAX_LIMBS][LANES];
        montgomery(limbs, t, f + i * limbs, (const limb_lanes *)ring->twists + i * limbs, &m);
        memcpy(words, t, limbs * sizeof *t);
        for (size_t l = 0; l < LANES; l++) {
            uint128 value = (uint128)(int64_t)words[limbs - 1][l] << (limbs - 1) * LIMB_BITS;
            UNROLL
            for (size_t k = 0; k < limbs - 1; k++)
                value |= (uint128)words[k][l] << k * LIMB_BITS;
            *out++ = (int128)value;
        }
    }
}

void KERNEL(wide_inverse_ntt)(const wide_ring *ring, int128 *out, uint64_t *f, uint64_t *scratch)
{
    size_t groups = ring->n / LANES;
    for (size_t half = 1; half < groups; half *= 2)
        level(ring, f, ring->inverse[0], half, half, false);
    transpose(ring, scratch, f, true);
    for (size_t half = groups / LANES; half < groups; half *= 2)
        level(ring, scratch, ring->inverse[1], half, half, false);
    WITH_LIMBS(untwist, ring, out, (const limb_lanes *)scratch);
}

INLINE void products(size_t limbs, const wide_ring *ring, limb_lanes *out, const limb_lanes *a,
                     const limb_lanes *b, const limb_lanes *addend)
{
    modulus m = modulus_of(ring, limbs);
    for (size_t i = 0; i < ring->n / LANES * limbs; i += limbs) {
        limb_lanes t[MAX_LIMBS];
        montgomery(limbs, t, a + i, b + i, &m);
        UNROLL
        for (size_t k = 0; k < limbs; k++) {
            if (addend)
                t[k] += addend[i + k];
            out[i + k] = t[k];
        }
    }
}

void KERNEL(wide_multiply)(const wide_ring *ring, uint64_t *out, const uint64_t *a,
                           const uint64_t *b, const uint64_t *addend)
{
    WITH_LIMBS(products, ring, (limb_lanes *)out, (const limb_lanes *)a, (const limb_lanes *)b,
               (const limb_lanes *)addend);
}

/* In (-q, 2q) only 0 and q are multiples of q, and a product's limbs are unique. */
bool KERNEL(wide_multiplier)(const wide_ring *ring, uint64_t *out, const uint64_t *f)
{
    KERNEL(wide_multiply)(ring, out, f, ring->r_squared, NULL);
    const limb_lanes *x = (const limb_lanes *)out, *q = (const limb_lanes *)ring->modulus;
    limb_lanes all_differ = ~(limb_lanes){0};
    for (size_t i = 0; i < ring->n / LANES; i++) {
        limb_lanes from_zero = {0}, from_q = {0};
        for (size_t k = 0; k < ring->limbs; k++, x++) {
            from_zero |= *x;
            from_q |= *x ^ q[k];
        }
        all_differ &= (from_zero | -from_zero) & (from_q | -from_q);
    }
    uint64_t words[LANES], all = UINT64_MAX;
    memcpy(words, &all_differ, sizeof words);
    for (size_t l = 0; l < LANES; l++)
        all &= words[l];
    return all >> 63;
}
