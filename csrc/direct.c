/* Direct calls to single kernels. */
#include "ring.h"
#include "sponge.h"

void pql_ring_ntt(const pql_ring *ring, uint16_t *f)
{
    ring->kernels->ntt(ring, f);
}

void pql_ring_inverse_ntt(const pql_ring *ring, uint16_t *f)
{
    ring->kernels->inverse_ntt(ring, f);
}

void pql_ring_reduce(const pql_ring *ring, uint16_t *f)
{
    ring->kernels->reduce(ring, f);
}

void pql_ring_bit_reverse(const pql_ring *ring, uint16_t *out, const uint16_t *f)
{
    ring->kernels->bit_reverse(ring, out, f);
}

bool pql_ring_rescale(const pql_ring *ring, uint16_t *f, uint32_t bits, bool compress)
{
    if (!within(bits, 1, bit_length(ring->q)))
        return false;
    (compress ? ring->kernels->compress : ring->kernels->decompress)(ring, f, bits);
    return true;
}

bool pql_ring_dot(const pql_ring *ring, uint16_t *out, const uint16_t *a, const uint16_t *b,
                  size_t terms)
{
    size_t n = ring->n, size = ring->degree * n;
    uint16_t *multipliers = allocate(terms * size * sizeof *multipliers);
    if (!multipliers)
        return false;
    for (size_t j = 0; j < terms; j++)
        ring->kernels->multiplier(ring, multipliers + j * size, b + j * n);
    ring->kernels->dot(ring, out, NULL, a, n, multipliers, terms);
    free(multipliers);
    return true;
}

bool pql_pack(int backend, char *out, const uint16_t *values, size_t count, uint32_t bits)
{
    const kernel_table *kernels = pql_kernels(backend);
    if (!kernels || bits < 1 || bits > 16)
        return false;
    kernels->codec.pack((uint8_t *)out, values, count, bits);
    return true;
}

bool pql_unpack(int backend, uint16_t *out, const char *bytes, size_t count, uint32_t bits)
{
    const kernel_table *kernels = pql_kernels(backend);
    if (!kernels || bits < 1 || bits > 16)
        return false;
    kernels->codec.unpack(out, (const uint8_t *)bytes, count, bits);
    return true;
}

bool pql_binomial(int backend, uint16_t *out, const char *stream, size_t count, uint32_t k,
                  uint16_t q)
{
    const kernel_table *kernels = pql_kernels(backend);
    size_t size = (count * k + 3) / 4;
    uint8_t *padded =
        kernels && k >= 1 && k <= MAX_BINOMIAL_K ? calloc(size + BINOMIAL_SLACK, 1) : 0;
    if (!padded)
        return false;
    memcpy(padded, stream, size);
    kernels->codec.binomial(out, padded, count, k, q);
    free(padded);
    return true;
}

/* hints = HelpRec(v; blur); then blur = Rec(v, hints) and bits = Rec(v_prime, hints). */
bool pql_reconcile(int backend, uint16_t *hints, uint16_t *bits, const uint16_t *v,
                   const uint16_t *v_prime, uint16_t *blur, size_t n, uint16_t q,
                   uint32_t dimension)
{
    const kernel_table *kernels = pql_kernels(backend);
    if (!kernels || (dimension != 2 && dimension != 4))
        return false;
    kernels->help_rec(hints, v, blur, n, q, dimension);
    kernels->rec(bits, v_prime, hints, n, q, dimension);
    return true;
}

bool pql_toom_cook(int backend, uint16_t *out, const uint16_t *a, const uint16_t *b, size_t count)
{
    const kernel_table *kernels = pql_kernels(backend);
    for (size_t i = 0; kernels && i < 256 * count; i += 256)
        kernels->toom_cook(out + i, a + i, b + i);
    return kernels != NULL;
}

bool pql_chacha20(int backend, char *out, size_t size, const char *key, uint64_t nonce)
{
    const kernel_table *kernels = pql_kernels(backend);
    uint8_t *padded = kernels ? malloc(size + STREAM_SLACK) : NULL;
    if (!padded)
        return false;
    kernels->hash.chacha20(padded, size, (const uint8_t *)key, nonce);
    memcpy(out, padded, size);
    free(padded);
    return true;
}

bool pql_shake128(int backend, char *out, const size_t *out_sizes, const char *in,
                  const size_t *in_sizes, size_t count)
{
    const kernel_table *kernels = pql_kernels(backend);
    if (!kernels)
        return false;
    hash_queue queue;
    hash_start(&queue, &kernels->hash);
    for (size_t i = 0; i < count; out += out_sizes[i], in += in_sizes[i], i++)
        hash_add(&queue, shake128(out, out_sizes[i], (const uint8_t *)in, in_sizes[i]));
    hash_finish(&queue);
    return true;
}

bool pql_convolve(int backend, double *out, const double *a, size_t a_size, const double *b,
                  size_t b_size)
{
    const kernel_table *kernels = pql_kernels(backend);
    double *padded =
        kernels && a_size && b_size ? calloc(b_size + 2 * CONVOLVE_PADDING, sizeof *b) : NULL;
    if (!padded)
        return false;
    memcpy(padded + CONVOLVE_PADDING, b, b_size * sizeof *b);
    kernels->convolve(out, a, a_size, padded + CONVOLVE_PADDING, b_size);
    free(padded);
    return true;
}
