"""Run a model with ONNX Runtime: a batch on each core, which beats sharing out one batch."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.files import write_bytes
from trainsize_engine.core.jobs import finish
from trainsize_engine.core.threads import in_threads
from trainsize_engine.pretrained.catalogue import TOKENIZER, WEIGHTS, Pretrained
from trainsize_engine.pretrained.store import checked_folder, home_of
from trainsize_engine.reading.pictures import decode
from trainsize_engine.reading.readers.isolation import isolated

# Raise it when the graphs or their inputs change, so that nothing older is taken from the cache.
_RECIPE = 1
_BATCH_TOKENS = 256
_MOST_LETTERS = 20_000
_CROP = 224 / 256
# ImageNet's channels, which the picture model was trained to expect.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255

# Some row numbers, and their embeddings.
Batch = tuple[list[int], Floats]
Batches = Generator[Batch, None, None]


def identity(model: Pretrained) -> bytes:
    """A hash of all that decides the model's embeddings."""
    hashes = [file.sha256 for file in model.files]
    return hashlib.sha256(
        repr((_RECIPE, model.longest, model.unit_length, hashes)).encode()
    ).digest()


def utf8(text: str) -> bytes:
    """As much of a text as could matter, with no broken characters."""
    return text.strip()[:_MOST_LETTERS].encode(errors="replace")


def text_batches(texts: Sequence[str], rows: list[int], model: Pretrained) -> Batches:
    from tokenizers import Tokenizer, Truncation

    folder = checked_folder(model)
    run = runner(_graph(model, folder))
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
    word_vectors = _word_vectors(folder / WEIGHTS)
    cut = Truncation(model.longest)

    def equally_long() -> Iterator[list[tuple[int, list[int]]]]:
        waiting = defaultdict(list)
        for row in rows:
            tokens = list(
                tokenizer.encode(utf8(texts[row]).decode(), padding=None, truncation=cut).ids
            )
            waiting[len(tokens)].append((row, tokens))
            if len(waiting[len(tokens)]) * len(tokens) >= _BATCH_TOKENS:
                yield waiting.pop(len(tokens))
        yield from waiting.values()

    def embed(batch: list[tuple[int, list[int]]]) -> Batch:
        return [row for row, _ in batch], run(word_vectors([tokens for _, tokens in batch]))

    yield from in_threads(embed, equally_long())


def picture_batches(read: Callable[[int], bytes], rows: list[int], model: Pretrained) -> Batches:
    run = runner(_graph(model, checked_folder(model)))

    def embed(picture: tuple[int, bytes]) -> Batch:
        row, data = picture
        return [row], run(_pixels(data, model.longest))

    yield from in_threads(embed, ((row, read(row)) for row in rows))


def _word_vectors(path: Path) -> Callable[[list[list[int]]], Floats]:
    """They are most of the weights, so each batch takes its own from the file and lets go."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        table = header["embeddings.word_embeddings.weight"]
        start = file.tell() + table["data_offsets"][0]
    shape = tuple(table["shape"])
    return lambda tokens: np.memmap(path, "<f4", "r", start, shape)[np.array(tokens)]


def _pixels(data: bytes, side: int) -> Floats:
    """The publisher scales the short side to 256 and cuts out the middle 224. This is one step."""
    from PIL.Image import Resampling

    short = round(side / _CROP)
    image = decode(data, 2 * short)
    scaled = np.array(image.size) * short // min(image.size)
    corner = (scaled - side) // 2
    left, top, right, bottom = (np.array([corner, corner + side]) * image.size / scaled).flat
    middle = image.resize((side, side), Resampling.BICUBIC, (left, top, right, bottom))
    return ((np.asarray(middle, np.float32) - _MEAN) / _SPREAD).transpose(2, 0, 1)[None]


def runner(graph: bytes) -> Callable[[Floats], Floats]:
    """The graph as a function, which any number of threads may call at once."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read on import
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    source = session.get_inputs()[0].name
    return lambda values: np.asarray(session.run(None, {source: values})[0])


def _graph(model: Pretrained, folder: Path) -> bytes:
    """It is built once, and kept behind a hash of itself and of the model."""

    def seal(graph: bytes) -> bytes:
        return hashlib.sha256(identity(model) + graph).digest()

    path = home_of(model) / "graph"
    with suppress(OSError), path.open("rb") as file:
        if file.read(32) == seal(graph := file.read()):
            return graph
    try:  # importing onnx holds the interpreter for most of a second
        graph = finish(isolated("model", _build, model, folder))
    except InputError:  # its sentences are about tables
        graph = _build(model, folder)
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, seal(graph) + graph)
    return graph


def _build(model: Pretrained, folder: Path) -> bytes:
    from trainsize_engine.pretrained.architectures import build

    return build(model, folder)
