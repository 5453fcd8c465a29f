/* The only code that depends on the vector width: PQL_VECTOR_BITS is 256 or 512.
 *
 * A block is 128 bits. Most x86 shuffles act on each block alone, which makes them the same at
 * both widths. portable/simd.h documents the operations that the two files have in common. */
#ifndef PQL_SIMD_H
#define PQL_SIMD_H

#include <immintrin.h>

#include "support.h"

enum {
    VECTOR_SIZE = PQL_VECTOR_BITS / 8,
    BLOCKS = VECTOR_SIZE / 16,
    LANES16 = VECTOR_SIZE / 2,
    LANES32 = VECTOR_SIZE / 4,
    LANES64 = VECTOR_SIZE / 8,
    LEAST_RING_SIZE = 4 * LANES16,
};

typedef uint8_t lanes8 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint16_t lanes16 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint32_t lanes32 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint64_t lanes64 __attribute__((vector_size(VECTOR_SIZE)));
typedef uint16_t unaligned16 __attribute__((vector_size(VECTOR_SIZE), aligned(1), may_alias));

#if PQL_VECTOR_BITS == 256
typedef __m256i vector;
#define SIMD(name) _mm256_##name
#else
typedef __m512i vector;
#define SIMD(name) _mm512_##name
#endif

/* A two-operand intrinsic, with the result as 16-bit lanes. */
#define APPLY(name, a, b) ((lanes16)SIMD(name)((vector)(a), (vector)(b)))

INLINE __m128i load_block(const void *source)
{
    return _mm_loadu_si128((const __m128i *)source);
}

INLINE void store_block(void *target, __m128i block)
{
    _mm_storeu_si128((__m128i *)target, block);
}

#if PQL_VECTOR_BITS == 256

enum { BLOCK_LEVELS = 1 };

INLINE lanes16 broadcast_block(const uint8_t *source)
{
    return (lanes16)_mm256_broadcastsi128_si256(load_block(source));
}

/* Block b comes from source + b * stride. */
INLINE lanes16 load_blocks(const uint8_t *source, size_t stride)
{
    return (lanes16)_mm256_inserti128_si256(_mm256_castsi128_si256(load_block(source)),
                                            load_block(source + stride), 1);
}

INLINE __m128i block_of(lanes16 x, size_t b)
{
    return b ? _mm256_extracti128_si256((vector)x, 1) : _mm256_castsi256_si128((vector)x);
}

/* Transposes runs of BLOCKS / 2^(level + 1) blocks: the odd runs of a swap with the even runs
 * of b. */
INLINE void swap_blocks(lanes16 *a, lanes16 *b, unsigned level)
{
    (void)level;
    vector x = (vector)*a, y = (vector)*b;
    *a = (lanes16)_mm256_permute2x128_si256(x, y, 0x20);
    *b = (lanes16)_mm256_permute2x128_si256(x, y, 0x31);
}

INLINE lanes16 where_below(lanes16 a, lanes16 b, lanes16 x)
{
    return ~APPLY(cmpeq_epi16, APPLY(max_epu16, a, b), a) & x;
}

/* Bit l is set where a[l] < b[l]. */
INLINE uint32_t bits_below(lanes16 a, lanes16 b)
{
    lanes16 at_least = APPLY(cmpeq_epi16, APPLY(max_epu16, a, b), a);
    uint32_t bits = ~(uint32_t)_mm256_movemask_epi8((vector)APPLY(packs_epi16, at_least, at_least));
    return bits >> 8 & 0xffff;
}

/* The even lanes of a with the odd lanes of b. */
INLINE lanes16 blend_odd(lanes16 a, lanes16 b)
{
    return (lanes16)_mm256_blend_epi16((vector)a, (vector)b, 0xaa);
}

/* The signed 32-bit lanes of a, then those of b, saturated to 16 bits. */
INLINE lanes16 narrow(lanes16 a, lanes16 b)
{
    return (lanes16)_mm256_permute4x64_epi64((vector)APPLY(packs_epi32, a, b), 0xd8);
}

#else

enum { BLOCK_LEVELS = 2 };

INLINE lanes16 broadcast_block(const uint8_t *source)
{
    return (lanes16)_mm512_broadcast_i32x4(load_block(source));
}

INLINE lanes16 load_blocks(const uint8_t *source, size_t stride)
{
    vector x = _mm512_broadcast_i32x4(load_block(source));
    x = _mm512_inserti32x4(x, load_block(source + stride), 1);
    x = _mm512_inserti32x4(x, load_block(source + 2 * stride), 2);
    return (lanes16)_mm512_inserti32x4(x, load_block(source + 3 * stride), 3);
}

INLINE __m128i block_of(lanes16 x, size_t b)
{
    return b == 0   ? _mm512_castsi512_si128((vector)x)
           : b == 1 ? _mm512_extracti32x4_epi32((vector)x, 1)
           : b == 2 ? _mm512_extracti32x4_epi32((vector)x, 2)
                    : _mm512_extracti32x4_epi32((vector)x, 3);
}

INLINE void swap_blocks(lanes16 *a, lanes16 *b, unsigned level)
{
    const lanes64 halves = {0, 1, 2, 3, 8, 9, 10, 11}, quarters = {0, 1, 8, 9, 4, 5, 12, 13};
    lanes64 even = level ? quarters : halves, odd = level ? quarters + 2 : halves + 4;
    vector x = (vector)*a, y = (vector)*b;
    *a = (lanes16)_mm512_permutex2var_epi64(x, (vector)even, y);
    *b = (lanes16)_mm512_permutex2var_epi64(x, (vector)odd, y);
}

INLINE uint32_t bits_below(lanes16 a, lanes16 b)
{
    return ~(uint32_t)_mm512_cmpge_epu16_mask((vector)a, (vector)b);
}

INLINE lanes16 where_below(lanes16 a, lanes16 b, lanes16 x)
{
    return (lanes16)_mm512_maskz_mov_epi16(bits_below(a, b), (vector)x);
}

INLINE lanes16 blend_odd(lanes16 a, lanes16 b)
{
    return (lanes16)_mm512_mask_blend_epi16(0xaaaaaaaa, (vector)a, (vector)b);
}

INLINE lanes16 narrow(lanes16 a, lanes16 b)
{
    const lanes64 order = {0, 2, 4, 6, 1, 3, 5, 7};
    return APPLY(permutexvar_epi64, order, APPLY(packs_epi32, a, b));
}

#endif

INLINE lanes16 splat16(uint16_t x)
{
    return (lanes16){0} + x;
}

INLINE lanes16 load16(const void *source)
{
    return *(const unaligned16 *)source;
}

INLINE void store16(uint16_t *target, lanes16 x)
{
    *(unaligned16 *)target = x;
}

/* Block b goes to target + b * stride, in rising order, so that later blocks may overlap. */
INLINE void store_blocks(uint8_t *target, size_t stride, lanes16 x)
{
    UNROLL
    for (size_t b = 0; b < BLOCKS; b++)
        store_block(target + b * stride, block_of(x, b));
}

/* The same 16 bytes in every block. */
#define EACH_BLOCK(...) load_blocks((const uint8_t[16]){__VA_ARGS__}, 0)

/* Within each block, byte i becomes byte order[i] % 16, or 0 if order[i] >= 128. */
INLINE lanes16 shuffle_bytes(lanes16 x, lanes16 order)
{
    return APPLY(shuffle_epi8, x, order);
}

#define PQL_BYTE_LOOKUP

/* An offset from 16 on gets its top bit set, which shuffles to 0. */
INLINE lanes8 lookup_order(lanes8 offsets)
{
    return (lanes8)APPLY(adds_epu8, offsets, splat16(0x7070));
}

INLINE lanes8 lookup(const uint8_t *table, lanes8 order)
{
    return (lanes8)shuffle_bytes(broadcast_block(table), (lanes16)order);
}

/* Within each block, interleaves a and b: their low halves go to a, their high halves to b. */
INLINE void zip(lanes16 *a, lanes16 *b)
{
    lanes16 low = APPLY(unpacklo_epi16, *a, *b);
    *b = APPLY(unpackhi_epi16, *a, *b);
    *a = low;
}

INLINE lanes16 swap_neighbours(lanes16 x)
{
    return shuffle_bytes(x, EACH_BLOCK(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13));
}

INLINE lanes16 mul_low(lanes16 a, lanes16 b)
{
    return APPLY(mullo_epi16, a, b);
}

INLINE lanes16 mul_high(lanes16 a, lanes16 b)
{
    return APPLY(mulhi_epu16, a, b);
}

INLINE lanes16 mul_high_signed(lanes16 a, lanes16 b)
{
    return APPLY(mulhi_epi16, a, b);
}

INLINE lanes16 mul_round_signed(lanes16 a, lanes16 b)
{
    return APPLY(mulhrs_epi16, a, b);
}

INLINE lanes16 lift_negative(lanes16 a, lanes16 q)
{
    return APPLY(min_epu16, a, a + q);
}

/* AVX-512 has rotations, which compilers find. AVX2 shuffles bytes where it can. */
INLINE lanes32 rotate32(lanes32 x, unsigned count)
{
    if (PQL_VECTOR_BITS == 256 && count == 16)
        return (lanes32)swap_neighbours((lanes16)x);
    if (PQL_VECTOR_BITS == 256 && count == 8)
        return (lanes32)shuffle_bytes(
            (lanes16)x, EACH_BLOCK(3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14));
    return x << count | x >> (32 - count);
}

INLINE lanes64 rotate64(lanes64 x, unsigned count)
{
    if (PQL_VECTOR_BITS == 256 && count == 8)
        return (lanes64)shuffle_bytes(
            (lanes16)x, EACH_BLOCK(7, 0, 1, 2, 3, 4, 5, 6, 15, 8, 9, 10, 11, 12, 13, 14));
    if (PQL_VECTOR_BITS == 256 && count == 56)
        return (lanes64)shuffle_bytes(
            (lanes16)x, EACH_BLOCK(1, 2, 3, 4, 5, 6, 7, 0, 9, 10, 11, 12, 13, 14, 15, 8));
    return x << count | x >> (64 - count);
}

enum { LOG_LIMB_LANES = BLOCK_LEVELS + 1 };
typedef uint64_t limb_lanes __attribute__((vector_size(VECTOR_SIZE), may_alias));

INLINE limb_lanes mul_limbs(limb_lanes a, limb_lanes b)
{
    return (limb_lanes)APPLY(mul_epi32, a, b);
}

INLINE void transpose_limbs(limb_lanes *rows)
{
    UNROLL
    for (unsigned level = 0; level < LOG_LIMB_LANES; level++) {
        size_t distance = LANES64 / 2 >> level;
        UNROLL
        for (size_t i = 0; i < LANES64; i++) {
            if (i & distance)
                continue;
            lanes16 a = (lanes16)rows[i], b = (lanes16)rows[i + distance];
            if (level < BLOCK_LEVELS)
                swap_blocks(&a, &b, level);
            rows[i] = (limb_lanes)(level < BLOCK_LEVELS ? a : APPLY(unpacklo_epi64, a, b));
            rows[i + distance] =
                (limb_lanes)(level < BLOCK_LEVELS ? b : APPLY(unpackhi_epi64, a, b));
        }
    }
}

INLINE void store_columns(uint8_t *out, size_t stride, const lanes32 *words)
{
    lanes16 low01 = APPLY(unpacklo_epi32, words[0], words[1]);
    lanes16 low23 = APPLY(unpacklo_epi32, words[2], words[3]);
    lanes16 high01 = APPLY(unpackhi_epi32, words[0], words[1]);
    lanes16 high23 = APPLY(unpackhi_epi32, words[2], words[3]);
    store_blocks(out, 4 * stride, APPLY(unpacklo_epi64, low01, low23));
    store_blocks(out + stride, 4 * stride, APPLY(unpackhi_epi64, low01, low23));
    store_blocks(out + 2 * stride, 4 * stride, APPLY(unpacklo_epi64, high01, high23));
    store_blocks(out + 3 * stride, 4 * stride, APPLY(unpackhi_epi64, high01, high23));
}

#endif
