/* Compiler hints, byte order, memory and the handling of secrets. Needs gcc or clang. */
#ifndef PQL_SUPPORT_H
#define PQL_SUPPORT_H

#include <stdlib.h>
#include <string.h>

#include "pqlattice.h"

#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif

/* Marks a value that derives from secrets as public, for the constant-time check. */
#ifdef PQL_VALGRIND
#include <valgrind/memcheck.h>
#define DECLASSIFY(address, size) ((void)VALGRIND_MAKE_MEM_DEFINED(address, size))
#else
#define DECLASSIFY(address, size) ((void)0)
#endif

enum { SEED_SIZE = 32, ALIGNMENT = 64 };

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

/* Two words, low word first. */
INLINE uint128 wide(const uint64_t *words)
{
    return (uint128)words[1] << 64 | words[0];
}

INLINE size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

INLINE bool within(uint32_t x, uint32_t least, uint32_t most)
{
    return least <= x && x <= most;
}

/* multiple is a power of two. */
INLINE size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) & ~(multiple - 1);
}

INLINE unsigned bit_length(uint32_t positive)
{
    return 32 - (unsigned)__builtin_clz(positive);
}

INLINE uint32_t reverse_bits(uint32_t x, unsigned bits)
{
    uint32_t reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed |= (x >> i & 1) << (bits - 1 - i);
    return reversed;
}

INLINE uint64_t little_endian64(uint64_t x)
{
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(x) : x;
}

INLINE uint64_t load64(const uint8_t *bytes)
{
    uint64_t x;
    memcpy(&x, bytes, sizeof x);
    return little_endian64(x);
}

INLINE void store64(uint8_t *bytes, uint64_t x)
{
    x = little_endian64(x);
    memcpy(bytes, &x, sizeof x);
}

/* A memset that the optimiser cannot drop. */
INLINE void wipe(void *memory, size_t size)
{
    memset(memory, 0, size);
    __asm__ volatile("" : : "r"(memory) : "memory");
}

/* Wipes the frames of the functions that the caller has called. */
void pql_wipe_stack(void);

/* Hides a value's range from the optimiser, which could otherwise turn a mask into a branch. */
INLINE uint32_t opaque(uint32_t x)
{
    __asm__("" : "+r"(x));
    return x;
}

INLINE uint64_t opaque64(uint64_t x)
{
    __asm__("" : "+r"(x));
    return x;
}

INLINE void *allocate(size_t size)
{
    return aligned_alloc(ALIGNMENT, round_up(size + 1, ALIGNMENT));
}

#endif
