#include "kernels.h"
#include "simd.h"

const kernel_table KERNEL(table) = {
    .hash = {LANES64, KERNEL(keccak), KERNEL(keccak_lanes), KERNEL(chacha20)},
    .codec =
        {
            .pack = KERNEL(pack),
            .unpack = KERNEL(unpack),
            .binomial = KERNEL(binomial),
            .keep_below = KERNEL(keep_below),
            .all_below = KERNEL(all_below),
            .select_bits = KERNEL(select_bits),
        },
    .ring =
        {
            .least_n = LEAST_RING_SIZE,
            .prepare = KERNEL(prepare),
            .ntt = KERNEL(ntt),
            .inverse_ntt = KERNEL(inverse_ntt),
            .reduce = KERNEL(reduce),
            .add = KERNEL(add),
            .bit_reverse = KERNEL(bit_reverse),
            .multiplier = KERNEL(multiplier),
            .dot = KERNEL(dot),
            .subtract = KERNEL(subtract),
            .compress = KERNEL(compress),
            .decompress = KERNEL(decompress),
            .lift = KERNEL(lift),
            .combine = KERNEL(combine),
        },
    .wide =
        {
            .log_lanes = LOG_LIMB_LANES,
            .load = KERNEL(wide_load),
            .ntt = KERNEL(wide_ntt),
            .inverse_ntt = KERNEL(wide_inverse_ntt),
            .multiply = KERNEL(wide_multiply),
            .multiplier = KERNEL(wide_multiplier),
        },
    .help_rec = KERNEL(help_rec),
    .rec = KERNEL(rec),
    .toom_cook = KERNEL(toom_cook),
    .search = KERNEL(search),
    .accumulate = KERNEL(accumulate),
    .inner_products = KERNEL(inner_products),
    .combine_rows = KERNEL(combine_rows),
    .convolve = KERNEL(convolve),
};
