/* The twin of _tours in estimators/attacks/shapes.py. Each step needs the one before it, so there
 * is nothing to vectorise. */
#include "support.h"

void pql_simulate_bkz(double *profile, size_t d, size_t beta, const double *minima,
                      const double *shares, double settled)
{
    for (size_t tour = 0; tour < d; tour++) {
        double volume = 0, largest_change = 0;
        bool changed = false;
        for (size_t k = 0; k < beta; k++)
            volume += profile[k];
        for (size_t k = 0; k + 1 < d; k++) {
            size_t rank = smaller(beta, d - k);
            double height = profile[k], shortest = volume * shares[rank] + minima[rank];
            if (changed || shortest < height) {
                double change = __builtin_fabs(height - shortest);
                largest_change = change > largest_change ? change : largest_change;
                changed = true;
                profile[k] = height = shortest;
            }
            volume = (k + beta < d ? volume + profile[k + beta] : volume) - height;
        }
        profile[d - 1] = volume;
        if (largest_change < settled)
            return;
    }
}
