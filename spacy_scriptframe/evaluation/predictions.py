"""A pipeline's output for labelled texts, through the interface that users call."""

from spacy.language import Language

from ..records import Record, to_record


def predict(nlp: Language, golds: list[Record]) -> list[Record]:
    return [to_record(doc) for doc in nlp.pipe(gold["text"] for gold in golds)]


def at_threshold(record: Record, threshold: float, role_threshold: float) -> Record:
    """Keep the frames and roles that a pipeline with higher thresholds would have given."""
    frames = [
        {**frame, "roles": [role for role in frame["roles"] if role["score"] >= role_threshold]}
        for frame in record["frames"]
        if frame["score"] >= threshold
    ]
    return {**record, "frames": frames}
