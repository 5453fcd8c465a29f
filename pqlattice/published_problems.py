"""LWE problems that others have published, as the arguments of `LWE`."""

# "Homomorphic encryption security standard", version 1.1, Tables 1 and 2: for each n from 1024 to
# 32768, the greatest log2 q for 128, 192 and 256 bits.
_GREATEST_LOG_Q = {
    ("uniform", ""): "29 21 16, 56 39 31, 111 77 60, 220 154 120, 440 307 239, 880 612 478",
    ("error", ""): "29 21 16, 56 39 31, 111 77 60, 220 154 120, 440 307 239, 883 613 478",
    ("ternary", ""): "27 19 14, 54 37 29, 109 75 58, 218 152 118, 438 305 237, 881 611 476",
    ("uniform", "-quantum"): "27 19 15, 53 37 29, 103 72 56, 206 143 111, 413 286 222, 829 573 445",
    ("error", "-quantum"): "27 19 15, 53 37 29, 103 72 56, 206 143 111, 413 286 222, 829 573 445",
    ("ternary", "-quantum"): "25 17 13, 51 35 27, 101 70 54, 202 141 109, 411 284 220, 827 571 443",
}
_HE_ERROR = "gaussian-width:8"

PROBLEMS: dict[str, tuple[int, int, str, str, int | None]] = {
    # "FrodoKEM: learning with errors key encapsulation". A ciphertext has n + 8 samples.
    "frodokem-640": (640, 2**15, "gaussian:2.8", "gaussian:2.8", 648),
    "frodokem-976": (976, 2**16, "gaussian:2.3", "gaussian:2.3", 984),
    "frodokem-1344": (1344, 2**16, "gaussian:1.4", "gaussian:1.4", 1352),
    # As "Post-quantum key exchange - a new hope" models it, with the modulus corrected.
    "ntru-743": (743, 2048, "ternary", "ternary", 743),
} | {
    f"he-{secret}-{1024 << row}-{bits}{adversary}": (
        1024 << row,
        2 ** int(log_q),
        _HE_ERROR if secret == "error" else secret,
        _HE_ERROR,
        None,
    )
    for (secret, adversary), rows in _GREATEST_LOG_Q.items()
    for row, sizes in enumerate(rows.split(","))
    for bits, log_q in zip((128, 192, 256), sizes.split(), strict=True)
}
