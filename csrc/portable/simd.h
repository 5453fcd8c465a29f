/* The lane types and operations that csrc/shared needs, for any processor.
 *
 * A lanes16 is one value, and the compiler vectorises the loops around it. The wider types are
 * generic 128-bit vectors, which become SSE2, NEON or plain integers. */
#ifndef PQL_SIMD_H
#define PQL_SIMD_H

#include "support.h"

enum { VECTOR_SIZE = 16, LANES16 = 1, LANES32 = 4, LANES64 = 2, LEAST_RING_SIZE = 2 };

typedef uint16_t lanes16;
typedef uint32_t lanes32 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t lanes64 __attribute__((vector_size(VECTOR_SIZE)));

INLINE lanes16 splat16(uint16_t x)
{
    return x;
}

INLINE lanes16 load16(const uint16_t *source)
{
    return *source;
}

INLINE void store16(uint16_t *target, lanes16 x)
{
    *target = x;
}

INLINE lanes16 mul_low(lanes16 a, lanes16 b)
{
    return (lanes16)((uint32_t)a * b);
}

INLINE lanes16 mul_high(lanes16 a, lanes16 b)
{
    return (lanes16)((uint32_t)a * b >> 16);
}

INLINE lanes16 mul_high_signed(lanes16 a, lanes16 b)
{
    return (lanes16)((int16_t)a * (int16_t)b >> 16);
}

/* round(a * b / 2^15), for signed a and 0 <= b < 2^14. */
INLINE lanes16 mul_round_signed(lanes16 a, lanes16 b)
{
    return (lanes16)((int16_t)(mul_high_signed(a, (lanes16)(4 * b)) + (a & -(b >> 13)) + 1) >> 1);
}

/* x where a < b, and 0 elsewhere. */
INLINE lanes16 where_below(lanes16 a, lanes16 b, lanes16 x)
{
    lanes16 borrow = (lanes16)((~a & b) | (~(a ^ b) & (a - b)));
    return x & (lanes16)((int16_t)borrow >> 15);
}

/* a + q where a is negative, and a elsewhere. -q <= a < q <= 2^15. */
INLINE lanes16 lift_negative(lanes16 a, lanes16 q)
{
    return a + (q & (lanes16)((int16_t)a >> 15));
}

INLINE lanes32 rotate32(lanes32 x, unsigned count)
{
    return x << count | x >> (32 - count);
}

INLINE lanes64 rotate64(lanes64 x, unsigned count)
{
    return x << count | x >> (64 - count);
}

#if defined(__aarch64__) && defined(__ARM_NEON)
#include <arm_neon.h>
#define PQL_BYTE_LOOKUP

typedef uint8_t lanes8 __attribute__((vector_size(VECTOR_SIZE)));

/* Prepares offsets for any number of lookups. */
INLINE lanes8 lookup_order(lanes8 offsets)
{
    return offsets;
}

/* table[offset] where the offset is below 16, and 0 elsewhere. No address depends on it. */
INLINE lanes8 lookup(const uint8_t *table, lanes8 order)
{
    return (lanes8)vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)order);
}
#endif

/* The limbs of wide numbers, in two's complement. SSE2 has no signed product for them. */
enum { LOG_LIMB_LANES = 0 };
typedef uint64_t limb_lanes;

/* The product of the signed low halves. */
INLINE limb_lanes mul_limbs(limb_lanes a, limb_lanes b)
{
    return (uint64_t)((int64_t)(int32_t)a * (int32_t)b);
}

/* Transposes as many rows as there are lanes. */
INLINE void transpose_limbs(limb_lanes *rows)
{
    (void)rows;
}

/* Writes lane l of words[0..3], little-endian, at out + l * stride. */
INLINE void store_columns(uint8_t *out, size_t stride, const lanes32 *words)
{
    UNROLL
    for (size_t l = 0; l < LANES32; l++) {
        store64(out + l * stride, words[0][l] | (uint64_t)words[1][l] << 32);
        store64(out + l * stride + 8, words[2][l] | (uint64_t)words[3][l] << 32);
    }
}

#endif
