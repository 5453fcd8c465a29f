/* HelpRec and Rec of "Post-quantum key exchange - a new hope", section 5, in integers.
 * pqlattice/reconciliation.py has the geometry. The compiler vectorises these loops.
 * Every quantity is below 2^22 in magnitude, because q < 2^16. */
#include "kernels.h"

INLINE int32_t negative_mask(int32_t x)
{
    return x >> 31;
}

INLINE int32_t magnitude(int32_t x)
{
    return (x ^ negative_mask(x)) - negative_mask(x);
}

/* floor(x / q) for 0 <= x < 8q, by long division. *x becomes the remainder. */
INLINE int32_t divide(int32_t *x, int32_t q)
{
    int32_t quotient = 7;
    UNROLL
    for (int bit = 2; bit >= 0; bit--) {
        *x -= q << bit;
        quotient -= negative_mask(*x) & 1 << bit;
        *x += negative_mask(*x) & q << bit;
    }
    return quotient;
}

/* The point 4(v + bg) / q is x / 2q, with x = 8v + 4b. With t = floor(x / q), its nearest integer
 * is (t + 1) / 2 and its nearest half-integer is t / 2 + 1/2, both divisions rounding down. */
INLINE void help_rec(uint16_t *restrict hints, const uint16_t *restrict v, uint16_t *restrict blur,
                     size_t bits, int32_t q, int dimension)
{
    for (size_t i = 0; i < bits; i++) {
        int32_t t[4], distance = 0;
        UNROLL
        for (int j = 0; j < dimension; j++) {
            int32_t x = 8 * v[i + j * bits] + 4 * blur[i];
            t[j] = divide(&x, q);
            distance += magnitude(x - (q & -(t[j] & 1)));
        }
        int32_t near = -negative_mask(distance - dimension / 2 * q), k = 1 - near;
        int32_t last = (t[dimension - 1] + near) >> 1;
        UNROLL
        for (int j = 0; j < dimension - 1; j++)
            hints[i + j * bits] = (uint16_t)((((t[j] + near) >> 1) - last) & 3);
        hints[i + (dimension - 1) * bits] = (uint16_t)((k + 2 * last) & 3);
        /* What the hint drops from the closest point says which coset of Z^d it is in. */
        blur[i] = (uint16_t)(~last >> 1 & 1);
    }
}

/* v / q - Br / 4 is y / 8q, where -9q <= y < 8q. For |y| <= 12q, its distance from the multiples
 * of 8q is |4q - ||y| - 4q||. */
INLINE void rec(uint16_t *restrict key, const uint16_t *restrict v, const uint16_t *restrict hints,
                size_t bits, int32_t q, int dimension)
{
    for (size_t i = 0; i < bits; i++) {
        int32_t last = hints[i + (dimension - 1) * bits], distance = 0;
        UNROLL
        for (int j = 0; j < dimension; j++) {
            int32_t centre = j < dimension - 1 ? 2 * hints[i + j * bits] + last : last;
            int32_t y = 8 * v[i + j * bits] - q * centre;
            distance += magnitude(4 * q - magnitude(magnitude(y) - 4 * q));
        }
        key[i] = (uint16_t)-negative_mask(distance - 2 * dimension * q);
    }
}

void KERNEL(help_rec)(uint16_t *restrict hints, const uint16_t *restrict v, uint16_t *restrict blur,
                      size_t n, uint16_t q, unsigned dimension)
{
    if (dimension == 4)
        help_rec(hints, v, blur, n / 4, q, 4);
    else
        help_rec(hints, v, blur, n / 2, q, 2);
}

void KERNEL(rec)(uint16_t *restrict bits, const uint16_t *restrict v,
                 const uint16_t *restrict hints, size_t n, uint16_t q, unsigned dimension)
{
    if (dimension == 4)
        rec(bits, v, hints, n / 4, q, 4);
    else
        rec(bits, v, hints, n / 2, q, 2);
}
