/* A binary search in every byte lane. Each level's nodes are all loaded, sixteen at a time, and a
 * shuffle picks each lane's own, so no address depends on a number. */
#include "kernels.h"
#include "simd.h"

#ifdef PQL_BYTE_LOOKUP

typedef int8_t signed8 __attribute__((vector_size(VECTOR_SIZE)));

enum { VECTORS = SEARCH_GROUP / VECTOR_SIZE, MAX_CHUNKS = SEARCH_NODES / 2 / 16 };

INLINE void descend(lanes8 *nodes, const uint8_t *numbers, const uint8_t *tree, size_t planes,
                    unsigned level)
{
    size_t first_chunk = ((size_t)1 << level) / 16, chunks = first_chunk ? first_chunk : 1;
    lanes8 orders[MAX_CHUNKS][VECTORS];
    UNROLL
    for (size_t i = 0; i < MAX_CHUNKS * VECTORS; i++) {
        lanes8 offset = nodes[i % VECTORS] ^ (uint8_t)(16 * (first_chunk + i / VECTORS));
        orders[i / VECTORS][i % VECTORS] = lookup_order(offset);
    }
    signed8 lower[VECTORS] = {0};
    tree += 16 * first_chunk;
    for (size_t p = 0; p < planes; p++, tree += SEARCH_NODES, numbers += SEARCH_GROUP) {
        UNROLL
        for (size_t v = 0; v < VECTORS; v++) {
            lanes8 entry = {0};
            UNROLL
            for (size_t c = 0; c < MAX_CHUNKS; c++)
                if (c < chunks)
                    entry |= lookup(tree + 16 * c, orders[c][v]);
            signed8 u;
            memcpy(&u, numbers + v * VECTOR_SIZE, sizeof u);
            lower[v] = (u > (signed8)entry) | ((u == (signed8)entry) & lower[v]);
        }
    }
    UNROLL
    for (size_t v = 0; v < VECTORS; v++)
        nodes[v] += nodes[v] - (lanes8)lower[v];
}

void KERNEL(search)(uint8_t *out, const uint8_t *numbers, const uint8_t *tree, unsigned depth,
                    size_t planes)
{
    lanes8 nodes[VECTORS];
    UNROLL
    for (size_t v = 0; v < VECTORS; v++)
        nodes[v] = (lanes8){0} + 1;
    UNROLL
    for (unsigned level = 0; level < 8; level++)
        if (level < depth)
            descend(nodes, numbers, tree, planes, level);
    UNROLL
    for (size_t v = 0; v < VECTORS; v++)
        nodes[v] &= (uint8_t)((1u << depth) - 1);
    memcpy(out, nodes, sizeof nodes);
}

#endif
