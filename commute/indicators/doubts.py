"""What in the measured figures should make a reader doubt them."""

from collections.abc import Iterator

import pandas as pd

from commute.errors import Doubt

MUCH_OUTSIDE = 0.1  # of people, who have neither anchor in a zone


def doubts_about(
    districts: pd.DataFrame, share_outside: float, *, is_grid: bool, flags_differ: bool
) -> Iterator[Doubt]:
    """Give the doubts. `share_outside` is that of people with neither anchor in a zone."""
    if share_outside >= MUCH_OUTSIDE:
        yield _sparse_cells() if is_grid else _beyond_districts()
    if flags_differ:
        yield Doubt(
            "The clusters give some districts another flag than a direct count of people does. "
            "Compare ratio with ratio_direct, and use method: improved for planning.",
            "按聚类得到的部分区域的平衡判断与直接计数不一致。请对照 ratio 与 ratio_direct；"
            "用于规划时请使用 method: improved。",
        )
    if "sampling_rate" not in districts:
        return
    if (districts["sampling_rate"] > 1).any():
        yield Doubt(
            "Some districts have more phones than census residents. Check that the census "
            "counts single people, not thousands, and has the same borders.",
            "部分区域的手机用户数多于普查人口。请确认普查表以“人”为单位，且边界与本研究一致。",
        )
    if (districts["sampling_rate"] == 0).any():
        yield Doubt(
            "In some districts no phone has its home, so their census residents are missing "
            "from the expanded counts.",
            "部分区域没有识别到居住用户，这些区域的普查人口未计入扩样结果。",
        )


def _sparse_cells() -> Doubt:
    return Doubt(
        "Over a tenth of the people live and work in cells too sparse to draw, and count as "
        "outside. A larger districts.grid_m takes them in.",
        "超过一成的人居住和工作在人数过少而未绘出的网格中，计为“区外”。"
        "增大 districts.grid_m 可将其纳入。",
    )


def _beyond_districts() -> Doubt:
    return Doubt(
        "Over a tenth of the people neither live nor work in any district. They are in no "
        "district's ratio, but their commutes are in the city's distances.",
        "超过一成的人既不在任何区域内居住，也不在其中工作。"
        "他们不计入各区的职住比，但其通勤计入全市的通勤距离。",
    )
