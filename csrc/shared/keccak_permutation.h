/* Keccak-f[1600] (FIPS 202, section 3). keccak.c includes this twice, with WORD as the type of a
 * state word, ROTATE as its left rotation, PERMUTATION as the name of the function and
 * END_ROW as a hint to the compiler. */

void PERMUTATION(uint64_t *state)
{
    WORD *a = (WORD *)state, e[KECCAK_WORDS], parity[5];
    UNROLL
    for (int x = 0; x < 5; x++)
        parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];

    for (int round = 0; round < 24; round += 2) {
        UNROLL
        for (int half = 0; half < 2; half++) {
            const WORD *in = half ? e : a;
            WORD *out = half ? a : e, theta[5];
            UNROLL
            for (int x = 0; x < 5; x++)
                theta[x] = parity[(x + 4) % 5] ^ ROTATE(parity[(x + 1) % 5], 1);
            UNROLL
            for (int x = 0; x < 5; x++)
                parity[x] = (WORD){0};
            UNROLL
            for (int y = 0; y < 5; y++) {
                WORD row[5];
                UNROLL
                for (int x = 0; x < 5; x++) {
                    int column = (x + 3 * y) % 5, source = column + 5 * x; /* pi */
                    row[x] = in[source] ^ theta[column];
                    if (source)
                        row[x] = ROTATE(row[x], RHO[source]);
                }
                UNROLL
                for (int x = 0; x < 5; x++) {
                    WORD word = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]); /* chi */
                    if (x == 0 && y == 0)
                        word ^= IOTA[round + half];
                    out[x + 5 * y] = word;
                    parity[x] ^= word;
                }
                END_ROW(a, e);
            }
        }
    }
}

#undef WORD
#undef ROTATE
#undef PERMUTATION
#undef END_ROW
