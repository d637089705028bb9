"""Fetch the corpora that a manifest lists, and check each file's SHA-256."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from ..errors import InputError
from ..io.writing import replacing

SITE = "https://raw.githubusercontent.com"
MIRROR_VARIABLE = "SCRIPTFRAME_MIRROR"
TIMEOUT_SECONDS = 60


def fetch(manifest: Path, folder: Path) -> Iterator[Path]:
    """Make `folder` hold each file of the manifest, and yield those that had to be fetched.

    A manifest is in the format of `sha256sum`, with paths `owner/repo/commit/path`. They are read
    from GitHub, or from the folder that SCRIPTFRAME_MIRROR names.
    """
    mirror = os.environ.get(MIRROR_VARIABLE)
    base = Path(mirror).resolve().as_uri() if mirror else SITE
    for number, line in enumerate(manifest.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not line.strip():
            continue
        expected, _, name = line.strip().partition("  ")
        path = folder / name
        if not name or not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"{manifest}:{number}: expected a hash, two spaces and a relative path"
            )
        if path.is_file() and _sha256(path.read_bytes()) == expected:
            continue
        url = f"{base}/{quote(name)}"
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                data = response.read()
        except OSError as error:
            advice = f"without a network, set {MIRROR_VARIABLE} to a folder that holds the file"
            raise InputError(f"{url}: {error}; {advice}") from error
        if (found := _sha256(data)) != expected:
            raise InputError(f"{url}: its SHA-256 is {found}, but {manifest} has {expected}")
        with replacing(path) as draft:
            draft.write_bytes(data)
        yield path


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
