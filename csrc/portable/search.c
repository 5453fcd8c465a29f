/* Without byte shuffles, every node is compared with every number. */
#include "kernels.h"
#include "simd.h"

#ifndef PQL_BYTE_LOOKUP

typedef int8_t bytes __attribute__((vector_size(16)));
typedef uint8_t wrapping __attribute__((vector_size(16)));

void KERNEL(search)(uint8_t *out, const uint8_t *numbers, const uint8_t *tree, unsigned depth,
                    size_t planes)
{
    enum { VECTORS = SEARCH_GROUP / sizeof(bytes) };
    bytes u[MAX_SEARCH_PLANES][VECTORS], counts[VECTORS] = {0};
    memcpy(u, numbers, planes * SEARCH_GROUP);
    for (size_t node = 1; node < (size_t)1 << depth; node++) {
        bytes lower[VECTORS] = {0};
        for (size_t p = 0; p < planes; p++) {
            bytes entry = (bytes){0} + (int8_t)tree[p * SEARCH_NODES + node];
            UNROLL
            for (size_t v = 0; v < VECTORS; v++)
                lower[v] = (u[p][v] > entry) | ((u[p][v] == entry) & lower[v]);
        }
        UNROLL
        for (size_t v = 0; v < VECTORS; v++)
            counts[v] = (bytes)((wrapping)counts[v] - (wrapping)lower[v]);
    }
    memcpy(out, counts, sizeof counts);
}

#endif
