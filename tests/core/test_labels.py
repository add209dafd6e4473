import numpy as np
from sklearn.kernel_ridge import KernelRidge

from crosslex.topics.labels import RIDGE, VECTOR_SHARE, learn_labels
from crosslex.topics.space import unit_rows


def test_the_chances_of_labels_are_those_of_kernel_ridge_regression():
    random = np.random.default_rng(0)
    bags, vectors = (unit_rows(random.standard_normal((90, width), np.float32)) for width in (200, 8))
    # Columns go from the commonest label to the rarest, as the model orders them.
    has = random.random((60, 3)) < [0.8, 0.5, 0.2]
    labels = [tuple("abc"[column] for column in row.nonzero()[0]) for row in has] + [()] * 30
    cosines = bags @ bags.T
    model, coefficients = learn_labels(cosines, vectors, labels, random)
    profiles = np.column_stack([np.zeros(90), cosines @ coefficients])

    labelled = has.any(axis=1).nonzero()[0]
    kernel = ((1 - VECTOR_SHARE) * cosines + VECTOR_SHARE * vectors @ vectors.T)[:, labelled]
    rates = has[labelled].mean(axis=0)
    reference = KernelRidge(alpha=RIDGE, kernel="precomputed").fit(kernel[labelled], has[labelled] - rates)
    expected = (rates + reference.predict(kernel)).clip(0, 1) ** 2
    np.testing.assert_allclose(model.chances(vectors, profiles), expected, atol=1e-3)
