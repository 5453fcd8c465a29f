/* Products with a matrix and with its transpose modulo 2^32, for plain LWE. */
#include "kernels.h"
#include "simd.h"

typedef uint32_t words __attribute__((vector_size(VECTOR_SIZE), aligned(4), may_alias));

enum { MAX_TILE = 4, ROW_PAIR = 2, ROW_GROUP = 4 };

/* Gives each size of tile its own unrolled code. */
#define FOR_EACH_TILE(function, out_stride, ...)                                                   \
    for (size_t j = 0; j < secret_count; j += MAX_TILE) {                                          \
        uint32_t *target = out + j * (out_stride);                                                 \
        size_t left = secret_count - j;                                                            \
        left == 1   ? function(target, secrets + j * n, 1, __VA_ARGS__)                            \
        : left == 2 ? function(target, secrets + j * n, 2, __VA_ARGS__)                            \
        : left == 3 ? function(target, secrets + j * n, 3, __VA_ARGS__)                            \
                    : function(target, secrets + j * n, MAX_TILE, __VA_ARGS__);                    \
    }

/* The matrix outgrows the nearer caches, and the processor alone fetches it too late. */
INLINE lanes32 load_and_prefetch(const uint32_t *source, size_t ahead)
{
    __builtin_prefetch((const void *)((uintptr_t)source + ahead * sizeof *source));
    return *(const words *)source;
}

/* Two rows against `tile` secrets, so that each load serves several products. */
INLINE void multiply_tile(uint32_t *out, const uint32_t *secrets, size_t tile, const uint32_t *rows,
                          size_t row_count, size_t n)
{
    for (size_t i = 0; i < row_count; i += ROW_PAIR) {
        size_t last = smaller(i + 1, row_count - 1); /* an odd row out is done twice */
        lanes32 sums[MAX_TILE][ROW_PAIR] = {0};
        for (size_t k = 0; k < n; k += LANES32) {
            lanes32 first = load_and_prefetch(rows + i * n + k, ROW_PAIR * n);
            lanes32 second = load_and_prefetch(rows + last * n + k, ROW_PAIR * n);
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
                            const uint32_t *rows, size_t row_count,
                            size_t n){FOR_EACH_TILE(multiply_tile, row_count, rows, row_count, n)}

INLINE void combine_tile(uint32_t *out, const uint32_t *secrets, size_t tile, const uint32_t *rows,
                         size_t n)
{
    memset(out, 0, tile * n * sizeof *out);
    for (size_t i = 0; i < n; i += ROW_GROUP) {
        lanes32 factors[MAX_TILE][ROW_GROUP];
        for (size_t j = 0; j < tile; j++)
            for (size_t r = 0; r < ROW_GROUP; r++)
                factors[j][r] = (lanes32){0} + secrets[j * n + i + r];
        for (size_t k = 0; k < n; k += LANES32) {
            lanes32 entries[ROW_GROUP];
            UNROLL
            for (size_t r = 0; r < ROW_GROUP; r++)
                entries[r] = load_and_prefetch(rows + (i + r) * n + k, ROW_GROUP * n);
            UNROLL
            for (size_t j = 0; j < MAX_TILE; j++) {
                if (j < tile) {
                    lanes32 sum = *(words *)(out + j * n + k);
                    UNROLL
                    for (size_t r = 0; r < ROW_GROUP; r++)
                        sum += factors[j][r] * entries[r];
                    *(words *)(out + j * n + k) = sum;
                }
            }
        }
    }
}

void KERNEL(combine_rows)(uint32_t *out, const uint32_t *secrets, size_t secret_count,
                          const uint32_t *rows, size_t n)
{
    FOR_EACH_TILE(combine_tile, n, rows, n)
}
