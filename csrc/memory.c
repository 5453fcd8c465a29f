#include <stdatomic.h>

#include "support.h"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

/* Hash states and spilled registers hold secrets. The deepest calls use about 4 KiB. */
__attribute__((noinline)) void pql_wipe_stack(void)
{
    uint8_t frames[6144];
    wipe(frames, sizeof frames);
}

/* A page fault costs as much as several transforms, and a batch's outputs are all new pages. */
void pql_prefault(void *memory, size_t size)
{
#if defined(MADV_HUGEPAGE) && defined(MADV_POPULATE_WRITE)
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)memory & (page - 1);
    if (size < 32 * page)
        return;
    size = (size - skipped) & ~(page - 1);
    /* Both are only advice: if the kernel declines, the pages arrive one by one. */
    if (size >= 4 << 20)
        madvise((char *)memory + skipped, size, MADV_HUGEPAGE);
    madvise((char *)memory + skipped, size, MADV_POPULATE_WRITE);
#else
    (void)memory;
    (void)size;
#endif
}

/* The allocator hands blocks of these sizes back to the system, and faults them in again for the
 * next call. So a few are kept. A block starts with its size, one cache line before its data. */
enum { SPARE_SLOTS = 12, LEAST_SPARE = 64 << 10, MOST_SPARE = 4 << 20 };

static size_t *_Atomic spares[SPARE_SLOTS];
static _Atomic size_t spare_sizes[SPARE_SLOTS]; /* only a hint, as another thread may be quicker */
static _Atomic size_t next_slot;

void *pql_borrow(size_t size)
{
    size_t *block = NULL;
    for (size_t i = 0; size >= LEAST_SPARE && i < SPARE_SLOTS && !block; i++) {
        if (spare_sizes[i] == size && (block = atomic_exchange(spares + i, NULL)) &&
            *block != size) {
            free(block);
            block = NULL;
        }
    }
    if (!block && size < SIZE_MAX / 2 && (block = allocate(ALIGNMENT + size))) {
        pql_prefault(block, size);
        *block = size;
    }
    return block ? (char *)block + ALIGNMENT : NULL;
}

void pql_give_back(void *memory, bool is_secret)
{
    if (!memory)
        return;
    size_t *block = (size_t *)((char *)memory - ALIGNMENT), size = *block, slot = 0;
    if (is_secret)
        wipe(memory, size);
    if (LEAST_SPARE <= size && size <= MOST_SPARE) {
        while (slot < SPARE_SLOTS && spares[slot])
            slot++;
        slot = slot < SPARE_SLOTS ? slot : next_slot++ & 7;
        spare_sizes[slot] = size;
        block = atomic_exchange(spares + slot, block);
    }
    free(block);
}
