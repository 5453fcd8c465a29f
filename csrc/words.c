/* Fields of up to 32 bits. The schemes that have them spend their time elsewhere. */
#include "kernels.h"

void pql_pack32(uint8_t *out, const uint32_t *values, size_t count, unsigned bits)
{
    const uint8_t *end = out + (count * bits + 7) / 8;
    uint64_t pending = 0;
    unsigned filled = 0;
    for (size_t i = 0; i < count; i++) {
        pending |= (uint64_t)values[i] << filled;
        filled += bits;
        if (end - out >= 8) {
            store64(out, pending);
            out += filled / 8;
            pending >>= filled & ~7u;
            filled %= 8;
        }
        for (; filled >= 8; filled -= 8, pending >>= 8)
            *out++ = (uint8_t)pending;
    }
    if (filled)
        *out = (uint8_t)pending;
}

void pql_unpack32(uint32_t *out, const uint8_t *bytes, size_t count, unsigned bits)
{
    size_t size = (count * bits + 7) / 8, i = 0, bit = 0;
    uint64_t mask = ((uint64_t)1 << bits) - 1;
    for (; i < count && bit / 8 + 8 <= size; i++, bit += bits)
        out[i] = (uint32_t)(load64(bytes + bit / 8) >> bit % 8 & mask);
    uint8_t padded[16] = {0};
    memcpy(padded, bytes + bit / 8, smaller(8, size - bit / 8));
    for (bit %= 8; i < count; i++, bit += bits)
        out[i] = (uint32_t)(load64(padded + bit / 8) >> bit % 8 & mask);
}
