"""Compare our embeddings with the publishers' PyTorch code: speed, equality and accuracy.

    python3 -m venv ../torch && ../torch/bin/pip install torch sentence-transformers pillow
    uv run python -m tests.benchmarks.embedding ../torch/bin/python [PART ...]

Both sides use all cores, and start from texts or from the bytes of files. Both warm up on 8 rows.
Our time includes checking and loading the model, and filling an empty cache; theirs has no loading.
"""

import argparse
import csv
import hashlib
import io
import os
import pickle
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np

DATA = Path(__file__).parents[3] / "shared" / "data"
# The data, the rows to embed, and how many of them train a classifier.
PARTS = {
    "english": ("banking77", 10_003, 1200),
    "multilingual": ("banking77", 4000, 1200),
    "pictures": ("trashnet", 1264, 480),
}


def examples(name, rows):
    """A seeded sample of texts or of files' bytes, and their classes."""
    if name == "banking77":
        with (DATA / "banking77.csv").open(newline="", encoding="utf-8") as file:
            pairs = list(csv.reader(file))[1:]
    else:
        with zipfile.ZipFile(DATA / "trashnet.zip") as archive:
            pairs = [(archive.read(path), path.split("/")[0]) for path in archive.namelist()]
    chosen = np.random.default_rng(0).permutation(len(pairs))[:rows]
    return [pairs[at][0] for at in chosen], np.array([pairs[at][1] for at in chosen])


def accuracy(embeddings, classes, training_rows, splits=10):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer
    from threadpoolctl import threadpool_limits

    classifier = make_pipeline(Normalizer(), LogisticRegression(C=30, max_iter=1000))
    scheme = StratifiedShuffleSplit(splits, train_size=training_rows, random_state=0)
    with threadpool_limits(1):  # on a busy machine, more threads are far slower
        return cross_val_score(classifier, embeddings, classes, cv=scheme).mean()


def cosines(first, second):
    return (first * second).sum(1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)


def ours(model, items):
    from trainsize_engine.core.jobs import finish
    from trainsize_engine.pretrained.embedding import embed_pictures, embed_texts

    if model.takes == "texts":
        return finish(embed_texts(items, model))
    checksums = [hashlib.sha256(data).hexdigest() for data in items]
    return finish(embed_pictures(checksums, items.__getitem__, model))


def publishers(repo, revision, items):
    """It runs in the Python that has PyTorch, and returns the embeddings and their seconds."""
    import torch

    if isinstance(items[0], str):
        from sentence_transformers import SentenceTransformer

        embed = SentenceTransformer(repo, revision=revision, device="cpu").encode
    else:
        from PIL import Image
        from transformers import AutoImageProcessor, AutoModel

        prepare = AutoImageProcessor.from_pretrained(repo, revision=revision)
        network = AutoModel.from_pretrained(repo, revision=revision)

        @torch.inference_mode()
        def embed(files):
            batches = []
            for start in range(0, len(files), 8):
                images = [Image.open(io.BytesIO(data)) for data in files[start : start + 8]]
                batches.append(network(**prepare(images, return_tensors="pt")).pooler_output)
            return torch.cat(batches).numpy()

    embed(items[:8])
    return timed(embed, items)


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def compare(part, python, most_rows):
    from unittest.mock import patch

    from trainsize_engine.core.jobs import finish
    from trainsize_engine.pretrained import cache, catalogue, store

    model, (name, rows, training_rows) = getattr(catalogue, part.upper()), PARTS[part]
    items, classes = examples(name, min(rows, most_rows))
    finish(store.fetch(model))
    folder = store.home_of(model)
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, TRAINSIZE_CACHE=scratch):
        exchange = Path(scratch, "exchange")
        exchange.write_bytes(pickle.dumps((model.repo, model.revision, items)))
        # -P keeps the benchmarks' own names from hiding other modules.
        subprocess.run([python, "-P", __file__, "--publisher", exchange], check=True)
        expected, their_time = pickle.loads(exchange.read_bytes())
        finish(store.adopt(model, folder))
        ours(model, items[:8])
        cache.clear_cache()
        found, our_time = timed(ours, model, items)
        _, again = timed(ours, model, items)
    alike = cosines(found, expected)
    print(
        f"{model.name}, {len(items):,} {model.takes}: {len(items) / our_time:.1f} a second against "
        f"{len(items) / their_time:.1f}, or {their_time / our_time:.2f}×; again in {again:.2f} s\n"
        f"  cosine: least {alike.min():.4f}, mean {alike.mean():.4f}"
    )
    if len(items) >= 1.25 * training_rows:
        scores = [accuracy(each, classes, training_rows) for each in (found, expected)]
        print(f"  accuracy with {training_rows:,} rows: {scores[0]:.3f} against {scores[1]:.3f}")


def main():
    if sys.argv[1:2] == ["--publisher"]:
        exchange = Path(sys.argv[2])
        exchange.write_bytes(pickle.dumps(publishers(*pickle.loads(exchange.read_bytes()))))
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="a Python that has PyTorch")
    parser.add_argument("parts", nargs="*", help=f"among {', '.join(PARTS)}")
    parser.add_argument("--rows", type=int, default=sys.maxsize, help="embed no more than these")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        compare(part, arguments.python, arguments.rows)


if __name__ == "__main__":
    main()
