/* NewHope, as pqlattice/schemes/newhope.py has it. Polynomials with a hat are in the paper's
 * natural NTT order, so they are bit-reversed on their way to and from the kernels' transforms. */
#include "kem.h"
#include "ring.h"
#include "uniform.h"

enum { MAX_K = 4096, HINT_BITS = 2, WORD_COEFFICIENT_BITS = 14 };
/* The paper's code numbers its noise in the nonce's first byte, and HelpRec's in the last. */
enum { SECRET_NONCE, ERROR_NONCE, SECOND_ERROR_NONCE };
#define BLUR_NONCE ((uint64_t)3 << 56)

typedef struct {
    pql_kem kem;
    pql_ring *ring;
    size_t n, key_bits, polynomial_size;
    unsigned k, dimension, coefficient_bits;
    int variant;
    rejection_rule parse;
    uint16_t *cached_a; /* or NULL */
    uint8_t cached_seed[SEED_SIZE];
} newhope;

typedef struct {
    uint16_t *s_hat, *x, *y, *z, *spare;
    uint8_t *stream;
} workspace;

enum { WORKSPACE_POLYNOMIALS = 5 };

static workspace workspace_of(const newhope *scheme, const kem_group *group)
{
    uint16_t *f = (uint16_t *)group->workspace;
    size_t n = scheme->n;
    return (workspace){f, f + n, f + 2 * n, f + 3 * n, f + 4 * n, (uint8_t *)(f + 5 * n)};
}

typedef struct {
    uniform_sampler sampler;
    uint8_t seed[SEED_SIZE];
    _Alignas(ALIGNMENT) uint16_t a_hat[]; /* n values, later the raw key; then n more for b_hat */
} item_state;

static item_state *state_of(const kem_group *group, size_t i)
{
    return (item_state *)item(group->scratch, i);
}

static void sample_noise(const newhope *scheme, workspace w, uint16_t *out, const uint8_t *key,
                         uint64_t nonce)
{
    const kernel_table *kernels = scheme->kem.kernels;
    kernels->hash.chacha20(w.stream, scheme->n * scheme->k / 4, key, nonce);
    kernels->codec.binomial(out, w.stream, scheme->n, scheme->k, scheme->ring->q);
}

/* The samples count as bit-reversed already (section 7.2). Uses w.spare. */
static void sample_noise_hat(const newhope *scheme, workspace w, uint16_t *out, const uint8_t *key,
                             uint64_t nonce)
{
    const pql_ring *ring = scheme->ring;
    sample_noise(scheme, w, out, key, nonce);
    ring->kernels->bit_reverse(ring, w.spare, out);
    ring->kernels->ntt(ring, w.spare);
    ring->kernels->bit_reverse(ring, out, w.spare);
}

/* Leaves s_hat in w.z, its multiplier in w.s_hat, and a_hat * s_hat + e_hat in w.x. */
static void sample_lwe(const newhope *scheme, workspace w, const uint16_t *a_hat,
                       const uint8_t *key)
{
    const pql_ring *ring = scheme->ring;
    sample_noise_hat(scheme, w, w.z, key, SECRET_NONCE);
    sample_noise_hat(scheme, w, w.x, key, ERROR_NONCE);
    ring->kernels->multiplier(ring, w.s_hat, w.z);
    ring->kernels->dot(ring, w.x, w.x, a_hat, 0, w.s_hat, 1);
}

/* Replaces w.y with the inverse transform of w.y * s_hat. */
static void multiply_by_secret(const newhope *scheme, workspace w)
{
    const pql_ring *ring = scheme->ring;
    ring->kernels->dot(ring, w.spare, NULL, w.y, 0, w.s_hat, 1);
    ring->kernels->bit_reverse(ring, w.y, w.spare);
    ring->kernels->inverse_ntt(ring, w.y);
}

static const uint16_t *a_of(const newhope *scheme, const item_state *state)
{
    bool cached = scheme->cached_a && !memcmp(state->seed, scheme->cached_seed, SEED_SIZE);
    return cached ? scheme->cached_a : state->a_hat;
}

static void expand_a(const newhope *scheme, const kem_group *group)
{
    if (group->matrix_is_expanded)
        return;
    for (size_t i = 0; i < group->count; i++) {
        item_state *state = state_of(group, i);
        if (a_of(scheme, state) == state->a_hat)
            hash_add(group->queue, uniform_job(&state->sampler, &scheme->parse, state->a_hat,
                                               scheme->n, state->seed));
    }
    hash_finish(group->queue);
    for (size_t i = 0; i < group->count; i++) {
        item_state *state = state_of(group, i);
        if (a_of(scheme, state) == state->a_hat)
            scheme->ring->kernels->reduce(scheme->ring, state->a_hat);
    }
}

/* A message is a polynomial f and `count` extra values of two bits: the seed or the hints. The
 * 2015 encoding keeps them in the top bits of 16-bit words. Changes f. */
static void encode(const newhope *scheme, uint8_t *out, uint16_t *restrict f,
                   const uint16_t *restrict extras, size_t count)
{
    const codec_kernels *codec = &scheme->kem.kernels->codec;
    if (scheme->variant == PQL_NEWHOPE_2015) {
        for (size_t i = 0; i < count; i++)
            f[i] |= (uint16_t)(extras[i] << WORD_COEFFICIENT_BITS);
        codec->pack(out, f, scheme->n, 16);
    } else {
        codec->pack(out, f, scheme->n, scheme->coefficient_bits);
        codec->pack(out + scheme->polynomial_size, extras, count, HINT_BITS);
    }
}

/* Returns whether every coefficient is below q. Stray top bits make one too large. */
static bool decode(const newhope *scheme, uint16_t *restrict f, uint16_t *restrict extras,
                   size_t count, const uint8_t *message)
{
    const codec_kernels *codec = &scheme->kem.kernels->codec;
    if (scheme->variant == PQL_NEWHOPE_2015) {
        codec->unpack(f, message, scheme->n, 16);
        for (size_t i = 0; i < count; i++) {
            extras[i] = f[i] >> WORD_COEFFICIENT_BITS;
            f[i] &= (1 << WORD_COEFFICIENT_BITS) - 1;
        }
    } else {
        codec->unpack(f, message, scheme->n, scheme->coefficient_bits);
        codec->unpack(extras, message + scheme->polynomial_size, count, HINT_BITS);
    }
    return codec->all_below(f, scheme->n, scheme->ring->q);
}

enum { SEED_PIECES = 8 * SEED_SIZE / HINT_BITS };

/* Queues the hash of the key bits in w.spare, which came from w.y. */
static void derive_key(const newhope *scheme, const kem_group *group, workspace w, size_t i)
{
    const kernel_table *kernels = scheme->kem.kernels;
    uint8_t *raw_key = (uint8_t *)state_of(group, i)->a_hat;
    record(trace_of(group, i, 0), w.y, 2 * scheme->n);
    record(trace_of(group, i, 2 * scheme->n), w.spare, 2 * scheme->key_bits);
    kernels->codec.pack(raw_key, w.spare, scheme->key_bits, 1);
    hash_add(group->queue,
             sha3_256(item(group->keys, i), NULL, raw_key, (scheme->key_bits + 7) / 8));
}

static ptrdiff_t keygen(const pql_kem *kem, const kem_group *group)
{
    const newhope *scheme = (const newhope *)kem;
    const codec_kernels *codec = &kem->kernels->codec;
    workspace w = workspace_of(scheme, group);
    for (size_t i = 0; i < group->count; i++) {
        uint8_t *seed = state_of(group, i)->seed, *coins = item(group->coins, i);
        if (scheme->cached_a)
            memcpy(seed, scheme->cached_seed, SEED_SIZE);
        else if (scheme->variant == PQL_NEWHOPE_USENIX)
            hash_add(group->queue, sha3_256(seed, coins, NULL, 0));
        else
            memcpy(seed, coins, SEED_SIZE);
    }
    hash_finish(group->queue);
    for (size_t i = 0; i < group->count; i++)
        DECLASSIFY(state_of(group, i)->seed, SEED_SIZE); /* it goes in the public key */
    expand_a(scheme, group);

    for (size_t i = 0; i < group->count; i++) {
        const item_state *state = state_of(group, i);
        const uint8_t *noise_key = item(group->coins, i) + kem->sizes.keygen_coins - SEED_SIZE;
        uint16_t pieces[SEED_PIECES];
        sample_lwe(scheme, w, a_of(scheme, state), noise_key);
        codec->unpack(pieces, state->seed, SEED_PIECES, HINT_BITS);
        encode(scheme, item(group->public_keys, i), w.x, pieces, SEED_PIECES);
        codec->pack(item(group->secret_keys, i), w.z, scheme->n, scheme->coefficient_bits);
    }
    return PQL_OK;
}

static ptrdiff_t encaps(const pql_kem *kem, const kem_group *group)
{
    const newhope *scheme = (const newhope *)kem;
    const kernel_table *kernels = kem->kernels;
    workspace w = workspace_of(scheme, group);
    for (size_t i = 0; i < group->count; i++) {
        item_state *state = state_of(group, i);
        uint16_t pieces[SEED_PIECES];
        if (!decode(scheme, state->a_hat + scheme->n, pieces, SEED_PIECES,
                    item(group->public_keys, i)))
            return (ptrdiff_t)i;
        kernels->codec.pack(state->seed, pieces, SEED_PIECES, HINT_BITS);
    }
    expand_a(scheme, group);

    for (size_t i = 0; i < group->count; i++) {
        item_state *state = state_of(group, i);
        const uint8_t *noise_key = item(group->coins, i);
        w.y = state->a_hat + scheme->n; /* b_hat, and then v */
        sample_lwe(scheme, w, a_of(scheme, state), noise_key);
        multiply_by_secret(scheme, w);
        sample_noise(scheme, w, w.spare, noise_key, SECOND_ERROR_NONCE);
        scheme->ring->kernels->add(scheme->ring, w.y, w.spare);

        kernels->hash.chacha20(w.stream, (scheme->key_bits + 7) / 8, noise_key, BLUR_NONCE);
        kernels->codec.unpack(w.spare, w.stream, scheme->key_bits, 1);
        kernels->help_rec(w.z, w.y, w.spare, scheme->n, scheme->ring->q, scheme->dimension);
        encode(scheme, item(group->ciphertexts, i), w.x, w.z, scheme->n);
        derive_key(scheme, group, w, i);
    }
    hash_finish(group->queue);
    return PQL_OK;
}

static ptrdiff_t decaps(const pql_kem *kem, const kem_group *group)
{
    const newhope *scheme = (const newhope *)kem;
    workspace w = workspace_of(scheme, group);
    for (size_t i = 0; i < group->count; i++) {
        if (!decode(scheme, w.y, w.z, scheme->n, item(group->ciphertexts, i)))
            return (ptrdiff_t)i;
        kem->kernels->codec.unpack(w.x, item(group->secret_keys, i), scheme->n,
                                   scheme->coefficient_bits);
        scheme->ring->kernels->multiplier(scheme->ring, w.s_hat, w.x);
        multiply_by_secret(scheme, w);
        kem->kernels->rec(w.spare, w.y, w.z, scheme->n, scheme->ring->q, scheme->dimension);
        derive_key(scheme, group, w, i);
    }
    hash_finish(group->queue);
    return PQL_OK;
}

/* A trace is v and then the key bits. */
static size_t compare(const pql_kem *kem, int32_t *errors, const void *sent, const void *received)
{
    const newhope *scheme = (const newhope *)kem;
    const uint16_t *v = sent, *w = received;
    size_t units = kem->units;
    uint16_t q = scheme->ring->q;
    uint32_t wrong = 0;
    memset(errors, 0, units * sizeof *errors);
    for (unsigned j = 0; j < scheme->dimension; j++, v += units, w += units)
        for (size_t i = 0; i < units; i++)
            errors[i] += centred_difference(w[i], v[i], q);
    for (size_t i = 0; i < units; i++)
        wrong += v[i] ^ w[i];
    return wrong;
}

static void destroy(pql_kem *kem)
{
    newhope *scheme = (newhope *)kem;
    pql_ring_free(scheme->ring);
    free(scheme->cached_a);
    free(scheme);
}

static bool cache_a(newhope *scheme, const char *seed)
{
    scheme->cached_a = allocate(scheme->n * sizeof(uint16_t));
    if (!scheme->cached_a)
        return false;
    memcpy(scheme->cached_seed, seed, SEED_SIZE);
    hash_queue queue;
    uniform_sampler sampler;
    hash_start(&queue, &scheme->kem.kernels->hash);
    hash_add(&queue, uniform_job(&sampler, &scheme->parse, scheme->cached_a, scheme->n,
                                 scheme->cached_seed));
    hash_finish(&queue);
    scheme->ring->kernels->reduce(scheme->ring, scheme->cached_a);
    return true;
}

pql_kem *pql_newhope_new(int backend, uint32_t n, uint32_t q, uint32_t root, uint32_t k,
                         uint32_t dimension, int variant, const char *cached_seed)
{
    bool words = variant == PQL_NEWHOPE_2015;
    if (n < 8 || k < 1 || k > MAX_K || 2 * k >= q || (dimension != 2 && dimension != 4) ||
        variant < PQL_NEWHOPE_USENIX || variant > PQL_NEWHOPE_2015 ||
        (words && (n < SEED_PIECES || q >> WORD_COEFFICIENT_BITS)))
        return NULL;
    pql_ring *ring = pql_ring_new(backend, n, q, root, 1);
    newhope *scheme = ring ? malloc(sizeof *scheme) : NULL;
    if (!scheme) {
        pql_ring_free(ring);
        return NULL;
    }
    const kernel_table *kernels = pql_kernels(backend);
    unsigned bits = bit_length(q);
    size_t polynomial_size = n * bits / 8, key_bits = dimension == 4 ? n / 4 : n / 2;
    rejection_rule masked = {&kernels->codec, 16, (uint16_t)((1u << bits) - 1), (uint16_t)q};
    rejection_rule multiples = {&kernels->codec, 16, UINT16_MAX, (uint16_t)(ring->reciprocal * q)};
    *scheme = (newhope){
        .kem =
            {
                .kernels = kernels,
                .sizes.keygen_coins = cached_seed ? SEED_SIZE : 2 * SEED_SIZE,
                .sizes.encaps_coins = SEED_SIZE,
                .sizes.public_key = words ? 2 * n : polynomial_size + SEED_SIZE,
                .sizes.secret_key = polynomial_size,
                .sizes.ciphertext = words ? 2 * n : polynomial_size + n * HINT_BITS / 8,
                .sizes.key = 32,
                .item_scratch_size = sizeof(item_state) + 2 * n * sizeof(uint16_t),
                .workspace_size =
                    WORKSPACE_POLYNOMIALS * n * sizeof(uint16_t) + n * k / 4 + STREAM_SLACK,
                .keygen = keygen,
                .encaps = encaps,
                .decaps = decaps,
                .destroy = destroy,
                .units = key_bits,
                .trace_size = 2 * (n + key_bits),
                .compare = compare,
            },
        .ring = ring,
        .n = n,
        .key_bits = key_bits,
        .polynomial_size = polynomial_size,
        .k = k,
        .dimension = dimension,
        .coefficient_bits = bits,
        .variant = variant,
        .parse = variant == PQL_NEWHOPE_USENIX ? multiples : masked,
    };
    if (cached_seed && !cache_a(scheme, cached_seed)) {
        destroy(&scheme->kem);
        return NULL;
    }
    return &scheme->kem;
}
