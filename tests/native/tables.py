"""Prints tables.h: the constants that Python normally hands to C, for the programs here."""

import pqlattice as pq
from pqlattice._native.ake import ring_numbers
from pqlattice.encoding import pack
from pqlattice.ring import nearest_ntt_prime
from pqlattice.samplers import METHODS
from pqlattice.samplers.base import limbs
from pqlattice.samplers.constant_time import search_table
from pqlattice.schemes.ake15 import Steps
from pqlattice.schemes.bcns import noise_table


def array(kind, values):
    return f"(const {kind}[]){{{', '.join(f'{x}u' for x in values) or 0}}}"


def text(data):
    return '"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'


def sampler(method):
    code = "PQL_" + method.name.upper().replace("-", "_")
    return (
        f"{{0, {code}, {array('uint64_t', method.words())}, {array('uint32_t', method.indices())}}}"
    )


def authenticated(bits, beta, tau):
    params = pq.AKE15(64, nearest_ntt_prime(2**bits - 2**15, 128), 3.4, 20, beta, tau)
    steps = Steps(params, "constant-time")
    fields = [
        f"{{{', '.join(map(sampler, (steps.alpha, steps.beta, steps.gamma)))}}}",
        array("uint64_t", limbs(ring_numbers(64, params.q, steps.root), 2)),
        text(pack(steps.a, steps.bits)),
        array("uint64_t", limbs([steps.handicap, *steps.digit_odds], 2)),
        str(len(steps.digit_odds)),
    ]
    return f"{{{', '.join(fields)}}}"


samplers = [sampler(method(sigma)) for method in METHODS.values() for sigma in (3.2, 215.0)]
sets = [(47, 1e3, None), (63, 1e5, 12), (99, 1e9, 24), (125, 1e17, None)]
print(f"""\
#include "pqlattice.h"
enum {{ AKE_N = 64 }};
typedef struct {{
    pql_sampler samplers[3];
    const uint64_t *numbers;
    const char *a;
    const uint64_t *rejection;
    size_t digits;
}} ake_tables;
static const char BCNS_TREE[] = {text(search_table(noise_table(), 24))};
static const pql_sampler SAMPLERS[] = {{{", ".join(samplers)}}};
static const ake_tables AKE_SETS[] = {{{", ".join(authenticated(*s) for s in sets)}}};""")
