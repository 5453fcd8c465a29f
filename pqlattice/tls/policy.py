"""What each end will accept."""

from ..schemes.bcns import BCNS
from .credentials import Certificate, CertifiedKey
from .suites import SuiteNames, usable_suites


class ClientPolicy:
    def __init__(self, pin: Certificate, suites: SuiteNames = None) -> None:
        self.pin, self.suites, self.bcns = pin, usable_suites(suites, [pin.kind]), BCNS()


class ServerPolicy:
    def __init__(self, key: CertifiedKey, suites: SuiteNames = None) -> None:
        self.keys = {key.public.kind: key}
        self.suites, self.bcns = usable_suites(suites, self.keys), BCNS()
