"""scikit-learn's conventions for a clusterer, without depending on scikit-learn."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from commute.clustering.lloyd import Partition, nearest
from commute.clustering.points import NOISE, Labels, Points, merge_equal
from commute.errors import InputError
from commute.support.arrays import Bools, Floats

LARGEST_VALUE = 1e100  # a weight times a squared distance must stay finite


class NotFittedError(ValueError, AttributeError):
    """A result was asked for before `fit`."""


class Iteration(NamedTuple):
    """The centres at one moment of a fit, and the label that they give each point."""

    centres: Floats
    labels: Labels


class KMeansEstimator(ABC):
    """What both k-means share.

    After `fit`: ``cluster_centers_``, ``n_clusters_``, ``labels_``, ``inertia_`` (the weighted
    sum of squared distances, noise left out), ``n_iter_``, and ``history_`` (the centres at the
    start and after each iteration).
    """

    n_clusters: int | None

    @abstractmethod
    def _fit(self, points: Points) -> tuple[Partition, Labels]:
        """Cluster distinct positions. Give the last Lloyd run, and the label of every point."""

    def _noise(self, xy: Floats) -> Bools:
        return np.zeros(len(xy), dtype=bool)

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:  # noqa: N803
        """Cluster the points ``X[n, 2]``. A weight counts as that many equal points."""
        xy = as_positions(X)
        points, rows = merge_equal(xy, _as_weights(sample_weight, len(xy)))
        weighted = points if points.weights.all() else points[points.weights > 0]
        if self.n_clusters is not None:
            check_count("n_clusters", self.n_clusters)
            if self.n_clusters > len(weighted):
                raise InputError(
                    f"n_clusters is {self.n_clusters}, but the number of distinct points is only "
                    f"{len(weighted)}. Ask for fewer clusters."
                )
        partition, labels = self._fit(weighted)
        self.cluster_centers_ = partition.centres
        self.n_clusters_ = partition.k
        self.inertia_ = partition.error
        self.n_iter_ = partition.iterations
        self.history_ = partition.history
        self.n_features_in_ = 2
        self.labels_ = (labels if weighted is points else self.predict(points.xy))[rows]
        return self

    def fit_predict(
        self,
        X: ArrayLike,  # noqa: N803
        y: object = None,
        sample_weight: ArrayLike | None = None,
    ) -> Labels:
        """Cluster the points, and give their labels."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def predict(self, X: ArrayLike) -> Labels:  # noqa: N803
        """Label points with their nearest centre, or -1 for noise, by the rule of `fit`."""
        self._check_fitted()
        xy = as_positions(X)
        return np.where(self._noise(xy), NOISE, nearest(xy, self.cluster_centers_))

    def iterations(self, X: ArrayLike) -> Iterator[Iteration]:  # noqa: N803
        """Replay the fit on these points: the start, and then each iteration."""
        self._check_fitted()
        xy = as_positions(X)
        noise = self._noise(xy)
        return (Iteration(c, np.where(noise, NOISE, nearest(xy, c))) for c in self.history_)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the arguments of the constructor."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change arguments of the constructor."""
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise InputError(f'Expected one of {", ".join(known)}, found "{name}".')
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        params = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({params})"

    def __sklearn_tags__(self) -> Any:
        """Describe this class to scikit-learn, which alone calls it."""
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type="clusterer", target_tags=TargetTags(required=False))

    def _check_fitted(self) -> None:
        if not hasattr(self, "cluster_centers_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")


def check_count(name: str, value: object) -> None:
    """Refuse anything but a whole number from 1."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, found {value!r}.")


def as_positions(values: ArrayLike, name: str = "X") -> Floats:
    """Take anything that holds rows of x and y."""
    xy = _as_numbers(values, name)
    if xy.size == 0:
        raise InputError(f"{name} holds no points. Give at least one row of x and y.")
    if xy.ndim != 2 or xy.shape[1] != 2:
        raise InputError(f"{name} must have the shape (n, 2), a row a point, found {xy.shape}.")
    return xy


def _as_weights(values: ArrayLike | None, n: int) -> Floats | None:
    if values is None:
        return None
    weights = _as_numbers(values, "sample_weight")
    if weights.shape not in ((), (n,)):
        raise InputError(f"sample_weight must have the shape ({n},), found {weights.shape}.")
    if weights.min() < 0 or not weights.any():
        raise InputError("sample_weight must not be negative, and not zero everywhere.")
    return np.broadcast_to(weights, n)


def _as_numbers(values: ArrayLike, name: str) -> Floats:
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers, with none missing.") from None
    if not (np.abs(numbers) < LARGEST_VALUE).all():
        raise InputError(
            f"{name} holds NaN, infinity or a value beyond {LARGEST_VALUE:g}. Drop those rows."
        )
    return numbers
