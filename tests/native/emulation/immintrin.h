/* Stands in for the compiler's header: SIMDe does AVX-512's intrinsics with narrower ones. */
#ifdef PQL_EMULATION_INCLUDED
#include_next <immintrin.h>
#else
#define PQL_EMULATION_INCLUDED
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#endif
