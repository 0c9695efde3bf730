import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from tests.tables import dataset_of, mixed, shared, table_of
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.jobs import finish
from trainsize_engine.core.notation import NUMBER, WHOLE, list_of
from trainsize_engine.dataset.texts import near_copies
from trainsize_engine.features.contents import Contents, Vocabulary, count_words
from trainsize_engine.features.problem import make_problem
from trainsize_engine.models.classifier import from_log_odds
from trainsize_engine.models.registry import MODELS, default_models
from trainsize_engine.models.wide_regression import on_blocks
from trainsize_engine.models.wide_solver import WideSolver
from trainsize_engine.pretrained import running
from trainsize_engine.pretrained.catalogue import ENGLISH
from trainsize_engine.pretrained.embedding import clear_cache
from trainsize_engine.questions.comparison import Review
from trainsize_engine.questions.rows_needed.content_projection import LAW, content_gains
from trainsize_engine.reading.made_examples import messages
from trainsize_engine.reading.prose import is_prose

ALPHABETS = {
    "latin": ("abcdefghiklmnoprstuv", " "),
    "cyrillic": ("абвгдежзиклмнопрсту", " "),
    "hindi": ("कखगचजटडतदनपबमरलसािीुे", " "),
    "chinese": ("的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年", ""),
}


def sentences(rows=300, script="latin", seed=0, telling=0.35):
    """Random words, of which some belong to the class."""
    (letters, space), rng = ALPHABETS[script], stream(7)
    vocabulary = ["".join(rng.choice(list(letters), 5 if space else 2)) for _ in range(400)]
    rng = stream(seed)
    labels = rng.integers(2, size=rows)
    picks = np.where(
        rng.random((rows, 9)) < telling,
        labels[:, None] * 20 + rng.integers(20, size=(rows, 9)),
        rng.integers(40, 400, (rows, 9)),
    )
    said = [space.join(vocabulary[at] for at in own) for own in picks]
    return pd.DataFrame({"said": said, "label": np.array(["calm", "cross"])[labels]})


def test_a_copy_under_another_label_is_named():
    frame = sentences()
    other = frame[:1].assign(label={"calm": "cross", "cross": "calm"}[frame.label[0]])
    notes = [note.text for note in dataset_of(pd.concat([frame, other, frame[5:7]])).notes]
    [said] = [note for note in notes if note.startswith("1 copy has another class")]
    assert frame.said[0][:20] in said


def test_an_outcome_that_is_hard_to_foresee_is_no_wrong_label():
    rng = stream(0)
    risk = rng.beta(2, 8, 2000)
    truth = (rng.random(2000) < risk).astype(int)
    probabilities = np.c_[1 - risk, risk]
    known = (("no", "yes"), np.bincount(truth), np.arange(2000), truth)
    assert (risk[truth == 1] < 0.1).sum() > 10
    assert Review.of(*known, probabilities.argmax(axis=1), probabilities).suspects == 0
    at_a_threshold = Review.of(*known, (risk > 0.1).astype(int), probabilities)
    assert at_a_threshold.found[1] == (risk[truth == 1] > 0.1).mean()


@pytest.mark.parametrize(("error", "factor"), [(0.4, 0.8), (0.15, 0.75), (0.3, 0.9)])
def test_errors_that_fall_steadily_are_projected_to_go_on_falling(error, factor):
    sizes, ends = 400 / 2.0 ** np.arange(3, -1, -1), np.array([400, 3200])
    scores = 1 - error * factor ** np.log2(sizes / 400)
    low, _, high = gains = content_gains(sizes, scores, ends[:1], ends, LAW)
    assert not gains[:, 0].any()
    assert low[1] < error * (1 - factor**3) < high[1]


@pytest.mark.parametrize("script", ALPHABETS)
def test_text_in_any_script_is_an_input_that_words_can_learn(cli, saved, script):
    found = cli("evaluate", saved(sentences(script=script)), "--metric=auc", "--json")
    assert list(found["models"]) == ["words"]
    assert found["models"]["words"]["metrics"]["auc"]["value"] > 0.9


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Allen, Miss. Elisabeth Walton", "Ng, Mr. Tom", "de Mulder, Mr. Theodore"], False),
        (["12 Main Street, Springfield", "Flat 3, 9 High Road, Leeds"], False),
        (["ann@example.org", "https://example.org/a b"], False),
        (["A/5 21171", "STON/O2. 3101282", "PC 17599"], False),
        (["john smith", "mary jones"], False),
        (["王小明", "李华"], False),
        (["where is my card?", "refund please", "I was charged twice"], True),
        (["Stocks Rally As Bank Cuts Its Main Rate Again"], True),
        (["PATIENT REPORTS MILD PAIN IN THE LEFT KNEE"], True),
        (["今天的快递还没有送到我家"], True),
    ],
)
def test_sentences_are_told_from_names_and_codes(cells, expected):
    assert is_prose(pa.array(cells)) == expected


def test_beside_other_columns_text_counts_and_names_do_not(cli, saved):
    frame = sentences(400, telling=0.15).join(mixed(400, strength=0).drop(columns="label"))
    frame["patient name"] = sentences(400, seed=3)["said"]
    frame.loc[::9, "said"] = None
    dataset = dataset_of(frame)
    assert ([c.name for c in dataset.contents], dataset.roles["patient name"]) == (
        ["said"],
        "ignored",
    )
    assert default_models(dataset) == ("boosting", "logistic", "additive", "words")
    found = cli("evaluate", saved(frame), "--folds=4", "--json")
    assert found["importance"][0]["column"] == "said"
    assert found["equation"] is not None


def test_a_note_that_names_the_outcome_is_asked_about(cli, saved):
    frame = sentences(200, telling=0).join(mixed(200, strength=0).drop(columns="label"))
    frame["said"] += np.where(frame["label"] == "cross", " and then left", "")
    asked = cli("inspect", saved(frame), "--json")["questions"]
    assert ("said", "leak") in [(each["column"], each["about"]) for each in asked]


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_every_model_can_read_text(model):
    examples = make_problem(dataset_of(sentences(260, telling=0.6))).examples
    with threadpool_limits(1):
        shares = model.train(examples.take(slice(200))).predict_proba(examples.inputs[200:])
    assert (
        shares.argmax(axis=1) == examples.labels[200:]
    ).mean() > 0.75 or model.name == "majority"


def test_the_vocabulary_comes_from_training_rows_only():
    first = sentences(150)
    second = pd.concat([first[:101], sentences(49, "cyrillic", seed=2)], ignore_index=True)
    found = []
    for frame in (first, second):
        examples = make_problem(dataset_of(frame)).examples
        found.append(
            MODELS["words"].train(examples.take(slice(100))).predict_proba(examples.inputs[100:101])
        )
    assert found[0] == pytest.approx(found[1], abs=1e-6)


def test_the_hashes_that_saved_models_rely_on_are_fixed():
    counts, keys = finish(count_words(["Ab, é"]))
    assert (counts.nnz, int(keys.sum())) == (11, 57456235603)


@given(st.lists(st.text(max_size=30), min_size=1, max_size=6))
def test_a_text_is_counted_alike_alone_and_among_others(texts):
    counts, keys = finish(count_words(texts))
    alone, own = finish(count_words(texts[-1:]))
    last = counts[[len(texts) - 1]]
    assert (keys[last.indices].tolist(), last.data.tolist()) == (
        own[alone.indices].tolist(),
        alone.data.tolist(),
    )
    contents, codes = Contents(counts, keys, None), np.arange(len(texts) + 1)
    lengths = (Vocabulary.of(contents, codes, 1000).transform(contents, codes).toarray() ** 2).sum(
        axis=1
    )
    assert set(lengths.round(3).tolist()) <= {0, 0.5, 1}


@pytest.mark.parametrize("rows", [200, 400])  # solved for the rows, and for the columns
@pytest.mark.parametrize("classes", [2, 5])
def test_the_wide_regression_is_scikit_learns(classes, rows):
    rng = stream(classes)
    inputs = sparse.random_array((rows, 500), density=0.03, rng=rng, dtype=np.float32).tocsr()
    labels = (inputs @ rng.normal(size=(500, classes))).argmax(axis=1)
    solver = WideSolver([inputs], labels, {})
    solver.solve(3, np.ones((rows, 1), np.float32), tolerance=1e-8)
    (weights,), intercepts = solver.answer()
    theirs = LogisticRegression(C=3, tol=1e-8, max_iter=999).fit(inputs, labels)
    assert from_log_odds(inputs @ weights + intercepts) == pytest.approx(
        theirs.predict_proba(inputs), abs=0.01
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_likeness_finds_classes_that_have_several_themes(classes):
    rng = stream(classes)
    themes, theme = rng.normal(size=(60, 12)), rng.integers(60, size=1500)
    vectors = (themes[theme] + 0.2 * rng.normal(size=(1500, 12))).astype(np.float32)
    labels, blocks = theme % classes, [np.empty((1500, 0), np.float32), vectors]
    scores = []
    for uses_likeness in (False, True):
        rule = on_blocks([own[:500] for own in blocks], labels[:500], 0, 0, uses_likeness)
        called = rule.probabilities([own[500:] for own in blocks]).argmax(axis=1)
        scores.append(np.mean(called == labels[500:]))
    assert scores[0] < 0.8 and scores[1] > 0.97


def test_near_copies_stay_together_and_cannot_flatter(cli, saved):
    noise = sentences(150, telling=0)
    noise["said"] += " " + sentences(150, seed=5, telling=0)["said"]
    frame = pd.concat([noise, noise.assign(said=noise["said"].str.title() + " ok!")])
    found = cli("evaluate", saved(frame), "--metric=auc", "--json")
    assert found["models"]["words"]["metrics"]["auc"]["value"] < 0.65
    assert any(note.startswith(("Found 14", "Found 150")) for note in found["notes"])
    assert near_copies(["Hello there", "hello, there!", "!!", "??", "hello you"]).tolist() == [
        0,
        0,
        1,
        2,
        3,
    ]


def test_wrong_labels_and_short_classes_are_named(cli, saved):
    frame = sentences(500, telling=0.6)
    frame.loc[[10, 20, 30], "label"] = frame["label"][[10, 20, 30]].map(
        {"calm": "cross", "cross": "calm"}
    )
    frame.loc[100:111, ["said", "label"]] = [
        [own, "odd"] for own in sentences(12, seed=9, telling=0)["said"]
    ]
    for command in ("size", "evaluate"):
        found = cli(command, saved(frame), "--json")
        assert {11, 21, 31} <= {each["row"] for each in found["suspect_labels"][:6]}
        assert found["short_classes"] == ["odd"]


def test_the_sweep_takes_its_cells_from_clusters(cli, saved):
    found = cli("sweep", saved(sentences(800)), "--json")
    assert (found["columns"], found["size"] > 0) == (["label", "said"], True)
    assert 8 <= found["cells"] <= 16


def test_nothing_is_downloaded_unasked_and_words_suffice_offline(cli, saved, models_hub, capsys):
    path = saved(pd.DataFrame(messages(150)))
    assert list(cli("size", path, "--json")["curves"]) == ["words"]
    assert "--pretrained" in cli("evaluate", path, "--models=pretrained", status=2)
    assert not models_hub.requests
    models_hub.unplug()
    found = cli("size", path, "--pretrained", "--json")
    assert list(found["curves"]) == ["words"]
    assert "was not downloaded" in found["notes"][-1]


def test_a_study_holds_its_embeddings_and_a_second_run_embeds_nothing(
    cli, saved, models_hub, tmp_path, monkeypatch
):
    frame, study = pd.DataFrame(messages(200)), tmp_path / "s.trainsize"
    path, new = saved(frame[:160]), saved(frame[160:].drop(columns="topic"), "new.csv")
    first = cli(
        "evaluate",
        path,
        "--pretrained",
        "--folds=4",
        "--save",
        study,
        "--report",
        tmp_path / "r.html",
        "--json",
    )
    assert (list(first["models"]), first["pretrained"]) == (
        ["words", "pretrained"],
        {"message": ENGLISH.name},
    )
    assert "--pretrained" in (tmp_path / "r.html").read_text("utf-8")
    for model in first["models"]:
        assert cli("predict", study, new, "--model", model, "--json")["rows"] == 40
    german = tmp_path / "german.csv"
    lines = [f"{at},Meine Karte Nummer {at} ist leider noch nicht angekommen" for at in range(9)]
    german.write_text("\n".join(["id,message", *lines, "9,"]))
    foreign = cli("predict", study, german, "--model=pretrained", "--json")
    assert foreign["cautions"] == [{"column": "message", "text": "empty", "rows": 1}]
    assert "does not look like English" in " ".join(foreign["sentences"])
    (plain := tmp_path / "lines.txt").write_text("Where is it, then?\nNo card\n\nOne, two, three\n")
    shown = cli("predict", study, plain, "--model=words")
    assert "Predicted 3 rows" in shown and "Where is it, then?" in shown and "empty" not in shown
    assert "like English" not in cli("predict", study, new, "--model=pretrained")
    assert "What the pretrained model saves" in cli("size", path, "--pretrained")
    monkeypatch.setattr(running, "runner", None)
    assert cli("evaluate", path, "--pretrained", "--folds=4", "--json")["models"] == first["models"]
    clear_cache()
    assert cli("evaluate", study, "--folds=4", "--json")["models"] == first["models"]
    assert cli("predict", study, path, "--model=pretrained", "--json")["rows"] == 160


def test_many_uneven_classes_are_not_judged_by_auc():
    frame = mixed(1500, classes=12)
    assert make_problem(dataset_of(frame)).scorer(None).metric == "accuracy"
    frame.loc[:700, "label"] = "class 0"
    assert make_problem(dataset_of(frame)).scorer(None).metric == "balanced_accuracy"


def test_words_reach_their_mark_on_banking77(cli):
    found = cli("size", shared("data/banking77.csv"), "--sizes=1200", "--repeats=2", "--json")
    assert (found["metric"], found["curves"]["words"][0]["score"] > 0.74) == ("accuracy", True)


def test_a_message_of_several_lines_is_one_cell_even_if_its_lines_look_like_rows():
    said = ["Yes, please", "No, thanks", "Well, maybe", "Over 10,000 came\ntoday", "Fine"]
    table = table_of(pd.DataFrame({"said": said, "year": 2016}))
    assert [table.columns[0].cell(row) for row in range(table.rows)] == said


@pytest.mark.parametrize(
    ("telling", "share", "metric"),
    [(1.0, 0.5, "accuracy"), (1.0, 0.2, "balanced_accuracy"), (0.4, 0.2, "auc")],
)
def test_texts_are_sized_by_their_errors_once_auc_nears_one(cli, saved, telling, share, metric):
    rng = np.random.default_rng(0)
    is_spam, tells = rng.random(300) < share, rng.random(300) < telling
    known = ["".join(rng.choice(list("aeioulmnrst"), 5)) for _ in range(60)]
    filler = [" ".join(rng.choice(known, 9)) for _ in is_spam]
    message = np.char.add(filler, np.where(is_spam & tells, " win a prize now", " see you soon"))
    frame = pd.DataFrame({"message": message, "label": np.where(is_spam, "spam", "ham")})
    assert cli("size", saved(frame), "--json")["metric"] == metric


def test_a_lone_decimal_comma_in_a_list_is_one_number():
    assert list_of(NUMBER).parse("0,5") == (0.5,)
    assert list_of(NUMBER).parse("0, 5") == list_of(WHOLE).parse("0,5") == (0, 5)
