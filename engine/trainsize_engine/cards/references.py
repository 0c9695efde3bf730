"""The works behind the methods. Cards name them by their keys."""

from collections.abc import Collection

_REFERENCES = {
    "alpaydin": (
        "Alpaydin E. Combined 5×2 cv F test for comparing supervised classification learning "
        "algorithms. Neural Computation 1999;11:1885–92."
    ),
    "baraty": (
        "Baraty S, Simovici D. Representative training sets for classification and the "
        "variability of empirical distributions."
    ),
    "breiman": "Breiman L. Random forests. Machine Learning 2001;45:5–32.",
    "buderer": (
        "Buderer NM. Statistical methodology: I. Incorporating the prevalence of disease into "
        "the sample size calculation for sensitivity and specificity. Academic Emergency "
        "Medicine 1996;3:895–900."
    ),
    "smote": (
        "Chawla NV, Bowyer KW, Hall LO, Kegelmeyer WP. SMOTE: synthetic minority over-sampling "
        "technique. Journal of Artificial Intelligence Research 2002;16:321–57."
    ),
    "clopper-pearson": (
        "Clopper CJ, Pearson ES. The use of confidence or fiducial limits illustrated in the "
        "case of the binomial. Biometrika 1934;26:404–13."
    ),
    "cochran": (
        "Cochran WG. The comparison of percentages in matched samples. Biometrika 1950;37:256–66."
    ),
    "connor": (
        "Connor RJ. Sample size for testing differences in proportions for the paired-sample "
        "design. Biometrics 1987;43:207–11."
    ),
    "delong": (
        "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
        "correlated receiver operating characteristic curves: a nonparametric approach. "
        "Biometrics 1988;44:837–45."
    ),
    "demsar": (
        "Demšar J. Statistical comparisons of classifiers over multiple data sets. Journal of "
        "Machine Learning Research 2006;7:1–30."
    ),
    "fay": (
        "Fay MP, Lumbard K. Confidence intervals for difference in proportions for matched pairs "
        "compatible with exact McNemar's or sign tests. Statistics in Medicine 2021;40:1147–59."
    ),
    "tree-augmented": (
        "Friedman N, Geiger D, Goldszmidt M. Bayesian network classifiers. Machine Learning "
        "1997;29:131–63."
    ),
    "holm": (
        "Holm S. A simple sequentially rejective multiple test procedure. Scandinavian Journal "
        "of Statistics 1979;6:65–70."
    ),
    "lightgbm": (
        "Ke G, Meng Q, Finley T, et al. LightGBM: a highly efficient gradient boosting decision "
        "tree. Advances in Neural Information Processing Systems 30, 2017."
    ),
    "mcnemar": (
        "McNemar Q. Note on the sampling error of the difference between correlated proportions "
        "or percentages. Psychometrika 1947;12:153–7."
    ),
    "lcdb": (
        "Mohr F, Viering TJ, Loog M, van Rijn JN. LCDB 1.0: an extensive learning curves "
        "database for classification tasks. ECML PKDD 2022."
    ),
    "nadeau": (
        "Nadeau C, Bengio Y. Inference for the generalization error. Machine Learning "
        "2003;52:239–81."
    ),
    "scikit-learn": (
        "Pedregosa F, Varoquaux G, Gramfort A, et al. Scikit-learn: machine learning in Python. "
        "Journal of Machine Learning Research 2011;12:2825–30."
    ),
    "riley": (
        "Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a multivariable "
        "prediction model: part II, binary and time-to-event outcomes. Statistics in Medicine "
        "2019;38:1276–96."
    ),
    "riley-validation": (
        "Riley RD, Debray TPA, Collins GS, et al. Minimum sample size for external validation of "
        "a clinical prediction model with a binary outcome. Statistics in Medicine "
        "2021;40:4230–51."
    ),
    "thompson": (
        "Thompson SK. Sample size for estimating multinomial proportions. The American "
        "Statistician 1987;41:42–6."
    ),
    "vickers": (
        "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction "
        "models. Medical Decision Making 2006;26:565–74."
    ),
    "wilson": (
        "Wilson EB. Probable inference, the law of succession, and statistical inference. "
        "Journal of the American Statistical Association 1927;22:209–12."
    ),
}


def references_for(sources: Collection[str]) -> tuple[str, ...]:
    return tuple(reference for key, reference in _REFERENCES.items() if key in sources)
