"""A smooth law on the cells of a fine grid: a face, and then each other column given the earlier ones.

On the face f, x = ln θ of a column is a linear function of the earlier columns' x, plus noise whose scale
is another such function. The shape of the noise is learnt from all faces and columns at once. No smooth
law follows ties, so a share `roughness` of each column's law is that column's histogram on the face.

Each column's probabilities sum to one over its steps. So the law can be drawn from and evaluated exactly,
which is what measuring a level set takes. The fit has no iteration.
"""

import math
from typing import NamedTuple

import numpy as np

from tailsets.jit import inlined, kernel

J = 1000
BINS = 25
# A prediction's terms: 1; the mean, least and greatest of the earlier x; then the latest x, one by one.
SUMMARIES = 4
LEAST_SCALE = 0.3  # as a share of the mean scale
# The noise has a shape of its own between each two of these predictions.
CLASS_EDGES = np.log([0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8])
# A shape is the noise's quantiles at these logits of probability, and is linear between them.
LOGITS = np.array([-30, -6, -4.5, -3, -2, -1, 0, 1, 2, 3, 4.5, 6, 30])
# The x of each step's centre, and of its upper edge. The last centre stands for θ = 1.
CENTRES = np.log((np.arange(J) + 0.5) / (J - 0.5))
EDGES = np.log((np.arange(J) + 1) / (J - 0.5))


class Chain(NamedTuple):
    """Arrays are indexed by face, and then by the other columns in order."""

    face_shares: np.ndarray
    locations: np.ndarray
    """The coefficients of the terms."""
    scales: np.ndarray
    """The coefficients of the summaries, and last the least scale."""
    shapes: np.ndarray
    """Indexed by class and logit."""
    histograms: np.ndarray
    roughness: float

    def log_probability(self, faces: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Of each cell, given by its face and its steps in the other columns."""
        return _log_probability(faces, steps, *self)

    def quantiles(self, for_faces: np.ndarray, for_steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cells that uniform numbers draw: one for each face, and two for each step."""
        faces = np.searchsorted(np.cumsum(self.face_shares)[:-1], for_faces)
        return faces, _draw(faces, for_steps, *self[1:])


@kernel
def terms_of(x: np.ndarray, count: int) -> np.ndarray:
    """The terms that predict each x from the earlier ones, indexed by column, row and term."""
    n, columns = x.shape
    found, terms = np.empty((columns, n, count)), np.empty(count)
    for i in range(n):
        for j in range(columns):
            _set_terms(terms, x[i], j)
            for term in range(count):
                found[j, i, term] = terms[term]
    return found


@kernel
def smooth_probabilities(
    steps: np.ndarray, locations: np.ndarray, scales: np.ndarray, shapes: np.ndarray
) -> np.ndarray:
    """The probability of each step, given the prediction that was made for it."""
    found = np.empty(steps.shape)
    for i in range(steps.shape[0]):
        for j in range(steps.shape[1]):
            found[i, j] = _smooth_probability(steps[i, j], locations[i, j], scales[i, j], shapes)
    return found


@kernel
def _log_probability(
    faces: np.ndarray,
    steps: np.ndarray,
    face_shares: np.ndarray,
    locations: np.ndarray,
    scales: np.ndarray,
    shapes: np.ndarray,
    histograms: np.ndarray,
    roughness: float,
) -> np.ndarray:
    found, x, terms = np.empty(len(faces)), np.empty(steps.shape[1]), np.empty(locations.shape[2])
    for i, face in enumerate(faces):
        found[i] = math.log(face_shares[face])
        for j in range(len(x)):
            _set_terms(terms, x, j)
            location, scale = _predict(terms, locations, scales, face, j)
            smooth = _smooth_probability(steps[i, j], location, scale, shapes)
            rough = histograms[face, j, steps[i, j] * BINS // J] * BINS / J
            found[i] += math.log((1 - roughness) * smooth + roughness * rough)
            x[j] = CENTRES[steps[i, j]]
    return found


@kernel
def _draw(
    faces: np.ndarray,
    uniforms: np.ndarray,
    locations: np.ndarray,
    scales: np.ndarray,
    shapes: np.ndarray,
    histograms: np.ndarray,
    roughness: float,
) -> np.ndarray:
    """One uniform number chooses between the histogram and the smooth law, and the other inverts it."""
    steps = np.empty((len(faces), uniforms.shape[1]), dtype=np.int32)
    x, terms = np.empty(steps.shape[1]), np.empty(locations.shape[2])
    for i, face in enumerate(faces):
        for j in range(len(x)):
            _set_terms(terms, x, j)
            if uniforms[i, j, 0] < roughness:
                position = _rough_quantile(uniforms[i, j, 1], histograms[face, j])
            else:
                location, scale = _predict(terms, locations, scales, face, j)
                position = _smooth_quantile(uniforms[i, j, 1], location, scale, shapes)
            steps[i, j] = int(min(position, J - 1))
            x[j] = CENTRES[steps[i, j]]
    return steps


@inlined
def _set_terms(terms: np.ndarray, x: np.ndarray, j: int) -> None:
    """Turn the terms for x[j − 1] into those for x[j]. Later terms are taken less the mean."""
    mean = least = greatest = 0.0
    if j == 1:
        mean = least = greatest = x[0]
    elif j > 1:
        mean = terms[1] + (x[j - 1] - terms[1]) / j
        least, greatest = min(terms[1] + terms[2], x[j - 1]), max(terms[1] + terms[3], x[j - 1])
    terms[0], terms[1], terms[2], terms[3] = 1.0, mean, least - mean, greatest - mean
    for back in range(len(terms) - SUMMARIES):
        terms[SUMMARIES + back] = x[j - 1 - back] - mean if back < j else 0.0


@inlined
def _predict(
    terms: np.ndarray, locations: np.ndarray, scales: np.ndarray, face: int, j: int
) -> tuple[float, float]:
    location = scale = 0.0
    for term in range(len(terms)):
        location += locations[face, j, term] * terms[term]
    for term in range(SUMMARIES):
        scale += scales[face, j, term] * terms[term]
    return location, max(scale, scales[face, j, SUMMARIES])


@inlined
def _smooth_probability(step: int, location: float, scale: float, shapes: np.ndarray) -> float:
    location, shape = _settle(location, shapes)
    below = _cdf((EDGES[step - 1] - location) / scale, shape) if step else 0.0
    up_to = _cdf((EDGES[step] - location) / scale, shape)
    return (up_to - below) / _cdf((EDGES[-1] - location) / scale, shape)


@inlined
def _smooth_quantile(level: float, location: float, scale: float, shapes: np.ndarray) -> float:
    """In steps."""
    location, shape = _settle(location, shapes)
    level *= _cdf((EDGES[-1] - location) / scale, shape)
    noise = _interpolate(math.log(level / (1 - level)), LOGITS, shape)
    return math.exp(location + scale * noise) * (J - 0.5)


@inlined
def _rough_quantile(level: float, histogram: np.ndarray) -> float:
    """In steps."""
    place = 0
    while place < BINS - 1 and level >= histogram[place]:
        level -= histogram[place]
        place += 1
    return (place + level / histogram[place]) * J / BINS


@inlined
def _settle(location: float, shapes: np.ndarray) -> tuple[float, np.ndarray]:
    """The prediction, kept on the face so that the face has some probability, and its noise's shape."""
    passed = 0
    for edge in CLASS_EDGES:
        if edge < location:
            passed += 1
    return min(location, 0.0), shapes[passed]


@inlined
def _cdf(noise: float, shape: np.ndarray) -> float:
    return 1 / (1 + math.exp(-_interpolate(noise, shape, LOGITS)))


@inlined
def _interpolate(value: float, knots: np.ndarray, values: np.ndarray) -> float:
    """Linearly, and beyond the knots along the outermost piece."""
    piece = 0
    for inner in range(1, len(knots) - 1):
        if knots[inner] < value:
            piece += 1
    slope = (values[piece + 1] - values[piece]) / (knots[piece + 1] - knots[piece])
    return values[piece] + slope * (value - knots[piece])
