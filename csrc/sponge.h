/* SHA-3 and SHAKE (FIPS 202) as lists of independent jobs, which share a multi-lane Keccak. */
#ifndef PQL_SPONGE_H
#define PQL_SPONGE_H

#include "kernels.h"

enum { SHAKE128_RATE = 168, SHAKE256_RATE = 136, SHA3_256_RATE = 136, SHA3_512_RATE = 72 };
enum { SHAKE_SUFFIX = 0x1f, SHA3_SUFFIX = 0x06 };
enum { QUEUE_CAPACITY = 96 };

/* Takes one block of SHAKE-128 and says whether it wants another. */
typedef bool block_reader(void *context, const uint8_t *block);

/* The input is seed, which is SEED_SIZE bytes or NULL, followed by message. The output goes to
 * out, or block by block to reader with out as its context. */
typedef struct {
    const uint8_t *seed, *message;
    size_t message_size;
    void *out;
    size_t out_size;
    block_reader *reader;
    uint32_t suffix;
    uint8_t rate;
    bool background; /* it may go on beside later stages */
} hash_job;

typedef struct {
    _Alignas(ALIGNMENT) uint64_t states[KECCAK_WORDS * MAX_KECCAK_LANES];
    const hash_kernels *kernels;
    size_t count;
    unsigned busy; /* a bit for each lane */
    hash_job running[MAX_KECCAK_LANES], jobs[QUEUE_CAPACITY];
} hash_queue;

void pql_hash_advance(hash_queue *queue, bool everything);

/* Finishes every job. They start in order, so add long ones first. */
INLINE void hash_finish(hash_queue *queue)
{
    pql_hash_advance(queue, true);
}

INLINE void hash_finish_foreground(hash_queue *queue)
{
    pql_hash_advance(queue, false);
}

INLINE void hash_wipe(hash_queue *queue)
{
    wipe(queue->states, KECCAK_WORDS * queue->kernels->lanes * sizeof *queue->states);
}

INLINE void hash_start(hash_queue *queue, const hash_kernels *kernels)
{
    queue->kernels = kernels;
    queue->count = queue->busy = 0;
    hash_wipe(queue); /* idle lanes are permuted too */
}

INLINE void hash_add(hash_queue *queue, hash_job job)
{
    if (queue->count == QUEUE_CAPACITY)
        hash_finish_foreground(queue);
    queue->jobs[queue->count++] = job;
}

INLINE hash_job in_background(hash_job job)
{
    job.background = true;
    return job;
}

INLINE hash_job sha3_256(uint8_t *out, const uint8_t *seed, const uint8_t *message, size_t size)
{
    return (hash_job){seed, message, size, out, 32, NULL, SHA3_SUFFIX, SHA3_256_RATE, false};
}

INLINE hash_job sha3_512(uint8_t *out, const uint8_t *seed, const uint8_t *message, size_t size)
{
    return (hash_job){seed, message, size, out, 64, NULL, SHA3_SUFFIX, SHA3_512_RATE, false};
}

INLINE hash_job shake256(void *out, size_t out_size, const uint8_t *seed, const uint8_t *message,
                         size_t size)
{
    return (hash_job){seed, message, size, out, out_size, NULL, SHAKE_SUFFIX, SHAKE256_RATE, false};
}

/* Appends one or two bytes, low byte first, to a job whose input is only a seed. */
INLINE hash_job labelled(hash_job job, uint32_t label, unsigned size)
{
    job.suffix = job.suffix << 8 * size | label;
    return job;
}

INLINE hash_job shake128(void *out, size_t out_size, const uint8_t *message, size_t size)
{
    return (hash_job){NULL, message, size, out, out_size, NULL, SHAKE_SUFFIX, SHAKE128_RATE, false};
}

#endif
