/* A module-lattice encryption scheme, as the steps that fujisaki_okamoto.c strings together.
 * The queue_ steps only add hash jobs, so that those of many steps and items share the lanes.
 * The matrix's jobs run in the background. */
#ifndef PQL_PKE_H
#define PQL_PKE_H

#include "kem.h"

enum { MODULE_N = 256, MESSAGE_SIZE = 32, HASH_SIZE = 32, MAX_RANK = 32 };

typedef struct pke pke;
typedef enum { FO_ML_KEM, FO_SABER } fo_style;

/* A public_state holds the matrix and the public vector, and a secret_state the secret vector,
 * in whatever form the scheme multiplies fastest. A public key ends in the matrix's seed. */
struct pke {
    pql_kem kem;
    fo_style style;
    size_t secret_size; /* of the encryption scheme's own secret key */
    size_t public_state_size, secret_state_size, noise_size;

    /* From the first coins of key generation: seeds = the matrix's seed, then the noise's. */
    void (*queue_seeds)(const pke *, hash_queue *, uint8_t *seeds, const uint8_t *coins);
    void (*queue_matrix)(const pke *, hash_queue *, void *public_state, const uint8_t *seed);
    void (*queue_noise)(const pke *, hash_queue *, uint8_t *noise, const uint8_t *seed,
                        bool for_keys);

    /* These two follow queue_matrix. generate leaves the seed for its caller to write. Each
     * load returns whether the key is well formed, and leaves a usable state in any case. */
    void (*generate)(const pke *, uint8_t *public_key, uint8_t *secret_key, void *public_state,
                     const uint8_t *noise, void *workspace);
    bool (*load_public)(const pke *, void *public_state, const uint8_t *public_key);
    bool (*load_secret)(const pke *, void *secret_state, const uint8_t *secret_key);

    void (*encrypt)(const pke *, uint8_t *ciphertext, const void *public_state,
                    const uint8_t *message, const uint8_t *noise, void *workspace);
    /* Records the values that it rounds in trace, which may be NULL. */
    void (*decrypt)(const pke *, uint8_t *message, const void *secret_state,
                    const uint8_t *ciphertext, void *workspace, uint8_t *trace);
};

/* What a party to the KEM leaves in a simulation. Only the receiver has values. */
typedef struct {
    uint8_t message[MESSAGE_SIZE];
    uint16_t values[MODULE_N];
} pke_trace;

/* One item's scratch space. */
typedef struct {
    uint8_t seeds[2 * SEED_SIZE]; /* or the pre-key, then the noise's seed */
    uint8_t message[MESSAGE_SIZE], public_key_hash[HASH_SIZE], ciphertext_hash[HASH_SIZE];
    _Alignas(ALIGNMENT) uint8_t noise[];
} pke_item;

INLINE pke_item *pke_item_of(const kem_group *group, size_t i)
{
    return (pke_item *)item(group->scratch, i);
}

/* A public state follows the noise. */
INLINE size_t states_offset(const pke *scheme)
{
    return sizeof(pke_item) + round_up(scheme->noise_size + BINOMIAL_SLACK, ALIGNMENT);
}

INLINE uint8_t *public_state_of(const pke *scheme, const kem_group *group, size_t i)
{
    return item(group->scratch, i) + states_offset(scheme);
}

INLINE const uint8_t *matrix_seed(const pke *scheme, const uint8_t *public_key)
{
    return public_key + scheme->kem.sizes.public_key - SEED_SIZE;
}

/* The workspace starts with a secret state and room for a ciphertext. The steps get the rest. */
INLINE uint8_t *spare_ciphertext(const pke *scheme, const kem_group *group)
{
    return group->workspace + scheme->secret_state_size;
}

INLINE size_t steps_offset(const pke *scheme)
{
    return scheme->secret_state_size +
           round_up(scheme->kem.sizes.ciphertext + MESSAGE_SIZE, ALIGNMENT);
}

INLINE void *step_workspace(const pke *scheme, const kem_group *group)
{
    return group->workspace + steps_offset(scheme);
}

/* Call this once the sizes are set. State sizes are multiples of ALIGNMENT. */
INLINE void reserve_scratch(pke *scheme, size_t step_workspace_size)
{
    scheme->kem.item_scratch_size = states_offset(scheme) + scheme->public_state_size;
    scheme->kem.public_scratch_size = scheme->public_state_size;
    scheme->kem.workspace_size = steps_offset(scheme) + step_workspace_size;
}

/* The encryption scheme alone. Its encaps takes a message and then the noise's seed as coins, and
 * its key is that message. */
kem_operation pql_pke_keygen, pql_pke_encrypt, pql_pke_decrypt;

/* Loads each item's public key, and expands its noise from the last SEED_SIZE of its coins. */
void pql_pke_expand(const pke *scheme, const kem_group *group);

/* Turns a scheme whose sizes are those of the encryption into its KEM. */
void pql_fujisaki_okamoto(pke *scheme, fo_style style);

#endif
