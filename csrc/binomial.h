/* A 64-bit load at any bit offset holds WINDOW_BITS bits, so wide samples are read in windows. */
#ifndef PQL_BINOMIAL_H
#define PQL_BINOMIAL_H

#include "support.h"

enum { WINDOW_BITS = 56 };

/* mask selects the bits of the sample, and flip those in its second half. */
typedef struct {
    uint64_t mask, flip;
} binomial_window;

INLINE binomial_window window_at(unsigned start, unsigned k)
{
    size_t size = smaller(WINDOW_BITS, 2 * k - start), first = k - smaller(k, start);
    return (binomial_window){((uint64_t)1 << size) - 1, ~(uint64_t)0 << smaller(size, first)};
}

#endif
