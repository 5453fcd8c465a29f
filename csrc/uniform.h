/* Rejection sampling of a public polynomial from SHAKE-128. */
#ifndef PQL_UNIFORM_H
#define PQL_UNIFORM_H

#include "sponge.h"

/* The stream is cut into fields of 12, 14 or 16 bits, and (field & mask) is kept if below bound. */
typedef struct {
    const codec_kernels *codec;
    unsigned bits;
    uint16_t mask, bound;
} rejection_rule;

typedef struct {
    const rejection_rule *rule;
    uint16_t *next;
    size_t missing;
} uniform_sampler;

block_reader pql_uniform_read;

/* A job that fills out[0..count). sampler must live until the job has run. */
INLINE hash_job uniform_job(uniform_sampler *sampler, const rejection_rule *rule, uint16_t *out,
                            size_t count, const uint8_t *seed)
{
    *sampler = (uniform_sampler){rule, out, count};
    return (hash_job){.seed = seed,
                      .out = sampler,
                      .reader = pql_uniform_read,
                      .rate = SHAKE128_RATE,
                      .suffix = SHAKE_SUFFIX};
}

#endif
