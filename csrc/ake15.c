/* The lattice steps of AKE15. pqlattice/schemes/ake15.py has the reference for each. */
#include "kernels.h"

struct pql_ake {
    const kernel_table *kernels;
    wide_ring ring;
    const pql_sampler *alpha, *beta, *gamma;
    const uint64_t *digit_odds; /* NULL without rejection sampling */
    size_t digits;
    int128 handicap;
    uint64_t *a;
};

/* A transform. That of a secret r is followed by the samples (r, f), and in a static key that
 * rejection sampling hides, by the transform of f too. */
struct pql_element {
    bool is_secret;
    int64_t *samples;
    uint64_t *error;
    _Alignas(ALIGNMENT) uint64_t transform[];
};

typedef struct {
    const wide_ring *ring;
    const wide_kernels *kernels;
    uint64_t *spare, *u, *v;
    int128 *values;
    int64_t *samples;
    bool is_secret;
} workspace;

static workspace open_workspace(const pql_ake *ake, size_t elements)
{
    size_t n = ake->ring.n, words = ake->ring.words;
    workspace w = {&ake->ring, ake->ring.kernels, .is_secret = true};
    if ((w.values = pql_borrow(8 * (3 * n + elements * words)))) {
        w.samples = (int64_t *)(w.values + n);
        w.spare = (uint64_t *)(w.samples + n);
        w.u = w.spare + words;
        w.v = elements > 2 ? w.u + words : NULL;
    }
    return w;
}

static void close_workspace(workspace w)
{
    pql_give_back(w.values, w.is_secret);
    pql_wipe_stack();
}

static pql_element *new_element(const pql_ake *ake, size_t transforms, size_t samples)
{
    size_t words = transforms * ake->ring.words, size = sizeof(pql_element) + 8 * (words + samples);
    pql_element *element = pql_borrow(size);
    if (element) {
        element->is_secret = samples;
        element->samples = (int64_t *)(element->transform + words);
        element->error = transforms > 1 ? element->transform + ake->ring.words : NULL;
    }
    return element;
}

void pql_element_free(pql_element *element)
{
    pql_give_back(element, element && element->is_secret);
}

/* Closes the workspace, and gives up the element if either could not be allocated. */
static pql_element *finished(workspace w, pql_element *element)
{
    close_workspace(w);
    if (w.values)
        return element;
    pql_element_free(element);
    return NULL;
}

static void transform_values(workspace w, uint64_t *out)
{
    w.kernels->load(w.ring, w.spare, w.values, w.ring->n);
    w.kernels->ntt(w.ring, out, w.spare);
}

static void transform_samples(workspace w, uint64_t *out, const int64_t *samples, int64_t factor)
{
    for (size_t i = 0; i < w.ring->n; i++)
        w.values[i] = samples[i] * factor;
    transform_values(w, out);
}

INLINE uint64_t negative_mask(int128 x)
{
    return opaque64((uint64_t)((int64_t)(x >> 64) >> 63));
}

INLINE int128 masked(int128 x, uint64_t mask)
{
    return (int128)((uint128)((uint64_t)(x >> 64) & mask) << 64 | ((uint64_t)x & mask));
}

/* From [-q, 2q) to [0, q). */
INLINE int128 reduced(int128 x, int128 q)
{
    x += masked(q, negative_mask(x)) - q;
    return x + masked(q, negative_mask(x));
}

/* From [0, q + q/2] to (-q/2, q/2). */
INLINE int128 centred(int128 x, int128 q)
{
    return x - masked(q, negative_mask((q >> 1) - x));
}

/* values = the inverse transform of u, plus twice the samples, in [0, q). */
static void restore_with_noise(workspace w, const int64_t *samples)
{
    int128 q = w.ring->q;
    w.kernels->inverse_ntt(w.ring, w.values, w.u, w.spare);
    for (size_t i = 0; i < w.ring->n; i++)
        w.values[i] = reduced(reduced(w.values[i], q) + (samples ? 2 * samples[i] : 0), q);
}

/* n is a multiple of 64, so a polynomial fills whole words. A coefficient goes in two pieces. */
static void encode(const wide_ring *ring, uint8_t *out, const int128 *values)
{
    unsigned widths[2] = {(unsigned)smaller(ring->q_bits, 64)}, filled = 0;
    widths[1] = ring->q_bits - widths[0];
    uint64_t pending = 0;
    for (size_t i = 0; i < ring->n; i++) {
        for (int piece = 0; piece < 2 && widths[piece]; piece++) {
            uint64_t word = (uint64_t)(piece ? values[i] >> 64 : values[i]);
            pending |= word << filled;
            if (filled + widths[piece] >= 64) {
                store64(out, pending);
                out += 8;
                pending = word >> 1 >> (63 - filled);
            }
            filled = (filled + widths[piece]) % 64;
        }
    }
}

static bool decode(const wide_ring *ring, int128 *values, const uint8_t *bytes)
{
    size_t last_word = ring->n * ring->q_bits / 64 - 1;
    uint128 mask = ((uint128)1 << ring->q_bits) - 1;
    bool valid = true;
    for (size_t i = 0, bit = 0; i < ring->n; i++, bit += ring->q_bits) {
        uint64_t words[3];
        UNROLL
        for (size_t j = 0; j < 3; j++)
            words[j] = load64(bytes + 8 * smaller(bit / 64 + j, last_word));
        UNROLL
        for (size_t j = 0; j < 2; j++)
            words[j] = words[j] >> bit % 64 | words[j + 1] << 1 << (63 - bit % 64);
        values[i] = (int128)(wide(words) & mask);
        valid &= values[i] < ring->q;
    }
    return valid;
}

pql_element *pql_ake_commit(const pql_ake *ake, bool is_static, const char *seed, char *message)
{
    size_t n = ake->ring.n;
    pql_element *secret = new_element(ake, is_static && ake->digit_odds ? 2 : 1, 2 * n);
    workspace w = open_workspace(ake, 2);
    if (secret && w.values) {
        pql_sample(is_static ? ake->alpha : ake->beta, seed, 0, secret->samples, 2 * n);
        transform_samples(w, secret->transform, secret->samples, 1);
        if (secret->error)
            transform_samples(w, secret->error, secret->samples + n, 1);
        w.kernels->multiply(w.ring, w.u, secret->transform, ake->a, NULL);
        restore_with_noise(w, secret->samples + n);
        encode(w.ring, (uint8_t *)message, w.values);
    }
    return finished(w, secret);
}

pql_element *pql_ake_receive(const pql_ake *ake, const char *message, bool *valid)
{
    pql_element *element = new_element(ake, 1, 0);
    workspace w = open_workspace(ake, 1);
    w.is_secret = false;
    if (element && w.values && (*valid = decode(w.ring, w.values, (const uint8_t *)message)))
        transform_values(w, element->transform);
    return finished(w, element);
}

pql_element *pql_ake_challenge(const pql_ake *ake, const char *seed)
{
    pql_element *c = new_element(ake, 1, 0);
    workspace w = open_workspace(ake, 1);
    w.is_secret = false;
    bool invertible = false;
    for (uint64_t position = 0; c && w.values && !invertible;) {
        position = pql_sample(ake->gamma, seed, position, w.samples, w.ring->n);
        transform_samples(w, c->transform, w.samples, 1);
        invertible = w.kernels->multiplier(w.ring, c->transform, c->transform);
    }
    return finished(w, c);
}

static int128 geometric(const pql_ake *ake, const char *seed)
{
    enum { MAX_DIGITS = 126, DIGIT_COINS = 16 };
    uint8_t coins[MAX_DIGITS * DIGIT_COINS + STREAM_SLACK];
    size_t digits = smaller(ake->digits, MAX_DIGITS);
    ake->kernels->hash.chacha20(coins, digits * DIGIT_COINS, (const uint8_t *)seed, 0);
    int128 total = 0;
    for (size_t j = 0; j < digits; j++) {
        uint64_t words[2] = {load64(coins + j * DIGIT_COINS), load64(coins + j * DIGIT_COINS + 8)};
        int128 margin = (int128)(wide(words) >> 2) - (int128)wide(ake->digit_odds + 2 * j);
        total |= masked((int128)1 << j, negative_mask(margin));
    }
    wipe(coins, sizeof coins);
    return total;
}

int pql_ake_accepts(const pql_ake *ake, const pql_element *own, const pql_element *challenge,
                    const pql_element *ephemeral, const char *seed)
{
    workspace w = open_workspace(ake, 2);
    if (!w.values)
        return PQL_NO_MEMORY;
    size_t n = w.ring->n;
    int128 margin = geometric(ake, seed) - ake->handicap;
    for (size_t half = 0; half < 2; half++) {
        const uint64_t *secret = half ? own->error : own->transform;
        w.kernels->multiply(w.ring, w.u, secret, challenge->transform, NULL);
        w.kernels->inverse_ntt(w.ring, w.values, w.u, w.spare);
        for (size_t i = 0; i < n; i++) {
            /* Below 2^42, as n <= 2^13 and both factors are below 2^14. */
            int64_t v = (int64_t)centred(reduced(w.values[i], w.ring->q), w.ring->q);
            margin -= (int128)v * (v + 2 * ephemeral->samples[half * n + i]);
        }
    }
    int accepted = !negative_mask(margin);
    DECLASSIFY(&accepted, sizeof accepted); /* its law is the same for every static key */
    close_workspace(w);
    return accepted;
}

int pql_ake_agree(const pql_ake *ake, pql_element **own, pql_element **peer, const char *seed,
                  bool make_hints, char *hints, char *bits)
{
    enum { STATIC, CHALLENGE, EPHEMERAL };
    workspace w = open_workspace(ake, 3);
    if (!w.values)
        return PQL_NO_MEMORY;
    const wide_ring *ring = w.ring;
    w.kernels->multiply(ring, w.u, peer[STATIC]->transform, peer[CHALLENGE]->transform,
                        peer[EPHEMERAL]->transform);
    w.kernels->multiply(ring, w.v, own[STATIC]->transform, own[CHALLENGE]->transform,
                        own[EPHEMERAL]->transform);
    w.kernels->multiply(ring, w.v, w.v, ring->r_squared, NULL);
    w.kernels->multiply(ring, w.u, w.u, w.v, NULL);
    pql_sample(ake->beta, seed, 0, w.samples, ring->n);
    if (ake->digit_odds) {
        transform_samples(w, w.v, w.samples, 2);
        w.kernels->multiply(ring, w.u, w.v, peer[CHALLENGE]->transform, w.u);
    }
    restore_with_noise(w, ake->digit_odds ? NULL : w.samples);

    int128 q = ring->q, quarter = q >> 2;
    for (size_t byte = 0; byte < ring->n / 8; byte++) {
        uint64_t hint_byte = make_hints ? 0 : (uint8_t)hints[byte], bit_byte = 0;
        for (size_t j = 0; j < 8; j++) {
            int128 k = w.values[8 * byte + j];
            if (make_hints)
                hint_byte |=
                    negative_mask(quarter - k) & negative_mask(k - (q - quarter)) & 1u << j;
            k = centred(k + masked(q >> 1, opaque64(-(hint_byte >> j & 1))), q);
            bit_byte |= ((uint64_t)k & 1) << j;
        }
        hints[byte] = (char)hint_byte;
        bits[byte] = (char)bit_byte;
    }
    close_workspace(w);
    return PQL_OK;
}

pql_ake *pql_ake_new(const pql_sampler *alpha, const pql_sampler *beta, const pql_sampler *gamma,
                     uint32_t n, const uint64_t *numbers, const char *a, const uint64_t *rejection,
                     size_t digits)
{
    const kernel_table *kernels = pql_kernels(alpha->backend);
    pql_ake *ake = kernels ? calloc(1, sizeof *ake) : NULL;
    if (!ake || !pql_wide_ring_init(&ake->ring, &kernels->wide, n, numbers)) {
        free(ake);
        return NULL;
    }
    ake->kernels = kernels;
    ake->alpha = alpha;
    ake->beta = beta;
    ake->gamma = gamma;
    if (digits) {
        ake->handicap = (int128)wide(rejection);
        ake->digit_odds = rejection + 2;
        ake->digits = digits;
    }
    ake->a = allocate(8 * ake->ring.words);
    workspace w = open_workspace(ake, 1);
    bool made = ake->a && w.values && decode(w.ring, w.values, (const uint8_t *)a);
    if (made) {
        transform_values(w, ake->a);
        w.kernels->multiplier(w.ring, ake->a, ake->a);
    }
    close_workspace(w);
    if (!made)
        pql_ake_free(ake);
    return made ? ake : NULL;
}

void pql_ake_free(pql_ake *ake)
{
    pql_wide_ring_clear(&ake->ring);
    free(ake->a);
    free(ake);
}
