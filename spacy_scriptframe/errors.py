"""The errors that a user can put right."""

from importlib.util import find_spec


class InputError(ValueError):
    """Bad input. The message is one line that names the place and the cause."""


class MissingExtraError(ImportError):
    """A feature needs the `train` extra, which is not installed."""


def require_train_extra(feature: str) -> None:
    if not all(map(find_spec, ("torch", "spacy_transformers"))):
        raise MissingExtraError(
            f"{feature} needs torch and spacy-transformers. Install them with "
            """pip install ".[train]" in the spacy-scriptframe checkout."""
        )
