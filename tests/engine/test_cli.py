import pytest

from tests.tables import mixed


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "my table.csv"
    mixed(600).assign(id=range(600)).to_csv(path, index=False)
    return path


def test_inspect(cli, table):
    found = cli("inspect", table, "--json")
    assert (found["rows"], found["target"], sum(found["classes"].values())) == (600, "label", 600)
    assert found["columns"][-1] == {
        "name": "id", "kind": "number", "role": "ignored", "missing": 0, "distinct": 600
    }  # fmt: skip
    assert "Predicting “colour”" in cli("inspect", table, "--target", "Colour")


def test_sweep(cli, table):
    found = cli(
        "sweep", table, "--json", "--columns", "colour", "--sizes", "50,500", "--samples", 900
    )
    assert (found["verdict"], found["cells"]) == ("settled", 6)
    assert found["size"] == max(found["plateau_size"], found["coverage_size"])
    assert [point["size"] for point in found["curve"]] == [50, 500]
    assert found["curve"][1]["simulated"] == pytest.approx(found["curve"][1]["exact"], rel=0.15)


def test_size(cli, table):
    arguments = ("size", table, "--models", "logistic", "--sizes", "60,240,480", "--repeats", 10)
    found = cli(*arguments, "--within", 0.05, "--metric", "auc", "--json")
    assert (found["verdict"], found["model"], found["metric"]) == ("enough", "logistic", "auc")
    assert found["range"][0] <= found["recommended_rows"] <= found["range"][1]
    assert [point["size"] for point in found["curves"]["logistic"]] == [60, 240, 480]
    assert "How models improve" in cli(*arguments)


def test_without_a_target_the_representative_size_is_the_answer(cli, table):
    found = cli("size", table, "--no-target", "--json")
    assert found["recommended_rows"] == found["size"] > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["size", "--target", "nope"], "no column “nope”"),
        (["size", "--target", "id"], "different value in every row"),
        (["size", "--models", "oracle"], "no model “oracle”"),
        (["size", "--sizes", "9000"], "more than"),
        (["size", "--metric", "vibes"], "--metric"),
        (["sweep", "--samples", "many"], "not a number"),
        (["sweep", "--bogus"], "--bogus"),
    ],
)
def test_bad_input_exits_2_with_one_line(cli, table, arguments, cause):
    assert cause in cli(arguments[0], table, *arguments[1:], status=2)
