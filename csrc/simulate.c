/* Whole exchanges, a group at a time, so that keys and ciphertexts never leave the cache. */
#include "kem.h"

typedef struct {
    kem_group group; /* first, so that the operation can find the rest */
    size_t count, span;
    column keygen_coins, encaps_coins, public_keys, secret_keys, ciphertexts;
    column keys[2], traces[2]; /* the sender's, and the receiver's */
    int32_t *errors;
    pql_tally *tally;
} simulation;

static void count_exchange(const pql_kem *kem, const simulation *run, size_t i)
{
    pql_tally *tally = run->tally;
    uint64_t wrong =
        kem->compare(kem, run->errors, item(run->traces[0], i), item(run->traces[1], i));
    size_t differing = differing_bits(item(run->keys[0], i), item(run->keys[1], i), kem->sizes.key);
    tally->failures += differing != 0;
    tally->wrong_units += wrong;
    tally->wrong_units_squared += wrong * wrong;

    /* The errors are the experiment's result, and its keys are dropped. */
    DECLASSIFY(run->errors, kem->units * sizeof *run->errors);
    unsigned bin_bits = tally->bin_bits;
    uint64_t *bins = tally->bins;
    for (size_t j = 0, units = kem->units; j < units; j++)
        bins[(uint32_t)(run->errors[j] >> bin_bits) % PQL_BINS]++;
}

static ptrdiff_t exchange(const pql_kem *kem, const simulation *run, size_t first)
{
    kem_group step = run->group;
    step.count = smaller(run->span, run->count - first);
    step.coins = column_of(item(run->keygen_coins, first), run->keygen_coins.stride);
    step.public_keys = run->public_keys;
    step.secret_keys = run->secret_keys;
    ptrdiff_t status = kem->keygen(kem, &step);
    DECLASSIFY(step.public_keys.data, step.count * step.public_keys.stride); /* they are sent */

    step.matrix_is_expanded = true;
    step.coins = column_of(item(run->encaps_coins, first), run->encaps_coins.stride);
    step.ciphertexts = run->ciphertexts;
    for (int party = 0; party < 2 && status == PQL_OK; party++) {
        step.secret_keys.data = party ? run->secret_keys.data : NULL;
        step.keys = run->keys[party];
        step.traces = run->traces[party];
        status = (party ? kem->decaps : kem->encaps)(kem, &step);
        DECLASSIFY(step.ciphertexts.data, step.count * step.ciphertexts.stride); /* so are these */
    }
    for (size_t i = 0; i < step.count && status == PQL_OK; i++)
        count_exchange(kem, run, i);
    return status;
}

/* One full group stands for the whole simulation, so that pql_run provides its scratch space. */
static ptrdiff_t exchange_all(const pql_kem *kem, const kem_group *group)
{
    const simulation *run = (const simulation *)group;
    ptrdiff_t status = PQL_OK;
    for (size_t first = 0; first < run->count && status == PQL_OK; first += run->span)
        status = exchange(kem, run, first);
    return status;
}

/* The LWE exchange needs no scratch space for an item, so it can take more than a group. It gains,
 * because keygen and encaps each read a matrix that pushes the other's out of the cache. */
static size_t span_of(const pql_kem *kem)
{
    size_t span = GROUP_SIZE, size = kem->sizes.public_key + kem->sizes.ciphertext;
    while (!kem->item_scratch_size && span < 256 && span * size < 1 << 21)
        span *= 2;
    return span;
}

ptrdiff_t pql_simulate(const pql_kem *kem, size_t count, const char *keygen_coins,
                       const char *encaps_coins, pql_tally *tally)
{
    if (!kem->compare || tally->bin_bits > 31)
        return 0;
    pql_sizes sizes = kem->sizes;
    simulation run = {
        .group.count = GROUP_SIZE,
        .count = count,
        .span = span_of(kem),
        .keygen_coins = column_of(keygen_coins, sizes.keygen_coins),
        .encaps_coins = column_of(encaps_coins, sizes.encaps_coins),
        .public_keys.stride = sizes.public_key,
        .secret_keys.stride = sizes.secret_key,
        .ciphertexts.stride = sizes.ciphertext,
        .keys = {{.stride = sizes.key}, {.stride = sizes.key}},
        .traces = {{.stride = kem->trace_size}, {.stride = kem->trace_size}},
        .tally = tally,
    };
    column *columns[] = {&run.public_keys, &run.secret_keys, &run.ciphertexts, &run.keys[0],
                         &run.keys[1],     &run.traces[0],   &run.traces[1]};
    enum { COLUMNS = sizeof columns / sizeof *columns };
    size_t offsets[COLUMNS], size = kem->units * sizeof *run.errors;
    for (size_t i = 0; i < COLUMNS; i++) {
        offsets[i] = round_up(size, ALIGNMENT);
        size = offsets[i] + run.span * columns[i]->stride;
    }
    run.errors = allocate(size);
    if (!run.errors)
        return PQL_NO_MEMORY;
    for (size_t i = 0; i < COLUMNS; i++)
        columns[i]->data = (uint8_t *)run.errors + offsets[i];
    ptrdiff_t status = pql_run(kem, exchange_all, &run.group);
    wipe(run.errors, size);
    free(run.errors);
    return status;
}
