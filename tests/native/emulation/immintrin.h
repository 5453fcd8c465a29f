/* Stands in for the compiler's header: SIMDe does AVX-512's intrinsics with narrower ones. */
#ifdef PQL_EMULATION_INCLUDED
#include_next <immintrin.h>
#else
#define PQL_EMULATION_INCLUDED
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* SIMDe 0.7.4 gives the first alias the wrong arguments, and lacks the second. */
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_mulhi_epu16
#define _mm512_mulhi_epu16 emulated_mulhi_epu16

static inline __m512i emulated_mulhi_epu16(__m512i a, __m512i b)
{
    simde__m512i_private x = simde__m512i_to_private(a), y = simde__m512i_to_private(b);
    for (int i = 0; i < 32; i++)
        x.u16[i] = (uint16_t)((uint32_t)x.u16[i] * y.u16[i] >> 16);
    return simde__m512i_from_private(x);
}
#endif
