/* BCNS, as pqlattice/schemes/bcns.py has it. A 32-bit polynomial is cut into three signed digits of
 * 11 bits, whose products with a secret are small enough for a pair of 16-bit primes. */
#include "kem.h"
#include "prime_pair.h"

enum { N = 1024, DIGITS = 3, DIGIT_BITS = 11, HALF_DIGIT = 1 << (DIGIT_BITS - 1) };
enum { TRANSFORM = PRIMES * N, TABLE_DEPTH = 6, GREATEST_NOISE = 52, SAMPLE_SIZE = 24 };
enum { SIGNS_SIZE = SEARCH_GROUP / 8, NOISE_SIZE = N / 8 + N * SAMPLE_SIZE };
enum {
    GROUP_BYTES = SIGNS_SIZE + SEARCH_GROUP * SAMPLE_SIZE,
    STREAM_SIZE = 3 * NOISE_SIZE + N / 4
};
#define Q ((uint64_t)UINT32_MAX)

typedef struct {
    _Alignas(ALIGNMENT) uint16_t digits[DIGITS][TRANSFORM];
} wide_transform;

typedef struct {
    pql_kem kem;
    prime_pair pair;
    uint8_t tree[SAMPLE_SIZE * SEARCH_NODES];
    wide_transform a;
} bcns;

typedef struct {
    wide_transform received;
    uint16_t secret[2 * TRANSFORM], noise[N], x[N], y[N];
    uint64_t sums[N];
    uint32_t f[N];
} workspace;

/* Words first and then bytes, because compilers vectorise a stride of 8 but not one of 24. */
static void to_planes(uint8_t planes[restrict SAMPLE_SIZE][SEARCH_GROUP], const uint8_t *numbers)
{
    for (size_t first = 0; first < SAMPLE_SIZE; first += 8) {
        uint8_t words[8 * SEARCH_GROUP];
        for (size_t j = 0; j < SEARCH_GROUP; j++)
            memcpy(words + 8 * j, numbers + j * SAMPLE_SIZE + first, 8);
        for (size_t j = 0; j < SEARCH_GROUP; j++) {
            UNROLL
            for (size_t p = 0; p < 8; p++)
                planes[first + p][j] = words[8 * j + p] ^ 0x80;
        }
    }
}

static void sample_noise(const bcns *scheme, uint16_t *out, const uint8_t *stream)
{
    _Alignas(ALIGNMENT) uint8_t planes[SAMPLE_SIZE][SEARCH_GROUP], magnitudes[SEARCH_GROUP];
    const kernel_table *kernels = scheme->kem.kernels;
    uint8_t signs[N / 8];
    for (size_t group = 0; group < N / SEARCH_GROUP; group++)
        memcpy(signs + group * SIGNS_SIZE, stream + group * GROUP_BYTES, SIGNS_SIZE);
    kernels->codec.unpack(out, signs, N, 1);
    for (size_t start = 0; start < N; start += SEARCH_GROUP, out += SEARCH_GROUP) {
        to_planes(planes, stream + SIGNS_SIZE);
        stream += GROUP_BYTES;
        kernels->search(magnitudes, (const uint8_t *)planes, scheme->tree, TABLE_DEPTH,
                        SAMPLE_SIZE);
        for (size_t j = 0; j < SEARCH_GROUP; j++)
            out[j] += (uint16_t)(magnitudes[j] ^ -out[j]);
    }
}

static void transform(const bcns *scheme, wide_transform *out, const uint32_t *restrict f,
                      uint16_t *restrict digit)
{
    /* Half of each lower digit is added first and then taken off, which centres them. */
    const uint64_t offset = HALF_DIGIT | HALF_DIGIT << DIGIT_BITS;
    UNROLL
    for (unsigned d = 0; d < DIGITS; d++) {
        for (size_t i = 0; i < N; i++) {
            uint16_t bits = (uint16_t)((f[i] + offset) >> d * DIGIT_BITS & (2 * HALF_DIGIT - 1));
            digit[i] = (uint16_t)(bits - (d < DIGITS - 1 ? HALF_DIGIT : 0));
        }
        pql_pair_transform(&scheme->pair, out->digits[d], digit, 16);
    }
}

/* x mod q, for x < 2^62. */
INLINE uint32_t reduce(uint64_t x)
{
    x = (x & Q) + (x >> 32);
    return (uint32_t)(x + ((x + 1) >> 32));
}

/* w->f = a * secret + w->noise mod q. */
static void noisy_product(const bcns *scheme, workspace *w, const wide_transform *a)
{
    int16_t p = (int16_t)scheme->pair.rings[0]->q;
    uint16_t p_inverse = scheme->pair.rings[0]->q_inverse;
    for (size_t i = 0; i < N; i++)
        w->sums[i] = (Q << 20) + (uint64_t)(int16_t)w->noise[i]; /* positive to the end */
    UNROLL
    for (unsigned d = 0; d < DIGITS; d++) {
        pql_pair_dot(&scheme->pair, w->x, w->y, a->digits[d], 0, w->secret, 1);
        for (size_t i = 0; i < N; i++) {
            /* The product is y + p t with a 16-bit t, and x is that modulo 2^16. */
            int16_t t = (int16_t)((uint32_t)(uint16_t)(w->x[i] - w->y[i]) * p_inverse);
            w->sums[i] += (uint64_t)(w->y[i] + p * t) << d * DIGIT_BITS;
        }
    }
    for (size_t i = 0; i < N; i++)
        w->f[i] = reduce(w->sums[i]);
}

static void use_secret(const bcns *scheme, workspace *w)
{
    pql_pair_multiplier(&scheme->pair, w->secret, 0, 1, w->noise, 16, w->x);
}

static void receive(const bcns *scheme, workspace *w, const uint8_t *message)
{
    pql_unpack32(w->f, message, N, 32);
    transform(scheme, &w->received, w->f, w->x);
}

static void expand_coins(const kem_group *group, size_t size)
{
    for (size_t i = 0; i < group->count; i++)
        hash_add(group->queue,
                 shake128(item(group->scratch, i), size, item(group->coins, i), SEED_SIZE));
    hash_finish(group->queue);
}

/* Sends a * secret + e, with e from the stream's second polynomial. */
static void send(const bcns *scheme, workspace *w, uint8_t *message, const uint8_t *stream)
{
    use_secret(scheme, w);
    sample_noise(scheme, w->noise, stream + NOISE_SIZE);
    noisy_product(scheme, w, &scheme->a);
    pql_pack32(message, w->f, N, 32);
}

typedef struct {
    uint32_t values[N];
    uint8_t key[N / 8];
} trace;

/* Packs the bits in w->y, which came from w->f. */
static void output_key(const pql_kem *kem, const kem_group *group, size_t i)
{
    const workspace *w = (const workspace *)group->workspace;
    kem->kernels->codec.pack(item(group->keys, i), w->y, N, 1);
    record(trace_of(group, i, 0), w->f, sizeof w->f);
    record(trace_of(group, i, offsetof(trace, key)), item(group->keys, i), N / 8);
}

static size_t compare(const pql_kem *kem, int32_t *errors, const void *sent, const void *received)
{
    const trace *sender = sent, *receiver = received;
    for (size_t i = 0; i < N; i++) {
        /* Words wrap at q + 1, so a small error that crossed q is off by one. */
        uint32_t v = sender->values[i], w = receiver->values[i], difference = w - v;
        errors[i] = (int32_t)(difference - (w < v) + (difference >> 31));
    }
    return differing_bits(sender->key, receiver->key, kem->sizes.key);
}

static ptrdiff_t keygen(const pql_kem *kem, const kem_group *group)
{
    const bcns *scheme = (const bcns *)kem;
    workspace *w = (workspace *)group->workspace;
    expand_coins(group, 2 * NOISE_SIZE);
    for (size_t i = 0; i < group->count; i++) {
        uint8_t *secret_key = item(group->secret_keys, i);
        sample_noise(scheme, w->noise, item(group->scratch, i));
        for (size_t j = 0; j < N; j++)
            secret_key[j] = (uint8_t)w->noise[j];
        send(scheme, w, item(group->public_keys, i), item(group->scratch, i));
    }
    return PQL_OK;
}

static ptrdiff_t encaps(const pql_kem *kem, const kem_group *group)
{
    const bcns *scheme = (const bcns *)kem;
    const codec_kernels *codec = &kem->kernels->codec;
    workspace *w = (workspace *)group->workspace;
    expand_coins(group, STREAM_SIZE);
    for (size_t i = 0; i < group->count; i++) {
        const uint8_t *stream = item(group->scratch, i);
        sample_noise(scheme, w->noise, stream);
        send(scheme, w, item(group->ciphertexts, i), stream);
        receive(scheme, w, item(group->public_keys, i));
        sample_noise(scheme, w->noise, stream + 2 * NOISE_SIZE);
        noisy_product(scheme, w, &w->received);

        codec->unpack(w->x, stream + 3 * NOISE_SIZE, N, 2);
        for (size_t j = 0; j < N; j++) {
            /* Twice the doubled value, plus 4q. Its quotient by q ends in the quarter's number. */
            uint64_t x = 4 * (w->f[j] + Q) + 2 * (w->x[j] & 1u) - (w->x[j] & 2u);
            uint16_t quarter = (uint16_t)((x + (x >> 32) + 1) >> 32);
            w->x[j] = quarter & 1;
            w->y[j] = (quarter + 1) >> 1 & 1;
        }
        codec->pack(item(group->ciphertexts, i) + 4 * N, w->x, N, 1);
        output_key(kem, group, i);
    }
    return PQL_OK;
}

static ptrdiff_t decaps(const pql_kem *kem, const kem_group *group)
{
    const bcns *scheme = (const bcns *)kem;
    workspace *w = (workspace *)group->workspace;
    for (size_t i = 0; i < group->count; i++) {
        const int8_t *secret_key = (const int8_t *)item(group->secret_keys, i);
        for (size_t j = 0; j < N; j++)
            w->noise[j] = (uint16_t)secret_key[j];
        use_secret(scheme, w);
        receive(scheme, w, item(group->ciphertexts, i));
        memset(w->noise, 0, sizeof w->noise);
        noisy_product(scheme, w, &w->received);

        kem->kernels->codec.unpack(w->x, item(group->ciphertexts, i) + 4 * N, N, 1);
        for (size_t j = 0; j < N; j++)
            w->y[j] = (uint16_t)(~(w->f[j] - ((3u - 2 * w->x[j]) << 29)) >> 31);
        output_key(kem, group, i);
    }
    return PQL_OK;
}

static void destroy(pql_kem *kem)
{
    pql_pair_free(&((bcns *)kem)->pair);
    free(kem);
}

pql_kem *pql_bcns_new(int backend, const uint32_t *a, const char *tree)
{
    bcns *scheme = allocate(sizeof *scheme);
    if (!scheme)
        return NULL;
    *scheme = (bcns){.kem = {
                         .kernels = pql_kernels(backend),
                         .sizes = {SEED_SIZE, SEED_SIZE, 4 * N, N, 4 * N + N / 8, N / 8},
                         .item_scratch_size = STREAM_SIZE,
                         .workspace_size = sizeof(workspace),
                         .keygen = keygen,
                         .encaps = encaps,
                         .decaps = decaps,
                         .destroy = destroy,
                         .units = N,
                         .trace_size = sizeof(trace),
                         .compare = compare,
                     }};
    if (!pql_pair_init(&scheme->pair, backend, N, N * HALF_DIGIT * GREATEST_NOISE + 1)) {
        destroy(&scheme->kem);
        return NULL;
    }
    uint16_t digit[N];
    transform(scheme, &scheme->a, a, digit);
    memcpy(scheme->tree, tree, sizeof scheme->tree);
    return &scheme->kem;
}
