/* Fields of any width. Eight values fill `bits` bytes, and one block handles eight values. */
#include "binomial.h"
#include "kernels.h"
#include "simd.h"

/* A vector's loads or stores reach this far from its first byte. */
INLINE size_t reach(unsigned bits)
{
    return (BLOCKS - 1) * bits + 16;
}

/* A field starts 1 to 8 bits into some byte and ends at most two bytes later. Multiplying by
 * 2^(16 - shift) gives a right shift in the high half and a left shift in the low half. */
typedef struct {
    lanes16 first_bytes, third_byte, multiplier, mask;
    size_t bits;
} field_reader;

INLINE field_reader reader_for(unsigned bits)
{
    lanes16 offset =
        EACH_BLOCK(0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0) * (uint16_t)bits + 7;
    lanes16 second = offset >> 3; /* the first field's first byte is -1, which shuffles to 0 */
    lanes16 powers = EACH_BLOCK(128, 64, 32, 16, 8, 4, 2, 1);
    return (field_reader){
        .first_bytes = ((second - 1) & 0xff) | second << 8,
        .third_byte = (second + 1) | 0x8000,
        .multiplier = shuffle_bytes(powers, (offset & 7) << 8 | 0x80),
        .mask = splat16((uint16_t)((1u << bits) - 1)),
        .bits = bits,
    };
}

INLINE lanes16 read_fields(const uint8_t *bytes, field_reader reader)
{
    lanes16 x = load_blocks(bytes, reader.bits);
    lanes16 low = mul_high(shuffle_bytes(x, reader.first_bytes), reader.multiplier);
    lanes16 high = mul_low(shuffle_bytes(x, reader.third_byte), reader.multiplier);
    return (low | high) & reader.mask;
}

/* Near the end, each block loads the 16 bytes that end with its own, so as not to overrun. */
void KERNEL(unpack)(uint16_t *out, const uint8_t *bytes, size_t count, unsigned bits)
{
    if (bits == 16) {
        memcpy(out, bytes, 2 * count);
        return;
    }
    field_reader reader = reader_for(bits);
    size_t step = BLOCKS * bits, size = count / LANES16 * step, done = 0, back = 16 - bits;
    for (; done + reach(bits) <= size; done += step, out += LANES16, count -= LANES16)
        store16(out, read_fields(bytes + done, reader));
    reader.first_bytes = (lanes16)((lanes8)reader.first_bytes + (uint8_t)back);
    reader.third_byte += (uint16_t)back;
    for (; done < size && done >= back; done += step, out += LANES16, count -= LANES16)
        store16(out, read_fields(bytes + (done - back), reader));
    if (count)
        pql_portable_unpack(out, bytes + done, count, bits);
}

/* Closes the gaps between values within 32, 64 and then 128 bits. The second 64-bit lane goes
 * to byte bits / 2, and for odd widths starts half a byte in. */
INLINE void write_fields(uint8_t *out, lanes16 x, unsigned bits, bool is_15)
{
    lanes64 second = (lanes64)EACH_BLOCK([8] = 255, 255, 255, 255, 255, 255, 255, 255);
    lanes64 nibble = second & 4 * (bits % 2), gap = (lanes64){0} + (32 - 2 * bits);
    lanes8 order = (lanes8)EACH_BLOCK(8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7);
    order = (order - (uint8_t)(bits / 2)) & 15;

    if (is_15) { /* 2^15 is no signed multiplier, and the gap is narrower than a nibble */
        x = (lanes16)(((lanes32)x & 0xffff) | (lanes32)x >> 16 << 15);
        x = APPLY(sllv_epi64, APPLY(srlv_epi64, APPLY(sllv_epi32, x, gap), gap), nibble);
    } else {
        x = APPLY(madd_epi16, x, (lanes32){0} + (1u << 16 << bits | 1));
        x = APPLY(srlv_epi64, APPLY(sllv_epi32, x, gap), gap - nibble);
    }
    lanes16 moved = shuffle_bytes(x & (lanes16)second, (lanes16)order);
    store_blocks(out, bits, (x & ~(lanes16)second) | moved);
}

INLINE void pack(uint8_t *out, const uint16_t *values, size_t count, unsigned bits, bool is_15)
{
    size_t step = BLOCKS * bits, size = count / LANES16 * step;
    for (; size >= reach(bits); size -= step, out += step, values += LANES16)
        write_fields(out, load16(values), bits, is_15);
    uint8_t padded[2 * VECTOR_SIZE];
    for (size_t done = 0; done < size; done += step, values += LANES16)
        write_fields(padded + done, load16(values), bits, is_15);
    memcpy(out, padded, size);
    if (count % LANES16)
        pql_portable_pack(out + size, values, count % LANES16, bits);
}

void KERNEL(pack)(uint8_t *out, const uint16_t *values, size_t count, unsigned bits)
{
    if (bits == 16)
        memcpy(out, values, 2 * count);
    else if (bits == 15)
        pack(out, values, count, 15, true);
    else
        pack(out, values, count, bits, false);
}

/* The table is a register, so no address depends on x. */
INLINE lanes16 ones_in_bytes(lanes16 x)
{
    lanes16 table = EACH_BLOCK(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    return shuffle_bytes(table, x & 0x0f0f) + shuffle_bytes(table, x >> 4 & 0x0f0f);
}

INLINE lanes16 ones_in_lanes(lanes16 x)
{
    return APPLY(maddubs_epi16, ones_in_bytes(x), splat16(0x0101));
}

/* k <= 8: a lane holds a sample. With its second half flipped, its ones exceed it by k. */
INLINE lanes16 narrow_samples(const uint8_t *stream, unsigned k, field_reader reader)
{
    lanes16 flip = splat16((uint16_t)(((1u << k) - 1) << k));
    return ones_in_lanes(read_fields(stream, reader) ^ flip) - (uint16_t)k;
}

/* k <= 16: a lane holds half of a sample. */
INLINE lanes16 medium_samples(const uint8_t *stream, unsigned k, field_reader reader)
{
    lanes16 halves[2], signs = (lanes16)((lanes32){0} + 0xffff0001);
    UNROLL
    for (size_t h = 0; h < 2; h++) {
        const uint8_t *bytes = stream + h * BLOCKS * k;
        lanes16 fields = k == 16 ? load16(bytes) : read_fields(bytes, reader);
        halves[h] = APPLY(madd_epi16, ones_in_lanes(fields), signs);
    }
    return narrow(halves[0], halves[1]);
}

/* Any k: a 64-bit lane holds one window of a sample. Four samples fill k bytes, so lane l of
 * vector j takes sample 4l + j, and all its lanes need the same shift. */
INLINE lanes16 wide_samples(const uint8_t *stream, unsigned k)
{
    lanes16 ones = {0};
    for (unsigned start = 0; start < 2 * k; start += WINDOW_BITS) {
        binomial_window window = window_at(start, k);
        UNROLL
        for (unsigned j = 0; j < 4; j++) {
            size_t bit = start + 2 * k * j;
            lanes64 x = {0};
            UNROLL
            for (size_t l = 0; l < LANES64; l++)
                x[l] = load64(stream + l * k + bit / 8);
            x = ((x >> bit % 8) ^ window.flip) & window.mask;
            x = (lanes64)APPLY(sad_epu8, ones_in_bytes((lanes16)x), splat16(0));
            ones += (lanes16)(x << 16 * j);
        }
    }
    return ones - (uint16_t)k;
}

INLINE void store_samples(uint16_t *out, lanes16 samples, uint16_t q)
{
    store16(out, samples + ((lanes16)SIMD(srai_epi16)((vector)samples, 15) & q));
}

void KERNEL(binomial)(uint16_t *out, const uint8_t *stream, size_t count, unsigned k, uint16_t q)
{
    const uint16_t *end = out + count / LANES16 * LANES16;
    size_t step = 2 * k * BLOCKS;
    field_reader reader = reader_for(k <= 8 ? 2 * k : (unsigned)smaller(k, 16));
    if (k <= 8)
        for (; out < end; out += LANES16, stream += step)
            store_samples(out, narrow_samples(stream, k, reader), q);
    else if (k <= 16)
        for (; out < end; out += LANES16, stream += step)
            store_samples(out, medium_samples(stream, k, reader), q);
    else
        for (; out < end; out += LANES16, stream += step)
            store_samples(out, wide_samples(stream, k), q);
    if (count % LANES16)
        pql_portable_binomial(out, stream, count % LANES16, k, q);
}

/* Byte j of entry `kept` is twice the position of the j-th one in `kept`. */
#define SLOT(kept, lane)                                                                           \
    ((uint64_t)((kept) >> (lane) & 1) * 2 * (lane)                                                 \
     << 8 * __builtin_popcount((kept) & ((1 << (lane)) - 1)))
#define ENTRY(k)                                                                                   \
    (SLOT(k, 1) | SLOT(k, 2) | SLOT(k, 3) | SLOT(k, 4) | SLOT(k, 5) | SLOT(k, 6) | SLOT(k, 7))
#define ENTRIES4(k) ENTRY(k), ENTRY(k + 1), ENTRY(k + 2), ENTRY(k + 3)
#define ENTRIES16(k) ENTRIES4(k), ENTRIES4(k + 4), ENTRIES4(k + 8), ENTRIES4(k + 12)
#define ENTRIES64(k) ENTRIES16(k), ENTRIES16(k + 16), ENTRIES16(k + 32), ENTRIES16(k + 48)
static const uint64_t COMPACT[256] = {ENTRIES64(0), ENTRIES64(64), ENTRIES64(128), ENTRIES64(192)};

size_t KERNEL(keep_below)(uint16_t *out, const uint16_t *values, size_t count, uint16_t mask,
                          uint16_t bound)
{
    uint16_t *next = out;
    for (size_t i = 0; i < count; i += LANES16) {
        lanes16 x = load16(values + i) & mask;
        uint32_t below = bits_below(x, splat16(bound));
        if (count - i < LANES16)
            below &= (1u << (count - i)) - 1;
        UNROLL
        for (size_t b = 0; b < BLOCKS; b++, below >>= 8) {
            __m128i low = _mm_loadl_epi64((const __m128i *)&COMPACT[below & 0xff]);
            __m128i order = _mm_add_epi16(_mm_unpacklo_epi8(low, low), _mm_set1_epi16(0x0100));
            store_block(next, _mm_shuffle_epi8(block_of(x, b), order));
            next += __builtin_popcount(below & 0xff);
        }
    }
    return (size_t)(next - out);
}
