"""What an answer about texts or pictures rests on."""

from collections.abc import Mapping

from trainsize_engine.core import words
from trainsize_engine.pretrained.catalogue import BY_NAME

ASSUMPTION = (
    "This assumes a simple classifier on a fixed pretrained model. Training that model itself, or "
    "using a larger one, can need more examples or fewer."
)


def embedding_method(embedded_by: Mapping[str, str]) -> str:
    """`embedded_by` has the pretrained model of each column."""
    return " ".join(
        f"Each cell of {words.quoted(column)} was embedded once by {own.repo} (revision "
        f"{own.revision[:7]}, with 8-bit products), which reads "
        + (f"the first {own.longest} tokens." if own.takes == "texts" else "the middle square.")
        for column, name in embedded_by.items()
        for own in [BY_NAME[name]]
    )
