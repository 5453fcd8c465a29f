/* Whole exchanges, a group at a time, so that keys and ciphertexts never leave the cache. */
#include "kem.h"

typedef struct {
    kem_group group; /* first, so that the operation can find the rest */
    column encaps_coins, sent, received;
    uint8_t *failed, *messages;
} simulation;

static column take(column *items, size_t count)
{
    column first = *items;
    items->data = item(first, count);
    return first;
}

static ptrdiff_t exchange(const pql_kem *kem, const kem_group *group)
{
    simulation *run = (simulation *)group;
    pql_sizes sizes = kem->sizes;
    kem_group step = *group;
    step.public_keys = column_of(run->messages, sizes.public_key);
    column secret_keys = column_of(item(step.public_keys, GROUP_SIZE), sizes.secret_key);
    step.ciphertexts = column_of(item(secret_keys, GROUP_SIZE), sizes.ciphertext);
    column keys = column_of(item(step.ciphertexts, GROUP_SIZE), sizes.key);

    step.secret_keys = secret_keys;
    ptrdiff_t status = kem->keygen(kem, &step);

    step.matrix_is_expanded = true;
    step.secret_keys = column_of(NULL, 0);
    step.coins = take(&run->encaps_coins, step.count);
    step.traces = take(&run->sent, step.count);
    step.keys = keys;
    status = status == PQL_OK ? kem->encaps(kem, &step) : status;

    step.secret_keys = secret_keys;
    step.traces = take(&run->received, step.count);
    step.keys.data = item(keys, GROUP_SIZE);
    status = status == PQL_OK ? kem->decaps(kem, &step) : status;

    for (size_t i = 0; i < step.count && status == PQL_OK; i++) {
        uint8_t difference = 0;
        for (size_t j = 0; j < sizes.key; j++)
            difference |= item(keys, i)[j] ^ item(step.keys, i)[j];
        *run->failed++ = difference;
    }
    return status;
}

ptrdiff_t pql_simulate(const pql_kem *kem, size_t count, const char *keygen_coins,
                       const char *encaps_coins, char *failed, char *sent, char *received)
{
    pql_sizes sizes = kem->sizes;
    size_t size =
        GROUP_SIZE * (sizes.public_key + sizes.secret_key + sizes.ciphertext + 2 * sizes.key);
    simulation run = {
        .group = {.count = count, .coins = column_of(keygen_coins, sizes.keygen_coins)},
        .encaps_coins = column_of(encaps_coins, sizes.encaps_coins),
        .sent = column_of(sent, sizes.trace),
        .received = column_of(received, sizes.trace),
        .failed = (uint8_t *)failed,
        .messages = allocate(size),
    };
    if (!run.messages)
        return PQL_NO_MEMORY;
    ptrdiff_t status = pql_run(kem, exchange, &run.group);
    wipe(run.messages, size);
    free(run.messages);
    return status;
}
