"""`python -m pqlattice.tls`, its files, and every suite between two processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from tls_helpers import COMMAND, client_options, echo_server, key, read_all, tls

import pqlattice as pq

# isort: split
from cryptography.hazmat.primitives.asymmetric import ec

from pqlattice.tls.__main__ import _polynomial, main

A = [(2654435761 * i) % (2**32 - 1) for i in range(1024)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for kind in {suite.key_kind for suite in tls.SUITES.values()}:
        for name in ("server", "client") if kind.startswith("ake") else ("server",):
            key(kind, name).save(folder / f"{name}-{kind}.key")
            key(kind, name).public.save(folder / f"{name}-{kind}.pub")
    (folder / "a.json").write_text(json.dumps(A))
    return folder


@pytest.fixture(scope="module")
def servers(files):
    """The addresses of a post-quantum server and of a classical one."""
    keys = [f"--key={path}" for path in files.glob("server-*.key")]
    clients = [f"--client={path}" for path in files.glob("client-*.pub")]
    new, old = (
        [f"--suite={suite}" for suite in tls.SUITES.values() if suite.post_quantum == wanted]
        for wanted in (True, False)
    )
    with (
        echo_server(*keys, *clients, *new, "--bcns-a", files / "a.json") as post_quantum,
        echo_server(*keys, *old) as classical,
    ):
        yield {True: post_quantum, False: classical}


@pytest.fixture
def refusal(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as caught:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert (caught.value.code, out, len(err.splitlines())) == (2, "", 1)
        return err

    return run


@pytest.mark.parametrize("name", tls.SUITES)
def test_every_suite_carries_data_between_two_processes(servers, name):
    suite, data = tls.SUITES[name], os.urandom(40_000)
    bcns = pq.BCNS(a=A) if suite.lattice == "bcns" else None
    with tls.connect(servers[suite.post_quantum], **client_options(name), bcns=bcns) as client:
        client.sendall(data)
        client.shutdown()
        assert (client.suite, read_all(client)) == (suite, data)


def test_the_client_pipes_bytes_unchanged(files, servers):
    data = os.urandom(2**22)
    options = [f"--pin={files}/server-ake15-5.pub", f"--key={files}/client-ake15-5.key"]
    command = [*COMMAND, "client", f"--port={servers[True][1]}", *options]
    result = subprocess.run(command, input=data, capture_output=True, check=True, timeout=60)
    assert result.stdout == data
    assert b"Connected with ake15-5" in result.stderr


def test_the_client_sends_a_message_only_to_the_pinned_server(
    files, servers, tmp_path, capsys, refusal
):
    client = ["client", f"--port={servers[True][1]}", "--message=héllo"]
    key("ecdsa", copy=1).public.save(tmp_path / "other.pub")
    assert "bad_certificate" in refusal(*client, f"--pin={tmp_path}/other.pub")
    assert "--pin" in refusal(*client)
    pin = f"--pin={files}/server-ecdsa.pub"
    assert "polynomial a" in refusal(*client, pin, "--suite=rlwe-ecdsa")
    with pytest.raises(SystemExit, match="0"):
        main([*client, pin])
    assert capsys.readouterr().out == "héllo\n"


@pytest.mark.parametrize("kind", ["ECDSA", "ake15_5"])
def test_keygen_keeps_secrets_and_files(kind, tmp_path, monkeypatch, capsys, refusal):
    monkeypatch.chdir(tmp_path)
    main(["keygen", kind, "a.example"])
    private, public = Path("a.example.key"), Path("a.example.pub")
    pin = tls.load_pin(public)
    assert pin.fingerprint in capsys.readouterr().out
    assert tls.load_key(private).public == pin
    assert private.stat().st_mode & 0o777 == 0o600

    before = private.read_bytes()
    assert "--overwrite" in refusal("keygen", kind, "a.example")
    with pytest.raises(pq.FileError):
        key("ecdsa").save(private)
    assert private.read_bytes() == before
    private.unlink()
    assert "a.example.pub exists" in refusal("keygen", kind, "a.example")
    assert not private.exists()

    private.touch(0o644)
    main(["keygen", kind, "b", "--out", "a.example", "--overwrite"])
    assert tls.load_key(private).public == tls.load_pin(public) != pin
    assert private.stat().st_mode & 0o777 == 0o600


def test_pem_as_editors_save_it(files, tmp_path):
    pem = (files / "server-ecdsa.key").read_bytes()
    private, marker, certificate = pem.partition(b"-----BEGIN CERTIFICATE")
    for data in [
        b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n"),
        b"subject=CN=server\n" + marker + certificate + b"\n" + private.rstrip(),
    ]:
        (tmp_path / "key").write_bytes(data)
        assert tls.load_key(tmp_path / "key").public == key("ecdsa").public


def test_files_of_the_wrong_kind(files, tmp_path, refusal):
    private = (files / "server-ecdsa.key").read_bytes().partition(b"-----BEGIN CERTIFICATE")[0]
    for data, words in [
        (private, "no certificate"),
        (private + key("rsa").public.pem(), "not for this private key"),
        (key("ecdsa").public.pem(), "private key"),
        (b"", "neither"),
        (key("ecdsa").public.der, "neither"),
    ]:
        (tmp_path / "key").write_bytes(data)
        assert words in refusal("server", "--port=0", "--key", tmp_path / "key")
    assert "absent" in refusal("server", "--port=0", "--key", tmp_path / "absent")


def test_a_certificate_on_another_curve(monkeypatch):
    monkeypatch.setattr(ec, "SECP256R1", ec.SECP384R1)
    with pytest.raises(pq.FormatError, match="P-256"):
        tls.CertifiedKey.generate("server")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"source": "x", "a": A, "other": [1, 2]}, indent=1),
        "/* a table */\nuint32_t a[1024] = {\n" + "".join(f"\t0x{x:08X},\n" for x in A) + "};\n",
        "\ufeff" + "\r\n".join(map(str, A)),
    ],
    ids=["json", "c", "lines"],
)
def test_the_polynomial_as_people_keep_it(text, tmp_path):
    (tmp_path / "a").write_text(text, encoding="utf-8")
    assert _polynomial(tmp_path / "a") == pq.BCNS(a=A)


@pytest.mark.parametrize("content", [A[1:], [A, A], [*A[1:], -1]], ids=["short", "two", "negative"])
def test_a_bad_polynomial(content, files, tmp_path, refusal):
    (tmp_path / "a").write_text(json.dumps(content))
    options = f"--key={files}/server-rsa.key", "--suite=rlwe-rsa", f"--bcns-a={tmp_path}/a"
    assert "must" in refusal("server", "--port=0", *options)


def test_bench(capsys, refusal):
    main(["bench", "lwe-ecdsa", "ecdhe-ecdsa", "--seconds=0", "--json"])
    lwe, classical = json.loads(capsys.readouterr().out)
    assert lwe["total_bytes"] - classical["total_bytes"] in range(19_800, 19_900)
    main(["bench", "rlwe-ecdsa", "--seconds=0"])
    assert "rlwe-ecdsa" in capsys.readouterr().out
    assert "Did you mean" in refusal("bench", "lwe-rs")
    assert "invalid choice" in refusal("serve")


@pytest.mark.parametrize("missing", ["tlslite", "cryptography"])
def test_without_the_extra(missing, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules[{missing!r}] = None")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    imported, command = (
        subprocess.run(c, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": path})
        for c in ([sys.executable, "-c", "import pqlattice.tls"], [*COMMAND, "bench"])
    )
    assert 'pip install ".[tls]"' in imported.stderr.splitlines()[-1]
    assert (command.returncode, len(command.stderr.splitlines())) == (2, 1)
    assert 'pip install ".[tls]"' in command.stderr
