"""What tlslite-ng may negotiate."""

from tlslite import HandshakeSettings, constants  # type: ignore[import-untyped]
from tlslite.mathtls import RFC7919_GROUPS  # type: ignore[import-untyped]

from .suites import Suite

TLS12, TLS13 = (3, 3), (3, 4)


class Settings(HandshakeSettings):  # type: ignore[misc]
    """Only what these suites need: no resumption, compression or heartbeats."""

    def __init__(self, suites: list[Suite]) -> None:
        super().__init__()
        versions = {TLS13 if suite.version == "1.3" else TLS12 for suite in suites}
        self.versions = sorted(versions, reverse=True)
        self.minVersion, self.maxVersion = min(versions), max(versions)
        self.cipherNames, self.macNames = ["aes128gcm"], ["aead"]
        self.keyExchangeNames = ["ecdhe_ecdsa", "ecdhe_rsa", "dh_anon"]
        self.keyShares = ["x25519mlkem768"] if TLS13 in versions else []
        self.eccCurves = self.keyShares + (["secp256r1"] if TLS12 in versions else [])
        self.dhGroups = []
        if any(suite.classical == "dhe" for suite in suites):
            self.keyExchangeNames.append("dhe_rsa")
            self.dhGroups, self.dhParams = ["ffdhe3072"], RFC7919_GROUPS[1]
        self.ec_point_formats = [constants.ECPointFormat.uncompressed]
        # In TLS 1.3 only these tell a server with two certificates which one is pinned.
        kinds = {suite.key_kind for suite in suites}
        self.rsaSigHashes = ["sha256"] if kinds != {"ecdsa"} else []
        self.ecdsaSigHashes = ["sha256"] if kinds != {"rsa"} else []
        self.dsaSigHashes = self.more_sig_schemes = ()
        self.certificate_compression_send = self.certificate_compression_receive = ()
        self.useEncryptThenMAC = self.usePaddingExtension = self.use_heartbeat_extension = False
        self.record_size_limit, self.ticket_count = None, 0

    def validate(self) -> "Settings":
        """The stock check refuses X25519MLKEM768 unless another ML-KEM is installed."""
        return self
