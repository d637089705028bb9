"""The commands that fetch and convert corpora."""

from collections import Counter
from pathlib import Path

from ..corpora import convert
from ..corpora.convert_passages import convert_passages as write_passages
from ..corpora.convert_scripts import convert_scripts as write_scripts
from ..corpora.fetch import fetch as fetch_files


def fetch(manifest: Path, folder: Path) -> None:
    """Fetch the files of a manifest into a folder, and check their SHA-256."""
    print(
        f"Fetched {len(list(fetch_files(manifest, folder)))} files; all of {manifest} is checked."
    )


def convert_kicktionary(xml: Path, output: Path) -> None:
    """Split Kicktionary into train, dev and test, as JSONL and DocBin."""
    _print(convert.convert_kicktionary(xml, output))


def convert_labels(xml: Path, downloads: Path, output: Path, labels: list[Path]) -> None:
    """Join folders of labels to their texts, and gather the unlabelled text."""
    _print(convert.convert_labels(xml, downloads, labels, output))


def convert_framenet(release: Path, output: Path) -> None:
    """Split the full text of FrameNet 1.7, from its zip or folder, as JSONL and DocBin."""
    _print(convert.convert_framenet(release, output))


def convert_scripts(downloads: Path, assets: Path, output: Path) -> None:
    """Write the everyday scripts, fetched and written, as training and evaluation sets."""
    _print(write_scripts(downloads, assets, output))


def convert_passages(downloads: Path, labels: Path, corpus: Path) -> None:
    """Add a folder of passage labels to the corpus that convert-labels wrote."""
    _print(write_passages(downloads, labels, corpus))


def _print(report: Counter[str]) -> None:
    for what, number in sorted(report.items()):
        if number:
            print(f"{number:>7,}  {what}")


COMMANDS = (
    fetch,
    convert_kicktionary,
    convert_labels,
    convert_passages,
    convert_framenet,
    convert_scripts,
)
