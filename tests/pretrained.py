"""Tiny random models, and a hub on this computer that serves them in place of the real ones.

    @pytest.fixture
    def hub(tmp_path):
        with stand_ins(tmp_path) as hub:
            yield hub

Meanwhile the catalogue's constants describe the tiny models, and the cache starts empty.
"""

import hashlib
import io
import json
import os
import string
import threading
from contextlib import ExitStack, contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import numpy as np
from PIL import Image
from safetensors.numpy import save

from trainsize_engine.core.jobs import finish, single_step
from trainsize_engine.pretrained import running
from trainsize_engine.pretrained.catalogue import BY_NAME, CONFIG, TOKENIZER, WEIGHTS, File
from trainsize_engine.pretrained.store import fetch

WIDTH, LONGEST, PATCH = 64, 32, 8


@contextmanager
def stand_ins(folder, fetched=False):
    """Yield the running `Hub`. With `fetched`, the models have been downloaded already."""
    with ExitStack() as stack:
        hub = stack.enter_context(Hub())
        threading.Thread(target=hub.serve_forever, args=[0.005], daemon=True).start()
        stack.callback(hub.unplug)
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "TRAINSIZE_CACHE": str(folder / "cache"),
            "no_proxy": "127.0.0.1",
        }
        stack.enter_context(patch.dict(os.environ, environment))
        stack.enter_context(patch.object(running, "isolated", single_step))  # it saves a second
        for seed, model in enumerate(BY_NAME.values()):
            contents = tiny_files(model.takes, seed)
            files = []
            for name, data in contents.items():
                files.append(File(name, len(data), hashlib.sha256(data).hexdigest()))
                hub.files[f"/{model.repo}/resolve/{model.revision}/{name}"] = data
            changes = {"files": tuple(files), "width": WIDTH, "longest": LONGEST}
            stack.callback(vars(model).update, dict(vars(model)))
            vars(model).update(changes)
            if fetched:
                finish(fetch(model))
        hub.requests.clear()
        yield hub


class Hub(ThreadingHTTPServer):
    """Set `fault` to spoil the weights: "stall", "cut", "wrong", "refuse" or "no ranges"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.requests, self.fault = {}, [], None
        self.unplugged = threading.Event()

    def unplug(self):
        """From now on there is no network."""
        self.unplugged.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up when they are stopped."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, dict(self.headers)))
        fault = hub.fault if self.path.endswith(WEIGHTS) else None
        if fault == "refuse" or self.path not in hub.files:
            self.send_error(403)
            return
        wanted = "" if fault == "no ranges" else self.headers.get("Range", "")
        data = hub.files[self.path][int(wanted.removeprefix("bytes=").rstrip("-") or 0) :]
        self.send_response(206 if wanted else 200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        half = data[: len(data) // 2]
        self.wfile.write({"stall": half, "cut": half, "wrong": data[::-1]}.get(fault, data))
        if fault == "stall":
            hub.unplugged.wait()

    def log_message(self, *arguments):
        pass


def publishers_folder(model, folder):
    """A folder such as a user might choose, with the stand-in's files."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in tiny_files(model.takes, list(BY_NAME).index(model.name)).items():
        (folder / name).write_bytes(data)
    return folder


def encoded(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def photograph(seed, size=(160, 120), tint=None):
    """Smooth random blobs. Those of one `tint`, such as "red", make an obvious class."""
    blobs = np.random.default_rng(seed).integers(30, 210, (6, 8, 3), np.uint8)
    image = Image.fromarray(blobs).resize(size, Image.Resampling.BICUBIC)
    return Image.blend(image, Image.new("RGB", size, tint), 0.4) if tint else image


@cache
def tiny_files(takes, seed):
    """The files of a model with two layers. Texts are known by their pairs of letters."""
    random, weights = np.random.default_rng(seed), {}

    def table(name, *shape, scale=1.0, mean=0.0):
        weights[name] = random.normal(mean, scale, shape).astype(np.float32)

    def linear(name, outputs=WIDTH, inputs=WIDTH):
        table(f"{name}.weight", outputs, inputs, scale=0.5 / inputs**0.5)
        table(f"{name}.bias", outputs, scale=0.05)

    def norm(name):
        table(f"{name}.weight", WIDTH, scale=0.1, mean=1)
        table(f"{name}.bias", WIDTH, scale=0.05)

    config = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2}
    config |= {"layer_norm_eps": 1e-6, "patch_size": PATCH}
    files = {CONFIG: json.dumps(config).encode()}
    if takes == "texts":
        tokenizer = _tokenizer()
        files[TOKENIZER] = json.dumps(tokenizer).encode()
        table("embeddings.word_embeddings.weight", len(tokenizer["model"]["vocab"]), WIDTH)
        table("embeddings.position_embeddings.weight", LONGEST, WIDTH, scale=0.1)
        table("embeddings.token_type_embeddings.weight", 2, WIDTH, scale=0.1)
        norm("embeddings.LayerNorm")
        attention, widen, narrow = "attention.self", "intermediate.dense", "output.dense"
        norms = "attention.output.LayerNorm", "output.LayerNorm"
    else:
        table("embeddings.cls_token", 1, 1, WIDTH, scale=0.1)
        table("embeddings.position_embeddings", 1, 1 + 5 * 5, WIDTH, scale=0.3)
        table("embeddings.patch_embeddings.projection.weight", WIDTH, 3, PATCH, PATCH, scale=0.07)
        table("embeddings.patch_embeddings.projection.bias", WIDTH, scale=0.3)
        norm("layernorm")
        attention, widen, narrow = "attention.attention", "mlp.fc1", "mlp.fc2"
        norms = "norm1", "norm2"
    for layer in "encoder.layer.0", "encoder.layer.1":
        for role in "query", "key", "value":
            linear(f"{layer}.{attention}.{role}")
        linear(f"{layer}.attention.output.dense")
        linear(f"{layer}.{widen}", outputs=2 * WIDTH)
        linear(f"{layer}.{narrow}", inputs=2 * WIDTH)
        for number, name in enumerate(norms, 1):
            norm(f"{layer}.{name}")
            table(f"{layer}.layer_scale{number}.lambda1", WIDTH, scale=0.1, mean=1)
    return files | {WEIGHTS: save(weights)}


def _tokenizer():
    letters = string.ascii_lowercase
    pieces = [*letters, *string.digits, *map(chr, range(0x3B1, 0x450))]  # Greek and Cyrillic
    pieces += [first + second for first in letters for second in letters]
    tokens = ["[UNK]", "[CLS]", "[SEP]", *pieces, *(f"##{piece}" for piece in pieces)]
    normalizer = {"clean_text": True, "handle_chinese_chars": True, "lowercase": True}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "BertNormalizer", "strip_accents": None, **normalizer},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: number for number, token in enumerate(tokens)},
        },
    }


def picture_folder(folder, each=20, layout="{tint}/{tint}{number}.jpg", first=0):
    """Pictures of three tints. The layout may also use `subject`, `visit` and `part`."""
    for at, tint in enumerate(("red", "green", "blue")):
        for number in range(first, first + each):
            part = "test" if number % 4 == 0 else "train"
            about = {"subject": f"P{at}{number // 2:02}", "visit": number % 2, "part": part}
            path = folder / layout.format(tint=tint, number=number, **about)
            path.parent.mkdir(parents=True, exist_ok=True)
            photograph(1000 * at + number, tint=tint).save(path)
    return folder
