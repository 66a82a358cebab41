"""Making sure that what a caller hands a verifier is text."""

from collections.abc import Iterable


def as_text(text: object) -> str:
    if isinstance(text, str):
        return text
    raise ValueError(
        f"{text!r:.80} is of type {type(text).__name__}, not text. Pass the model's output as a "
        "string; the rewards in verirl.rewards also take chat messages."
    )


def as_texts(texts: Iterable[object]) -> list[str]:
    if isinstance(texts, str):
        raise ValueError(f"{texts!r:.80} is one text where many are expected. Put it in a list.")
    return [as_text(text) for text in texts]
