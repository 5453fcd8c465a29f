/* ChaCha20 ("ChaCha, a variant of Salsa20"), with one block in each lane. */
#include "kernels.h"
#include "simd.h"

/* How many quarter rounds advance in step. Each compiler spills least with its own number. */
#ifdef __clang__
enum { ABREAST = 1 };
#else
enum { ABREAST = 4 };
#endif

/* Four quarter rounds, on the columns if diagonal is 0 and on the diagonals if it is 1. */
INLINE void chacha_round(lanes32 *x, int diagonal)
{
    static const unsigned ROTATIONS[4] = {16, 12, 8, 7};
    UNROLL
    for (int first = 0; first < 4; first += ABREAST) {
        UNROLL
        for (int step = 0; step < 4; step++) {
            UNROLL
            for (int i = first; i < first + ABREAST; i++) {
                lanes32 *a = x + i, *b = x + 4 + (i + diagonal) % 4;
                lanes32 *c = x + 8 + (i + 2 * diagonal) % 4, *d = x + 12 + (i + 3 * diagonal) % 4;
                if (step % 2 == 0) {
                    *a += *b;
                    *d = rotate32(*d ^ *a, ROTATIONS[step]);
                } else {
                    *c += *d;
                    *b = rotate32(*b ^ *c, ROTATIONS[step]);
                }
            }
        }
    }
}

/* With 32 registers, two sets of blocks advance together and hide each other's latency. */
enum { MOST_SETS = VECTOR_SIZE == 64 ? 2 : 1, SET_SIZE = LANES32 * CHACHA_BLOCK };

INLINE void write_sets(uint8_t *out, lanes32 *input, int sets)
{
    lanes32 x[MOST_SETS][16];
    UNROLL
    for (int i = 0; i < 16 * MOST_SETS; i++)
        x[i / 16][i % 16] = input[i % 16] + (uint32_t)(i == 16 + 12 ? LANES32 : 0);
    for (int round = 0; round < 20; round += 2) {
        UNROLL
        for (int step = 0; step < 2 * MOST_SETS; step++)
            if (step % MOST_SETS < sets)
                chacha_round(x[step % MOST_SETS], step / MOST_SETS);
    }
    UNROLL
    for (int set = 0; set < MOST_SETS && set < sets; set++) {
        UNROLL
        for (int i = 0; i < 16; i++)
            x[set][i] += input[i];
        UNROLL
        for (int i = 0; i < 16; i += 4)
            store_columns(out + set * SET_SIZE + 4 * i, CHACHA_BLOCK, x[set] + i);
        input[12] += (uint32_t)LANES32;
    }
}

void KERNEL(chacha20)(uint8_t *out, size_t size, const uint8_t *key, uint64_t nonce)
{
    const uint8_t *constant = (const uint8_t *)"expand 32-byte k";
    uint64_t words[8] = {load64(constant), load64(constant + 8), [7] = nonce};
    for (int i = 0; i < 4; i++)
        words[2 + i] = load64(key + 8 * i);
    lanes32 input[16];
    UNROLL
    for (int i = 0; i < 16; i++)
        input[i] = (lanes32){0} + (uint32_t)(words[i / 2] >> 32 * (i % 2));
    static const uint32_t COUNTERS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    memcpy(input + 12, COUNTERS, sizeof *input);

    size_t done = 0;
    for (; MOST_SETS > 1 && done + SET_SIZE < size; done += MOST_SETS * SET_SIZE)
        write_sets(out + done, input, MOST_SETS);
    for (; done < size; done += SET_SIZE)
        write_sets(out + done, input, 1);
}
