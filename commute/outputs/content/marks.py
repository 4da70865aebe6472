"""Maps of densities, flows, centres and stations. Sizes are in pixels, at 96 to the inch."""

from typing import NamedTuple

import numpy as np

from commute.outputs.content import scales
from commute.outputs.content.scales import Key, Legend
from commute.outputs.content.sheet import Sheet
from commute.outputs.content.story import Story, Zoning
from commute.support.arrays import Floats
from commute.wording.words import count, share

HOURS = tuple(f"{hour:02}" for hour in range(24))
# The layers of the grid that each map of densities can show, the first being its own.
DENSITIES = {
    "home_heat": ("home",),
    "work_heat": ("work", "jobs"),
    "rail": ("unserved",),
    "peak_heat": ("peak",),
    "day_heat": HOURS,
}
# The most flows to draw and the width of the largest, among few zones and among many.
BOLD_FLOWS, FINE_FLOWS = (60, 15), (1500, 8)
LARGEST_CENTRE_PX = 30
CENTRE_COLOURS = {"residential": scales.HOME_COLOUR, "employment": scales.WORK_COLOUR}


class Density(NamedTuple):
    """A map of grid cells. A cell's colour is `DENSITY_COLOURS[digitize(per_km2, breaks)]`.

    `layers` are those that hold any cell. With none, `note` says why.
    """

    layers: list[str]
    breaks: list[float]
    legend: Legend
    note: str


class Marks(NamedTuple):
    """Flows or centres, the largest first, each with its width or radius."""

    sheet: Sheet
    sizes_px: Floats
    legend: Legend


def density(story: Story, name: str) -> Density:
    """Give a map of `DENSITIES`. The maps that count the same people share one scale."""
    say, grid, windows = story.say, story.published.grid, story.settings["windows"]
    is_timed = name in ("peak_heat", "day_heat")
    held = set(grid["layer"].unique())
    layers = [layer for layer in DENSITIES[name] if layer in held]
    alike = [*HOURS, "peak"] if is_timed and story.is_weighted else ["home", "work"]
    scaled = grid[grid["layer"].isin(alike)]
    breaks = scales.density_breaks(*(scaled[c].to_numpy(float) for c in ("per_km2", "people")))
    starts = ["", *map(say.short, breaks)]
    keys = [Key(*pair) for pair in zip(starts, scales.DENSITY_COLOURS, strict=True)]
    day = windows["peak_date"] or say("map.mean_day")
    notes = [say(f"map_note.{name}", peak=windows["peak"].replace("-", "–"), day=day)]
    if story.is_weighted:
        notes.append(say("map.unweighted" if is_timed else "map.weighted"))
    if not layers:
        why = "needs_records" if is_timed and "records" not in story.summary else "too_few"
        notes = [say(f"map.{why}", **story.limits())]
    if name == "rail" and (stations := story.published.stations) is not None:
        keys += [station_key(story, planned) for planned in sorted(set(stations["planned"]))]
    return Density(
        layers, breaks, Legend(say("map.density"), keys, is_ramp=True), say.joined(notes)
    )


def station_key(story: Story, planned: bool) -> Key:
    """Give the mark of a station that is open, or planned."""
    text = story.say("map.planned_station" if planned else "map.station")
    return Key(text, scales.RAIL_COLOUR, "ring" if planned else "disc", 9)


def flows(story: Story, zoning: Zoning) -> Marks:
    """Give the largest flows between the zones of a level. Equal flows are all in, or all out."""
    say, every = zoning.say, zoning.flows
    most, widest_px = BOLD_FLOWS if zoning.has_few else FINE_FLOWS
    sizes = every.table[every.leading("commuters")].to_numpy(float)
    drawn = sizes[sizes > (sizes[most] if len(sizes) > most else 0)]
    notes, keys, largest = [], [], drawn.max(initial=1)
    if len(drawn):
        keys = [
            Key(say.short(size), scales.FLOW_COLOUR, "line", max(1, widest_px * size / largest))
            for size in scales.round_sizes(largest, story.min_count)
        ]
    else:
        notes.append(say("map.equal_flows" if len(sizes) else "map.no_flows", **story.limits()))
    if 0 < len(drawn) < len(sizes):
        part = share(drawn.sum() / sizes.sum())
        notes.append(say("map.largest_flows", n=count(len(drawn)), share=part))
    if zoning is story.districts and (pooled := story.summary["privacy"]["pooled_share"]):
        notes.append(say("ledger.pooled_share", share=share(pooled)))
    legend = Legend(say("column.commuters") if keys else "", keys, say.joined(notes))
    widths = np.maximum(1, widest_px * drawn / largest)
    return Marks(every.of_rows(np.arange(len(drawn))), widths, legend)


def centres(story: Story) -> Marks:
    """Give the centres. A residential one is the left half of a disc, and the others the right."""
    say, people = story.say, story.centres["people"].values
    largest = people.max(initial=story.min_count)

    def radius_px(size: Floats | float) -> Floats:
        return np.asarray(np.maximum(4, LARGEST_CENTRE_PX * np.sqrt(size / largest)))

    keys = [
        Key(say(f"map.{kind}"), colour, shape, 18)
        for (kind, colour), shape in zip(CENTRE_COLOURS.items(), ("left", "right"), strict=True)
    ] + [
        Key(say.people(size), "#7c8591", "right", 2 * float(radius_px(size)))
        for size in scales.round_sizes(largest, story.min_count)
    ]
    return Marks(story.centres, radius_px(people), Legend("", keys))
