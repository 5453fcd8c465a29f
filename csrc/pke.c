#include "pke.h"

ptrdiff_t pql_pke_keygen(const pql_kem *kem, const kem_group *group)
{
    const pke *scheme = (const pke *)kem;
    for (size_t i = 0; i < group->count; i++)
        scheme->queue_seeds(scheme, group->queue, pke_item_of(group, i)->seeds,
                            item(group->coins, i));
    hash_finish(group->queue);

    for (size_t i = 0; i < group->count; i++) {
        uint8_t *seed = pke_item_of(group, i)->seeds;
        DECLASSIFY(seed, SEED_SIZE); /* it goes in the public key */
        scheme->queue_matrix(scheme, group->queue, public_state_of(scheme, group, i), seed);
    }
    for (size_t i = 0; i < group->count; i++) {
        pke_item *state = pke_item_of(group, i);
        scheme->queue_noise(scheme, group->queue, state->noise, state->seeds + SEED_SIZE, true);
    }
    hash_finish(group->queue);

    for (size_t i = 0; i < group->count; i++) {
        pke_item *state = pke_item_of(group, i);
        uint8_t *public_key = item(group->public_keys, i);
        scheme->generate(scheme, public_key, item(group->secret_keys, i),
                         public_state_of(scheme, group, i), state->noise,
                         step_workspace(scheme, group));
        memcpy(public_key + kem->sizes.public_key - SEED_SIZE, state->seeds, SEED_SIZE);
    }
    return PQL_OK;
}

void pql_pke_expand(const pke *scheme, const kem_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        scheme->queue_matrix(scheme, group->queue, public_state_of(scheme, group, i),
                             matrix_seed(scheme, item(group->public_keys, i)));
    for (size_t i = 0; i < group->count; i++)
        scheme->queue_noise(scheme, group->queue, pke_item_of(group, i)->noise,
                            item(group->coins, i + 1) - SEED_SIZE, false);
    hash_finish(group->queue);
    for (size_t i = 0; i < group->count; i++)
        scheme->load_public(scheme, public_state_of(scheme, group, i), item(group->public_keys, i));
}

ptrdiff_t pql_pke_encrypt(const pql_kem *kem, const kem_group *group)
{
    const pke *scheme = (const pke *)kem;
    pql_pke_expand(scheme, group);
    for (size_t i = 0; i < group->count; i++) {
        memcpy(item(group->keys, i), item(group->coins, i), MESSAGE_SIZE);
        scheme->encrypt(scheme, item(group->ciphertexts, i), public_state_of(scheme, group, i),
                        item(group->coins, i), pke_item_of(group, i)->noise,
                        step_workspace(scheme, group));
    }
    return PQL_OK;
}

ptrdiff_t pql_pke_decrypt(const pql_kem *kem, const kem_group *group)
{
    const pke *scheme = (const pke *)kem;
    for (size_t i = 0; i < group->count; i++) {
        if (!scheme->load_secret(scheme, group->workspace, item(group->secret_keys, i)))
            return (ptrdiff_t)i;
        scheme->decrypt(scheme, item(group->keys, i), group->workspace, item(group->ciphertexts, i),
                        step_workspace(scheme, group), NULL);
    }
    return PQL_OK;
}
