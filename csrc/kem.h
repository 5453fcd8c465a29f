/* What a scheme provides. kem.c cuts a batch into groups and owns the scratch space. */
#ifndef PQL_KEM_H
#define PQL_KEM_H

#include "sponge.h"

/* Enough items to fill the hash lanes, and few enough to stay in the cache. */
enum { GROUP_SIZE = 8 };

/* Items that lie `stride` bytes apart. An operation writes only to its outputs. */
typedef struct {
    uint8_t *data;
    size_t stride;
} column;

INLINE column column_of(const void *data, size_t stride)
{
    return (column){(uint8_t *)data, stride};
}

INLINE uint8_t *item(column items, size_t i)
{
    return items.data + i * items.stride;
}

typedef struct {
    size_t count;
    column coins, public_keys, secret_keys, ciphertexts, keys;
    column prepared;    /* pointers, in place of the public or secret keys */
    column scratch;     /* item_scratch_size bytes for each item */
    uint8_t *workspace; /* workspace_size bytes for all of them */
    hash_queue *queue;  /* empty between operations */

    /* Only in a simulation. The scratch space still holds the matrix that keygen expanded. */
    column traces;
    bool matrix_is_expanded;
} kem_group;

/* Where part of an item's trace goes, or NULL outside a simulation. */
INLINE uint8_t *trace_of(const kem_group *group, size_t i, size_t offset)
{
    return group->traces.data ? item(group->traces, i) + offset : NULL;
}

INLINE void record(uint8_t *trace, const void *values, size_t size)
{
    if (trace)
        memcpy(trace, values, size);
}

INLINE size_t differing_bits(const uint8_t *a, const uint8_t *b, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t x = a[i] ^ b[i];
        x -= x >> 1 & 0x55;
        x = (x & 0x33) + (x >> 2 & 0x33);
        count += (x + (x >> 4)) & 15;
    }
    return count;
}

/* x - y modulo q, in [-q/2, q/2), for x and y below q. */
INLINE int16_t centred_difference(uint16_t x, uint16_t y, uint16_t q)
{
    uint16_t difference = (uint16_t)(x - y + (-(x < y) & q));
    return (int16_t)(difference - (-(difference > (uint16_t)((q - 1) >> 1)) & q));
}

/* The low bits of x, as a signed number. */
INLINE int32_t signed_bits(uint32_t x, unsigned bits)
{
    return (int32_t)(x << (32 - bits)) >> (32 - bits);
}

/* Returns PQL_OK or the index in the group of a malformed item. */
typedef ptrdiff_t kem_operation(const pql_kem *kem, const kem_group *group);

/* The first member of every scheme's context. */
struct pql_kem {
    const kernel_table *kernels;
    pql_sizes sizes;
    size_t item_scratch_size, workspace_size;
    size_t public_scratch_size; /* so much at the end of an item's scratch space needs no wiping */
    kem_operation *keygen, *encaps, *decaps;
    void (*destroy)(pql_kem *kem);

    /* In a simulation each party leaves a trace. compare finds the error of each unit from the two,
     * as pqlattice/explore/error_laws.py defines it, and returns how many units differ. */
    size_t units, trace_size;
    size_t (*compare)(const pql_kem *kem, int32_t *errors, const void *sent, const void *received);
};

/* Runs an operation on all of a batch, whose columns it moves. After a failure it wipes the keys.
 */
ptrdiff_t pql_run(const pql_kem *kem, kem_operation *operation, kem_group *group);

/* The columns of an encapsulation or, without coins, a decapsulation, apart from its key pairs. */
INLINE kem_group exchange_group(const pql_kem *kem, size_t count, const char *coins, char *keys,
                                const char *ciphertexts)
{
    return (kem_group){.count = count,
                       .coins = column_of(coins, kem->sizes.encaps_coins),
                       .ciphertexts = column_of(ciphertexts, kem->sizes.ciphertext),
                       .keys = column_of(keys, kem->sizes.key)};
}

#endif
