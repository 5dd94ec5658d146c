import numpy as np

from datagen import benchmark
from datagen.settings import Settings


def test_only_photos_that_differ_are_counted():
    lit = np.full((4, 4, 3), 0.4)
    frame = {"sky": lit, "sun0": lit, "sun1": lit * 1.01, "sun2": lit * 0.5}
    lights = [(0, 0.8, 1), (0, 0.3, 1), (1, 0.8, 1), (2, 0.8, 1), (0, 0.8, 0.5), (0, 0.8, 0)]
    assert benchmark.distinct(frame, lights) == [(0, 0.8, 1), (2, 0.8, 1), (0, 0.8, 0)]


def test_the_benchmark_counts_pairs_for_each_way():
    counts = [len(tally.noise) for tally in benchmark.measure(Settings(size=16, samples=1), 1).values()]
    assert counts[:2] == [1, 1]
    assert 1 <= counts[2] <= 2 < counts[4] <= benchmark.DRAWS
