"""What each test is called, why it is used, and where it was published."""

from dataclasses import dataclass

from trainsize_engine.stats.significance import Significance


@dataclass(frozen=True)
class Naming:
    name: str
    in_full: str = ""
    why: str = ""
    source: str = ""


TESTS = {
    "mcnemar": Naming(
        "McNemar",
        "McNemar's test",
        "the models met the same rows, so McNemar's test is used",
        "mcnemar",
    ),
    "delong": Naming(
        "DeLong",
        "DeLong's test",
        "the models met the same rows, so DeLong's test is used",
        "delong",
    ),
    "corrected-t": Naming(
        "Corrected paired t",
        "The corrected paired t-test",
        "the splits share rows, so the corrected paired t-test is used",
        "nadeau",
    ),
    "5x2": Naming("5×2 cross-validated F", "The 5×2 test", "the 5×2 test is used", "alpaydin"),
    "wilcoxon": Naming(
        "Wilcoxon signed-rank",
        "Wilcoxon's signed-rank test",
        "the test sets are independent, so Wilcoxon's signed-rank test is used",
        "demsar",
    ),
    "paired-t": Naming(
        "Paired t",
        "The plain paired t-test",
        "the test sets are independent, so the plain paired t-test is valid",
    ),
    "friedman": Naming("Friedman", "Friedman's test", source="demsar"),
    "anova": Naming("Repeated-measures ANOVA", "Repeated-measures ANOVA"),
    "paired-z": Naming(
        "Paired z", why="the models met the same rows, so a paired test on those rows is used"
    ),
    "subjects-t": Naming(
        "Paired t over subjects",
        why="a subject's rows are related, so the test pairs whole subjects",
    ),
    "cochran": Naming("Cochran's Q", source="cochran"),
    "iman-davenport": Naming("Iman-Davenport", source="demsar"),
    "mean-ranks": Naming("Mean ranks"),
}
_DETAILS = {
    "chi_square_p": "p from χ²",
    "uncorrected": "uncorrected χ²",
    "mid_p": "mid-p",
    "dietterich_t": "Dietterich's t",
    "plus": "R+",
    "minus": "R−",
    "tie_corrected": "χ² corrected for ties",
    "epsilon": "Greenhouse-Geisser ε",
}


def named_details(test: Significance) -> dict[str, float]:
    return {_DETAILS.get(key, key.replace("_", " ")): value for key, value in test.details.items()}
