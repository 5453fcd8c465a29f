/* A binary search in every byte lane. Each level's nodes are all loaded, sixteen at a time, and a
 * shuffle picks each lane's own, so no address depends on a number. */
#include "kernels.h"
#include "simd.h"

typedef int8_t signed8 __attribute__((vector_size(VECTOR_SIZE)));

INLINE lanes8 descend(lanes8 node, const uint8_t *numbers, const uint8_t *tree, size_t planes,
                      size_t first_chunk, size_t chunks)
{
    lanes16 orders[8];
    UNROLL
    for (size_t c = 0; c < 8; c++) /* the top bit is set, giving 0, in lanes of other chunks */
        orders[c] = APPLY(adds_epu8, node ^ (uint8_t)(16 * (first_chunk + c)), splat16(0x7070));
    signed8 lower = {0};
    for (size_t p = 0; p < planes; p++, tree += SEARCH_NODES, numbers += SEARCH_GROUP) {
        lanes16 entry = {0};
        UNROLL
        for (size_t c = 0; c < 8; c++)
            if (c < chunks)
                entry |= shuffle_bytes(broadcast_block(tree + 16 * (first_chunk + c)), orders[c]);
        signed8 u = (signed8)load16(numbers);
        lower = (u > (signed8)entry) | ((u == (signed8)entry) & lower);
    }
    return node + node - (lanes8)lower;
}

void KERNEL(search)(uint8_t *out, const uint8_t *numbers, const uint8_t *tree, unsigned depth,
                    size_t planes)
{
    enum { VECTORS = SEARCH_GROUP / VECTOR_SIZE };
    lanes8 nodes[VECTORS];
    UNROLL
    for (size_t v = 0; v < VECTORS; v++)
        nodes[v] = (lanes8){0} + 1;
    UNROLL
    for (unsigned level = 0; level < 8; level++) {
        size_t first_chunk = ((size_t)1 << level) / 16, chunks = first_chunk ? first_chunk : 1;
        UNROLL
        for (size_t v = 0; v < VECTORS; v++)
            if (level < depth)
                nodes[v] =
                    descend(nodes[v], numbers + v * VECTOR_SIZE, tree, planes, first_chunk, chunks);
    }
    UNROLL
    for (size_t v = 0; v < VECTORS; v++)
        nodes[v] &= (uint8_t)((1u << depth) - 1);
    memcpy(out, nodes, sizeof nodes);
}
