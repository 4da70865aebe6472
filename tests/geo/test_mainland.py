import pytest

from commute.geo.mainland import in_mainland_china

MAINLAND = {
    "Hangzhou": (120.16, 30.25), "Shenzhen": (114.06, 22.54), "Zhuhai": (113.57, 22.27),
    "Xiamen": (118.09, 24.48), "Sanya": (109.51, 18.25), "Zhoushan": (122.21, 29.99),
    "Kashgar": (75.99, 39.47), "Lhasa": (91.12, 29.65), "Dandong": (124.38, 40.13),
    "Heihe": (127.49, 50.24), "Manzhouli": (117.43, 49.59), "Ruili": (97.85, 24.01),
}  # fmt: skip
ELSEWHERE = {
    "Hong Kong": (114.17, 22.30), "Sheung Shui": (114.13, 22.50), "Macau": (113.54, 22.20),
    "Taipei": (121.56, 25.04), "Kinmen": (118.32, 24.43), "Seoul": (126.98, 37.57),
    "Pyongyang": (125.75, 39.03), "Hanoi": (105.85, 21.03), "Kathmandu": (85.32, 27.71),
    "Delhi": (77.21, 28.61), "Almaty": (76.89, 43.24), "Ulaanbaatar": (106.92, 47.92),
    "Vladivostok": (131.89, 43.12), "Blagoveshchensk": (127.54, 50.28), "Naha": (127.68, 26.21),
}  # fmt: skip


@pytest.mark.parametrize("city", [*MAINLAND, *ELSEWHERE])
def test_cities(city):
    assert in_mainland_china(*(MAINLAND | ELSEWHERE)[city]) == (city in MAINLAND)
