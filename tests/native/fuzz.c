/* A libFuzzer target for everything in api.h whose arguments come from users. The first bytes
 * choose a call and its parameters. Buffers have exactly their stated sizes, so that
 * AddressSanitizer sees any access beyond them. */
#include <stdlib.h>
#include <string.h>

#include "tables.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static const uint8_t *input;
static size_t input_size, position, buffer_count;
static void *buffers[32];

static uint32_t take(int bytes)
{
    uint32_t value = 0;
    while (bytes--)
        value = value << 8 | input[position++ % input_size];
    return value;
}

/* Mostly below the bound, and sometimes any 32-bit value. */
static uint32_t number(uint32_t bound)
{
    return take(1) == 255 ? take(4) : take(2) % bound;
}

static void *filled(size_t size)
{
    uint8_t *bytes = buffers[buffer_count++] = malloc(size), mask = (uint8_t)take(1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = input[(position + i) % input_size] & mask;
    return bytes;
}

static uint32_t modulus(void)
{
    static const uint32_t PRIMES[] = {257, 769, 3329, 7681, 12289, 18433, 40961, 64513, 65537};
    return take(1) & 3 ? PRIMES[take(1) % LENGTH(PRIMES)] : number(70000);
}

/* A root of unity of this order if one turns up, and otherwise any number. */
static uint32_t root(uint32_t q, uint32_t order)
{
    for (uint32_t x = 2; q > 2 && x < 1200 && x < q; x++) {
        uint64_t power = x;
        for (uint32_t k = order / 2; k > 1; k /= 2)
            power = power * power % q;
        if (power == q - 1)
            return x;
    }
    return number(70000);
}

static void run_kem(pql_kem *kem)
{
    if (!kem)
        return;
    pql_sizes sizes = pql_kem_sizes(kem);
    size_t count = take(1) % (sizes.ciphertext > 20000 ? 2 : 11);
    char *public = filled(count * sizes.public_key), *secret = filled(count * sizes.secret_key);
    char *sent = filled(count * sizes.ciphertext), *keys = filled(count * sizes.key);
    char *coins = filled(count * sizes.encaps_coins);
    if (take(1) & 1)
        pql_keygen(kem, count, filled(count * sizes.keygen_coins), public, secret);
    pql_decaps(kem, count, secret, sent, keys);
    pql_encaps(kem, count, public, coins, keys, sent);
    static uint64_t bins[PQL_BINS];
    if (take(1) & 1)
        pql_simulate(kem, count, filled(count * sizes.keygen_coins), coins,
                     &(pql_tally){.bins = bins, .bin_bits = take(1) % 34});
    for (int is_secret = 0; is_secret < 2 && count; is_secret++) {
        pql_prepared *key = pql_prepare(kem, is_secret ? secret : public, is_secret);
        if (key && is_secret)
            pql_decaps_prepared(kem, 1, &key, sent, keys);
        else if (key)
            pql_encaps_prepared(kem, 1, &key, coins, keys, sent);
        if (key)
            pql_prepared_free(key);
    }
    pql_kem_free(kem);
}

static void run_ake(int backend)
{
    ake_tables set = AKE_SETS[take(1) % LENGTH(AKE_SETS)];
    pql_sampler *s = set.samplers;
    s[0].backend = s[1].backend = s[2].backend = backend;
    pql_ake *ake =
        pql_ake_new(s, s + 1, s + 2, AKE_N, set.numbers, set.a, set.rejection, set.digits);
    size_t bits = set.numbers[1] ? 128 - (size_t)__builtin_clzll(set.numbers[1])
                                 : 64 - (size_t)__builtin_clzll(set.numbers[0]);
    char *seed = filled(32), *message = filled(AKE_N * bits / 8);
    bool valid;
    pql_element *peer = pql_ake_receive(ake, message, &valid);
    pql_element *own[] = {pql_ake_commit(ake, true, seed, message), pql_ake_challenge(ake, seed),
                          pql_ake_commit(ake, false, seed, message)};
    if (set.digits)
        pql_ake_accepts(ake, own[0], own[1], own[2], seed);
    if (valid)
        pql_ake_agree(ake, own, (pql_element *[]){peer, own[1], peer}, seed, take(1) & 1,
                      filled(AKE_N / 8), filled(AKE_N / 8));
    for (size_t i = 0; i < 3; i++)
        pql_element_free(own[i]);
    pql_element_free(peer);
    pql_ake_free(ake);
}

static void run_ring(int backend)
{
    uint32_t n = 1u << take(1) % 12, q = modulus(), degree = number(3);
    pql_ring *ring = pql_ring_new(backend, n, q, root(q, degree == 2 ? n : 2 * n), degree);
    if (!ring)
        return;
    size_t terms = take(1) % 5;
    uint16_t *f = filled(2 * n), *out = filled(2 * n);
    pql_ring_ntt(ring, f);
    pql_ring_inverse_ntt(ring, f);
    pql_ring_reduce(ring, f);
    pql_ring_bit_reverse(ring, out, f);
    pql_ring_rescale(ring, f, number(18), take(1) & 1);
    pql_ring_dot(ring, out, filled(2 * n * terms), filled(2 * n * terms), terms);
    pql_ring_free(ring);
}

static void run_kernels(int backend)
{
    size_t count = take(2) % 700, bits = take(1) % 18, k = take(1) % 70, other = take(1);
    uint16_t *values = filled(2 * count);
    char *packed = filled((count * bits + 7) / 8);
    pql_unpack(backend, values, packed, count, (uint32_t)bits);
    pql_pack(backend, packed, values, count, (uint32_t)bits);
    pql_binomial(backend, values, filled((count * 2 * k + 7) / 8), count, (uint32_t)k, 12289);
    pql_chacha20(backend, filled(count), count, filled(32), take(4));
    pql_toom_cook(backend, filled(512), filled(512), filled(512), 1);
    pql_shake128(backend, filled(count + other), (size_t[]){count, other}, filled(other + count),
                 (size_t[]){other, count}, 2);
    if (count && other)
        pql_convolve(backend, filled(8 * (count + other - 1)), filled(8 * count), count,
                     filled(8 * other), other);
    if (2 <= k && k <= other)
        pql_simulate_bkz(filled(8 * other), other, k, filled(8 * k + 8), filled(8 * k + 8), 1e-6);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 8)
        return 0;
    input = data;
    input_size = size;
    position = buffer_count = 0;
    int backend = (int)take(1) % 3;
    if (!pql_backend_available(backend))
        return 0;
    pql_sampler sampler = SAMPLERS[take(1) % LENGTH(SAMPLERS)];
    sampler.backend = backend;
    uint32_t call = take(1) % 9, q = modulus(), n = 1u << take(1) % 13, count = take(1);
    uint32_t a = number(20), b = number(36), c = number(20), d = number(18), e = number(40);
    if (call == 0)
        run_kem(pql_newhope_new(backend, n, q, root(q, 2 * n), e, d % 5, (int)(a % 4),
                                b & 1 ? filled(32) : NULL));
    else if (call == 1)
        run_kem(pql_ml_kem_new(backend, a, b, e, c, d, q, root(q, 256)));
    else if (call == 2)
        run_kem(pql_saber_new(backend, a, c, d, b, e, (int)(count % 4)));
    else if (call == 3)
        run_kem(pql_bcns_new(backend, filled(4096), BCNS_TREE));
    else if (call == 4)
        run_kem(pql_lwe_kex_new(&sampler, count, b, e, d, a, c, filled(4 * count * count)));
    else if (call == 5)
        pql_sample(&sampler, filled(32), (uint64_t)take(4) << 3, filled(8 * count), count);
    else
        (call == 6 ? run_ake : call == 7 ? run_ring : run_kernels)(backend);
    while (buffer_count)
        free(buffers[--buffer_count]);
    return 0;
}
