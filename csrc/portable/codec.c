#include "binomial.h"
#include "kernels.h"

/* Eight values fill `bits` bytes, in two 64-bit words of four values each. */

INLINE void pack_eight(uint8_t *out, const uint16_t *values, unsigned bits)
{
    uint64_t low = 0, high = 0;
    UNROLL
    for (unsigned i = 0; i < 4; i++) {
        low |= (uint64_t)values[i] << i * bits;
        high |= (uint64_t)values[4 + i] << i * bits;
    }
    store64(out, low);
    store64(out + bits / 2, bits % 2 ? high << 4 | low >> 8 * (bits / 2) : high);
}

INLINE void unpack_eight(uint16_t *out, const uint8_t *bytes, unsigned bits)
{
    uint64_t low = load64(bytes), high = load64(bytes + bits / 2) >> 4 * (bits % 2);
    uint32_t mask = (1u << bits) - 1;
    UNROLL
    for (unsigned i = 0; i < 4; i++) {
        out[i] = (uint16_t)(low >> i * bits & mask);
        out[4 + i] = (uint16_t)(high >> i * bits & mask);
    }
}

/* A group touches up to 16 bytes, so those near the end go through a padded copy. */

void KERNEL(pack)(uint8_t *out, const uint16_t *values, size_t count, unsigned bits)
{
    size_t size = (count * bits + 7) / 8, i = 0;
    for (; size >= 16; size -= bits, out += bits, i += 8)
        pack_eight(out, values + i, bits);
    uint8_t padded[32];
    for (uint8_t *next = padded; i < count; next += bits, i += 8) {
        uint16_t group[8] = {0};
        memcpy(group, values + i, smaller(8, count - i) * sizeof *group);
        pack_eight(next, group, bits);
    }
    memcpy(out, padded, size);
}

void KERNEL(unpack)(uint16_t *out, const uint8_t *bytes, size_t count, unsigned bits)
{
    size_t size = (count * bits + 7) / 8, i = 0;
    for (; size >= 16 && i + 8 <= count; size -= bits, bytes += bits, i += 8)
        unpack_eight(out + i, bytes, bits);
    uint8_t padded[32] = {0};
    memcpy(padded, bytes, size);
    for (const uint8_t *next = padded; i < count; next += bits, i += 8) {
        uint16_t group[8];
        unpack_eight(group, next, bits);
        memcpy(out + i, group, smaller(8, count - i) * sizeof *group);
    }
}

/* The compiler's own popcount may index a table. */
INLINE uint32_t count_ones(uint64_t x)
{
    x -= x >> 1 & 0x5555555555555555;
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    return (uint32_t)(((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

/* A sample is the ones among its 2k bits once the second half is flipped, minus k. */
void KERNEL(binomial)(uint16_t *out, const uint8_t *stream, size_t count, unsigned k, uint16_t q)
{
    for (size_t i = 0; i < count; i++)
        out[i] = (uint16_t)-k;
    for (unsigned start = 0; start < 2 * k; start += WINDOW_BITS) {
        binomial_window window = window_at(start, k);
        for (size_t i = 0, bit = start; i < count; i++, bit += 2 * k) {
            uint64_t bits = load64(stream + bit / 8) >> bit % 8;
            out[i] += (uint16_t)count_ones((bits ^ window.flip) & window.mask);
        }
    }
    for (size_t i = 0; i < count; i++)
        out[i] += q & (uint16_t)((int16_t)out[i] >> 15);
}

size_t KERNEL(keep_below)(uint16_t *out, const uint16_t *values, size_t count, uint16_t mask,
                          uint16_t bound)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        out[kept] = values[i] & mask;
        kept += (values[i] & mask) < bound;
    }
    return kept;
}
