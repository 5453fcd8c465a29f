#include "kem.h"

/* Hash states and spilled registers hold secrets. The deepest calls use about 4 KiB. */
__attribute__((noinline)) static void wipe_stack(void)
{
    uint8_t frames[6144];
    wipe(frames, sizeof frames);
}

static void skip(column *items, size_t count)
{
    if (items->data)
        items->data = item(*items, count);
}

static ptrdiff_t run(const pql_kem *kem, kem_operation *operation, kem_group group)
{
    size_t count = group.count, workspace_size = round_up(kem->workspace_size, ALIGNMENT);
    size_t stride = round_up(kem->item_scratch_size, ALIGNMENT);
    size_t size = workspace_size + smaller(count, GROUP_SIZE) * stride;
    uint8_t *memory = malloc(size + ALIGNMENT); /* quicker than aligned_alloc */
    if (!memory)
        return PQL_NO_MEMORY;
    hash_queue queue;
    hash_start(&queue, &kem->kernels->hash);
    group.queue = &queue;
    group.workspace = memory + -(uintptr_t)memory % ALIGNMENT;
    group.scratch = (column){group.workspace + workspace_size, stride};

    ptrdiff_t status = PQL_OK;
    for (size_t done = 0; done < count && status == PQL_OK; done += group.count) {
        group.count = smaller(count - done, GROUP_SIZE);
        status = operation(kem, &group);
        if (status != PQL_OK)
            status += (ptrdiff_t)done;
        skip(&group.coins, group.count);
        skip(&group.public_keys, group.count);
        skip(&group.secret_keys, group.count);
        skip(&group.ciphertexts, group.count);
        skip(&group.keys, group.count);
    }
    wipe(group.workspace, size);
    wipe_stack();
    free(memory);
    return status;
}

static column column_of(const char *data, size_t stride)
{
    return (column){(uint8_t *)data, stride};
}

ptrdiff_t pql_keygen(const pql_kem *kem, size_t count, const char *coins, char *public_keys,
                     char *secret_keys)
{
    return run(kem, kem->keygen,
               (kem_group){.count = count,
                           .coins = column_of(coins, kem->sizes.keygen_coins),
                           .public_keys = column_of(public_keys, kem->sizes.public_key),
                           .secret_keys = column_of(secret_keys, kem->sizes.secret_key)});
}

ptrdiff_t pql_encaps(const pql_kem *kem, size_t count, const char *public_keys, const char *coins,
                     char *keys, char *ciphertexts)
{
    ptrdiff_t status = run(kem, kem->encaps,
                           (kem_group){.count = count,
                                       .coins = column_of(coins, kem->sizes.encaps_coins),
                                       .public_keys = column_of(public_keys, kem->sizes.public_key),
                                       .ciphertexts = column_of(ciphertexts, kem->sizes.ciphertext),
                                       .keys = column_of(keys, kem->sizes.key)});
    if (status != PQL_OK)
        wipe(keys, count * kem->sizes.key);
    return status;
}

ptrdiff_t pql_decaps(const pql_kem *kem, size_t count, const char *secret_keys,
                     const char *ciphertexts, char *keys)
{
    ptrdiff_t status = run(kem, kem->decaps,
                           (kem_group){.count = count,
                                       .secret_keys = column_of(secret_keys, kem->sizes.secret_key),
                                       .ciphertexts = column_of(ciphertexts, kem->sizes.ciphertext),
                                       .keys = column_of(keys, kem->sizes.key)});
    if (status != PQL_OK)
        wipe(keys, count * kem->sizes.key);
    return status;
}

pql_sizes pql_kem_sizes(const pql_kem *kem)
{
    return kem->sizes;
}

void pql_kem_free(pql_kem *kem)
{
    kem->destroy(kem);
}
