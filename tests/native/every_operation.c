/* Runs every scheme and sampler on fixed coins, and prints a digest of the outputs for each
 * backend.
 *
 * Secrets are marked as undefined, so that valgrind reports any branch or address that depends on
 * them, and any that is still in memory which the library frees. With the argument "branch" or
 * "memory" it leaks on purpose, to show that valgrind would. */
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

#include "tables.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { COUNT = 9 }; /* a full group and a lone item */

static const char *leak = "";
static uint64_t digest, generator;

/* The linker sends the library's calls here. New memory is cleared, so only secrets are undefined.
 */
void *__real_malloc(size_t size), *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *memory);

void *__wrap_malloc(size_t size)
{
    return memset(__real_malloc(size), 0, size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return memset(__real_aligned_alloc(alignment, size), 0, size);
}

void __wrap_free(void *memory)
{
    (void)VALGRIND_CHECK_MEM_IS_DEFINED(memory, malloc_usable_size(memory));
    __real_free(memory);
}

static uint32_t next_random(void)
{
    generator = generator * 6364136223846793005u + 1;
    return (uint32_t)(generator >> 32);
}

static char *secret_bytes(size_t size)
{
    char *bytes = malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)next_random();
    VALGRIND_MAKE_MEM_UNDEFINED(bytes, size);
    return bytes;
}

/* FNV-1a. What goes into it is public from here on. */
static void publish(const void *data, size_t size)
{
    VALGRIND_MAKE_MEM_DEFINED(data, size);
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)data)[i]) * 1099511628211u;
}

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "%s failed\n", what);
        exit(2);
    }
}

static void require_agreement(const char *sent, const char *received, size_t size)
{
    if (!strcmp(leak, "branch") && received[0] & 1)
        puts("odd");
    publish(sent, size);
    publish(received, size);
    require(!memcmp(sent, received, size), "agreement");
}

static void exchange(pql_kem *kem)
{
    require(kem, "construction");
    pql_sizes sizes = pql_kem_sizes(kem);
    char *keygen_coins = secret_bytes(COUNT * sizes.keygen_coins);
    char *encaps_coins = secret_bytes(COUNT * sizes.encaps_coins);
    char *public_keys = malloc(COUNT * sizes.public_key);
    char *secret_keys = malloc(COUNT * sizes.secret_key);
    char *ciphertexts = malloc(COUNT * sizes.ciphertext);
    char *sent = malloc(COUNT * sizes.key), *received = malloc(COUNT * sizes.key);

    require(pql_keygen(kem, COUNT, keygen_coins, public_keys, secret_keys) == PQL_OK, "keygen");
    publish(public_keys, COUNT * sizes.public_key);
    require(pql_encaps(kem, COUNT, public_keys, encaps_coins, sent, ciphertexts) == PQL_OK,
            "encaps");
    publish(ciphertexts, COUNT * sizes.ciphertext);
    require(pql_decaps(kem, COUNT, secret_keys, ciphertexts, received) == PQL_OK, "decaps");

    pql_prepared *secret = pql_prepare(kem, secret_keys, true);
    if (secret) {
        pql_prepared *public = pql_prepare(kem, public_keys, false);
        require(pql_encaps_prepared(kem, 1, &public, encaps_coins, sent, ciphertexts) == PQL_OK,
                "prepared encaps");
        publish(ciphertexts, sizes.ciphertext);
        require(pql_decaps_prepared(kem, 1, &secret, ciphertexts, received) == PQL_OK,
                "prepared decaps");
        pql_prepared_free(public);
        pql_prepared_free(secret);
    }
    require_agreement(sent, received, COUNT * sizes.key);

    /* A simulation bins its errors, and so is not constant-time. */
    static uint64_t bins[PQL_BINS];
    pql_tally tally = {.bins = memset(bins, 0, sizeof bins)};
    publish(keygen_coins, COUNT * sizes.keygen_coins);
    publish(encaps_coins, COUNT * sizes.encaps_coins);
    if (pql_simulate(kem, COUNT, keygen_coins, encaps_coins, &tally) == PQL_OK)
        publish(bins, sizeof bins);

    void *buffers[] = {keygen_coins, encaps_coins, public_keys, secret_keys,
                       ciphertexts,  sent,         received};
    for (size_t i = 0; i < LENGTH(buffers); i++)
        __real_free(buffers[i]);
    pql_kem_free(kem);
}

static pql_sampler on_backend(pql_sampler sampler, int backend)
{
    sampler.backend = backend;
    return sampler;
}

static pql_element *commit(const pql_ake *ake, bool is_static, pql_element **as_received)
{
    char message[16 * AKE_N] = {0}, *seed = secret_bytes(32);
    pql_element *secret = pql_ake_commit(ake, is_static, seed, message);
    publish(message, sizeof message);
    bool valid;
    *as_received = pql_ake_receive(ake, message, &valid);
    require(valid, "decoding");
    __real_free(seed);
    return secret;
}

static void authenticated_exchange(const ake_tables *set, int backend)
{
    pql_sampler samplers[3];
    for (int i = 0; i < 3; i++)
        samplers[i] = on_backend(set->samplers[i], backend);
    pql_ake *ake = pql_ake_new(samplers, samplers + 1, samplers + 2, AKE_N, set->numbers, set->a,
                               set->rejection, set->digits);
    require(ake, "construction");
    pql_element *own[2][3], *seen[2][3];
    char hints[AKE_N / 8], bits[2][AKE_N / 8], *seeds = secret_bytes(4 * 32);
    for (int party = 0; party < 2; party++) {
        pql_element **side = own[party];
        side[0] = commit(ake, true, seen[party]);
        side[1] = seen[party][1] = pql_ake_challenge(ake, (char[32]){(char)party});
        side[2] = commit(ake, false, seen[party] + 2);
        if (set->digits)
            digest += (uint64_t)pql_ake_accepts(ake, side[0], side[1], side[2], seeds + 32 * party);
    }
    for (int party = 0; party < 2; party++)
        pql_ake_agree(ake, own[party], seen[!party], seeds + 32 * (2 + party), !party, hints,
                      bits[party]);
    require_agreement(bits[0], bits[1], sizeof *bits);
    for (int i = 0; i < 6; i++) {
        pql_element_free(own[i / 3][i % 3]);
        if (i % 3 != 1)
            pql_element_free(seen[i / 3][i % 3]);
    }
    pql_ake_free(ake);
    __real_free(seeds);
}

static void gaussian_schemes(int backend)
{
    enum { N = 37 };
    static uint32_t a[N * N];
    for (size_t i = 0; i < N * N; i++)
        a[i] = next_random() >> 1;
    exchange(pql_bcns_new(backend, a, BCNS_TREE));
    pql_sampler noise = on_backend(SAMPLERS[0], backend);
    exchange(pql_lwe_kex_new(&noise, N, 31, 5, 3, 5, 2, (const char *)a));
    for (size_t i = 0; i < LENGTH(AKE_SETS); i++)
        authenticated_exchange(AKE_SETS + i, backend);

    for (size_t i = 0; i < LENGTH(SAMPLERS); i++) {
        pql_sampler sampler = on_backend(SAMPLERS[i], backend);
        int64_t samples[1000];
        char *key = secret_bytes(32);
        if (sampler.method != PQL_CONSTANT_TIME)
            publish(key, 32);
        pql_sample(&sampler, key, 8, samples, LENGTH(samples));
        publish(samples, sizeof samples);
        __real_free(key);
    }
}

/* A fused multiply-add or another order of sums would change these bits. */
static void floating_point(int backend)
{
    enum { D = 90, BETA = 30 };
    double profile[D], minima[BETA + 1], shares[BETA + 1], sums[D + BETA];
    for (int i = 0; i < D; i++)
        profile[i] = i < D / 2 ? 7.1 : 0.3;
    for (int k = 0; k <= BETA; k++) {
        minima[k] = k / 77.0;
        shares[k] = 1.0 / (k ? k : 1);
    }
    pql_simulate_bkz(profile, D, BETA, minima, shares, 1e-6);
    require(pql_convolve(backend, sums, profile, D, shares, BETA + 1), "convolution");
    publish(sums, sizeof sums);
}

int main(int argc, char **argv)
{
    leak = argc > 1 ? argv[1] : leak;
    if (!strcmp(leak, "memory"))
        __wrap_free(secret_bytes(1));
    const char seed[32] = {0};
    for (int backend = PQL_PORTABLE; backend <= PQL_AVX512; backend++) {
        if (!pql_backend_available(backend))
            continue;
        digest = generator = 1;
        exchange(pql_newhope_new(backend, 1024, 12289, 7, 16, 4, PQL_NEWHOPE_USENIX, NULL));
        exchange(pql_newhope_new(backend, 1024, 12289, 7, 8, 4, PQL_NEWHOPE_2015, NULL));
        exchange(pql_newhope_new(backend, 512, 12289, 49, 24, 2, PQL_NEWHOPE_2016, seed));
        exchange(pql_newhope_new(backend, 64, 40961, 223, 11, 4, PQL_NEWHOPE_USENIX, NULL));
        exchange(pql_newhope_new(backend, 8, 18433, 651, 3, 2, PQL_NEWHOPE_USENIX, NULL));
        exchange(pql_ml_kem_new(backend, 2, 3, 2, 10, 4, 3329, 17));
        exchange(pql_ml_kem_new(backend, 3, 9, 20, 15, 5, 64513, 1018));
        for (int layer = PQL_SABER_KE; layer <= PQL_SABER_KEM; layer++)
            exchange(pql_saber_new(backend, 3, 13, 10, 4, 8, layer));
        exchange(pql_saber_new(backend, 4, 16, 14, 4, 32, PQL_SABER_KEM));
        gaussian_schemes(backend);
        floating_point(backend);
        printf("%016" PRIx64 " backend %d\n", digest, backend);
    }
    return 0;
}
