#include "constant_time.h"
#include "stream.h"

uint64_t pql_sample(const pql_sampler *sampler, const char *key, uint64_t position, int64_t *out,
                    size_t count)
{
    static sequential_sampler *const METHODS[] = {
        [PQL_ZIGGURAT] = pql_ziggurat,
        [PQL_ROUNDED_ZIGGURAT] = pql_rounded_ziggurat,
        [PQL_DISCRETE_ZIGGURAT] = pql_discrete_ziggurat,
        [PQL_CDT] = pql_cdt,
        [PQL_KNUTH_YAO] = pql_knuth_yao,
        [PQL_BERNOULLI] = pql_bernoulli,
    };
    if (sampler->method == PQL_CONSTANT_TIME) {
        pql_constant_time(sampler, (const uint8_t *)key, position, out, count);
        position += count;
    } else {
        stream_source source;
        source.kernels = &pql_kernels(sampler->backend)->hash;
        source.key = (const uint8_t *)key;
        source.segment = position / SEGMENT_SIZE;
        fill_segment(&source);
        stream start = {&source, position % SEGMENT_SIZE};
        size_t offset = METHODS[sampler->method](sampler, start, out, count);
        position = source.segment * SEGMENT_SIZE + offset;
        wipe(&source, sizeof source);
        pql_wipe_stack();
    }
    return position;
}
