"""The cells that differ from print for a known cause. docs/errata.md has the evidence.

Each records the value that we found, so that its cause excuses no other.
"""

from typing import NamedTuple


class Erratum(NamedTuple):
    found: str
    cause: str


_DAMAGE = "This may be damage in our copy of the paper. docs/lwe-kex.md has definitions that work."

ERRATA = {
    ("newhope-2015-table-1", "NewHope primal", "plausible"): Erratum(
        "184", "This is the only one of the twelve costs that is not rounded to nearest."
    ),
    ("newhope-2015-failure", "Lemma 4: key bits lost with HelpRec as printed", ""): Erratum(
        "4%",
        "For b = 1 the printed hint puts the point on the border between the two key bits. "
        "The 2016 definition repairs it.",
    ),
    ("newhope-2015-failure", "norm tail, every y", ""): Erratum(
        "2^-113", "The paper takes 8 · 2^-116 for 2^-112."
    ),
    ("newhope-2015-text", "BCNS: random bits for a polynomial", ""): Erratum(
        "196608", "The paper's 192 · 1024 has a misprint in its first digit."
    ),
    ("newhope-2016-jarjar", "quantum security in bits", ""): Erratum(
        "95", "The appendix differs from the paper's own Table 1."
    ),
    ("newhope-2016-text", "quantum sieve in dimension 190, in bits", ""): Erratum(
        "49.8", "51 is left over from the exponent 0.268 of 2015. The paper's exponent is 0.262."
    ),
    ("newhope-2016-text", "NTRU's primal b at the printed q = 2^12", ""): Erratum(
        "551", "Table 1's NTRU rows are those of q = 2048, so its heading is a misprint."
    ),
    ("gao-distance", "share of points accepted", ""): Erratum(
        "98.77%",
        "The figure is quoted from Marsaglia and Tsang, whose base layer is a little smaller.",
    ),
    ("gao-handshake-sizes", "V", ""): Erratum(
        "312.5", "The hexadecimal text that fits the other three exactly suggests a slip here."
    ),
    ("lwe-kex-text", "over ECDHE's, 3 KiB certificate", ""): Erratum(
        "7.0", "The stated sizes do not give 6.4. It may count handshake bytes that go unstated."
    ),
    ("lwe-kex-text", "failure without the server's factor 2^C", ""): Erratum(
        "100%", "Figure III's server does not scale the truncated B′ back before it uses it."
    ),
    ("lwe-kex-text", "failure with floors for roundings", ""): Erratum("17%", _DAMAGE),
    ("lwe-kex-text", "failure with B for log₂ q − B", ""): Erratum("0.77%", _DAMAGE),
    ("saber-text", "variance of the secret, over μ", ""): Erratum(
        "0.25", "The paper's failure probabilities are those of μ coins in all, and not 2μ."
    ),
    ("saber-text", "FireSaber's quantum dual with the factor 4 in ε", ""): Erratum(
        "244", "Table 1 fits ε = exp(−2π²τ²), and not the 4 exp(−2π²τ²) of section 6.1."
    ),
}
"""By table, row and column."""

CORRECTIONS = {
    ("newhope-2015-table-1", "NewHope dual, ε = 2^-128", "b"): "840",
    ("newhope-2015-failure", "appendix A.1: heuristic failure", ""): "2^-403.46",
    ("newhope-2016-table-1", "NewHope dual", "quantum"): "255.18",
    ("newhope-2016-jarjar", "failure bound", ""): "2^-50.34",
    ("gao-distance", "distance of 1024 samples at σ = 869.632", ""): "2^-19.94",
    ("gao-handshake-sizes", "I", ""): "10.12500",
    ("lwe-kex-figure-4", "B = 17", ""): "10^-67.31",
    ("lwe-kex-figure-5", "C = 6", "B = 15"): "10^-23.491",
    ("saber-table-1-security", "Saber primal", "classical"): "189.53",
}
"""One corrected value of each kind. No paper prints them, so a check holds them to these."""
