#include "uniform.h"

static bool read_block(void *context, const uint8_t *block)
{
    uniform_sampler *sampler = context;
    const rejection_rule *rule = sampler->rule;
    enum { BITS = 8 * SHAKE128_RATE };
    uint16_t fields[BITS / 12];
    size_t count = rule->bits == 12 ? BITS / 12 : rule->bits == 14 ? BITS / 14 : BITS / 16;
    rule->codec->unpack(fields, block, count, rule->bits);
    size_t kept = rule->codec->keep_below(sampler->next, sampler->missing, fields, count,
                                          rule->mask, rule->bound);
    sampler->next += kept;
    sampler->missing -= kept;
    return sampler->missing > 0;
}

hash_job pql_uniform_job(uniform_sampler *sampler, const rejection_rule *rule, uint16_t *out,
                         size_t count, const uint8_t *seed)
{
    *sampler = (uniform_sampler){rule, out, count};
    return (hash_job){.seed = seed,
                      .out = sampler,
                      .reader = read_block,
                      .rate = SHAKE128_RATE,
                      .suffix = SHAKE_SUFFIX};
}
