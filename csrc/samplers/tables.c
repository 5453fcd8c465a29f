/* The samplers that need no curve: the cumulative table, Knuth-Yao and Bernoulli. */
#include "stream.h"

typedef struct {
    uint64_t guide_bits, entries[][2];
} cdt_tables;

/* The last entry is above every u. */
INLINE int64_t cdt(const cdt_tables *t, const uint32_t *guide, stream *s)
{
    const uint32_t *tops = guide + ((size_t)1 << t->guide_bits);
    uint32_t half_word = next_half_word(s), top = half_word >> 1;
    size_t x = guide[top >> (31 - t->guide_bits)];
    x += tops[x] < top; /* most searches end here, without a branch to mispredict */
    if (__builtin_expect(tops[x] <= top, 0)) {
        while (tops[x] < top)
            x++;
        if (tops[x] == top) {
            uint128 u = top;
            for (int i = 0; i < 3; i++)
                u = u << 32 | next_half_word(s);
            while (wide(t->entries[x]) <= u)
                x++;
        }
    }
    return with_sign(x, half_word);
}

SEQUENTIAL_SAMPLER(pql_cdt, cdt)

INLINE int64_t knuth_yao(const uint64_t *level_sizes, const uint32_t *leaves, stream *s)
{
    for (;;) {
        const uint64_t *size = level_sizes;
        const uint32_t *level = leaves;
        uint64_t node = 0; /* below the table's length, but for walks that have left the tree */
        for (int half = 0; half < 2; half++) {
            uint64_t word = next_word(s);
            for (int bit = 0; bit < 63; bit++, level += *size++) {
                node = 2 * node + (word >> bit & 1);
                if (node < *size)
                    return with_sign(level[node], word >> 63);
                node -= *size;
            }
        }
    }
}

SEQUENTIAL_SAMPLER(pql_knuth_yao, knuth_yao)

enum { GREATEST_X = 11 };

typedef struct {
    uint64_t k, by_x[GREATEST_X + 1][2], by_bit[128][2];
} bernoulli_tables;

INLINE bool trial(stream *s, const uint64_t *probability)
{
    uint64_t word = next_word(s);
    return word != probability[1] ? word < probability[1] : next_word(s) < probability[0];
}

/* A trial for each one in bits, from the top. */
INLINE bool all_trials(stream *s, uint64_t bits, const uint64_t (*by_bit)[2])
{
    while (bits) {
        int top = 63 - __builtin_clzll(bits);
        if (!trial(s, by_bit[top]))
            return false;
        bits ^= (uint64_t)1 << top;
    }
    return true;
}

INLINE int64_t bernoulli(const bernoulli_tables *t, const uint32_t *unused, stream *s)
{
    (void)unused;
    for (;;) {
        uint64_t x = 0, word;
        while ((word = next_word(s)) & 1)
            x = x < GREATEST_X && !(word >> 1 & (((uint64_t)1 << 2 * x) - 1)) ? x + 1 : 0;
        uint64_t y = next_below(s, t->k);
        uint128 excess = (uint128)y * (y + 2 * t->k * x);
        if (trial(s, t->by_x[x]) && all_trials(s, (uint64_t)(excess >> 64), t->by_bit + 64) &&
            all_trials(s, (uint64_t)excess, t->by_bit)) {
            uint64_t z = t->k * x + y, sign = next_word(s) & 1;
            if (z || sign)
                return with_sign(z, sign);
        }
    }
}

SEQUENTIAL_SAMPLER(pql_bernoulli, bernoulli)
