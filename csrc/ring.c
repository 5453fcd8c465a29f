/* Builds a ring's constants. Everything here is public, so division is allowed. */
#include "ring.h"

static uint32_t power_mod(uint32_t base, uint32_t exponent, uint32_t q)
{
    uint32_t power = 1;
    for (; exponent; exponent >>= 1, base = base * base % q)
        if (exponent & 1)
            power = power * base % q;
    return power;
}

static ring_factor to_factor(const pql_ring *ring, uint32_t w)
{
    uint32_t value = (w % ring->q << 16) % ring->q;
    if (ring->lazy && value > ring->q / 2u)
        value -= ring->q;
    return (ring_factor){(uint16_t)value, (uint16_t)(value * ring->q_inverse)};
}

uint32_t pql_some_root(uint32_t q, uint32_t order)
{
    uint32_t non_square = 2;
    while (power_mod(non_square, q / 2, q) == 1)
        non_square++;
    return power_mod(non_square, q / order, q);
}

ring_factor pql_inverse_factor(const pql_ring *ring, uint32_t w)
{
    return to_factor(ring, power_mod(w % ring->q, ring->q - 2u, ring->q));
}

/* Bounds on the magnitude of what modular.h returns for inputs of magnitude at most `bound`. */

static uint32_t product_bound(const pql_ring *ring, uint32_t bound)
{
    return ring->q / 2u + (bound * (ring->q / 2u) >> 16) + 1;
}

static uint32_t barrett_bound(const pql_ring *ring, uint32_t bound)
{
    uint32_t slope = (uint32_t)abs((1 << 15) - ring->barrett * ring->q);
    return ring->q / 2u + (bound * slope >> 15) + 1;
}

/* Follows the worst case through both transforms, and reduces only where it would overflow. */
static void plan_reductions(pql_ring *ring)
{
    uint32_t bound = ring->q - 1u;
    for (size_t distance = ring->n / 2; distance >= ring->degree; distance /= 2) {
        uint32_t product = product_bound(ring, bound);
        if (bound + product > INT16_MAX) {
            ring->forward_reductions |= (uint32_t)distance;
            bound = barrett_bound(ring, bound);
        }
        bound += product;
    }
    bound = ring->q - 1u;
    for (size_t distance = ring->degree; distance < ring->n / 2; distance *= 2) {
        uint32_t sum = 2 * bound, product = product_bound(ring, sum);
        if (2 * sum > INT16_MAX) {
            ring->inverse_reductions |= (uint32_t)distance;
            sum = barrett_bound(ring, sum);
        }
        bound = sum > product ? sum : product;
    }
    /* Montgomery's reduction of a sum x gives at most |x| / 2^16 + q / 2. */
    uint32_t term = 2 * ring->q * product_bound(ring, ring->q);
    ring->terms_per_reduction = ((INT16_MAX - 1u - ring->q / 2u) << 16) / term;
}

static void fill_tables(pql_ring *ring, uint32_t root)
{
    uint32_t q = ring->q, points = (uint32_t)(ring->n / ring->degree);
    uint32_t scale = power_mod((q + 1) / 2, ring->layers, q);
    for (unsigned i = 0; i <= 16; i++)
        ring->powers_of_two[i] = to_factor(ring, 1u << i);
    ring->scale = to_factor(ring, scale);
    for (uint32_t i = 0; i < ring->n; i++)
        ring->reversal[i] = (uint16_t)reverse_bits(i, bit_length((uint32_t)ring->n) - 1);
    for (uint32_t i = 0; i < points; i++) {
        uint32_t exponent = reverse_bits(i, ring->layers);
        uint32_t inverse = power_mod(root, 2 * points - exponent, q);
        ring->zetas[i] = to_factor(ring, power_mod(root, exponent, q));
        ring->inverse_zetas[i] = to_factor(ring, i == 1 ? inverse * scale : inverse);
        if (ring->degree == 2) {
            ring_factor gamma = to_factor(ring, power_mod(root, 2 * exponent + 1, q) << 16);
            ring->gammas[2 * i] = ring->powers_of_two[16].value;
            ring->gammas[2 * i + 1] = gamma.value;
            ring->gammas[ring->n + 2 * i] = ring->powers_of_two[16].twisted;
            ring->gammas[ring->n + 2 * i + 1] = gamma.twisted;
        }
    }
}

/* root must have order 2n / degree modulo q. */
pql_ring *pql_ring_new(int backend, uint32_t n, uint32_t q, uint32_t root, uint32_t degree)
{
    if (!pql_kernels(backend) || degree < 1 || degree > 2 || n < 2 * degree || n > MAX_RING_SIZE ||
        n & (n - 1) || q < 3 || q > UINT16_MAX || q % 2 == 0 || root >= q ||
        power_mod(root, n / degree, q) != q - 1)
        return NULL;
    while (n < pql_kernels(backend)->ring.least_n)
        backend--;

    pql_ring *ring = calloc(1, sizeof *ring);
    if (!ring)
        return NULL;
    ring->kernels = &pql_kernels(backend)->ring;
    ring->n = n;
    ring->degree = degree;
    ring->layers = bit_length(n / degree) - 1;
    ring->lazy = q < LAZY_MODULUS_LIMIT;
    ring->q = (uint16_t)q;
    ring->q_inverse = (uint16_t)power_mod(q, (1 << 15) - 1, 1 << 16); /* Euler's theorem */
    ring->reciprocal = (uint16_t)((1 << 16) / q);
    ring->barrett = (uint16_t)(((1 << 15) + q / 2) / q);
    if (ring->lazy)
        plan_reductions(ring);

    ring->zetas = allocate(n * sizeof(ring_factor));
    ring->inverse_zetas = allocate(n * sizeof(ring_factor));
    ring->gammas = allocate(2 * n * sizeof(uint16_t));
    ring->reversal = allocate(n * sizeof(uint16_t));
    if (ring->zetas && ring->inverse_zetas && ring->gammas && ring->reversal) {
        fill_tables(ring, root);
        if (ring->kernels->prepare(ring))
            return ring;
    }
    pql_ring_free(ring);
    return NULL;
}

void pql_ring_free(pql_ring *ring)
{
    if (!ring)
        return;
    free(ring->zetas);
    free(ring->inverse_zetas);
    free(ring->gammas);
    free(ring->reversal);
    free(ring->backend_tables);
    free(ring);
}
