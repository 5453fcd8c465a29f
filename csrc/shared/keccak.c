#include "kernels.h"
#include "simd.h"

/* FIPS 202, Algorithms 2 and 6. */
static const unsigned RHO[KECCAK_WORDS] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                           25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
static const uint64_t IOTA[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

INLINE uint64_t rotate_word(uint64_t x, unsigned count)
{
    return x << count | x >> (64 - count);
}

#define WORD uint64_t
#define ROTATE rotate_word
#define PERMUTATION KERNEL(keccak)
#define END_ROW(a, e)
#include "keccak_permutation.h"

#define WORD lanes64
#define ROTATE rotate64
#define PERMUTATION KERNEL(keccak_lanes)
#if PQL_VECTOR_BITS == 256
/* Sixteen vectors cannot hold a state. Left alone, clang tries, and spills more than this. */
#define END_ROW(a, e) __asm__("" : : "r"(a), "r"(e) : "memory")
#else
#define END_ROW(a, e)
#endif
#include "keccak_permutation.h"
