"""Past each documented limit comes a refusal, in little time and memory."""

import subprocess
import sys

import pytest

BEYOND = """
pq.LWE(2**18 + 1, 97, "binary", "binary")
pq.LWE(9, "2^8193", "binary", "binary")
pq.LWE(9, "9^9^9^9", "binary", "binary")
pq.LWE(9, "1e999999999", "binary", "binary")
pq.LWE(9, "(" * 10**6, "binary", "binary")
pq.LWE(9, 97, "binary", "binary", 2**257)
pq.ModuleLWE(2**18, 2**18, 97, "binary", "binary")
pq.NewHope(n=2**18)
pq.NewHope(q=2**64, k=2**17)
pq.kem(pq.NewHope(n=2**17, q=786433, k=4097))
pq.Saber(rank=257)
pq.kem(pq.Saber(rank=33))
pq.MLKEM(k=257)
pq.kem(pq.MLKEM(k=33))
pq.LWEKex(n=2**16 + 1)
pq.LWEKex(n_bar=257)
pq.kem(pq.LWEKex(n=4097))
pq.BCNS(a=itertools.count())
pq.AKE15(2**16, 2**100, 3, 3, 3)
pq.AKE15(64, 2**129, 3, 3, 3)
pq.ake("ake15-1").keygen("x" * 10**7)
pq.Ring(2**19, 97)
pq.kem("saber").keygen_batch(2**22)
pq.kem("saber").keygen_batch(2**64)
pq.kem("saber").encaps_batch(itertools.repeat(bytes(992), 2**40))
pq.GaussianSampler(2e17)
pq.GaussianSampler(1e9, "cdt")
pq.GaussianSampler(1e9, "knuth-yao")
pq.GaussianSampler(3).sample(2**29 + 1)
pq.StaticKey.load("/dev/zero")
pq.distribution("uniform:0:2^20").table()
pq.Table.from_weights({0: 1, 2**40: 1})
estimators.renyi_divergence("gaussian:1e6", "rounded-gaussian:1e6", order=9)
estimators.renyi_divergence("binomial:2", "gaussian:1", order=2**21)
estimators.statistical_distance("binomial:2^32", "gaussian:1e6")
estimators.convolve("uniform:0:2^19", "uniform:0:2^19")
estimators.convolve_power("binomial:16", 2**32)
estimators.simulate_bkz(numpy.zeros(10**5), 40)
estimators.basis_profile(pq.problem("saber").replace(m=None), 40, 2**24)
estimators.attack_cost(pq.problem("he-ternary-32768-128"), "bdd", shape_model="CN11")
estimators.attack_cost(pq.problem("saber"), "usvp", at={"beta": 8193, "d": 9000})
"""

PROGRAM = """
import itertools, os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
import numpy, pqlattice as pq
from pqlattice import estimators
for call in sys.stdin.read().strip().splitlines():
    print(call, flush=True)
    try:
        eval(call)
    except pq.Error:
        continue
    sys.exit("it was accepted")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_every_limit_refuses_under_a_cap():
    run = subprocess.run(
        [sys.executable, "-c", PROGRAM], input=BEYOND, capture_output=True, text=True
    )
    assert run.returncode == 0, (run.stdout.splitlines()[-1], run.stderr)
    assert run.stdout.split() == BEYOND.split()
