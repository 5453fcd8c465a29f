#include "uniform.h"

bool pql_uniform_read(void *context, const uint8_t *block)
{
    enum { BITS = 8 * SHAKE128_RATE, ROOM = 128 };
    uniform_sampler *sampler = context;
    const rejection_rule *rule = sampler->rule;
    _Alignas(ALIGNMENT) uint16_t fields[ROOM], surplus[ROOM];
    size_t count = rule->bits == 12 ? BITS / 12 : rule->bits == 14 ? BITS / 14 : BITS / 16;
    rule->codec->unpack(fields, block, count, rule->bits);

    uint16_t *out = sampler->missing < ROOM ? surplus : sampler->next;
    size_t kept = rule->codec->keep_below(out, fields, count, rule->mask, rule->bound);
    kept = smaller(kept, sampler->missing);
    if (out == surplus)
        memcpy(sampler->next, surplus, kept * sizeof *surplus);
    sampler->next += kept;
    sampler->missing -= kept;
    return sampler->missing > 0;
}
