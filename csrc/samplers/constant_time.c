/* No branch or address here depends on the key. */
#include "constant_time.h"

enum { PLANES = 15, MAX_STEPS = 24, STEP_SIZE = PLANES * SEARCH_GROUP };

typedef struct {
    uint8_t tree[PLANES * SEARCH_NODES];
    uint64_t depth, steps, multipliers[];
} tables;

void pql_constant_time(const pql_sampler *sampler, const uint8_t *key, uint64_t position,
                       int64_t *out, size_t count)
{
    const kernel_table *kernels = pql_kernels(sampler->backend);
    const tables *t = (const tables *)sampler->words;
    size_t steps = smaller(t->steps, MAX_STEPS), size = (steps + 1) * STEP_SIZE;
    _Alignas(ALIGNMENT) uint8_t stream[(MAX_STEPS + 1) * STEP_SIZE + STREAM_SLACK];
    _Alignas(ALIGNMENT) uint8_t magnitudes[SEARCH_GROUP];
    _Alignas(ALIGNMENT) int64_t samples[SEARCH_GROUP] = {0};

    while (count) {
        size_t skipped = position % SEARCH_GROUP, taken = smaller(count, SEARCH_GROUP - skipped);
        kernels->hash.chacha20(stream, size, key, position / SEARCH_GROUP);
        for (size_t step = 0; step <= steps; step++) {
            const uint8_t *planes = stream + step * STEP_SIZE;
            kernels->search(magnitudes, planes, t->tree, (unsigned)t->depth, PLANES);
            kernels->accumulate(samples, step ? (uint32_t)t->multipliers[step - 1] : 0, magnitudes,
                                planes);
        }
        memcpy(out, samples + skipped, taken * sizeof *out);
        out += taken;
        position += taken;
        count -= taken;
    }
    wipe(stream, size + STREAM_SLACK);
    wipe(magnitudes, sizeof magnitudes);
    wipe(samples, sizeof samples);
    pql_wipe_stack(); /* from here, because this frame is deeper than a caller's wipe reaches */
}
