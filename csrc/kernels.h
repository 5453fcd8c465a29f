/* The backend boundary. Schemes reach arithmetic and hashing only through these tables.
 *
 * Unless a kernel says otherwise, its data may be secret and its sizes and moduli are public.
 * Kernels leave secrets on the stack, which pql_wipe_stack clears at the end of a call.
 * Pointers need no alignment beyond their type's. */
#ifndef PQL_KERNELS_H
#define PQL_KERNELS_H

#include "support.h"
#include "wide_ring.h"

enum {
    KECCAK_WORDS = 25,
    MAX_KECCAK_LANES = 8,
    CHACHA_BLOCK = 64,
    STREAM_SLACK = 1024, /* chacha20 may write this far past the size that it is given */
    BINOMIAL_SLACK = 16, /* binomial may read this far past its samples */
    MAX_BINOMIAL_K = 32767,
};

/* Hashing */

/* state is aligned to ALIGNMENT. */
typedef void keccak_kernel(uint64_t *state);
/* The ChaCha20 key stream with a 64-bit nonce and a block counter from 0. size < 2^38. */
typedef void chacha20_kernel(uint8_t *out, size_t size, const uint8_t *key, uint64_t nonce);

typedef struct {
    size_t lanes;
    keccak_kernel *keccak;       /* Keccak-f[1600] on one state */
    keccak_kernel *keccak_lanes; /* on `lanes` states: word w of lane l is state[w * lanes + l] */
    chacha20_kernel *chacha20;
} hash_kernels;

/* Between bytes and 16-bit values. Bit strings run from the low bit of the first byte. */

/* Writes ceil(count * bits / 8) bytes. 1 <= bits <= 16, and every value is below 2^bits. */
typedef void pack_kernel(uint8_t *out, const uint16_t *values, size_t count, unsigned bits);
typedef void unpack_kernel(uint16_t *out, const uint8_t *bytes, size_t count, unsigned bits);
/* Each sample is the ones in k bits minus the ones in the next k. A negative one has q added,
 * modulo 2^16. 1 <= k <= MAX_BINOMIAL_K. */
typedef void binomial_kernel(uint16_t *out, const uint8_t *stream, size_t count, unsigned k,
                             uint16_t q);
/* Copies each (value & mask) that is below bound, and returns how many. The values are public.
 * Both arrays have room for count rounded up to a multiple of 32. */
typedef size_t keep_below_kernel(uint16_t *out, const uint16_t *values, size_t count, uint16_t mask,
                                 uint16_t bound);
typedef bool all_below_kernel(const uint16_t *values, size_t count, uint16_t bound);
/* Saber's bits(f + offset, top, bits): the `bits` bits below bit `top`. count is a multiple of 32,
 * and 1 <= bits <= top <= 16. */
typedef void select_bits_kernel(uint16_t *f, size_t count, uint16_t offset, unsigned top,
                                unsigned bits);

typedef struct {
    pack_kernel *pack;
    unpack_kernel *unpack;
    binomial_kernel *binomial;
    keep_below_kernel *keep_below;
    all_below_kernel *all_below;
    select_bits_kernel *select_bits;
} codec_kernels;

/* Z_q[X]/(X^n + 1) for a prime q < 2^16. Coefficients enter and leave every kernel in [0, q).
 * The NTT is in place, from natural to bit-reversed order, and stops at factors of X^n + 1 of
 * the ring's degree, 1 or 2. */

/* A constant w in Montgomery form: value = w * 2^16 mod q and twisted = value / q mod 2^16. */
typedef struct {
    uint16_t value, twisted;
} ring_factor;

/* Fills the tables that only this backend reads. Returns false if memory runs out. */
typedef bool ring_prepare_kernel(pql_ring *ring);
typedef void ring_update_kernel(const pql_ring *ring, uint16_t *f);
typedef void ring_map_kernel(const pql_ring *ring, uint16_t *out, const uint16_t *f);
/* out = addend + the sum of a_j * b_j over j < terms, in the NTT domain. a_j starts at
 * a + j * stride, and the b_j are back to back as `multiplier` wrote them. addend may be NULL
 * or out itself. */
typedef void ring_dot_kernel(const pql_ring *ring, uint16_t *out, const uint16_t *addend,
                             const uint16_t *a, size_t stride, const uint16_t *b, size_t terms);
/* Compress and Decompress of FIPS 203. 2^(bits - 1) < q, and compressed values are below 2^bits. */
typedef void ring_scale_kernel(const pql_ring *ring, uint16_t *f, unsigned bits);
/* Takes signed numbers of `bits` bits. q is below 2^14 or above 2^15. */
typedef void ring_lift_kernel(const pql_ring *ring, uint16_t *out, const uint16_t *f,
                              unsigned bits);
/* Replaces f with x mod 2^16, where x = f mod q, x = g mod p, p < q and |x| < p * floor(q / 2). */
typedef void ring_combine_kernel(const pql_ring *ring, uint16_t *f, const uint16_t *g, uint16_t p,
                                 ring_factor p_inverse);

typedef struct {
    size_t least_n; /* smaller rings go to a narrower backend */
    ring_prepare_kernel *prepare;
    ring_update_kernel *ntt, *inverse_ntt;
    ring_update_kernel *reduce;      /* takes any 16-bit values */
    ring_map_kernel *add, *subtract; /* out += f and out -= f */
    ring_map_kernel *bit_reverse;    /* out and f are distinct */
    ring_map_kernel *multiplier;     /* degree * n values, in a form that only dot reads */
    ring_dot_kernel *dot;
    ring_scale_kernel *compress, *decompress;
    ring_lift_kernel *lift;
    ring_combine_kernel *combine;
} ring_kernels;

/* NewHope's reconciliation in 2 or 4 dimensions. Key bit i uses positions i + j * n / dimension
 * of v, which is below q, and of the hints, which are below 4. blur has one bit per key bit. */

/* Also replaces each bit of blur with Rec(v, hints). q >= 9. */
typedef void help_rec_kernel(uint16_t *restrict hints, const uint16_t *restrict v,
                             uint16_t *restrict blur, size_t n, uint16_t q, unsigned dimension);
typedef void rec_kernel(uint16_t *restrict bits, const uint16_t *restrict v,
                        const uint16_t *restrict hints, size_t n, uint16_t q, unsigned dimension);

/* out = a * b modulo X^256 + 1 and 2^13. */
typedef void toom_cook_kernel(uint16_t *out, const uint16_t *a, const uint16_t *b);

/* For each of SEARCH_GROUP numbers, how many entries of a public table are below it. Byte p of
 * number j is numbers[p * SEARCH_GROUP + j]. The table is a binary tree of `depth` <= 8 levels
 * whose root is node 1, and byte p of node i is tree[p * SEARCH_NODES + i]. Every byte has its
 * top bit flipped, so that signed comparisons order them. */
enum { SEARCH_GROUP = 64, SEARCH_NODES = 256, MAX_SEARCH_PLANES = 24 };
typedef void search_kernel(uint8_t *out, const uint8_t *numbers, const uint8_t *tree,
                           unsigned depth, size_t planes);
/* samples = multiplier * samples + magnitudes, each negated if its sign byte is odd. */
typedef void accumulate_kernel(int64_t *restrict samples, uint32_t multiplier,
                               const uint8_t *restrict magnitudes, const uint8_t *restrict signs);

/* out[j * row_count + i] = <secret j, row i> mod 2^32. n is a multiple of INNER_PRODUCT_STEP. */
enum { INNER_PRODUCT_STEP = 16 };
typedef void inner_products_kernel(uint32_t *out, const uint32_t *secrets, size_t secret_count,
                                   const uint32_t *rows, size_t row_count, size_t n);
/* out[j * n + k] = the sum over i < n of entry i of secret j times entry k of row i, likewise. */
typedef void combine_rows_kernel(uint32_t *out, const uint32_t *secrets, size_t secret_count,
                                 const uint32_t *rows, size_t n);

/* out[t] = the sum of a[i] * b[t - i], added in order of rising i and never fused. b is preceded
 * and followed by CONVOLVE_PADDING zeros, and a is finite. */
enum { CONVOLVE_PADDING = 64 };
typedef void convolve_kernel(double *out, const double *a, size_t a_size, const double *b,
                             size_t b_size);

typedef struct {
    hash_kernels hash;
    codec_kernels codec;
    ring_kernels ring;
    wide_kernels wide;
    help_rec_kernel *help_rec;
    rec_kernel *rec;
    toom_cook_kernel *toom_cook;
    search_kernel *search;
    accumulate_kernel *accumulate;
    inner_products_kernel *inner_products;
    combine_rows_kernel *combine_rows;
    convolve_kernel *convolve;
} kernel_table;

extern const kernel_table pql_portable_table, pql_avx2_table, pql_avx512_table;

/* NULL if the backend is unavailable. */
const kernel_table *pql_kernels(int backend);

/* As pack and unpack, for up to 32 bits. */
void pql_pack32(uint8_t *out, const uint32_t *values, size_t count, unsigned bits);
void pql_unpack32(uint32_t *out, const uint8_t *bytes, size_t count, unsigned bits);

/* Vector kernels leave the last few values to these. */
pack_kernel pql_portable_pack;
unpack_kernel pql_portable_unpack;
binomial_kernel pql_portable_binomial;

/* Kernel sources are compiled once per backend, with PQL_BACKEND set to its name. */
#ifdef PQL_BACKEND
#define JOIN_NAME(backend, name) pql_##backend##_##name
#define EXPAND_NAME(backend, name) JOIN_NAME(backend, name)
#define KERNEL(name) EXPAND_NAME(PQL_BACKEND, name)

keccak_kernel KERNEL(keccak), KERNEL(keccak_lanes);
chacha20_kernel KERNEL(chacha20);
pack_kernel KERNEL(pack);
unpack_kernel KERNEL(unpack);
binomial_kernel KERNEL(binomial);
keep_below_kernel KERNEL(keep_below);
all_below_kernel KERNEL(all_below);
ring_prepare_kernel KERNEL(prepare);
ring_update_kernel KERNEL(ntt), KERNEL(inverse_ntt), KERNEL(reduce);
ring_map_kernel KERNEL(add), KERNEL(subtract), KERNEL(bit_reverse), KERNEL(multiplier);
ring_dot_kernel KERNEL(dot);
select_bits_kernel KERNEL(select_bits);
ring_scale_kernel KERNEL(compress), KERNEL(decompress);
ring_lift_kernel KERNEL(lift);
ring_combine_kernel KERNEL(combine);
wide_load_kernel KERNEL(wide_load);
wide_ntt_kernel KERNEL(wide_ntt);
wide_inverse_kernel KERNEL(wide_inverse_ntt);
wide_multiply_kernel KERNEL(wide_multiply);
wide_multiplier_kernel KERNEL(wide_multiplier);
toom_cook_kernel KERNEL(toom_cook);
help_rec_kernel KERNEL(help_rec);
rec_kernel KERNEL(rec);
search_kernel KERNEL(search);
accumulate_kernel KERNEL(accumulate);
inner_products_kernel KERNEL(inner_products);
combine_rows_kernel KERNEL(combine_rows);
convolve_kernel KERNEL(convolve);
#endif

#endif
