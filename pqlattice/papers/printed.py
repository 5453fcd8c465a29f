"""What the papers print, digit for digit. It is only compared with, and never computed from.

A row is its cells with spaces between them, and "-" where the paper, or our copy of it, has none.
"""

from typing import NamedTuple

PAPERS = {
    "newhope-2015": "Post-quantum key exchange – a new hope (2015)",
    "newhope-2016": "Post-quantum key exchange – a new hope (2016)",
    "gao": "Fast discretized Gaussian sampling and post-quantum TLS ciphersuite",
    "lwe-kex": "Quantum-secure key exchange from LWE",
    "saber": "Saber: Module-LWR based key exchange, CPA-secure encryption and CCA-secure KEM",
    "scripts": "Output of the authors' later scripts",
}
"""A table's name starts with one of these."""


class Sheet(NamedTuple):
    """A table. Only timings have a machine, and those in cycles have its clock rate."""

    title: str
    rows: dict[str, str]
    columns: tuple[str, ...] = ("",)
    machine: str = ""
    mhz: float = 0


_COSTS = ("m", "b", "classical", "quantum", "plausible")
_STEPS = ("key generation", "encapsulation", "decapsulation")
_HASWELL, _SKYLAKE = "Intel Core i7-4770K at 3.49 GHz", "Intel Core i7-6600U at 2.6 GHz"
_GAO = "Intel Core i7-4790 at 3.6 GHz"

_NEWHOPE_IMPLEMENTATION = {
    "BCNS: failure": "2^-131072",
    "BCNS: quantum security in bits": "81.9",
    "inverse of ω": "1254",
    "mean SHAKE output in bytes": "2730.66",
    "input that overflows Listing 1a": "1073491969",
    "what Listing 1a returns for it": "0",
    "its correct reduction": "4095",
    "greatest input in the NTT": "855662592",
}

SHEETS = {
    "newhope-2015-table-1": Sheet(
        "Table 1: core hardness",
        {
            "BCNS primal": "297 80 62",
            "BCNS dual, ε = 2^-128": "235 63 49",
            "BCNS dual, ε = 1/2": "336 90 70",
            "NewHope primal": "886 237 183",
            "NewHope dual, ε = 2^-128": "662 177 137",
            "NewHope dual, ε = 1/2": "1384 371 287",
        },
        ("b", "known", "plausible"),
    ),
    "newhope-2015-renyi": Sheet(
        "Section 3: Rényi divergence of order 5", {"one sample": "1.001455", "5n samples": "1713"}
    ),
    "newhope-2015-failure": Sheet(
        "Lemmas 4 and 6, Corollary 1, appendix A.1: failure",
        {
            "Lemma 4: key bits lost with HelpRec as printed": "0%",
            "Lemma 6: mean": "64",
            "Lemma 6: variance": "2944",
            "Lemma 6: maximum": "1536",
            "Lemma 6: bound on the squared norm": "114688",
            "norm tail, one y": "2^-116",
            "norm tail, every y": "2^-112",
            "subgaussian tail": "2^-123.7",
            "bound on the inner product": "8873",
            "bound on the ℓ₁ norm": "8905",
            "failure bound": "2^-111",
            "appendix A.1: heuristic failure": "2^-454",
        },
    ),
    "newhope-2015-text": Sheet(
        "Sections 2, 7 and 8: figures in the text",
        _NEWHOPE_IMPLEMENTATION | {"BCNS: random bits for a polynomial": "296608"},
    ),
    "newhope-2015-table-2": Sheet(
        "Table 2: cycle counts",
        {
            "generation of a": "- 57122 57368",
            "NTT": "- 55996 10484",
            "inverse NTT": "- 59068 11472",
            "noise polynomial": "- 21068 3400",
            "HelpRec": "- 15032 3716",
            "Rec": "- 10456 2888",
            "HelpRec and both Recs": "- - -",
            "server's key pair": "2477958 244468 103948",
            "client": "3995977 351296 125008",
            "server's shared key": "481937 81856 22036",
        },
        ("BCNS", "C", "AVX2"),
        _HASWELL,
        3491.444,
    ),
    "newhope-2016-table-1": Sheet(
        "Table 1: core hardness",
        {
            "BCNS primal": "1062 296 86 77 61",
            "BCNS dual": "1042 259 84 76 62",
            "NTRU primal": "613 603 176 157 125",
            "NTRU dual": "510 459 142 128 103",
            "JarJar primal": "623 449 131 117 93",
            "JarJar dual": "531 341 106 95 77",
            "NewHope primal": "1100 967 282 253 200",
            "NewHope dual": "938 761 229 206 165",
        },
        _COSTS,
    ),
    "newhope-2016-renyi": Sheet(
        "Theorem 4.1: Rényi divergence of order 9", {"one sample": "1.00063", "5n samples": "26"}
    ),
    "newhope-2016-failure": Sheet(
        "Lemma D.3 and Corollary D.4: failure",
        {
            "norm tail, one y": "2^-68.56",
            "norm tail, every y": "2^-64",
            "subgaussian tail": "2^-73.5",
            "bound on the inner product": "9146",
            "bound on the ℓ₁ norm": "9210",
            "failure bound": "2^-61",
            "tolerance": "9214",
        },
    ),
    "newhope-2016-jarjar": Sheet(
        "Appendix A: JarJar", {"quantum security in bits": "94", "failure bound": "2^-55"}
    ),
    "newhope-2016-blurring": Sheet(
        "Appendix E: the points of Figure 3",
        {"key bit 1": "40 36 4", "key bit 0": "41 36 5"},
        ("points", "stay", "move"),
    ),
    "newhope-2016-text": Sheet(
        "Sections 2, 6 and 7: figures in the text",
        _NEWHOPE_IMPLEMENTATION
        | {
            "inverse of γ": "8778",
            "inverse of n": "12277",
            "first message in bytes": "1824",
            "second message in bytes": "2048",
            "quantum sieve in dimension 190, in bits": "51",
            "NTRU's primal b at the printed q = 2^12": "603",
        },
    ),
    "newhope-2016-table-2": Sheet(
        "Table 2: cycle counts",
        {
            "generation of a": "- 57006 57304",
            "NTT": "- 55868 10968",
            "inverse NTT": "- 60288 12128",
            "noise polynomial": "- 33840 6244",
            "HelpRec": "- 14892 3440",
            "Rec": "- 10148 2816",
            "HelpRec and both Recs": "- - -",
            "server's key pair": "2477958 271650 115414",
            "client": "3995977 402058 144788",
            "server's shared key": "481937 86584 23988",
        },
        ("BCNS", "C", "AVX2"),
        _HASWELL,
        3491.953,
    ),
    "newhope-2016-jarjar-cycles": Sheet(
        "Appendix A: JarJar's cycle counts",
        {"C": "167102 234268 45712", "AVX2": "71608 84316 -"},
        _STEPS,
        _HASWELL,
        3491.953,
    ),
    "gao-distance": Sheet(
        "Section 3.2: the sampler's constants and statistical distance",
        {
            "edge r of the base layer": "3.444286476761",
            "share of points accepted": "98.78%",
            "c of Lemma 1": "1.242617",
            "tail cut t": "40",
            "distance of 1024 samples at σ = 869.632": "2^-80",
            "distance of one sample": "-",
        },
    ),
    "gao-table-1": Sheet(
        "Table 1: million samples a second",
        {
            "σ = 5": "2.94 -",
            "σ = 50": "3.01 -",
            "σ = 10^2": "2.99 -",
            "σ = 10^3": "3.02 -",
            "σ = 10^4": "2.97 -",
            "σ = 10^5": "2.99 -",
            "σ = 10^6": "2.95 -",
            "σ = 10^7": "2.92 -",
            "σ = 10^8": "2.93 -",
            "σ = 10^9": "2.90 -",
            "σ = 10^10": "2.88 -",
            "σ = 10^11": "2.89 -",
            "σ = 10^12": "2.91 -",
            "σ = 10^13": "2.89 -",
            "σ = 10^14": "2.87 -",
            "σ = 10^15": "2.88 -",
            "σ = 10^16": "2.85 -",
            "σ = 10^17": "2.84 -",
        },
        ("paper's sampler", "exact ziggurat"),
        _GAO,
    ),
    "gao-table-2": Sheet(
        "Table 2: million samples a second, and seconds to make the tables",
        {
            "σ = 10^2": "2.99 1.67 1.11 10.41 0.017 4.86",
            "σ = 10^3": "3.02 1.61 1.12 8.36 0.166 3.29",
            "σ = 10^4": "2.97 1.52 1.14 6.76 1.61 2.69",
            "σ = 10^5": "2.99 1.46 1.09 4.95 16.07 2.22",
            "σ = 10^6": "2.95 1.25 1.12 2.35 163.79 1.84",
            "σ = 10^7": "2.92 1.17 1.22 1.33 1620.8 1.64",
            "σ = 10^8": "2.93 1.04 1.11 - - 1.47",
        },
        ("paper's", "ziggurat", "its table", "CDT", "CDT table", "Bernoulli"),
        _GAO,
    ),
    "gao-table-3": Sheet(
        "Table 3: the parameters of AKE15",
        {
            "I": "80 1024 3.397 101.919 8.7·10^2 40",
            "II": "80 2048 3.397 161.371 4.56·10^8 78",
            "III": "128 2048 3.397 161.371 1.78·10^6 63",
            "IV": "128 4096 3.397 256.495 3.82·10^15 125",
            "V": "192 4096 3.397 256.495 2.33·10^11 97",
            "VI": "256 4096 3.397 256.495 9.12·10^8 81",
        },
        ("security", "n", "α", "γ", "β", "bits of q"),
    ),
    "gao-table-4": Sheet(
        "Table 4: milliseconds to sample a polynomial, and for a run of AKE15",
        {
            "I": "0.312 0.355 0.88 2.993 4.687 0.64",
            "II": "1.635 0.694 2.36 11.673 10.361 1.13",
            "III": "1.269 0.721 1.76 9.963 9.132 1.09",
            "IV": "2.591 1.397 1.85 26.741 21.964 1.22",
            "V": "2.514 1.394 1.80 22.865 21.457 1.07",
            "VI": "3.349 1.394 2.40 24.887 21.064 1.18",
        },
        ("Bernoulli", "paper's", "ratio", "run, Bernoulli", "run, paper's", "run ratio"),
        _GAO,
    ),
    "gao-handshake-sizes": Sheet(
        "Section 4.2: KiB of AKE15's key exchange messages",
        {"I": "33.125", "III": "102.25", "V": "312.25", "VI": "264.5"},
    ),
    "gao-handshake-times": Sheet(
        "Section 4.2: TLS handshakes",
        {
            "AKE15 I": "24.417 -",
            "AKE15 III": "51.224 -",
            "AKE15 V": "123.443 -",
            "AKE15 VI": "98.842 -",
            "DHE, RSA": "30.959 -",
            "ECDHE, RSA": "49.742 -",
            "RLWE, RSA": "44.536 ≈10",
            "RLWE, ECDSA": "41.539 ≈10",
        },
        ("ms", "KiB"),
        _GAO,
    ),
    "lwe-kex-figure-4": Sheet(
        "Figure IV: failure without truncation",
        {
            "B = 16": "10^-275",
            "B = 17": "10^-69",
            "B = 18": "10^-17.5",
            "B = 19": "10^-4.38",
            "B = 20": "≈13%",
            "B = 21": "≈1",
        },
    ),
    "lwe-kex-figure-5": Sheet(
        "Figure V: failure with truncation",
        {
            "C = 4": "10^-1419 10^-356 10^-89.4 10^-22.6 10^-5.69",
            "C = 5": "10^-469 10^-118 10^-29.8 10^-7.52 1.84%",
            "C = 6": "10^-128 10^-32.3 10^-8.18 1.22% ≈1",
            "C = 7": "10^-33 10^-8.36 1.09% ≈1 ≈1",
            "C = 8": "10^-8.4 1.06% ≈1 ≈1 ≈1",
        },
        ("B = 14", "B = 15", "B = 16", "B = 17", "B = 18"),
    ),
    "lwe-kex-sizes": Sheet(
        "Section V-C: sizes of the key exchange messages",
        {
            "ECDHE, bytes": "205 70",
            "RLWE, KiB": "4 4",
            "LWE, KiB": "12 12",
            "LWE with truncation, KiB": "10 10",
        },
        ("server", "client"),
    ),
    "lwe-kex-text": Sheet(
        "Sections III to V: figures in the text",
        {
            "classical security in bits": "153",
            "ν of Theorem IV.1": "36",
            "saving by truncation": "18%",
            "bytes over RLWE's": "2.5",
            "over RLWE's, 10 KiB certificate": "1.7",
            "over RLWE's, 3 KiB certificate": "2.1",
            "over ECDHE's, 10 KiB certificate": "2.9",
            "over ECDHE's, 3 KiB certificate": "6.4",
            "failure without the server's factor 2^C": "10^-32.3",
            "failure with floors for roundings": "10^-32.3",
            "failure with B for log₂ q − B": "10^-32.3",
        },
    ),
    "lwe-kex-timings": Sheet(
        "Section V-C: milliseconds for a key exchange",
        {
            "ECDHE": "0.7 0.7 0.6 0.6 2",
            "RLWE": "0.81 0.81 0.17 0.51 2.13",
            "LWE": "2.56 2.56 0.01 0.01 5.13",
        },
        ("server keygen", "client keygen", "server shared", "client shared", "total"),
        "Intel Core i7 at 3 GHz",
    ),
    "saber-table-1": Sheet(
        "Table 1: failure and sizes in bytes",
        {
            "LightSaber": "2^-120 672 1568 736",
            "Saber": "2^-136 992 2304 1088",
            "FireSaber": "2^-165 1312 3040 1472",
        },
        ("failure", "public key", "secret key", "ciphertext"),
    ),
    "saber-table-1-security": Sheet(
        "Table 1: security in bits",
        {
            "LightSaber primal": "- 115",
            "LightSaber dual": "- 115",
            "Saber primal": "- 181",
            "Saber dual": "- 180",
            "FireSaber primal": "- 246",
            "FireSaber dual": "- 245",
        },
        ("classical", "quantum"),
    ),
    "saber-table-2": Sheet(
        "Table 2: cycle counts of the building blocks",
        {
            "Saber: Toom-Cook product": "20520 3439",
            "Saber: secret vector": "13656 13656",
            "Saber: A, serial SHAKE": "54707 40100",
            "Saber: A, parallel SHAKE": "- 25300",
            "Kyber: NTT": "16431 560",
            "Kyber: inverse NTT": "13098 489",
            "Kyber: noise vector": "10545 10545",
            "Kyber: A": "69620 32601",
        },
        ("C", "AVX2"),
        _SKYLAKE,
        2600,
    ),
    "saber-table-3": Sheet(
        "Table 3: security in bits and sizes in bytes, for the schemes that we run",
        {"NewHope": "255 1792 1824 2048", "Saber": "180 2304 992 1088"},
        ("security", "secret key", "public key", "ciphertext"),
    ),
    "saber-table-3-cycles": Sheet(
        "Table 3: cycle counts of Saber and Kyber",
        {
            "Kyber, AVX2": "92461 120280 113718",
            "Kyber, C": "251856 336112 435836",
            "Saber, AVX2": "101138 125392 129138",
            "Saber, C": "190420 279291 306346",
        },
        _STEPS,
        _SKYLAKE,
        2600,
    ),
    "saber-table-3-newhope": Sheet(
        "Table 3: cycle counts of NewHope", {"AVX2": "88920 110986 19422"}, _STEPS, _HASWELL, 3492
    ),
    "saber-text": Sheet(
        "Sections 2, 3, 6 and 7: figures in the text",
        {
            "variance of the secret, over μ": "0.5",
            "chance of the zero secret": "2^-1436",
            "FireSaber's quantum dual with the factor 4 in ε": "245",
            "failures with the printed h, h₁ and h₂": "0",
            "wrong products of Algorithm 6": "0",
            "bytes of the matrix A": "3744",
            "schoolbook products in Karatsuba": "81",
            "schoolbook products in Toom-Cook": "63",
        },
    ),
    "scripts-newhope": Sheet(
        "NewHope's Table 1 as corrected, from PQsecurity.py of its final code",
        {
            "BCNS primal": "1062 296 86 78 61",
            "BCNS dual": "1055 296 86 78 61",
            "NTRU primal": "613 603 176 159 125",
            "NTRU dual": "635 600 175 159 124",
            "JarJar primal": "623 449 131 119 93",
            "JarJar dual": "602 448 131 118 92",
            "NewHope primal": "1100 967 282 256 200",
            "NewHope dual": "1099 962 281 255 199",
        },
        _COSTS,
    ),
    "scripts-ml-kem": Sheet(
        "ML-KEM's core hardness, from the Kyber authors' security-estimates",
        {
            "ML-KEM-512 primal": "405 118 107 84",
            "ML-KEM-512 dual": "403 117 106 83",
            "ML-KEM-768 primal": "625 182 165 129",
            "ML-KEM-768 dual": "620 181 164 128",
            "ML-KEM-1024 primal": "877 256 232 181",
            "ML-KEM-1024 dual": "868 253 230 180",
        },
        _COSTS[1:],
    ),
    "scripts-ml-kem-failure": Sheet(
        "ML-KEM's failure, from the Kyber authors' security-estimates",
        {"ML-KEM-512": "2^-139.1", "ML-KEM-768": "2^-165.2", "ML-KEM-1024": "2^-175.2"},
    ),
}
