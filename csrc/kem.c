#include "kem.h"

static void skip(column *items, size_t count)
{
    if (items->data)
        items->data = item(*items, count);
}

ptrdiff_t pql_run(const pql_kem *kem, kem_operation *operation, kem_group *group)
{
    size_t count = group->count, workspace_size = round_up(kem->workspace_size, ALIGNMENT);
    size_t stride = round_up(kem->item_scratch_size, ALIGNMENT);
    size_t size = workspace_size + smaller(count, GROUP_SIZE) * stride;
    uint8_t *memory = malloc(size + ALIGNMENT); /* quicker than aligned_alloc */
    if (!memory)
        return PQL_NO_MEMORY;
    hash_queue queue;
    hash_start(&queue, &kem->kernels->hash);
    group->queue = &queue;
    group->workspace = memory + -(uintptr_t)memory % ALIGNMENT;
    group->scratch = (column){group->workspace + workspace_size, stride};

    column keys = group->keys;
    ptrdiff_t status = PQL_OK;
    for (size_t done = 0; done < count && status == PQL_OK; done += group->count) {
        group->count = smaller(count - done, GROUP_SIZE);
        status = operation(kem, group);
        if (status != PQL_OK)
            status += (ptrdiff_t)done;
        skip(&group->coins, group->count);
        skip(&group->public_keys, group->count);
        skip(&group->secret_keys, group->count);
        skip(&group->ciphertexts, group->count);
        skip(&group->keys, group->count);
        skip(&group->prepared, group->count);
    }
    if (status != PQL_OK)
        wipe(keys.data, count * keys.stride);
    wipe(group->workspace, workspace_size);
    for (size_t i = 0; i < smaller(count, GROUP_SIZE); i++)
        wipe(item(group->scratch, i), kem->item_scratch_size - kem->public_scratch_size);
    hash_wipe(&queue);
    pql_wipe_stack();
    free(memory);
    group->queue = NULL;
    return status;
}

ptrdiff_t pql_keygen(const pql_kem *kem, size_t count, const char *coins, char *public_keys,
                     char *secret_keys)
{
    kem_group group = {.count = count,
                       .coins = column_of(coins, kem->sizes.keygen_coins),
                       .public_keys = column_of(public_keys, kem->sizes.public_key),
                       .secret_keys = column_of(secret_keys, kem->sizes.secret_key)};
    return pql_run(kem, kem->keygen, &group);
}

ptrdiff_t pql_encaps(const pql_kem *kem, size_t count, const char *public_keys, const char *coins,
                     char *keys, char *ciphertexts)
{
    kem_group group = exchange_group(kem, count, coins, keys, ciphertexts);
    group.public_keys = column_of(public_keys, kem->sizes.public_key);
    return pql_run(kem, kem->encaps, &group);
}

ptrdiff_t pql_decaps(const pql_kem *kem, size_t count, const char *secret_keys,
                     const char *ciphertexts, char *keys)
{
    kem_group group = exchange_group(kem, count, NULL, keys, ciphertexts);
    group.secret_keys = column_of(secret_keys, kem->sizes.secret_key);
    return pql_run(kem, kem->decaps, &group);
}

pql_sizes pql_kem_sizes(const pql_kem *kem)
{
    return kem->sizes;
}

void pql_kem_free(pql_kem *kem)
{
    kem->destroy(kem);
}
