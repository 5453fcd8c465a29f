/* Plain loops, which the compiler vectorises for each backend. */
#include "kernels.h"
#include "simd.h"

bool KERNEL(all_below)(const uint16_t *values, size_t count, uint16_t bound)
{
    uint16_t borrows = UINT16_MAX;
    for (size_t i = 0; i < count; i++)
        borrows &= (uint16_t)((~values[i] & bound) | ((~values[i] | bound) & (values[i] - bound)));
    return borrows >> 15;
}

typedef double reals __attribute__((vector_size(VECTOR_SIZE), aligned(8), may_alias));

/* Each lane owns one output, so the order of its sum is the same at every width. The padding
 * adds only zeros to it. */
void KERNEL(convolve)(double *out, const double *a, size_t a_size, const double *b, size_t b_size)
{
    enum { VECTORS = 8, WIDTH = VECTORS * LANES64 };
    _Static_assert((int)WIDTH <= (int)CONVOLVE_PADDING, "a tile must fit in the padding");
    size_t size = a_size + b_size - 1;
    for (size_t t = 0; t < size; t += WIDTH) {
        reals sums[VECTORS] = {0};
        size_t end = smaller(a_size, t + WIDTH);
        for (size_t i = t < b_size ? 0 : t - b_size + 1; i < end; i++) {
            const reals *window = (const reals *)(b + ((ptrdiff_t)t - (ptrdiff_t)i));
            UNROLL
            for (size_t v = 0; v < VECTORS; v++)
                sums[v] += a[i] * window[v];
        }
        memcpy(out + t, sums, smaller(WIDTH, size - t) * sizeof *out);
    }
}

void KERNEL(accumulate)(int64_t *restrict samples, uint32_t multiplier,
                        const uint8_t *restrict magnitudes, const uint8_t *restrict signs)
{
    for (size_t j = 0; j < SEARCH_GROUP; j++) {
        int16_t negative = (int16_t)-(signs[j] & 1);
        int16_t small = (int16_t)((magnitudes[j] ^ negative) - negative);
        samples[j] = (int64_t)((uint64_t)samples[j] * multiplier + (uint64_t)small);
    }
}
