#ifndef PQL_PQLATTICE_H
#define PQL_PQLATTICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "api.h"

#endif
