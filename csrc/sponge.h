/* SHA-3 and SHAKE (FIPS 202) as lists of independent jobs, which share a multi-lane Keccak. */
#ifndef PQL_SPONGE_H
#define PQL_SPONGE_H

#include "kernels.h"

enum { SHAKE128_RATE = 168, SHAKE256_RATE = 136, SHA3_256_RATE = 136, SHA3_512_RATE = 72 };
enum { SHAKE_SUFFIX = 0x1f, SHA3_SUFFIX = 0x06 };
enum { QUEUE_CAPACITY = 96 };

/* Takes one block of output and says whether it wants another. */
typedef bool block_reader(void *context, const uint8_t *block);

/* The input is seed, which is SEED_SIZE bytes or NULL, followed by message. The output goes to
 * out, or block by block to reader with out as its context. */
typedef struct {
    const uint8_t *seed, *message;
    size_t message_size;
    void *out;
    size_t out_size;
    block_reader *reader;
    uint32_t rate, suffix;
} hash_job;

typedef struct {
    const hash_kernels *kernels;
    size_t count;
    hash_job jobs[QUEUE_CAPACITY];
} hash_queue;

/* Finishes every job in the queue. They start in order, so add long ones first. */
void pql_hash_run(hash_queue *queue);

INLINE void hash_start(hash_queue *queue, const hash_kernels *kernels)
{
    queue->kernels = kernels;
    queue->count = 0;
}

INLINE void hash_add(hash_queue *queue, hash_job job)
{
    if (queue->count == QUEUE_CAPACITY)
        pql_hash_run(queue);
    queue->jobs[queue->count++] = job;
}

INLINE hash_job sha3_256(uint8_t *out, const uint8_t *seed, const uint8_t *message, size_t size)
{
    return (hash_job){seed, message, size, out, 32, NULL, SHA3_256_RATE, SHA3_SUFFIX};
}

INLINE hash_job sha3_512(uint8_t *out, const uint8_t *seed, const uint8_t *message, size_t size)
{
    return (hash_job){seed, message, size, out, 64, NULL, SHA3_512_RATE, SHA3_SUFFIX};
}

INLINE hash_job shake256(void *out, size_t out_size, const uint8_t *seed, const uint8_t *message,
                         size_t size)
{
    return (hash_job){seed, message, size, out, out_size, NULL, SHAKE256_RATE, SHAKE_SUFFIX};
}

/* Appends one or two bytes, low byte first, to a job whose input is only a seed. */
INLINE hash_job labelled(hash_job job, uint32_t label, unsigned size)
{
    job.suffix = job.suffix << 8 * size | label;
    return job;
}

INLINE hash_job shake128(void *out, size_t out_size, const uint8_t *message, size_t size)
{
    return (hash_job){NULL, message, size, out, out_size, NULL, SHAKE128_RATE, SHAKE_SUFFIX};
}

#endif
