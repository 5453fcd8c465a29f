#ifndef PQL_SAMPLERS_CONSTANT_TIME_H
#define PQL_SAMPLERS_CONSTANT_TIME_H

#include "kernels.h"

void pql_constant_time(const pql_sampler *sampler, const uint8_t *key, uint64_t position,
                       int64_t *out, size_t count);

#endif
