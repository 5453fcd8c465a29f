/* Everything that Python can call. cffi reads this file, so it holds no preprocessor lines:
 * C includes pqlattice.h instead. Callers check buffer lengths; C sees only pointers. */

enum { PQL_PORTABLE, PQL_AVX2, PQL_AVX512 };

/* Whether this build and this processor can run the backend. */
bool pql_backend_available(int backend);

/* A Gaussian sampler on an available backend. It borrows its tables, which are laid out as the
 * method's class in pqlattice/samplers writes them. pql_sample returns the next position. */
enum {
    PQL_CONSTANT_TIME,
    PQL_ZIGGURAT,
    PQL_ROUNDED_ZIGGURAT,
    PQL_DISCRETE_ZIGGURAT,
    PQL_CDT,
    PQL_KNUTH_YAO,
    PQL_BERNOULLI,
};

typedef struct {
    int backend, method;
    const uint64_t *words;
    const uint32_t *indices;
} pql_sampler;

uint64_t pql_sample(const pql_sampler *sampler, const char *key, uint64_t position, int64_t *out,
                    size_t count);

/* Key encapsulation. A context is immutable, so threads may share it. A constructor returns NULL
 * if the backend is unavailable, the parameters pass a limit, or memory runs out. */
typedef struct pql_kem pql_kem;

enum { PQL_NEWHOPE_USENIX, PQL_NEWHOPE_2016, PQL_NEWHOPE_2015 };

/* cached_seed is NULL, or the 32-byte seed of the one polynomial a that every key pair uses. */
pql_kem *pql_newhope_new(int backend, uint32_t n, uint32_t q, uint32_t root, uint32_t k,
                         uint32_t dimension, int variant, const char *cached_seed);
pql_kem *pql_ml_kem_new(int backend, uint32_t k, uint32_t eta1, uint32_t eta2, uint32_t du,
                        uint32_t dv, uint32_t q, uint32_t root);

/* The encryption acts as a KEM whose coins start with the message, and whose key is the message. */
enum { PQL_SABER_KE, PQL_SABER_PKE, PQL_SABER_KEM };

pql_kem *pql_saber_new(int backend, uint32_t rank, uint32_t log_q, uint32_t log_p, uint32_t log_t,
                       uint32_t mu, int layer);

/* a has 1024 coefficients, and tree is the noise table for the search kernel, in 24 planes. */
pql_kem *pql_bcns_new(int backend, const uint32_t *a, const char *tree);

/* a is n * n little-endian words. The context borrows the sampler. */
pql_kem *pql_lwe_kex_new(const pql_sampler *sampler, uint32_t n, uint32_t log_q,
                         uint32_t extracted_bits, uint32_t truncated_bits, uint32_t n_bar,
                         uint32_t m_bar, const char *a);

void pql_kem_free(pql_kem *kem);

typedef struct {
    size_t keygen_coins, encaps_coins, public_key, secret_key, ciphertext, key;
} pql_sizes;

pql_sizes pql_kem_sizes(const pql_kem *kem);

/* Each buffer holds count items back to back. The result is PQL_OK, PQL_NO_MEMORY, or the index
 * of an item that is malformed. After a failure the keys are zero. */
enum { PQL_OK = -1, PQL_NO_MEMORY = -2 };

ptrdiff_t pql_keygen(const pql_kem *kem, size_t count, const char *coins, char *public_keys,
                     char *secret_keys);
ptrdiff_t pql_encaps(const pql_kem *kem, size_t count, const char *public_keys, const char *coins,
                     char *keys, char *ciphertexts);
ptrdiff_t pql_decaps(const pql_kem *kem, size_t count, const char *secret_keys,
                     const char *ciphertexts, char *keys);

/* Runs keygen, encaps and decaps, and adds what happened to the tally. An error x counts in bin
 * floor(x / 2^bin_bits) mod PQL_BINS, so the time taken depends on the errors: the keys are only
 * for the experiment. Of Saber's layers it takes the KEM. It returns as the operations do. */
enum { PQL_BINS = 131072 };

typedef struct {
    uint64_t failures, wrong_units, wrong_units_squared; /* the last summed over the exchanges */
    uint64_t *bins;
    uint32_t bin_bits;
} pql_tally;

ptrdiff_t pql_simulate(const pql_kem *kem, size_t count, const char *keygen_coins,
                       const char *encaps_coins, pql_tally *tally);

/* A key of Saber's KEM or of ML-KEM with its matrix expanded, for the context that prepared it.
 * pql_prepare returns NULL for any other scheme, for a malformed key, or if memory runs out. */
typedef struct pql_prepared pql_prepared;

pql_prepared *pql_prepare(const pql_kem *kem, const char *key, bool is_secret);
void pql_prepared_free(pql_prepared *prepared);
ptrdiff_t pql_encaps_prepared(const pql_kem *kem, size_t count, pql_prepared **public_keys,
                              const char *coins, char *keys, char *ciphertexts);
ptrdiff_t pql_decaps_prepared(const pql_kem *kem, size_t count, pql_prepared **secret_keys,
                              const char *ciphertexts, char *keys);

/* The lattice steps of AKE15, as in pqlattice/schemes/ake15.py. The context borrows the samplers
 * and `rejection`, which is the handicap and then the odds of `digits` digits, in two words each.
 * wide_ring.h describes `numbers`, and a is encoded as a message is. Seeds have 32 bytes.
 * If memory runs out, a step returns NULL or PQL_NO_MEMORY. */
typedef struct pql_ake pql_ake;
typedef struct pql_element pql_element;

pql_ake *pql_ake_new(const pql_sampler *alpha, const pql_sampler *beta, const pql_sampler *gamma,
                     uint32_t n, const uint64_t *numbers, const char *a, const uint64_t *rejection,
                     size_t digits);
void pql_ake_free(pql_ake *ake);
void pql_element_free(pql_element *element);
pql_element *pql_ake_commit(const pql_ake *ake, bool is_static, const char *seed, char *message);
pql_element *pql_ake_receive(const pql_ake *ake, const char *message, bool *valid);
pql_element *pql_ake_challenge(const pql_ake *ake, const char *seed);
int pql_ake_accepts(const pql_ake *ake, const pql_element *own, const pql_element *challenge,
                    const pql_element *ephemeral, const char *seed);
int pql_ake_agree(const pql_ake *ake, pql_element **own, pql_element **peer, const char *seed,
                  bool make_hints, char *hints, char *bits);

/* Maps the pages of a large output at once, before an operation fills it. */
void pql_prefault(void *memory, size_t size);

/* Aligned memory that may have been used before, or NULL. Secrets are wiped when it goes back. */
void *pql_borrow(size_t size);
void pql_give_back(void *memory, bool is_secret);

/* Single kernels, for the estimators and for tests. kernels.h gives their contracts. Those that
 * take a backend return false if it is unavailable or an argument passes a limit. */
typedef struct pql_ring pql_ring;

pql_ring *pql_ring_new(int backend, uint32_t n, uint32_t q, uint32_t root, uint32_t degree);
void pql_ring_free(pql_ring *ring);
void pql_ring_ntt(const pql_ring *ring, uint16_t *f);
void pql_ring_inverse_ntt(const pql_ring *ring, uint16_t *f);
void pql_ring_reduce(const pql_ring *ring, uint16_t *f);
void pql_ring_bit_reverse(const pql_ring *ring, uint16_t *out, const uint16_t *f);
bool pql_ring_rescale(const pql_ring *ring, uint16_t *f, uint32_t bits, bool compress);
bool pql_ring_dot(const pql_ring *ring, uint16_t *out, const uint16_t *a, const uint16_t *b,
                  size_t terms);

bool pql_pack(int backend, char *out, const uint16_t *values, size_t count, uint32_t bits);
bool pql_unpack(int backend, uint16_t *out, const char *bytes, size_t count, uint32_t bits);
bool pql_binomial(int backend, uint16_t *out, const char *stream, size_t count, uint32_t k,
                  uint16_t q);
bool pql_reconcile(int backend, uint16_t *hints, uint16_t *bits, const uint16_t *v,
                   const uint16_t *v_prime, uint16_t *blur, size_t n, uint16_t q,
                   uint32_t dimension);
bool pql_toom_cook(int backend, uint16_t *out, const uint16_t *a, const uint16_t *b, size_t count);
bool pql_chacha20(int backend, char *out, size_t size, const char *key, uint64_t nonce);
bool pql_shake128(int backend, char *out, const size_t *out_sizes, const char *in,
                  const size_t *in_sizes, size_t count);
bool pql_convolve(int backend, double *out, const double *a, size_t a_size, const double *b,
                  size_t b_size);

/* In place, for 2 <= beta <= d. Both tables have beta + 1 entries. */
void pql_simulate_bkz(double *profile, size_t d, size_t beta, const double *minima,
                      const double *shares, double settled);
