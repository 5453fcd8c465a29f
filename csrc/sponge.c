#include "sponge.h"

/* A job's input and output pointers advance as it runs. Its state words lie `stride` apart. */

INLINE bool is_absorbing(const hash_job *job)
{
    return job->suffix != 0;
}

INLINE void add_words(uint64_t *state, size_t stride, const uint8_t *bytes)
{
    UNROLL
    for (size_t w = 0; w < SEED_SIZE / 8; w++)
        state[w * stride] ^= load64(bytes + 8 * w);
}

INLINE void absorb_block(hash_job *job, uint64_t *state, size_t stride)
{
    uint64_t *last = state + (job->rate / 8 - 1) * stride;
    size_t room = job->rate;
    if (job->seed) {
        add_words(state, stride, job->seed);
        state += SEED_SIZE / 8 * stride;
        job->seed = NULL;
        room -= SEED_SIZE;
    }
    const uint8_t *message = job->message;
    size_t size = smaller(room, job->message_size), i = 0;
    for (; i + 32 <= size; i += 32, state += 4 * stride)
        add_words(state, stride, message + i);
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

INLINE void copy_words(uint8_t *out, size_t size, const uint64_t *state, size_t stride)
{
    UNROLL
    for (size_t i = 0; i < size; i += 8)
        store64(out + i, state[i / 8 * stride]);
}

/* Writes one block to the job's output, or to `block` if the job has a reader. */
INLINE void squeeze_block(hash_job *job, const uint64_t *state, size_t stride, uint8_t *block)
{
    if (job->reader) {
        copy_words(block, SHAKE128_RATE, state, stride);
        return;
    }
    uint8_t *out = job->out;
    size_t size = smaller(job->rate, job->out_size), i = 0;
    for (; i + 32 <= size; i += 32, state += 4 * stride)
        copy_words(out + i, 32, state, stride);
    for (; i + 8 <= size; i += 8, state += stride)
        store64(out + i, *state);
    for (; i < size; i++)
        out[i] = (uint8_t)(*state >> 8 * (i % 8));
    job->out = out + size;
    job->out_size -= size;
}

INLINE bool wants_more(const hash_job *job, const uint8_t *block)
{
    return job->reader ? job->reader(job->out, block) : job->out_size > 0;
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
        squeeze_block(job, state, 1, block);
    } while (wants_more(job, block));
}

INLINE void step_lanes(hash_queue *queue, size_t lanes, uint8_t *blocks)
{
    hash_job *jobs = queue->running;
    for (size_t l = 0; l < lanes; l++)
        if (queue->busy >> l & 1 && is_absorbing(jobs + l))
            absorb_block(jobs + l, queue->states + l, lanes);
    queue->kernels->keccak_lanes(queue->states);

    /* All the copies come first, because a vector load stalls on words just stored. */
    unsigned squeezed = 0;
    for (size_t l = 0; l < lanes; l++) {
        if (queue->busy >> l & 1 && !is_absorbing(jobs + l)) {
            squeeze_block(jobs + l, queue->states + l, lanes, blocks + l * SHAKE128_RATE);
            squeezed |= 1u << l;
        }
    }
    for (size_t l = 0; l < lanes; l++)
        if (squeezed >> l & 1 && !wants_more(jobs + l, blocks + l * SHAKE128_RATE))
            queue->busy ^= 1u << l;
}

/* A lane takes the next job as soon as it is free. The last job left moves to the one-state
 * permutation, which is the faster for it. */
INLINE void run(hash_queue *queue, size_t lanes, bool everything)
{
    _Alignas(ALIGNMENT) uint8_t blocks[SHAKE128_RATE * MAX_KECCAK_LANES];
    _Alignas(ALIGNMENT) uint64_t alone[KECCAK_WORDS];
    size_t started = 0, count = queue->count;
    queue->count = 0;
    for (;;) {
        unsigned awaited = 0;
        for (size_t l = 0; l < lanes; l++) {
            if (!(queue->busy >> l & 1) && started < count) {
                queue->running[l] = queue->jobs[started++];
                queue->busy |= 1u << l;
                UNROLL
                for (size_t w = 0; w < KECCAK_WORDS; w++)
                    queue->states[w * lanes + l] = 0;
            }
            if (queue->busy >> l & 1)
                awaited |= everything || !queue->running[l].background;
        }
        if (!awaited && started == count)
            return;
        if (!(queue->busy & (queue->busy - 1)))
            break;
        step_lanes(queue, lanes, blocks);
    }
    size_t last = bit_length(queue->busy) - 1;
    UNROLL
    for (size_t w = 0; w < KECCAK_WORDS; w++)
        alone[w] = queue->states[w * lanes + last];
    finish_alone(queue->kernels, queue->running + last, alone, blocks);
    queue->busy = 0;
}

/* A constant stride lets the compiler unroll the copies. */
void pql_hash_advance(hash_queue *queue, bool everything)
{
    if (queue->kernels->lanes == 8)
        run(queue, 8, everything);
    else if (queue->kernels->lanes == 4)
        run(queue, 4, everything);
    else
        run(queue, 2, everything);
}
