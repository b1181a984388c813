"""Fit a `Chain` to extremes, and find what each extreme's probability would be without its own vote."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tailsets.angular import chain
from tailsets.angular.chain import BINS, CENTRES, CLASS_EDGES, LEAST_SCALE, LOGITS, SUMMARIES, Chain, J
from tailsets.angular.grid import cell_steps, large_columns

MOST_BORROWED = 1000
MOST_RESIDUALS = 20_000
FOLDS = 5
# The priors, in rows' worth: exchangeable columns, a constant scale, and logistic noise.
RIDGE = 20
SHAPE_PRIOR = 100
PRIOR_SCALE = 0.5
# A residual counts as at least this large, so that a column that copies another still has a scale.
RESOLUTION = 0.01


@dataclass(frozen=True)
class ChainFit:
    """A chain, and the factors of each extreme's probability when it is left out."""

    _chain: Chain
    _face_shares: np.ndarray
    _smooth: np.ndarray
    _rough: np.ndarray

    def mixed(self, roughness: float) -> tuple[Chain, np.ndarray]:
        """The chain with this roughness, and the left-out logarithms of the extremes' probabilities."""
        columns = np.log((1 - roughness) * self._smooth + roughness * self._rough)
        return self._chain._replace(roughness=roughness), np.log(self._face_shares) + columns.sum(axis=1)


def cells_of(V: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cell as a chain takes it: the face, and the steps in the other columns."""
    n, d = V.shape
    faces, steps = cell_steps(V, J)
    return faces, steps[np.arange(d) != faces[:, None]].reshape(n, d - 1)


def fit_chain(V: np.ndarray) -> ChainFit:
    """A face f also learns from other rows in which its column is large, since θ/θ_f behaves alike there."""
    n, d = V.shape
    faces, steps = cells_of(V)
    logs, large = CENTRES[cell_steps(V, J)[1]], large_columns(V)
    # With many columns, fewer of the earlier ones enter one by one.
    count = SUMMARIES + min(d - 2, 24, 2000 // d)
    locations, scales = np.empty((d, d - 1, count)), np.empty((d, d - 1, SUMMARIES + 1))
    left_out_locations, left_out_scales = np.empty((2, n, d - 1))
    for face in range(d):
        borrowed = np.flatnonzero(large[:, face] & (faces != face))
        rows = np.append(np.flatnonzero(faces == face), borrowed[:: len(borrowed) // MOST_BORROWED + 1])
        x = np.delete(logs[rows] - logs[rows, face, None], face, axis=1)
        locations[face], scales[face], location, scale = _regressions(x, count)
        own = faces[rows] == face
        left_out_locations[rows[own]], left_out_scales[rows[own]] = location.T[own], scale.T[own]

    shapes, smooth = _noise(steps, left_out_locations, left_out_scales)
    histograms, rough = _histograms(faces, steps)
    on_face = np.bincount(faces, minlength=d) + 0.5
    fitted = Chain(on_face / on_face.sum(), locations, scales, shapes, histograms, roughness=0.0)
    return ChainFit(fitted, (on_face[faces] - 1) / (on_face.sum() - 1), smooth, rough)


def _regressions(x: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """One face's coefficients of location and scale, and both predictions for each row when left out."""
    terms, n = chain.terms_of(x, count), len(x)
    # The prior predicts the mean of the earlier columns.
    excess = x.T - terms[:, :, 1]
    centred = excess - excess.sum(axis=1, keepdims=True) / max(n, 1)
    variance = ((centred**2).sum(axis=1, keepdims=True) + PRIOR_SCALE**2) / (n + 1)
    penalties = variance * np.full(count, RIDGE)
    penalties[:, 0], penalties[:, 1:2] = 0.01, variance
    locations, residuals = _ridge(terms, excess, penalties)
    locations[:, 1] += 1

    sizes = np.abs(residuals) + RESOLUTION
    penalties = variance * np.full(SUMMARIES, RIDGE)
    penalties[:, 0] = 1
    scales, misses = _ridge(terms[:, :, :SUMMARIES], sizes - PRIOR_SCALE, penalties)
    scales[:, 0] += PRIOR_SCALE
    total = sizes.sum(axis=1, keepdims=True) + PRIOR_SCALE
    left_out_scales = np.maximum(sizes - misses, LEAST_SCALE * (total - sizes) / max(n, 1))
    return locations, np.hstack([scales, LEAST_SCALE * total / (n + 1)]), x.T - residuals, left_out_scales


def _ridge(terms: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's coefficients, and its leave-one-out residuals e/(1 − leverage)."""
    gram = terms.transpose(0, 2, 1) @ terms + penalties[:, None] * np.eye(terms.shape[2])
    pulls = terms @ np.linalg.inv(gram)
    coefficients = targets[:, None] @ pulls
    residuals = targets - (coefficients @ terms.transpose(0, 2, 1))[:, 0]
    return coefficients[:, 0], residuals / (1 - np.einsum("cnt,cnt->cn", pulls, terms))


def _noise(steps: np.ndarray, locations: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shapes of the noise, and each step's probability under those that the other folds give."""
    folds, smooth = np.arange(len(steps)) % FOLDS, np.empty(steps.shape)
    # Whole rounds of the folds, spread over the rows.
    rows = np.flatnonzero(np.arange(len(steps)) // FOLDS % -(-steps.size // MOST_RESIDUALS) == 0)
    noise = (CENTRES[steps[rows]] - np.minimum(locations[rows], 0)) / scales[rows]
    classes = np.searchsorted(CLASS_EDGES, locations[rows])
    source = np.broadcast_to(folds[rows, None], noise.shape)
    # Equal values are alike in all but their fold, so their order decides nothing.
    order = np.argsort(noise, axis=None)
    noise, classes, source = (part.ravel()[order] for part in (noise, classes, source))
    for fold in range(FOLDS):
        others, out = source != fold, folds == fold
        shapes = _shapes(noise[others], classes[others])
        smooth[out] = chain.smooth_probabilities(steps[out], locations[out], scales[out], shapes)
    return _shapes(noise, classes), smooth


def _shapes(noise: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each class's quantiles of sorted noise, drawn towards the logistic law whose mean size is one."""
    shapes = np.tile(LOGITS / np.log(4), (len(CLASS_EDGES) + 1, 1))
    for index, shape in enumerate(shapes):
        if count := len(ordered := noise[classes == index]):
            seen = np.interp(expit(LOGITS) * (count - 1), np.arange(count), ordered)
            # Some of the prior always stays, or ties would make two knots one.
            shape += 0.9 * count / (count + SHAPE_PRIOR) * (seen - shape)
    # No sample reaches the outermost levels: the tails are exponential.
    shapes[:, [0, -1]] = shapes[:, [1, -2]] + LOGITS[[0, -1]] - LOGITS[[1, -2]]
    return shapes


def _histograms(faces: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's shares on each face, and each step's probability when its row is left out."""
    d = steps.shape[1] + 1
    places = (faces[:, None] * (d - 1) + np.arange(d - 1)) * BINS + steps * BINS // J
    counts = np.bincount(places.ravel(), minlength=d * (d - 1) * BINS).reshape(d, d - 1, BINS) + 0.2
    totals = counts.sum(axis=2, keepdims=True)
    return counts / totals, (counts.ravel()[places] - 1) / (totals[faces, :, 0] - 1) * BINS / J
