"""Static keys on disk."""

import json
import os

import pytest

import pqlattice as pq


@pytest.fixture(scope="module")
def key():
    return pq.ake("ake15-rs-1").keygen("Zoe\u0308 ", bytes(32))


def test_round_trip_and_permissions(key, tmp_path):
    previous = os.umask(0)
    try:
        key.save(tmp_path / "key")
    finally:
        os.umask(previous)
    key.public.save(str(tmp_path / "key.pub"))
    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o600
    loaded = pq.StaticKey.load(tmp_path / "key")
    assert (loaded.seed, loaded.identity) == (key.seed, "Zoë")
    assert loaded.public == pq.StaticPublicKey.load(tmp_path / "key.pub") == key.public
    assert key.seed.hex()[:8] not in repr(key)


def test_a_file_is_replaced_only_on_request_and_stays_private(key, tmp_path):
    path = tmp_path / "key"
    path.write_text("precious")
    path.chmod(0o644)
    (tmp_path / "link").symlink_to(tmp_path / "elsewhere")
    for save in (key.save, key.public.save):
        for taken in (path, tmp_path / "link"):
            with pytest.raises(pq.FileError, match="already exists"):
                save(taken)
    assert path.read_text() == "precious"
    key.save(path, overwrite=True)
    assert path.stat().st_mode & 0o777 == 0o600
    (tmp_path / "folder").mkdir()
    with pytest.raises(pq.FileError, match="Cannot write"):
        key.save(tmp_path / "folder", overwrite=True)
    assert sorted(p.name for p in tmp_path.iterdir()) == ["folder", "key", "link"]


def test_tls_reads_a_key_from_a_pipe(key, tmp_path):
    tls = pytest.importorskip("pqlattice.tls")
    key.save(tmp_path / "key")
    reader, writer = os.pipe()
    os.write(writer, (tmp_path / "key").read_bytes())
    os.close(writer)
    assert tls.load_key(f"/dev/fd/{reader}").public == key.public
    os.close(reader)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again(key, tmp_path, encoding):
    path = tmp_path / "key"
    key.save(path)
    path.write_text(path.read_text() + "\n", encoding, newline="\r\n")
    assert pq.StaticKey.load(path).public == key.public


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "pqlattice AKE15 public key"}, "secret key is needed"),
        ({"identity": "eve"}, "fingerprint"),
        ({"key": "A" * 43 + "="}, "fingerprint"),
        ({"key": "AAAA"}, "32 bytes"),
        ({"key": None}, "unreadable"),
        ({"parameters": {"n": 8}}, "unreadable"),
    ],
)
def test_damage_is_named(key, tmp_path, change, message):
    path = tmp_path / "key"
    key.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(pq.FileError, match=message):
        pq.StaticKey.load(path)


@pytest.mark.parametrize(
    "data", [b"", b"[]", b'{"format":', b"\xff\0\1", b"[" * 10**5, b" " * 2**22], ids=len
)
def test_other_files(tmp_path, data):
    with pytest.raises(pq.FileError, match="No such file"):
        pq.StaticPublicKey.load(tmp_path / "file")
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(pq.FileError, match=r"is not a|longer than"):
        pq.StaticPublicKey.load(tmp_path / "file")
