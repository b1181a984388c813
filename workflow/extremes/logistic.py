"""The logistic model of extremes, and mixtures of it with several modes.

With S positive β-stable and Eⱼ standard exponential, Xⱼ = (S/Eⱼ)^β has unit Fréchet margins. A small β
is strong dependence. The mixture is the maximum of independent copies, each with its columns scaled
by weights that sum to one over the copies, so that its margins are the same.
"""

import math

import numpy as np
from scipy.special import gammaln, logsumexp

MODE_RATIO = 0.35


class Logistic:
    def __init__(self, d: int, dependence: float, modes: int = 1) -> None:
        self.d, self.beta, modes = d, dependence, min(modes, d)
        weights = MODE_RATIO ** ((np.arange(modes)[:, None] + np.arange(d)) % modes)
        self.weights = weights / weights.sum(axis=0)
        self._masses = (self.weights ** (1 / dependence)).sum(axis=1) ** dependence
        self.total_mass = float(self._masses.sum())

    def sample(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Rows on the standard Pareto scale, V = 1/(1 − F(X))."""
        beta, X = self.beta, np.zeros((n, self.d))
        for weights in self.weights:
            # Kanter's representation of the stable law, raised to the power β.
            angle = math.pi * (1 - rng.random(n))
            stable = np.sin(beta * angle) ** beta / np.sin(angle)
            stable *= (np.sin((1 - beta) * angle) / rng.standard_exponential(n)) ** (1 - beta)
            np.maximum(X, weights * stable[:, None] / rng.standard_exponential(X.shape) ** beta, out=X)
        return -1 / np.expm1(-1 / X)

    def directions(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Exact draws from the angular measure, the limit of the extremes' directions.

        A row is extreme through one column, whose E is then tilted to a Gamma(1 − β) law. The draw
        counts if that column is the largest.
        """
        kept, found = [], 0
        while found < n:
            size = min(int((n - found) * self.d / self.total_mass) + 16, 2**18)
            mode, face = np.divmod(
                rng.choice(self.weights.size, size, p=self.weights.ravel() / self.d), self.d
            )
            E = rng.standard_exponential((size, self.d))
            E[np.arange(size), face] = rng.standard_gamma(1 - self.beta, size)
            W = self.weights[mode] / np.maximum(E, 1e-300) ** self.beta
            kept.append(W[W.argmax(axis=1) == face])
            found += len(kept[-1])
        W = np.concatenate(kept)[:n]
        return np.asfortranarray(W / W.max(axis=1, keepdims=True))

    def density(self, directions: np.ndarray) -> np.ndarray:
        """The density of the angular measure's shares, against shares of the sphere's volume.

        One mode's exponent measure has density c·∏ xⱼ^(−1/β − 1) · (Σ xⱼ^(−1/β))^(β − d), where
        c = β^(1 − d)·Γ(d − β)/Γ(1 − β). On a face it is the density of directions.
        """
        d, beta, logs = self.d, self.beta, np.log(directions)
        constant = (1 - d) * math.log(beta) + gammaln(d - beta) - gammaln(1 - beta) - logs.sum(axis=1)
        total = np.zeros(len(logs))
        for weights in self.weights:
            powers = (np.log(weights) - logs) / beta
            log_density = constant + powers.sum(axis=1) + (beta - d) * logsumexp(powers, axis=1)
            # With many columns it overflows near a corner, where there is no volume to speak of.
            total += np.exp(np.minimum(log_density, 600))
        return total * d / self.total_mass
