/* Long butterflies run from memory. Then a tile of a few vectors stays in registers: first for
 * the butterflies between its vectors, then for those within each pair of vectors. */
#include "modular.h"

/* The layers within a pair have distances from LANES16 / 2 down to 1. */
enum { INNER_LAYERS = BLOCK_LEVELS + 3, LARGE_TILE = 8, MEDIUM_TILE = 4, SMALL_TILE = 2 };

/* Before each inner layer, shuffles bring the two inputs of every butterfly to the same lane of
 * a and b. Step INNER_LAYERS restores the order. zip rotates the bits of a position, so that the
 * highest bit within a block chooses the vector. */
INLINE void forward_shuffle(lanes16 *a, lanes16 *b, unsigned step)
{
    if (step < BLOCK_LEVELS)
        swap_blocks(a, b, step);
    else
        zip(a, b);
    if (step == INNER_LAYERS) {
        UNROLL
        for (unsigned level = 0; level < BLOCK_LEVELS; level++)
            swap_blocks(a, b, BLOCK_LEVELS - 1 - level);
    }
}

INLINE void reverse_bits_in_blocks(lanes16 *a, lanes16 *b)
{
    lanes16 order = EACH_BLOCK(0, 1, 8, 9, 4, 5, 12, 13, 2, 3, 10, 11, 6, 7, 14, 15);
    *a = shuffle_bytes(*a, order);
    *b = shuffle_bytes(*b, order);
}

/* The inverse needs the lowest bit first, so it zips with the three low bits reversed. */
INLINE void inverse_shuffle(lanes16 *a, lanes16 *b, unsigned step)
{
    if (step == 0) {
        UNROLL
        for (unsigned level = 0; level < BLOCK_LEVELS; level++)
            swap_blocks(a, b, level);
        reverse_bits_in_blocks(a, b);
    }
    if (step <= 3)
        zip(a, b);
    else
        swap_blocks(a, b, INNER_LAYERS - step);
    if (step == 3)
        reverse_bits_in_blocks(a, b);
}

INLINE void shuffle(lanes16 *a, lanes16 *b, unsigned step, bool inverse)
{
    if (inverse)
        inverse_shuffle(a, b, step);
    else
        forward_shuffle(a, b, step);
}

INLINE size_t inner_distance(unsigned step, bool inverse)
{
    return (size_t)1 << (inverse ? step : INNER_LAYERS - 1 - step);
}

/* The factors for each inner layer of the pair that starts at this position. */
INLINE factor *inner_factors(const pql_ring *ring, size_t position, bool inverse)
{
    size_t pair = ((inverse ? ring->n : 0) + position) / (2 * LANES16);
    return (factor *)ring->backend_tables + pair * INNER_LAYERS;
}

/* Shuffles the positions themselves, to see which factor each lane needs. */
static void prepare_pair(pql_ring *ring, size_t position, bool inverse)
{
    const ring_factor *zetas = inverse ? ring->inverse_zetas : ring->zetas;
    factor *factors = inner_factors(ring, position, inverse);
    lanes16 a = {0};
    for (size_t lane = 0; lane < LANES16; lane++)
        a[lane] = (uint16_t)(position + lane);
    lanes16 b = a + (uint16_t)LANES16;
    for (unsigned step = 0; step < INNER_LAYERS; step++) {
        shuffle(&a, &b, step, inverse);
        size_t distance = inner_distance(step, inverse);
        for (size_t lane = 0; lane < LANES16 && distance >= ring->degree; lane++) {
            ring_factor w = zetas[(ring->n + a[lane]) >> bit_length((uint32_t)distance)];
            factors[step].value[lane] = w.value;
            factors[step].twisted[lane] = w.twisted;
        }
    }
}

bool KERNEL(prepare)(pql_ring *ring)
{
    ring->backend_tables = allocate(ring->n / LANES16 * INNER_LAYERS * sizeof(factor));
    if (!ring->backend_tables)
        return false;
    for (size_t position = 0; position < ring->n; position += 2 * LANES16) {
        prepare_pair(ring, position, false);
        prepare_pair(ring, position, true);
    }
    return true;
}

typedef struct {
    const pql_ring *ring;
    modulus m;
    size_t position, vectors;
    bool inverse;
    uint32_t reductions;
} tile;

/* Reducing apart from the butterflies keeps the run-time choice to one branch for each layer.
 * gap is the distance in vectors. */
INLINE void reduce_if_planned(tile t, lanes16 *v, size_t distance, size_t gap)
{
    if (t.m.lazy && t.reductions & distance) {
        UNROLL
        for (size_t i = 0; i < LARGE_TILE; i++)
            if (i < t.vectors && !(i & gap))
                v[i] = barrett(v[i], t.m);
    }
}

INLINE void inner_layers(tile t, lanes16 *v)
{
    const factor *factors = inner_factors(t.ring, t.position, t.inverse);
    UNROLL
    for (unsigned step = 0; step <= INNER_LAYERS; step++) {
        UNROLL
        for (size_t i = 0; i < LARGE_TILE; i += 2)
            if (i < t.vectors)
                shuffle(v + i, v + i + 1, step, t.inverse);
        if (step == INNER_LAYERS)
            continue;
        size_t distance = inner_distance(step, t.inverse);
        if (distance == 1 && t.ring->degree == 2)
            continue;
        if (!t.inverse)
            reduce_if_planned(t, v, distance, 1);
        UNROLL
        for (size_t i = 0; i < LARGE_TILE; i += 2)
            if (i < t.vectors)
                butterfly(v + i, v + i + 1, factors[i / 2 * INNER_LAYERS + step], t.inverse, false,
                          t.m);
        if (t.inverse)
            reduce_if_planned(t, v, distance, 1);
    }
}

INLINE void layers_between_vectors(tile t, lanes16 *v)
{
    const ring_factor *zetas = t.inverse ? t.ring->inverse_zetas : t.ring->zetas;
    UNROLL
    for (unsigned step = 0; step < 3; step++) {
        size_t gap = t.inverse ? 1 << step : 4 >> step, distance = gap * LANES16;
        if (gap >= t.vectors)
            continue;
        const ring_factor *w = zetas + ((t.ring->n + t.position) >> bit_length((uint32_t)distance));
        if (!t.inverse)
            reduce_if_planned(t, v, distance, gap);
        UNROLL
        for (size_t i = 0; i < LARGE_TILE; i++)
            if (i < t.vectors && !(i & gap))
                butterfly(v + i, v + i + gap, splat_factor(w[i >> bit_length((uint32_t)gap)]),
                          t.inverse, false, t.m);
        if (t.inverse)
            reduce_if_planned(t, v, distance, gap);
    }
}

INLINE void transform_tiles(const pql_ring *ring, modulus m, uint16_t *f, size_t vectors,
                            bool inverse)
{
    uint32_t reductions = inverse ? ring->inverse_reductions : ring->forward_reductions;
    for (size_t position = 0; position < ring->n; position += vectors * LANES16) {
        tile t = {ring, m, position, vectors, inverse, reductions};
        lanes16 v[LARGE_TILE];
        UNROLL
        for (size_t i = 0; i < LARGE_TILE; i++)
            v[i] = i < vectors ? load16(f + position + i * LANES16) : splat16(0);
        if (!inverse)
            layers_between_vectors(t, v);
        inner_layers(t, v);
        if (inverse)
            layers_between_vectors(t, v);
        UNROLL
        for (size_t i = 0; i < LARGE_TILE; i++)
            if (i < vectors)
                store16(f + position + i * LANES16, inverse ? v[i] : canonical(v[i], m));
    }
}

/* The inverse's tile is at most half of the ring, because its last layer is special. */
INLINE size_t tile_vectors(const pql_ring *ring, bool inverse)
{
    return smaller(ring->n / LANES16 >> inverse, LARGE_TILE);
}

INLINE void tile_layers(const pql_ring *ring, modulus m, uint16_t *f, bool inverse)
{
    if (tile_vectors(ring, inverse) == LARGE_TILE)
        transform_tiles(ring, m, f, LARGE_TILE, inverse);
    else if (!inverse || tile_vectors(ring, inverse) == MEDIUM_TILE)
        transform_tiles(ring, m, f, MEDIUM_TILE, inverse);
    else
        transform_tiles(ring, m, f, SMALL_TILE, inverse);
}

INLINE void ntt(const pql_ring *ring, modulus m, uint16_t *f)
{
    for (size_t distance = ring->n / 2; distance >= tile_vectors(ring, false) * LANES16;
         distance /= 2)
        memory_layer(ring, m, f, distance, false);
    tile_layers(ring, m, f, false);
}

void KERNEL(ntt)(const pql_ring *ring, uint16_t *f)
{
    BY_LAZINESS(ntt, ring, f);
}

INLINE void inverse_ntt(const pql_ring *ring, modulus m, uint16_t *f)
{
    tile_layers(ring, m, f, true);
    for (size_t distance = tile_vectors(ring, true) * LANES16; distance < ring->n / 2;
         distance *= 2)
        memory_layer(ring, m, f, distance, true);
    last_inverse_layer(ring, m, f);
}

void KERNEL(inverse_ntt)(const pql_ring *ring, uint16_t *f)
{
    BY_LAZINESS(inverse_ntt, ring, f);
}

/* A position is (3 high bits, middle, 3 low bits). Each 8 x 8 transpose swaps the high and low
 * bits for one middle, and each block of a vector carries another middle. */
void KERNEL(bit_reverse)(const pql_ring *ring, uint16_t *out, const uint16_t *f)
{
    size_t eighth = ring->n / 8;
    if (eighth < LANES16) {
        pql_portable_table.ring.bit_reverse(ring, out, f);
        return;
    }
    const uint16_t *reversal = ring->reversal;
    for (size_t middle = 0; middle < eighth; middle += LANES16) {
        lanes16 v[8];
        uint16_t *targets[BLOCKS];
        UNROLL
        for (size_t b = 0; b < BLOCKS; b++)
            targets[b] = out + reversal[middle + 8 * b];
        UNROLL
        for (size_t row = 0; row < 8; row++)
            v[row] = load16(f + row * eighth + middle);
        UNROLL
        for (size_t level = 0; level < 3; level++) {
            UNROLL
            for (size_t row = 0; row < 8; row++)
                if (!(row >> level & 1))
                    zip(v + row, v + row + ((size_t)1 << level));
        }
        UNROLL
        for (size_t row = 0; row < 8; row++) {
            UNROLL
            for (size_t b = 0; b < BLOCKS; b++)
                store_block(targets[b] + row * eighth, block_of(v[row], b));
        }
    }
}
