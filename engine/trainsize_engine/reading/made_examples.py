"""Made-up messages and drawings, to try texts and pictures on."""

import io
import zipfile
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import stream

_OPENINGS = ("", "", "Hello,", "Good morning.", "Sorry to bother you.", "Hi there!", "Me again.")
_ENDINGS = ("", "", "Thanks.", "Please help.", "What should I do?", "It is quite urgent.")
_THINGS = "kettle lamp jacket printer mattress bicycle teapot rug backpack monitor blender tent"
_MESSAGES = {
    "delivery": (
        "my {0} has not arrived|where is the {0} that I ordered|the courier never rang|tracking "
        "has "
        "shown nothing for {1} days|the parcel went to a neighbour|can the {0} come before "
        "Friday|I "
        "have waited {1} days for a {0}|the driver could not find our street|is my {0} on its way|"
        "nobody was home when the van came|could you send it to my office|it is still at the depot"
    ),
    "payment": (
        "I was charged twice for the {0}|my card keeps being declined|the invoice has the wrong "
        "sum|"
        "can I pay for the {0} in {1} parts|my voucher was not accepted|why is there an extra "
        "fee|the "
        "{0} cost more than advertised|I need a receipt for my accountant|the bank blocked the "
        "transfer|do you take cash|money left my account {1} days early|the discount is missing"
    ),
    "return": (
        "I want to send the {0} back|the {0} is the wrong colour|how do I get a refund|can I swap "
        "the {0} for a larger one|I have changed my mind about it|it was a gift that I do not need|"
        "where do I find the return label|may I bring the {0} to a shop|I ordered two by mistake|"
        "it does not suit the room|please collect the {0} again|is it too late to cancel"
    ),
    "fault": (
        "the {0} broke after {1} days|there is a crack in my {0}|it smells of burning|a part is "
        "missing from the box|the {0} makes an odd noise|it stopped working overnight|the seams "
        "are "
        "coming apart|can the {0} be repaired|it leaks from the bottom|is this under warranty|the "
        "switch is stuck|one corner of the {0} is dented"
    ),
    "account": (
        "I forgot my password|I cannot log in|please delete my details|how do I change my email|"
        "stop sending me newsletters|someone else has used my profile|the app says I am locked out|"
        "my surname has changed|I never got the sign-in code|can two people share a membership|my "
        "wish list has vanished|what data do you hold on me"
    ),
}
_CORNERS = {"triangle": 3, "square": 4, "hexagon": 6, "star": 10, "circle": 40}


def messages(rows: int = 400) -> dict[str, Any]:
    """Some mention a second matter, as people do."""
    rng, topics = stream(3), list(_MESSAGES)
    labels = rng.choice(topics, rows, p=[0.3, 0.25, 0.2, 0.17, 0.08]).tolist()

    def sentence(topic: str) -> str:
        text = str(rng.choice(_MESSAGES[topic].split("|")))
        text = text.format(rng.choice(_THINGS.split()), rng.integers(2, 15))
        return text[0].upper() + text[1:] + "."

    def message(topic: str) -> str:
        aside = f"By the way: {sentence(rng.choice(topics))}" if rng.random() < 0.15 else ""
        parts = rng.choice(_OPENINGS), sentence(topic), aside, rng.choice(_ENDINGS)
        return " ".join(filter(None, parts))

    return {"message": [*map(message, labels)], "topic": labels}


def drawings(each: int = 30) -> bytes:
    """A zip file with a folder for each shape. The same bytes every time."""
    from PIL import Image, ImageDraw

    rng, out = stream(4), io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, corners in _CORNERS.items():
            for number in range(1, each + 1):
                ground = rng.integers(120, 256, (5, 5, 3), np.uint8)
                picture = Image.fromarray(ground).resize((128, 128), Image.Resampling.BICUBIC)
                pen, turns = ImageDraw.Draw(picture), np.arange(corners) / corners + rng.random()
                reach = rng.uniform(16, 42) * (
                    1 - 0.5 * (name == "star") * (np.arange(corners) % 2)
                )
                points = (
                    rng.uniform(44, 84, 2)
                    + reach[:, None] * np.c_[np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]
                )
                pen.polygon(points.ravel().tolist(), tuple(rng.integers(0, 160, 3).tolist()))
                for _ in range(4):
                    pen.line(
                        rng.uniform(0, 128, 4).tolist(), tuple(rng.integers(0, 256, 3).tolist()), 4
                    )
                picture.save(file := io.BytesIO(), "PNG", compress_level=1)
                archive.writestr(zipfile.ZipInfo(f"{name}/{name}{number}.png"), file.getvalue())
    return out.getvalue()
