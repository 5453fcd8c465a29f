/* The plain-LWE exchange, as pqlattice/schemes/lwe_kex.py has it. Words wrap modulo 2^32, which q
 * divides. Rows that meet in an inner product are padded with zeros to `stride` words. */
#include "kem.h"
#include "samplers/constant_time.h"

enum { MAX_N = 4096, MAX_VECTORS = 256, MAX_TRUNCATED_BITS = 12 };

typedef struct {
    pql_kem kem;
    const pql_sampler *sampler;
    size_t n, stride, n_bar, m_bar, matrix_size; /* the last in words, for the largest matrix */
    unsigned log_q, extracted_bits, truncated_bits;
    uint32_t *a; /* padded to `stride` rows and columns */
} lwe_kex;

typedef struct {
    uint32_t *secrets, *received, *values;
    int64_t *samples; /* three matrices' worth; then the stream for N */
} workspace;

static workspace workspace_of(const lwe_kex *scheme, const kem_group *group)
{
    uint32_t *words = (uint32_t *)group->workspace;
    size_t size = scheme->matrix_size;
    memset(words, 0, 2 * size * sizeof *words); /* for the padding */
    return (workspace){words, words + size, words + 2 * size, (int64_t *)(words + 3 * size)};
}

static void round_off(const lwe_kex *scheme, uint32_t *values, size_t count, unsigned dropped)
{
    uint32_t half = 1u << dropped >> 1, mask = UINT32_MAX >> (32 - scheme->log_q);
    for (size_t i = 0; i < count; i++)
        values[i] = ((values[i] + half) & mask) >> dropped;
}

static unsigned sent_bits(const lwe_kex *scheme)
{
    return scheme->log_q - scheme->truncated_bits;
}

static size_t sent_size(const lwe_kex *scheme, size_t rows)
{
    return (rows * scheme->n * sent_bits(scheme) + 7) / 8;
}

/* Samples `rows` secrets, their errors and `extra` more values, and sends the noisy products. */
static void send(const lwe_kex *scheme, workspace w, uint8_t *message, bool transposed, size_t rows,
                 size_t extra, const uint8_t *coins)
{
    size_t n = scheme->n, count = rows * n;
    pql_constant_time(scheme->sampler, coins, 0, w.samples, 2 * count + extra);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < n; i++)
            w.secrets[row * scheme->stride + i] = (uint32_t)w.samples[row * n + i];
    const kernel_table *kernels = scheme->kem.kernels;
    if (transposed) {
        kernels->combine_rows(w.values, w.secrets, rows, scheme->a, scheme->stride);
        for (size_t row = 1; row < rows; row++)
            memmove(w.values + row * n, w.values + row * scheme->stride, n * sizeof *w.values);
    } else {
        kernels->inner_products(w.values, w.secrets, rows, scheme->a, n, scheme->stride);
    }
    for (size_t i = 0; i < count; i++)
        w.values[i] += (uint32_t)w.samples[count + i];
    round_off(scheme, w.values, count, scheme->truncated_bits);
    pql_pack32(message, w.values, count, sent_bits(scheme));
}

static void receive(const lwe_kex *scheme, workspace w, const uint8_t *message, size_t rows)
{
    size_t n = scheme->n;
    unsigned shift = scheme->truncated_bits;
    pql_unpack32(w.values, message, rows * n, sent_bits(scheme));
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < n; i++)
            w.received[row * scheme->stride + i] = w.values[row * n + i] << shift;
}

static void output_key(const lwe_kex *scheme, const kem_group *group, size_t i, uint32_t *values)
{
    size_t entries = scheme->n_bar * scheme->m_bar;
    record(trace_of(group, i, 0), values, entries * sizeof *values);
    round_off(scheme, values, entries, scheme->log_q - scheme->extracted_bits);
    pql_pack32(item(group->keys, i), values, entries, scheme->extracted_bits);
}

static ptrdiff_t keygen(const pql_kem *kem, const kem_group *group)
{
    const lwe_kex *scheme = (const lwe_kex *)kem;
    workspace w = workspace_of(scheme, group);
    for (size_t i = 0; i < group->count; i++) {
        uint8_t *secret_key = item(group->secret_keys, i);
        send(scheme, w, item(group->public_keys, i), false, scheme->n_bar, 0,
             item(group->coins, i));
        for (size_t j = 0, count = scheme->n_bar * scheme->n; j < count; j++) {
            secret_key[2 * j] = (uint8_t)w.samples[j];
            secret_key[2 * j + 1] = (uint8_t)((uint64_t)w.samples[j] >> 8);
        }
    }
    return PQL_OK;
}

static void add_uniform_noise(const lwe_kex *scheme, workspace w, const uint8_t *coins)
{
    size_t n = scheme->n;
    uint32_t step = 1u << scheme->truncated_bits;
    uint8_t *stream = (uint8_t *)(w.samples + 3 * scheme->matrix_size);
    scheme->kem.kernels->hash.chacha20(stream, 2 * scheme->n_bar * n, coins, UINT64_MAX);
    for (size_t row = 0; row < scheme->n_bar; row++, stream += 2 * n)
        for (size_t i = 0; i < n; i++)
            w.received[row * scheme->stride + i] +=
                ((stream[2 * i] | (uint32_t)stream[2 * i + 1] << 8) & (step - 1)) - step / 2;
}

static ptrdiff_t encaps(const pql_kem *kem, const kem_group *group)
{
    const lwe_kex *scheme = (const lwe_kex *)kem;
    workspace w = workspace_of(scheme, group);
    size_t n_bar = scheme->n_bar, m_bar = scheme->m_bar, entries = n_bar * m_bar;
    for (size_t i = 0; i < group->count; i++) {
        uint8_t *ciphertext = item(group->ciphertexts, i);
        send(scheme, w, ciphertext, true, m_bar, entries, item(group->coins, i));
        receive(scheme, w, item(group->public_keys, i), n_bar);
        add_uniform_noise(scheme, w, item(group->coins, i));
        kem->kernels->inner_products(w.values, w.secrets, m_bar, w.received, n_bar, scheme->stride);

        uint8_t *hints = memset(ciphertext + sent_size(scheme, m_bar), 0, (entries + 7) / 8);
        for (size_t j = 0; j < entries; j++) {
            w.values[j] += (uint32_t)w.samples[2 * m_bar * scheme->n + j];
            uint32_t hint = ~w.values[j] >> (scheme->log_q - scheme->extracted_bits - 1) & 1;
            hints[j / 8] |= (uint8_t)(hint << j % 8);
        }
        output_key(scheme, group, i, w.values);
    }
    return PQL_OK;
}

static ptrdiff_t decaps(const pql_kem *kem, const kem_group *group)
{
    const lwe_kex *scheme = (const lwe_kex *)kem;
    workspace w = workspace_of(scheme, group);
    size_t n = scheme->n, n_bar = scheme->n_bar, m_bar = scheme->m_bar;
    uint32_t quarter = 1u << (scheme->log_q - scheme->extracted_bits - 2);
    for (size_t i = 0; i < group->count; i++) {
        const uint8_t *s = item(group->secret_keys, i), *ciphertext = item(group->ciphertexts, i);
        for (size_t row = 0; row < n_bar; row++, s += 2 * n)
            for (size_t j = 0; j < n; j++)
                w.secrets[row * scheme->stride + j] =
                    (uint32_t)(int16_t)(s[2 * j] | s[2 * j + 1] << 8);
        receive(scheme, w, ciphertext, m_bar);
        kem->kernels->inner_products(w.values, w.received, m_bar, w.secrets, n_bar, scheme->stride);

        const uint8_t *hints = ciphertext + sent_size(scheme, m_bar);
        for (size_t j = 0; j < n_bar * m_bar; j++)
            w.values[j] += quarter - 2 * quarter * (hints[j / 8] >> j % 8 & 1u);
        output_key(scheme, group, i, w.values);
    }
    return PQL_OK;
}

/* A trace is the values that the key is rounded from. */
static size_t compare(const pql_kem *kem, int32_t *errors, const void *sent, const void *received)
{
    const lwe_kex *scheme = (const lwe_kex *)kem;
    const uint32_t *v = sent, *w = received;
    unsigned dropped = scheme->log_q - scheme->extracted_bits;
    size_t wrong = 0;
    for (size_t i = 0; i < kem->units; i++) {
        uint32_t keys[] = {v[i], w[i]};
        round_off(scheme, keys, 2, dropped);
        errors[i] = signed_bits(w[i] - (keys[0] << dropped), scheme->log_q);
        wrong += keys[0] != keys[1];
    }
    return wrong;
}

static void destroy(pql_kem *kem)
{
    free(((lwe_kex *)kem)->a);
    free(kem);
}

static bool load_matrix(lwe_kex *scheme, const uint8_t *bytes)
{
    size_t n = scheme->n, stride = scheme->stride, size = stride * stride * sizeof(uint32_t);
    scheme->a = allocate(size);
    if (!scheme->a)
        return false;
    pql_prefault(scheme->a, size);
    memset(scheme->a, 0, size);
    for (size_t i = 0; i < n; i++)
        pql_unpack32(scheme->a + i * stride, bytes + 4 * i * n, n, 32);
    return true;
}

pql_kem *pql_lwe_kex_new(const pql_sampler *sampler, uint32_t n, uint32_t log_q,
                         uint32_t extracted_bits, uint32_t truncated_bits, uint32_t n_bar,
                         uint32_t m_bar, const char *a)
{
    if (!pql_kernels(sampler->backend) || sampler->method != PQL_CONSTANT_TIME ||
        !within(n, 1, MAX_N) || !within(log_q, 4, 32) || !within(extracted_bits, 1, log_q - 2) ||
        truncated_bits > smaller(MAX_TRUNCATED_BITS, log_q - 2) || !within(n_bar, 1, MAX_VECTORS) ||
        !within(m_bar, 1, MAX_VECTORS))
        return NULL;
    lwe_kex *scheme = malloc(sizeof *scheme);
    if (!scheme)
        return NULL;
    size_t stride = round_up(n, INNER_PRODUCT_STEP), entries = n_bar * m_bar;
    size_t rows = n_bar > m_bar ? n_bar : m_bar;
    size_t matrix_size = rows * (stride > rows ? stride : round_up(rows, INNER_PRODUCT_STEP));
    *scheme = (lwe_kex){
        .sampler = sampler,
        .n = n,
        .stride = stride,
        .n_bar = n_bar,
        .m_bar = m_bar,
        .matrix_size = matrix_size,
        .log_q = log_q,
        .extracted_bits = extracted_bits,
        .truncated_bits = truncated_bits,
    };
    scheme->kem = (pql_kem){
        .kernels = pql_kernels(sampler->backend),
        .sizes.keygen_coins = SEED_SIZE,
        .sizes.encaps_coins = SEED_SIZE,
        .sizes.public_key = sent_size(scheme, n_bar),
        .sizes.secret_key = 2 * n_bar * n,
        .sizes.ciphertext = sent_size(scheme, m_bar) + (entries + 7) / 8,
        .sizes.key = (entries * extracted_bits + 7) / 8,
        .workspace_size =
            matrix_size * (3 * sizeof(uint32_t) + 3 * sizeof(int64_t) + 2) + STREAM_SLACK,
        .keygen = keygen,
        .encaps = encaps,
        .decaps = decaps,
        .destroy = destroy,
        .units = entries,
        .trace_size = entries * sizeof(uint32_t),
        .compare = compare,
    };
    if (load_matrix(scheme, (const uint8_t *)a))
        return &scheme->kem;
    destroy(&scheme->kem);
    return NULL;
}
