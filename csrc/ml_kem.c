/* K-PKE of FIPS 203, section 5, at any parameters. See pqlattice/schemes/ml_kem.py. */
#include "pke.h"
#include "ring.h"
#include "uniform.h"

enum { N = MODULE_N, MAX_ETA = 64, BYTES_PER_BIT = N / 8 };

typedef struct {
    pke pke;
    pql_ring *ring;
    size_t k;
    unsigned eta1, eta2, du, dv, coefficient_bits;
    rejection_rule sample_ntt;
} ml_kem;

/* A public state is t_hat, A_hat by rows, and the samplers that fill A_hat. A secret state is
 * the multipliers of s_hat. */

static uint16_t *matrix_of(const ml_kem *scheme, const void *public_state)
{
    return (uint16_t *)public_state + scheme->k * N;
}

static void queue_seeds(const pke *base, hash_queue *queue, uint8_t *seeds, const uint8_t *d)
{
    hash_add(queue, labelled(sha3_512(seeds, d, NULL, 0), (uint32_t)((const ml_kem *)base)->k, 1));
}

static void queue_matrix(const pke *base, hash_queue *queue, void *public_state, const uint8_t *rho)
{
    const ml_kem *scheme = (const ml_kem *)base;
    uint16_t *entry = matrix_of(scheme, public_state);
    uniform_sampler *sampler = (uniform_sampler *)(entry + scheme->k * scheme->k * N);
    for (uint32_t i = 0; i < scheme->k; i++)
        for (uint32_t j = 0; j < scheme->k; j++, entry += N, sampler++)
            hash_add(queue,
                     in_background(labelled(
                         uniform_job(sampler, &scheme->sample_ntt, entry, N, rho), j | i << 8, 2)));
}

static size_t noise_size(unsigned eta)
{
    return 2 * eta * BYTES_PER_BIT;
}

static void queue_noise(const pke *base, hash_queue *queue, uint8_t *noise, const uint8_t *seed,
                        bool for_keys)
{
    const ml_kem *scheme = (const ml_kem *)base;
    for (uint32_t number = 0; number < 2 * scheme->k + !for_keys; number++) {
        size_t size = noise_size(for_keys || number < scheme->k ? scheme->eta1 : scheme->eta2);
        hash_add(queue, labelled(shake256(noise, size, seed, NULL, 0), number, 1));
        noise += size;
    }
}

/* Each of these moves its byte pointer past the polynomial. */

static void sample(const ml_kem *scheme, uint16_t *f, const uint8_t **noise, unsigned eta)
{
    scheme->pke.kem.kernels->codec.binomial(f, *noise, N, eta, scheme->ring->q);
    *noise += noise_size(eta);
}

static void encode(const ml_kem *scheme, uint8_t **out, const uint16_t *f, unsigned bits)
{
    scheme->pke.kem.kernels->codec.pack(*out, f, N, bits);
    *out += bits * BYTES_PER_BIT;
}

static void decode(const ml_kem *scheme, uint16_t *f, const uint8_t **in, unsigned bits)
{
    scheme->pke.kem.kernels->codec.unpack(f, *in, N, bits);
    *in += bits * BYTES_PER_BIT;
}

/* Algorithm 13 */
static void generate(const pke *base, uint8_t *public_key, uint8_t *secret_key, void *public_state,
                     const uint8_t *noise, void *workspace)
{
    const ml_kem *scheme = (const ml_kem *)base;
    const pql_ring *ring = scheme->ring;
    uint16_t *f = workspace, *s_hat = f + 2 * N;
    for (size_t i = 0; i < scheme->k; i++) {
        sample(scheme, f, &noise, scheme->eta1);
        ring->kernels->ntt(ring, f);
        encode(scheme, &secret_key, f, scheme->coefficient_bits);
        ring->kernels->multiplier(ring, s_hat + 2 * N * i, f);
    }
    for (size_t i = 0; i < scheme->k; i++) {
        const uint16_t *row = matrix_of(scheme, public_state) + i * scheme->k * N;
        sample(scheme, f, &noise, scheme->eta1);
        ring->kernels->ntt(ring, f);
        ring->kernels->dot(ring, f, f, row, N, s_hat, scheme->k);
        encode(scheme, &public_key, f, scheme->coefficient_bits);
    }
}

static bool load_public(const pke *base, void *public_state, const uint8_t *public_key)
{
    const ml_kem *scheme = (const ml_kem *)base;
    const codec_kernels *codec = &base->kem.kernels->codec;
    uint16_t *t_hat = public_state;
    codec->unpack(t_hat, public_key, scheme->k * N, scheme->coefficient_bits);
    if (codec->all_below(t_hat, scheme->k * N, scheme->ring->q))
        return true;
    for (size_t i = 0; i < scheme->k; i++)
        scheme->ring->kernels->reduce(scheme->ring, t_hat + i * N);
    return false;
}

static bool load_secret(const pke *base, void *secret_state, const uint8_t *secret_key)
{
    const ml_kem *scheme = (const ml_kem *)base;
    const pql_ring *ring = scheme->ring;
    _Alignas(ALIGNMENT) uint16_t f[N];
    for (size_t i = 0; i < scheme->k; i++) {
        decode(scheme, f, &secret_key, scheme->coefficient_bits);
        ring->kernels->reduce(ring, f);
        ring->kernels->multiplier(ring, (uint16_t *)secret_state + 2 * N * i, f);
    }
    return true;
}

/* Algorithm 14. The last round makes v from t_hat, as the others make u from A_hat's columns. */
static void encrypt(const pke *base, uint8_t *ciphertext, const void *public_state,
                    const uint8_t *message, const uint8_t *noise, void *workspace)
{
    const ml_kem *scheme = (const ml_kem *)base;
    const pql_ring *ring = scheme->ring;
    size_t k = scheme->k;
    uint16_t *f = workspace, *g = f + N, *y_hat = g + N;
    for (size_t i = 0; i < k; i++) {
        sample(scheme, f, &noise, scheme->eta1);
        ring->kernels->ntt(ring, f);
        ring->kernels->multiplier(ring, y_hat + 2 * N * i, f);
    }
    for (size_t i = 0; i <= k; i++) {
        if (i < k)
            ring->kernels->dot(ring, f, NULL, matrix_of(scheme, public_state) + i * N, k * N, y_hat,
                               k);
        else
            ring->kernels->dot(ring, f, NULL, public_state, N, y_hat, k);
        ring->kernels->inverse_ntt(ring, f);
        sample(scheme, g, &noise, scheme->eta2);
        ring->kernels->add(ring, f, g);
        if (i == k) {
            decode(scheme, g, &message, 1);
            ring->kernels->decompress(ring, g, 1);
            ring->kernels->add(ring, f, g);
        }
        unsigned bits = i < k ? scheme->du : scheme->dv;
        ring->kernels->compress(ring, f, bits);
        encode(scheme, &ciphertext, f, bits);
    }
}

/* Algorithm 15 */
static void decrypt(const pke *base, uint8_t *message, const void *secret_state,
                    const uint8_t *ciphertext, void *workspace, uint8_t *trace)
{
    const ml_kem *scheme = (const ml_kem *)base;
    const pql_ring *ring = scheme->ring;
    uint16_t *v = workspace, *product = v + N, *u_hat = product + N;
    for (size_t i = 0; i < scheme->k; i++) {
        decode(scheme, u_hat + i * N, &ciphertext, scheme->du);
        ring->kernels->decompress(ring, u_hat + i * N, scheme->du);
        ring->kernels->ntt(ring, u_hat + i * N);
    }
    ring->kernels->dot(ring, product, NULL, u_hat, N, secret_state, scheme->k);
    ring->kernels->inverse_ntt(ring, product);
    decode(scheme, v, &ciphertext, scheme->dv);
    ring->kernels->decompress(ring, v, scheme->dv);
    ring->kernels->subtract(ring, v, product);
    record(trace, v, N * sizeof *v);
    ring->kernels->compress(ring, v, 1);
    encode(scheme, &message, v, 1);
}

static size_t compare(const pql_kem *kem, int32_t *errors, const void *sent, const void *received)
{
    const pke_trace *sender = sent, *receiver = received;
    const pql_ring *ring = ((const ml_kem *)kem)->ring;
    _Alignas(ALIGNMENT) uint16_t meant[N];
    kem->kernels->codec.unpack(meant, sender->message, N, 1);
    ring->kernels->decompress(ring, meant, 1);
    for (size_t i = 0; i < N; i++)
        errors[i] = centred_difference(receiver->values[i], meant[i], ring->q);
    return differing_bits(sender->message, receiver->message, MESSAGE_SIZE);
}

static void destroy(pql_kem *kem)
{
    pql_ring_free(((ml_kem *)kem)->ring);
    free(kem);
}

pql_kem *pql_ml_kem_new(int backend, uint32_t k, uint32_t eta1, uint32_t eta2, uint32_t du,
                        uint32_t dv, uint32_t q, uint32_t root)
{
    unsigned bits = bit_length(q | 1);
    if (q < N || !within(k, 1, MAX_RANK) || !within(eta1, 1, MAX_ETA) ||
        !within(eta2, 1, MAX_ETA) || !within(du, 1, bits) || !within(dv, 1, bits))
        return NULL;
    pql_ring *ring = pql_ring_new(backend, N, q, root, 2);
    ml_kem *scheme = ring ? malloc(sizeof *scheme) : NULL;
    if (!scheme) {
        pql_ring_free(ring);
        return NULL;
    }
    const kernel_table *kernels = pql_kernels(backend);
    size_t vector_size = k * bits * BYTES_PER_BIT, polynomial = N * sizeof(uint16_t);
    unsigned field_bits = bits <= 12 ? 12 : bits <= 14 ? 14 : 16;
    *scheme = (ml_kem){
        .pke =
            {
                .kem.kernels = kernels,
                .kem.sizes.keygen_coins = SEED_SIZE,
                .kem.sizes.public_key = vector_size + SEED_SIZE,
                .kem.sizes.secret_key = vector_size,
                .kem.sizes.ciphertext = (k * du + dv) * BYTES_PER_BIT,
                .kem.sizes.key = MESSAGE_SIZE,
                .kem.destroy = destroy,
                .kem.compare = compare,
                .secret_size = vector_size,
                .public_state_size =
                    k * (k + 1) * polynomial + round_up(k * k * sizeof(uniform_sampler), ALIGNMENT),
                .secret_state_size = 2 * k * polynomial,
                .noise_size = (2 * k + 1) * noise_size(eta1 > eta2 ? eta1 : eta2),
                .queue_seeds = queue_seeds,
                .queue_matrix = queue_matrix,
                .queue_noise = queue_noise,
                .generate = generate,
                .load_public = load_public,
                .load_secret = load_secret,
                .encrypt = encrypt,
                .decrypt = decrypt,
            },
        .ring = ring,
        .k = k,
        .eta1 = eta1,
        .eta2 = eta2,
        .du = du,
        .dv = dv,
        .coefficient_bits = bits,
        .sample_ntt = {&kernels->codec, field_bits, (uint16_t)((1u << bits) - 1), (uint16_t)q},
    };
    reserve_scratch(&scheme->pke, (2 + 2 * k) * polynomial);
    pql_fujisaki_okamoto(&scheme->pke, FO_ML_KEM);
    return &scheme->pke.kem;
}
