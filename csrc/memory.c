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
