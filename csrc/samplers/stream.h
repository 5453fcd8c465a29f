/* The random stream and the wide integers of the samplers. pqlattice/samplers has the reference
 * for each, with its reasoning, and builds the tables. Apart from constant_time.c they branch on
 * their samples. */
#ifndef PQL_SAMPLERS_STREAM_H
#define PQL_SAMPLERS_STREAM_H

#include "kernels.h"

enum { SEGMENT_SIZE = 4096 };

typedef struct {
    const hash_kernels *kernels;
    const uint8_t *key;
    uint64_t segment;
    _Alignas(ALIGNMENT) uint8_t bytes[SEGMENT_SIZE + STREAM_SLACK];
} stream_source;

/* Small and local, so that the offset stays in a register. */
typedef struct {
    stream_source *source;
    size_t offset;
} stream;

INLINE void fill_segment(stream_source *source)
{
    source->kernels->chacha20(source->bytes, SEGMENT_SIZE, source->key, source->segment);
}

INLINE uint64_t next_bytes(stream *s, size_t size)
{
    if (__builtin_expect(s->offset >= SEGMENT_SIZE, 0)) {
        s->source->segment++;
        fill_segment(s->source);
        s->offset = 0;
    }
    s->offset += size;
    return load64(s->source->bytes + s->offset - size);
}

INLINE uint64_t next_word(stream *s)
{
    return next_bytes(s, 8);
}

INLINE uint32_t next_half_word(stream *s)
{
    return (uint32_t)next_bytes(s, 4);
}

INLINE uint128 next_two_words(stream *s)
{
    uint64_t low = next_word(s);
    return (uint128)next_word(s) << 64 | low;
}

INLINE uint64_t next_below(stream *s, uint64_t bound)
{
    uint64_t mask = bound > 1 ? UINT64_MAX >> __builtin_clzll(bound - 1) : 0, x;
    do
        x = next_word(s) & mask;
    while (x >= bound);
    return x;
}

INLINE int64_t with_sign(uint64_t magnitude, uint64_t bit)
{
    return (int64_t)((magnitude ^ -(bit & 1)) + (bit & 1));
}

/* Fills out and returns the stream's offset in its last segment. */
typedef size_t sequential_sampler(const pql_sampler *sampler, stream s, int64_t *out, size_t count);

sequential_sampler pql_ziggurat, pql_rounded_ziggurat, pql_discrete_ziggurat;
sequential_sampler pql_cdt, pql_knuth_yao, pql_bernoulli;

#define SEQUENTIAL_SAMPLER(name, draw)                                                             \
    size_t name(const pql_sampler *sampler, stream s, int64_t *restrict out, size_t count)         \
    {                                                                                              \
        pql_sampler tables = *sampler;                                                             \
        for (size_t i = 0; i < count; i++)                                                         \
            out[i] = draw((const void *)tables.words, tables.indices, &s);                         \
        return s.offset;                                                                           \
    }

#endif
