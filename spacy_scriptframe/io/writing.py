"""Write files so that one that exists is complete."""

import base64
import json
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import DocBin

from ..records import Record, to_doc

# What some readers take for the end of a line.
UNSAFE = re.compile("[\x85\u2028\u2029]")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path beside `path` to write to. It takes its place if the block ends well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
    try:
        if path.is_file():
            draft.touch(path.stat().st_mode)
        yield draft
        if draft.is_dir():
            _remove(path)
        draft.replace(path)
    finally:
        _remove(draft)


def to_json(record: Any) -> str:
    """Write a value that JSON has no type for, such as a date from Parquet, as its text."""
    try:
        line = json.dumps(record, ensure_ascii=False, allow_nan=False, default=_as_text)
    except ValueError:
        # JSON has no NaN or infinity.
        return to_json(
            json.loads(json.dumps(record, default=_as_text), parse_constant=lambda _: None)
        )
    return UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def write_jsonl(path: Path, records: Iterable[Record]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(to_json(record) + "\n" for record in records)


def write_docbin(path: Path, nlp: Language, records: Iterable[Record]) -> None:
    with replacing(path) as draft:
        DocBin(attrs=["ORTH"], docs=(to_doc(nlp, record) for record in records)).to_disk(draft)


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
