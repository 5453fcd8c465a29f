#include "sponge.h"

/* A job's input and output pointers advance as it runs. Its state words lie `stride` apart. */

INLINE bool is_absorbing(const hash_job *job)
{
    return job->suffix != 0;
}

INLINE void absorb_block(hash_job *job, uint64_t *state, size_t stride)
{
    uint64_t *last = state + (job->rate / 8 - 1) * stride;
    size_t room = job->rate;
    if (job->seed) {
        for (size_t i = 0; i < SEED_SIZE; i += 8, state += stride)
            *state ^= load64(job->seed + i);
        job->seed = NULL;
        room -= SEED_SIZE;
    }
    const uint8_t *message = job->message;
    size_t size = smaller(room, job->message_size), i = 0;
    for (; i + 8 <= size; i += 8, state += stride)
        *state ^= load64(message + i);
    if (size == room) {
        job->message += size;
        job->message_size -= size;
        return;
    }
    uint64_t word = job->suffix;
    while (size > i)
        word = word << 8 | message[--size];
    *state ^= word;
    *last ^= (uint64_t)1 << 63;
    job->suffix = 0;
}

/* Returns whether the job wants another block. block is scratch space. */
INLINE bool squeeze_block(hash_job *job, const uint64_t *state, size_t stride, uint8_t *block)
{
    uint8_t *out = job->reader ? block : job->out;
    size_t size = job->reader ? job->rate : smaller(job->rate, job->out_size), i = 0;
    for (; i + 8 <= size; i += 8, state += stride)
        store64(out + i, *state);
    if (job->reader)
        return job->reader(job->out, block);
    for (; i < size; i++)
        out[i] = (uint8_t)(*state >> 8 * (i % 8));
    job->out = out + size;
    job->out_size -= size;
    return job->out_size > 0;
}

static void finish_alone(const hash_kernels *kernels, hash_job *job, uint64_t *state,
                         uint8_t *block)
{
    do {
        while (is_absorbing(job)) {
            absorb_block(job, state, 1);
            if (is_absorbing(job))
                kernels->keccak(state);
        }
        kernels->keccak(state);
    } while (squeeze_block(job, state, 1, block));
}

/* A lane takes the next job as soon as it is free. The last job left moves to the one-state
 * permutation, which is the faster for it. */
INLINE void run_in_lanes(hash_queue *queue, size_t lanes, uint64_t *states, uint8_t *block)
{
    hash_job *running[MAX_KECCAK_LANES] = {0};
    size_t started = 0, unfinished = queue->count;
    memset(states, 0, KECCAK_WORDS * lanes * sizeof *states);
    while (unfinished > 1) {
        for (size_t l = 0; l < lanes; l++) {
            if (!running[l] && started < queue->count) {
                running[l] = &queue->jobs[started++];
                UNROLL
                for (size_t w = 0; w < KECCAK_WORDS; w++)
                    states[w * lanes + l] = 0;
            }
            if (running[l] && is_absorbing(running[l]))
                absorb_block(running[l], states + l, lanes);
        }
        queue->kernels->keccak_lanes(states);
        for (size_t l = 0; l < lanes; l++) {
            hash_job *job = running[l];
            if (job && !is_absorbing(job) && !squeeze_block(job, states + l, lanes, block)) {
                running[l] = NULL;
                unfinished--;
            }
        }
    }
    for (size_t l = 0; l < lanes; l++) {
        if (running[l]) {
            for (size_t w = 0; w < KECCAK_WORDS; w++)
                states[w] = states[w * lanes + l];
            finish_alone(queue->kernels, running[l], states, block);
        }
    }
    queue->count -= started;
    queue->jobs[0] = queue->jobs[queue->count ? started : 0];
}

void pql_hash_run(hash_queue *queue)
{
    _Alignas(ALIGNMENT) uint64_t states[KECCAK_WORDS * MAX_KECCAK_LANES];
    _Alignas(ALIGNMENT) uint8_t block[SHAKE128_RATE];

    if (queue->count > 1) {
        /* A constant stride lets the compiler unroll the copies. */
        if (queue->kernels->lanes == 8)
            run_in_lanes(queue, 8, states, block);
        else if (queue->kernels->lanes == 4)
            run_in_lanes(queue, 4, states, block);
        else
            run_in_lanes(queue, 2, states, block);
    }
    if (queue->count) {
        for (size_t w = 0; w < KECCAK_WORDS; w++)
            states[w] = 0;
        finish_alone(queue->kernels, queue->jobs, states, block);
    }
    queue->count = 0;
}
