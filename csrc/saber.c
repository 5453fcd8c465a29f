/* Saber's encryption and key exchange, at any parameters. See pqlattice/schemes/saber.py.
 * Its products go through a pair of primes, which is faster than Toom-Cook. */
#include "pke.h"
#include "prime_pair.h"

enum { N = MODULE_N, MAX_MU = 64, BYTES_PER_BIT = N / 8 };

typedef struct {
    pke pke;
    prime_pair pair;
    size_t rank;
    unsigned log_q, log_p, log_t, mu;
} saber;

/* A public state is the transforms of b and of A by rows, then the bytes of A. A secret state is
 * the multipliers of s. */
enum { TRANSFORM = PRIMES * N };

static uint16_t *matrix_of(const saber *scheme, const void *public_state)
{
    return (uint16_t *)public_state + scheme->rank * TRANSFORM;
}

static uint8_t *matrix_bytes(const saber *scheme, void *public_state)
{
    return (uint8_t *)(matrix_of(scheme, public_state) + scheme->rank * scheme->rank * TRANSFORM);
}

static void queue_seeds(const pke *base, hash_queue *queue, uint8_t *seeds, const uint8_t *coins)
{
    (void)base;
    hash_add(queue, shake128(seeds, SEED_SIZE, coins, SEED_SIZE));
    memcpy(seeds + SEED_SIZE, coins + SEED_SIZE, SEED_SIZE);
}

static void queue_matrix(const pke *base, hash_queue *queue, void *public_state,
                         const uint8_t *seed)
{
    const saber *scheme = (const saber *)base;
    size_t size = scheme->rank * scheme->rank * scheme->log_q * BYTES_PER_BIT;
    hash_add(queue,
             in_background(shake128(matrix_bytes(scheme, public_state), size, seed, SEED_SIZE)));
}

static void queue_noise(const pke *base, hash_queue *queue, uint8_t *noise, const uint8_t *seed,
                        bool for_keys)
{
    (void)for_keys;
    hash_add(queue, shake128(noise, base->noise_size, seed, SEED_SIZE));
}

/* Transforms `count` packed polynomials, with their coefficients centred. */
static void transform_packed(const saber *scheme, uint16_t *out, const uint8_t *bytes, size_t count,
                             unsigned bits)
{
    _Alignas(ALIGNMENT) uint16_t f[N];
    for (size_t i = 0; i < count; i++, bytes += bits * BYTES_PER_BIT) {
        scheme->pke.kem.kernels->codec.unpack(f, bytes, N, bits);
        pql_pair_transform(&scheme->pair, out + i * TRANSFORM, f, bits);
    }
}

/* Makes s, whose coefficients are signed numbers of `bits` bits, entry i of a secret state. */
static void set_secret(const saber *scheme, uint16_t *secret_state, size_t i, const uint16_t *s,
                       unsigned bits)
{
    _Alignas(ALIGNMENT) uint16_t f[N];
    pql_pair_multiplier(&scheme->pair, secret_state, i, scheme->rank, s, bits, f);
}

/* The inner product modulo 2^16 of the secret with transforms that lie `stride` apart. */
static void inner_product(const saber *scheme, uint16_t *out, const uint16_t *a, size_t stride,
                          const uint16_t *secret_state)
{
    _Alignas(ALIGNMENT) uint16_t residues[N];
    pql_pair_dot(&scheme->pair, out, residues, a, stride, secret_state, scheme->rank);
}

/* The paper's h and h1. */
static uint16_t half_step(const saber *scheme)
{
    return (uint16_t)(1u << (scheme->log_q - scheme->log_p - 1));
}

/* Samples a secret into the workspace and packs its rounded product with A or its transpose.
 * secret_key may be NULL. */
static void sample_lwr(const saber *scheme, uint8_t *out, uint8_t *secret_key,
                       const uint16_t *matrix, bool transposed, const uint8_t *noise,
                       uint16_t *workspace)
{
    const kernel_table *kernels = scheme->pke.kem.kernels;
    size_t rank = scheme->rank, row = rank * TRANSFORM;
    uint16_t *f = workspace, *secret_state = f + 2 * N;
    for (size_t i = 0; i < rank; i++) {
        kernels->codec.binomial(f, noise + i * scheme->mu * BYTES_PER_BIT, N, scheme->mu / 2, 0);
        set_secret(scheme, secret_state, i, f, 16);
        if (secret_key) {
            kernels->codec.select_bits(f, N, 0, scheme->log_q, scheme->log_q);
            kernels->codec.pack(secret_key + i * scheme->log_q * BYTES_PER_BIT, f, N,
                                scheme->log_q);
        }
    }
    for (size_t i = 0; i < rank; i++) {
        inner_product(scheme, f, matrix + i * (transposed ? TRANSFORM : row),
                      transposed ? row : TRANSFORM, secret_state);
        kernels->codec.select_bits(f, N, half_step(scheme), scheme->log_q, scheme->log_p);
        kernels->codec.pack(out + i * scheme->log_p * BYTES_PER_BIT, f, N, scheme->log_p);
    }
}

static void transform_matrix(const saber *scheme, void *public_state)
{
    transform_packed(scheme, matrix_of(scheme, public_state), matrix_bytes(scheme, public_state),
                     scheme->rank * scheme->rank, scheme->log_q);
}

static void generate(const pke *base, uint8_t *public_key, uint8_t *secret_key, void *public_state,
                     const uint8_t *noise, void *workspace)
{
    const saber *scheme = (const saber *)base;
    transform_matrix(scheme, public_state);
    sample_lwr(scheme, public_key, secret_key, matrix_of(scheme, public_state), true, noise,
               workspace);
}

static bool load_public(const pke *base, void *public_state, const uint8_t *public_key)
{
    const saber *scheme = (const saber *)base;
    transform_matrix(scheme, public_state);
    transform_packed(scheme, public_state, public_key, scheme->rank, scheme->log_p);
    return true;
}

/* A coefficient beyond mu / 2 would overflow the two primes. */
static bool load_secret(const pke *base, void *secret_state, const uint8_t *secret_key)
{
    const saber *scheme = (const saber *)base;
    const codec_kernels *codec = &base->kem.kernels->codec;
    _Alignas(ALIGNMENT) uint16_t s[N];
    unsigned small = 1;
    for (size_t i = 0; i < scheme->rank; i++) {
        codec->unpack(s, secret_key + i * scheme->log_q * BYTES_PER_BIT, N, scheme->log_q);
        set_secret(scheme, secret_state, i, s, scheme->log_q);
        codec->select_bits(s, N, (uint16_t)(scheme->mu / 2), scheme->log_q, scheme->log_q);
        small &= codec->all_below(s, N, (uint16_t)(scheme->mu + 1));
    }
    DECLASSIFY(&small, sizeof small); /* true for every key that was generated */
    return small;
}

static size_t vector_size(const saber *scheme)
{
    return scheme->rank * scheme->log_p * BYTES_PER_BIT;
}

/* f -= 2^shift * the packed values. g is scratch space. */
static void subtract_packed(const saber *scheme, uint16_t *restrict f, uint16_t *restrict g,
                            const uint8_t *bytes, unsigned bits, unsigned shift)
{
    scheme->pke.kem.kernels->codec.unpack(g, bytes, N, bits);
    for (size_t i = 0; i < N; i++)
        f[i] -= (uint16_t)(g[i] * (uint16_t)(1u << shift));
}

/* Packs b' and leaves b^T s' in the workspace's first polynomial. */
static uint16_t *start_reply(const saber *scheme, uint8_t *ciphertext, const void *public_state,
                             const uint8_t *noise, uint16_t *workspace)
{
    sample_lwr(scheme, ciphertext, NULL, matrix_of(scheme, public_state), false, noise, workspace);
    inner_product(scheme, workspace, public_state, TRANSFORM, workspace + 2 * N);
    return workspace;
}

static void encrypt(const pke *base, uint8_t *ciphertext, const void *public_state,
                    const uint8_t *message, const uint8_t *noise, void *workspace)
{
    const saber *scheme = (const saber *)base;
    const codec_kernels *codec = &base->kem.kernels->codec;
    uint16_t *v = start_reply(scheme, ciphertext, public_state, noise, workspace);
    subtract_packed(scheme, v, v + N, message, 1, scheme->log_p - 1);
    codec->select_bits(v, N, half_step(scheme), scheme->log_p, scheme->log_t);
    codec->pack(ciphertext + vector_size(scheme), v, N, scheme->log_t);
}

/* The key exchange sends one bit fewer of each coefficient, and is otherwise the same. */
static void reconcile(const saber *scheme, uint8_t *message, const void *secret_state,
                      const uint8_t *ciphertext, unsigned sent_bits, uint16_t *workspace,
                      uint8_t *trace)
{
    const codec_kernels *codec = &scheme->pke.kem.kernels->codec;
    unsigned log_p = scheme->log_p, dropped = log_p - scheme->log_t;
    uint16_t *v = workspace, *b = v + 2 * N;
    transform_packed(scheme, b, ciphertext, scheme->rank, log_p);
    inner_product(scheme, v, b, TRANSFORM, secret_state);
    if (sent_bits)
        subtract_packed(scheme, v, v + N, ciphertext + vector_size(scheme), sent_bits, dropped);
    record(trace, v, N * sizeof *v);
    uint32_t h2 = (1u << (log_p - 2)) - (1u << (dropped - 1));
    codec->select_bits(v, N, (uint16_t)(half_step(scheme) + h2), log_p, 1);
    codec->pack(message, v, N, 1);
}

static void decrypt(const pke *base, uint8_t *message, const void *secret_state,
                    const uint8_t *ciphertext, void *workspace, uint8_t *trace)
{
    const saber *scheme = (const saber *)base;
    reconcile(scheme, message, secret_state, ciphertext, scheme->log_t, workspace, trace);
}

/* The offset is h1 + h2 - p/4, which centres the values that decode to 0. */
static size_t compare(const pql_kem *kem, int32_t *errors, const void *sent, const void *received)
{
    const saber *scheme = (const saber *)kem;
    const pke_trace *sender = sent, *receiver = received;
    unsigned log_p = scheme->log_p;
    uint32_t offset = half_step(scheme) - (1u << (log_p - scheme->log_t - 1));
    uint16_t m[N];
    kem->kernels->codec.unpack(m, sender->message, N, 1);
    for (size_t i = 0; i < N; i++)
        errors[i] = signed_bits(receiver->values[i] + offset - (m[i] << (log_p - 1)), log_p);
    return differing_bits(sender->message, receiver->message, MESSAGE_SIZE);
}

/* Saber.KE (Protocol 2) */

static ptrdiff_t hash_raw_keys(const kem_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        hash_add(group->queue,
                 sha3_256(item(group->keys, i), pke_item_of(group, i)->message, NULL, 0));
    hash_finish(group->queue);
    return PQL_OK;
}

static ptrdiff_t exchange_reply(const pql_kem *kem, const kem_group *group)
{
    const saber *scheme = (const saber *)kem;
    const codec_kernels *codec = &kem->kernels->codec;
    pql_pke_expand(&scheme->pke, group);
    for (size_t i = 0; i < group->count; i++) {
        pke_item *state = pke_item_of(group, i);
        uint8_t *ciphertext = item(group->ciphertexts, i);
        uint16_t *v = start_reply(scheme, ciphertext, public_state_of(&scheme->pke, group, i),
                                  state->noise, step_workspace(&scheme->pke, group));
        if (scheme->log_t > 1) {
            uint16_t *c = memcpy(v + N, v, N * sizeof *v);
            codec->select_bits(c, N, half_step(scheme), scheme->log_p - 1, scheme->log_t - 1);
            codec->pack(ciphertext + vector_size(scheme), c, N, scheme->log_t - 1);
        }
        codec->select_bits(v, N, half_step(scheme), scheme->log_p, 1);
        codec->pack(state->message, v, N, 1);
    }
    return hash_raw_keys(group);
}

static ptrdiff_t exchange_finish(const pql_kem *kem, const kem_group *group)
{
    const saber *scheme = (const saber *)kem;
    for (size_t i = 0; i < group->count; i++) {
        if (!load_secret(&scheme->pke, group->workspace, item(group->secret_keys, i)))
            return (ptrdiff_t)i;
        reconcile(scheme, pke_item_of(group, i)->message, group->workspace,
                  item(group->ciphertexts, i), scheme->log_t - 1,
                  step_workspace(&scheme->pke, group), NULL);
    }
    return hash_raw_keys(group);
}

static void destroy(pql_kem *kem)
{
    pql_pair_free(&((saber *)kem)->pair);
    free(kem);
}

pql_kem *pql_saber_new(int backend, uint32_t rank, uint32_t log_q, uint32_t log_p, uint32_t log_t,
                       uint32_t mu, int layer)
{
    if (!within(rank, 1, MAX_RANK) || !within(log_q, 3, 16) || !within(log_p, 2, log_q - 1) ||
        !within(log_t, 1, log_p - 1) || !within(mu, 2, MAX_MU) || mu % 2 || mu >> log_p ||
        layer < PQL_SABER_KE || layer > PQL_SABER_KEM)
        return NULL;
    saber *scheme = malloc(sizeof *scheme);
    if (!scheme)
        return NULL;
    bool exchange = layer == PQL_SABER_KE;
    size_t transform = TRANSFORM * sizeof(uint16_t), secret_size = rank * log_q * BYTES_PER_BIT;
    *scheme = (saber){
        .pke =
            {
                .kem.kernels = pql_kernels(backend),
                .kem.sizes.keygen_coins = 2 * SEED_SIZE,
                .kem.sizes.encaps_coins = exchange ? SEED_SIZE : MESSAGE_SIZE + SEED_SIZE,
                .kem.sizes.public_key = rank * log_p * BYTES_PER_BIT + SEED_SIZE,
                .kem.sizes.secret_key = secret_size,
                .kem.sizes.ciphertext = (rank * log_p + log_t - exchange) * BYTES_PER_BIT,
                .kem.sizes.key = MESSAGE_SIZE,
                .kem.keygen = pql_pke_keygen,
                .kem.encaps = exchange ? exchange_reply : pql_pke_encrypt,
                .kem.decaps = exchange ? exchange_finish : pql_pke_decrypt,
                .kem.destroy = destroy,
                .kem.compare = layer == PQL_SABER_KEM ? compare : NULL,
                .secret_size = secret_size,
                .public_state_size =
                    rank * (rank + 1) * transform + round_up(rank * secret_size, ALIGNMENT),
                .secret_state_size = 2 * rank * transform,
                .noise_size = rank * mu * BYTES_PER_BIT,
                .queue_seeds = queue_seeds,
                .queue_matrix = queue_matrix,
                .queue_noise = queue_noise,
                .generate = generate,
                .load_public = load_public,
                .load_secret = load_secret,
                .encrypt = encrypt,
                .decrypt = decrypt,
            },
        .rank = rank,
        .log_q = log_q,
        .log_p = log_p,
        .log_t = log_t,
        .mu = mu,
    };
    if (!pql_pair_init(&scheme->pair, backend, N, (uint64_t)rank * N * (mu / 2) << (log_q - 1))) {
        destroy(&scheme->pke.kem);
        return NULL;
    }
    reserve_scratch(&scheme->pke, (1 + 2 * rank) * transform);
    if (layer == PQL_SABER_KEM)
        pql_fujisaki_okamoto(&scheme->pke, FO_SABER);
    return &scheme->pke.kem;
}
