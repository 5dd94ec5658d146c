"""The kinds of street. A pair of numbers is a range that each street draws from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class District:
    name: str
    lanes: tuple[int, int]
    pavement: tuple[float, float]  # width in metres
    frontages: tuple[str, ...]  # what may line a side
    storeys: tuple[int, int]
    traffic: float  # moving vehicles in 100 m of lane
    people: float  # in 100 m of one side
    asphalt: float = 1  # the chance of asphalt rather than paving,
    parking: float = 0  # of parked cars along a side,
    trees: float = 0  # of a row of trees,
    shops: float = 0  # of a shop in a building,
    driving: float = 0.5  # and of a view from a car rather than on foot
    length: float = 150


DISTRICTS = (
    District("avenue", (2, 4), (2.5, 6), ("terrace",) * 5 + ("woods",), (3, 7), 2.5, 10, 0.9, 0.6, 0.6, 0.7),
    District("lane", (1, 1), (0.4, 1.5), ("terrace",) * 5 + ("gardens",), (1, 3), 0.5, 2.5, 0.3, 0.2, 0.1, 0.15, 0.3),
    District("suburb", (1, 2), (0.8, 2.5), ("gardens",) * 3 + ("woods",), (1, 3), 0.7, 1.5, 0.85, 0.5, 0.45, 0, 0.7),
    District("highway", (2, 5), (0, 0), ("woods", "woods", "fields"), (1, 2), 1.6, 0, driving=1, length=320),
    District("square", (3, 7), (2, 5), ("terrace", "halls", "halls"), (2, 5), 0, 20, 0, 0.1, 0.6, 0.5, 0, length=70),
)
