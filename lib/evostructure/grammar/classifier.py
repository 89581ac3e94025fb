"""Classification by the distance to each class's population (Cox 2015, section 7.2.5)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from evostructure.grammar.model import infer_grammar
from evostructure.grammar.reading import is_pandas, read
from evostructure.objective.alignment import check_row_order
from evostructure.objective.checks import whole
from evostructure.plots.meter import metered, report


class GrammarClassifier(ClassifierMixin, BaseEstimator):
    """Infer a grammar for each class, and give a row to the class whose grammar is nearest (DTP).

    Features are categories, as numbers or text. Put a `KBinsDiscretizer` before continuous ones.

    Parameters
    ----------
    n_grammars : how many grammars to infer for each class. They break ties differently, and their
        distances are averaged.
    random_state : breaks those ties.

    Attributes
    ----------
    classes_ : the class labels.
    grammars_ : for each class, its list of grammars.

    >>> X = [["red", "round"], ["red", "round"], ["green", "long"], ["green", "long"]]
    >>> GrammarClassifier().fit(X, ["apple", "apple", "bean", "bean"]).predict([["red", "oval"]])
    array(['apple'], dtype='<U5')
    """

    def __init__(self, n_grammars: int = 1, random_state: Any = None) -> None:
        self.n_grammars, self.random_state = n_grammars, random_state

    def fit(self, X: Any, y: Any) -> Self:
        check_row_order(X, y)
        X, y = self._validated(X, y=y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        read(X)  # one class alone may not show a continuous column
        copies = range(whole("n_grammars", self.n_grammars))
        rng = np.random.default_rng(self.random_state)
        self.grammars_ = []
        with metered("Inferring grammars"):
            for label in range(len(self.classes_)):
                report(label / len(self.classes_))
                self.grammars_.append([infer_grammar(X[labels == label], rng=rng) for _ in copies])
        return self

    def distances(self, X: Any) -> np.ndarray:
        """The mean DTP, in bits, of each row to each class."""
        check_is_fitted(self)
        X = self._validated(X, reset=False)[0]
        return np.array([[g.distance(X) for g in own] for own in self.grammars_]).mean(axis=1).T

    def predict(self, X: Any) -> np.ndarray:
        nearest = self.distances(X).argmin(axis=1)
        return self.classes_[nearest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        check_row_order(X, y)
        return super().score(X, y, sample_weight)

    def _validated(self, X: Any, **given: Any) -> tuple[Any, Any]:
        """X and y after scikit-learn's checks, which must not cast mixed columns to one dtype."""
        frame = is_pandas(X, "DataFrame")
        table = np.array(X, object) if isinstance(X, list | tuple) else X
        table = X.astype(object) if frame else table
        checked = validate_data(self, table, dtype=None, ensure_all_finite=not frame, **given)
        table, y = checked if "y" in given else (checked, None)
        return X if frame else table, y
