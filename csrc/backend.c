/* Chooses kernels at run time. This file is compiled for the baseline processor. */
#include "kernels.h"

#ifdef PQL_X86_64
/* These checks include the operating system's support for the wide registers. */
static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

static bool has_avx512(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}
#endif

const kernel_table *pql_kernels(int backend)
{
#ifdef PQL_X86_64
    if (backend == PQL_AVX512 && has_avx512())
        return &pql_avx512_table;
    if (backend == PQL_AVX2 && has_avx2())
        return &pql_avx2_table;
#endif
    return backend == PQL_PORTABLE ? &pql_portable_table : NULL;
}

bool pql_backend_available(int backend)
{
    return pql_kernels(backend) != NULL;
}
