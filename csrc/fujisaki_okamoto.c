/* The Fujisaki-Okamoto transform with implicit rejection, as in
 * pqlattice/schemes/fujisaki_okamoto.py. A secret key is s, the public key, its hash, and z.
 *
 * ML-KEM checks its keys (FIPS 203, sections 7.2 and 7.3), and rejects with J(z, c). Saber hashes
 * its coins first, and hashes the pre-key, or z, with H(c) last. */
#include "pke.h"

struct pql_prepared {
    const pql_kem *owner;
    size_t size;
    bool is_secret;
    uint8_t public_key_hash[HASH_SIZE], z[SEED_SIZE];
    _Alignas(ALIGNMENT) uint8_t states[]; /* public, then secret */
};

static const pql_prepared *prepared_key(const kem_group *group, size_t i)
{
    return group->prepared.data ? *(const pql_prepared **)item(group->prepared, i) : NULL;
}

/* Where one item's key lives, whether or not it is prepared. */
typedef struct {
    const uint8_t *public_key, *hash, *z;
    const void *public_state;
} key_view;

static key_view view_of(const pke *scheme, const kem_group *group, size_t i)
{
    const pql_prepared *prepared = prepared_key(group, i);
    if (prepared)
        return (key_view){NULL, prepared->public_key_hash, prepared->z, prepared->states};
    const void *state = public_state_of(scheme, group, i);
    if (!group->secret_keys.data)
        return (key_view){item(group->public_keys, i), pke_item_of(group, i)->public_key_hash, NULL,
                          state};
    const uint8_t *public_key = item(group->secret_keys, i) + scheme->secret_size;
    const uint8_t *hash = public_key + scheme->kem.sizes.public_key;
    DECLASSIFY(public_key, scheme->kem.sizes.public_key + HASH_SIZE); /* a copy of public data */
    return (key_view){public_key, hash, hash + HASH_SIZE, state};
}

static bool hashes_public_key(const pke *scheme, const kem_group *group)
{
    return !group->secret_keys.data || scheme->style == FO_ML_KEM;
}

static void queue_expansion(const pke *scheme, const kem_group *group)
{
    if (group->prepared.data)
        return;
    for (size_t i = 0; i < group->count && hashes_public_key(scheme, group); i++)
        hash_add(group->queue,
                 sha3_256(pke_item_of(group, i)->public_key_hash, NULL,
                          view_of(scheme, group, i).public_key, scheme->kem.sizes.public_key));
    for (size_t i = 0; i < group->count && !group->matrix_is_expanded; i++)
        scheme->queue_matrix(scheme, group->queue, public_state_of(scheme, group, i),
                             matrix_seed(scheme, view_of(scheme, group, i).public_key));
}

/* Returns whether the key passes its check. */
static bool finish_expansion(const pke *scheme, const kem_group *group, size_t i)
{
    if (group->prepared.data)
        return true;
    key_view key = view_of(scheme, group, i);
    bool reduced = scheme->load_public(scheme, public_state_of(scheme, group, i), key.public_key);
    if (!group->secret_keys.data)
        return reduced;
    return !hashes_public_key(scheme, group) ||
           !memcmp(key.hash, pke_item_of(group, i)->public_key_hash, HASH_SIZE);
}

/* seeds = G(message, H(pk)). */
static void queue_derivation(const pke *scheme, const kem_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        pke_item *state = pke_item_of(group, i);
        hash_add(group->queue,
                 sha3_512(state->seeds, state->message, view_of(scheme, group, i).hash, HASH_SIZE));
    }
}

static void expand_noise(const pke *scheme, const kem_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        pke_item *state = pke_item_of(group, i);
        scheme->queue_noise(scheme, group->queue, state->noise, state->seeds + SEED_SIZE, false);
    }
    hash_finish(group->queue);
}

static void encrypt(const pke *scheme, const kem_group *group, size_t i, uint8_t *ciphertext)
{
    pke_item *state = pke_item_of(group, i);
    record(trace_of(group, i, 0), state->message, MESSAGE_SIZE);
    scheme->encrypt(scheme, ciphertext, view_of(scheme, group, i).public_state, state->message,
                    state->noise, step_workspace(scheme, group));
}

/* H(c) for Saber, and J(z, c) for ML-KEM. */
static void queue_ciphertext_hashes(const pke *scheme, const kem_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        uint8_t *out = pke_item_of(group, i)->ciphertext_hash, *in = item(group->ciphertexts, i);
        size_t size = scheme->kem.sizes.ciphertext;
        hash_add(group->queue,
                 scheme->style == FO_SABER
                     ? sha3_256(out, NULL, in, size)
                     : shake256(out, HASH_SIZE, view_of(scheme, group, i).z, in, size));
    }
}

static void output_keys(const pke *scheme, const kem_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        pke_item *state = pke_item_of(group, i);
        if (scheme->style == FO_SABER)
            hash_add(group->queue, sha3_256(item(group->keys, i), state->seeds,
                                            state->ciphertext_hash, HASH_SIZE));
        else
            memcpy(item(group->keys, i), state->seeds, SEED_SIZE);
    }
    hash_finish(group->queue);
}

static ptrdiff_t keygen(const pql_kem *kem, const kem_group *group)
{
    const pke *scheme = (const pke *)kem;
    pql_pke_keygen(kem, group);
    for (size_t i = 0; i < group->count; i++) {
        uint8_t *copy = item(group->secret_keys, i) + scheme->secret_size;
        uint8_t *hash = copy + kem->sizes.public_key;
        memcpy(copy, item(group->public_keys, i), kem->sizes.public_key);
        hash_add(group->queue, sha3_256(hash, NULL, copy, kem->sizes.public_key));
        memcpy(hash + HASH_SIZE, item(group->coins, i + 1) - SEED_SIZE, SEED_SIZE);
    }
    hash_finish(group->queue);
    return PQL_OK;
}

static ptrdiff_t encaps(const pql_kem *kem, const kem_group *group)
{
    const pke *scheme = (const pke *)kem;
    queue_expansion(scheme, group);
    for (size_t i = 0; i < group->count; i++) {
        uint8_t *message = pke_item_of(group, i)->message;
        if (scheme->style == FO_SABER)
            hash_add(group->queue, sha3_256(message, item(group->coins, i), NULL, 0));
        else
            memcpy(message, item(group->coins, i), MESSAGE_SIZE);
    }
    hash_finish_foreground(group->queue);
    queue_derivation(scheme, group);
    hash_finish_foreground(group->queue);
    expand_noise(scheme, group);

    for (size_t i = 0; i < group->count; i++) {
        if (!finish_expansion(scheme, group, i))
            return (ptrdiff_t)i;
        encrypt(scheme, group, i, item(group->ciphertexts, i));
    }
    if (scheme->style == FO_SABER) {
        queue_ciphertext_hashes(scheme, group);
        hash_finish(group->queue);
    }
    output_keys(scheme, group);
    return PQL_OK;
}

/* Replaces the pre-key unless a and b are equal, in constant time. size is a multiple of 8. */
static void reject_unless_equal(uint8_t *pre_key, const uint8_t *rejection, const uint8_t *a,
                                const uint8_t *b, size_t size)
{
    uint64_t difference = 0;
    for (size_t i = 0; i < size; i += 8)
        difference |= load64(a + i) ^ load64(b + i);
    uint8_t mask = (uint8_t)-opaque((uint32_t)((difference | -difference) >> 63));
    for (size_t i = 0; i < SEED_SIZE; i++)
        pre_key[i] ^= mask & (pre_key[i] ^ rejection[i]);
}

static ptrdiff_t decaps(const pql_kem *kem, const kem_group *group)
{
    const pke *scheme = (const pke *)kem;
    for (size_t i = 0; i < group->count; i++) {
        const pql_prepared *prepared = prepared_key(group, i);
        if (!prepared &&
            !scheme->load_secret(scheme, group->workspace, item(group->secret_keys, i)))
            return (ptrdiff_t)i;
        scheme->decrypt(scheme, pke_item_of(group, i)->message,
                        prepared ? prepared->states + scheme->public_state_size : group->workspace,
                        item(group->ciphertexts, i), step_workspace(scheme, group),
                        trace_of(group, i, offsetof(pke_trace, values)));
    }
    queue_derivation(scheme, group);
    hash_finish(group->queue);
    queue_ciphertext_hashes(scheme, group);
    queue_expansion(scheme, group);
    expand_noise(scheme, group);

    for (size_t i = 0; i < group->count; i++) {
        pke_item *state = pke_item_of(group, i);
        if (!finish_expansion(scheme, group, i))
            return (ptrdiff_t)i;
        uint8_t *again = spare_ciphertext(scheme, group);
        encrypt(scheme, group, i, again);
        reject_unless_equal(state->seeds,
                            scheme->style == FO_SABER ? view_of(scheme, group, i).z
                                                      : state->ciphertext_hash,
                            again, item(group->ciphertexts, i), kem->sizes.ciphertext);
    }
    output_keys(scheme, group);
    return PQL_OK;
}

static ptrdiff_t prepare(const pql_kem *kem, const kem_group *group)
{
    const pke *scheme = (const pke *)kem;
    pql_prepared *prepared = (pql_prepared *)group->keys.data;
    queue_expansion(scheme, group);
    hash_finish(group->queue);
    if (!finish_expansion(scheme, group, 0))
        return 0;
    key_view key = view_of(scheme, group, 0);
    memcpy(prepared->public_key_hash, key.hash, HASH_SIZE);
    memcpy(prepared->states, key.public_state, scheme->public_state_size);
    if (!prepared->is_secret)
        return PQL_OK;
    memcpy(prepared->z, key.z, SEED_SIZE);
    uint8_t *secret_state = prepared->states + scheme->public_state_size;
    return scheme->load_secret(scheme, secret_state, group->secret_keys.data) ? PQL_OK : 0;
}

pql_prepared *pql_prepare(const pql_kem *kem, const char *key, bool is_secret)
{
    if (kem->encaps != encaps)
        return NULL;
    const pke *scheme = (const pke *)kem;
    size_t size =
        sizeof(pql_prepared) + scheme->public_state_size + is_secret * scheme->secret_state_size;
    pql_prepared *prepared = allocate(size);
    if (!prepared)
        return NULL;
    *prepared = (pql_prepared){.owner = kem, .size = size, .is_secret = is_secret};
    kem_group group = {.count = 1, .keys = column_of(prepared, 0)};
    *(is_secret ? &group.secret_keys : &group.public_keys) = column_of(key, 0);
    if (pql_run(kem, prepare, &group) == PQL_OK)
        return prepared;
    pql_prepared_free(prepared);
    return NULL;
}

void pql_prepared_free(pql_prepared *prepared)
{
    wipe(prepared, prepared->size);
    free(prepared);
}

static ptrdiff_t run_prepared(const pql_kem *kem, pql_prepared **prepared, bool is_secret,
                              kem_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        if (prepared[i]->owner != kem || prepared[i]->is_secret != is_secret)
            return (ptrdiff_t)i;
    group->prepared = column_of(prepared, sizeof *prepared);
    return pql_run(kem, is_secret ? decaps : encaps, group);
}

ptrdiff_t pql_encaps_prepared(const pql_kem *kem, size_t count, pql_prepared **public_keys,
                              const char *coins, char *keys, char *ciphertexts)
{
    kem_group group = exchange_group(kem, count, coins, keys, ciphertexts);
    return run_prepared(kem, public_keys, false, &group);
}

ptrdiff_t pql_decaps_prepared(const pql_kem *kem, size_t count, pql_prepared **secret_keys,
                              const char *ciphertexts, char *keys)
{
    kem_group group = exchange_group(kem, count, NULL, keys, ciphertexts);
    return run_prepared(kem, secret_keys, true, &group);
}

void pql_fujisaki_okamoto(pke *scheme, fo_style style)
{
    pql_kem *kem = &scheme->kem;
    scheme->style = style;
    kem->sizes.keygen_coins += SEED_SIZE;
    kem->sizes.encaps_coins = MESSAGE_SIZE;
    kem->sizes.secret_key += kem->sizes.public_key + HASH_SIZE + SEED_SIZE;
    kem->units = MODULE_N;
    kem->trace_size = sizeof(pke_trace);
    kem->keygen = keygen;
    kem->encaps = encaps;
    kem->decaps = decaps;
}
