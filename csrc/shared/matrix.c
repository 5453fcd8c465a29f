/* Inner products modulo 2^32, for plain LWE. */
#include "kernels.h"
#include "simd.h"

typedef uint32_t words __attribute__((vector_size(VECTOR_SIZE), aligned(4), may_alias));

enum { MAX_TILE = 4, ROW_PAIR = 2 };

/* Two rows against `tile` secrets, so that each load serves several products. */
INLINE void multiply_tile(uint32_t *out, const uint32_t *secrets, size_t tile, const uint32_t *rows,
                          size_t row_count, size_t n)
{
    for (size_t i = 0; i < row_count; i += ROW_PAIR) {
        size_t last = smaller(i + 1, row_count - 1); /* an odd row out is done twice */
        lanes32 sums[MAX_TILE][ROW_PAIR] = {0};
        for (size_t k = 0; k < n; k += LANES32) {
            lanes32 first = *(const words *)(rows + i * n + k);
            lanes32 second = *(const words *)(rows + last * n + k);
            UNROLL
            for (size_t j = 0; j < MAX_TILE; j++) {
                if (j < tile) {
                    lanes32 s = *(const words *)(secrets + j * n + k);
                    sums[j][0] += s * first;
                    sums[j][1] += s * second;
                }
            }
        }
        UNROLL
        for (size_t j = 0; j < MAX_TILE; j++) {
            if (j < tile) {
                uint32_t first = 0, second = 0;
                for (size_t lane = 0; lane < LANES32; lane++) {
                    first += sums[j][0][lane];
                    second += sums[j][1][lane];
                }
                out[j * row_count + i] = first;
                out[j * row_count + last] = second;
            }
        }
    }
}

void KERNEL(inner_products)(uint32_t *out, const uint32_t *secrets, size_t secret_count,
                            const uint32_t *rows, size_t row_count, size_t n)
{
    for (size_t j = 0; j < secret_count; j += MAX_TILE) {
        uint32_t *target = out + j * row_count;
        switch (secret_count - j) {
        case 1:
            multiply_tile(target, secrets + j * n, 1, rows, row_count, n);
            break;
        case 2:
            multiply_tile(target, secrets + j * n, 2, rows, row_count, n);
            break;
        case 3:
            multiply_tile(target, secrets + j * n, 3, rows, row_count, n);
            break;
        default:
            multiply_tile(target, secrets + j * n, MAX_TILE, rows, row_count, n);
        }
    }
}
