/* Runs every scheme with its secrets marked as undefined, so that valgrind reports any branch or
 * address that depends on them. With an argument it leaks on purpose, to show that it would. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

#include "pqlattice.h"

enum { COUNT = 9 }; /* a full group and a lone item */

static bool leak;

static char *secret_bytes(size_t size)
{
    char *bytes = malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)rand();
    VALGRIND_MAKE_MEM_UNDEFINED(bytes, size);
    return bytes;
}

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "%s failed\n", what);
        exit(2);
    }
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
    VALGRIND_MAKE_MEM_DEFINED(public_keys, COUNT * sizes.public_key);
    require(pql_encaps(kem, COUNT, public_keys, encaps_coins, sent, ciphertexts) == PQL_OK,
            "encaps");
    VALGRIND_MAKE_MEM_DEFINED(ciphertexts, COUNT * sizes.ciphertext);
    require(pql_decaps(kem, COUNT, secret_keys, ciphertexts, received) == PQL_OK, "decaps");

    pql_prepared *prepared = pql_prepare(kem, secret_keys, true);
    if (prepared) {
        require(pql_decaps_prepared(kem, 1, &prepared, ciphertexts, received) == PQL_OK,
                "prepared");
        pql_prepared_free(prepared);
    }

    if (leak && received[0] & 1)
        puts("odd");
    VALGRIND_MAKE_MEM_DEFINED(sent, COUNT * sizes.key);
    VALGRIND_MAKE_MEM_DEFINED(received, COUNT * sizes.key);
    require(!memcmp(sent, received, COUNT * sizes.key), "agreement");

    void *buffers[] = {keygen_coins, encaps_coins, public_keys, secret_keys,
                       ciphertexts,  sent,         received};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        free(buffers[i]);
    pql_kem_free(kem);
}

/* With the root 1 the transforms are wrong, but they take the same paths. */
static void authenticated_exchange(const pql_sampler *sampler, unsigned q_bits, size_t digits)
{
    enum { N = 64 };
    uint64_t numbers[2 * (2 + 3 * N)] = {1}, rejection[2 * 41];
    numbers[q_bits / 64] |= (uint64_t)1 << (q_bits - 1) % 64;
    for (size_t i = 2; i < sizeof numbers / sizeof *numbers; i += 2)
        numbers[i] = (uint64_t)rand();
    for (size_t i = 0; i < sizeof rejection / sizeof *rejection; i++)
        rejection[i] = (uint64_t)rand();
    char message[N * 16] = {1}, hints[N / 8], bits[N / 8], *seed = secret_bytes(32);
    pql_ake *ake = pql_ake_new(sampler, sampler, sampler, N, numbers, message, rejection, digits);
    require(ake, "construction");
    bool valid;
    pql_element *peer = pql_ake_receive(ake, message, &valid);
    pql_element *challenge = pql_ake_challenge(ake, (char[32]){0});
    pql_element *own[] = {pql_ake_commit(ake, true, seed, message), challenge,
                          pql_ake_commit(ake, false, seed, message)};
    if (digits)
        require(pql_ake_accepts(ake, own[0], challenge, own[2], seed) >= 0, "rejection");
    for (int make_hints = 1; make_hints >= 0; make_hints--)
        pql_ake_agree(ake, own, (pql_element *[]){peer, challenge, peer}, seed, make_hints, hints,
                      bits);
    for (int i = 0; i < 3; i++)
        pql_element_free(own[i]);
    pql_element_free(peer);
    pql_ake_free(ake);
    free(seed);
}

/* What the tables hold does not matter here: both parties need only the same small noise. */
static void gaussian_schemes(int backend)
{
    enum { TREE_WORDS = 15 * 256 / 8, N = 37 };
    static uint64_t words[TREE_WORDS + 4];
    static uint32_t a[N * N];
    static char tree[24 * 256];
    memset(tree, 0x7f, sizeof tree);
    for (int plane = 0; plane < 24; plane++)
        tree[256 * plane + 32] = 0; /* one entry, at a half */
    for (size_t i = 0; i < N * N; i++)
        a[i] = (uint32_t)rand() * 3;
    exchange(pql_bcns_new(backend, a, tree));

    memcpy(words, tree, 8 * TREE_WORDS);
    memcpy(words + TREE_WORDS, (uint64_t[]){8, 2, 2, 3}, 4 * sizeof *words);
    pql_sampler sampler = {backend, PQL_CONSTANT_TIME, words, NULL};
    exchange(pql_lwe_kex_new(&sampler, N, 31, 5, 3, 5, 2, (const char *)a));
    for (unsigned q_bits = 45; q_bits <= 125; q_bits += 20)
        authenticated_exchange(&sampler, q_bits, q_bits % 40 == 5 ? 40 : 0);
    int64_t samples[200];
    char *key = secret_bytes(32);
    pql_sample(&sampler, key, 7, samples, 200);
    free(key);
}

int main(int argc, char **argv)
{
    (void)argv;
    leak = argc > 1;
    const char seed[32] = {0};
    for (int backend = PQL_PORTABLE; backend <= PQL_AVX512; backend++) {
        if (!pql_backend_available(backend))
            continue;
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
        printf("backend %d checked\n", backend);
    }
    return 0;
}
