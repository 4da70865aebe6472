"""Match the names or codes in a table to zones, however the table spells them."""

import polars as pl

from commute.geo.zones import Zones

TOTAL = (
    r"(?:grand|sub)?total|sum|bothsexes|合计|总计|小计|总数|全部|全市|全区|全县|全省"
    r"|all(?:categories.*|modes|ages|people|persons|origins|destinations|areas|zones)?"
)

# What may stand beside a name or a code: "Kent, England", "其中：上城区", "杭州市上城区",
# "上城区 Shangcheng", "0500000US06001".
_BETWEEN = r"[,:;()\[\]#*]|US(\d)|(\p{Han}{2}[省市])|(\p{Han})\s*([A-Za-z\d])"


def match(texts: pl.Series, zones: Zones) -> pl.DataFrame:
    """Give `text`, its `zone` (a row of `zones`) and `slack`, which is 0 for a key as it is spelt.

    A text takes the zone that it fits most strictly. What fits two zones equally fits none.
    """
    table = pl.DataFrame({column: zones.table[column].tolist() for column in ("district", "label")})
    texts = texts.drop_nulls().unique()
    own = pl.col("text")
    pieces = own.str.normalize("NFKC").str.replace_all(_BETWEEN, "${2}${3}\n${1}${4}")
    whole = pl.DataFrame({"text": texts}).with_columns(part=own)
    parts = whole.with_columns(part=pieces.str.split("\n")).explode("part")
    steps = [(_exact, whole), (loose, whole), (loose, parts), (_bare, whole), (_bare, parts)]
    found = pl.concat(
        names.select("text", spelt=spell(pl.col("part")))
        .join(table.select(spelt=spell(pl.col(column))).with_row_index("zone"), on="spelt")
        .select("text", "zone", slack=pl.lit(2 * step + by_label))
        for step, (spell, names) in enumerate(steps)
        for by_label, column in enumerate(table.columns)
    )
    best = found.filter(pl.col("slack") == pl.col("slack").min().over("text")).unique()
    return best.filter(own.is_unique())


def strictest(matches: pl.DataFrame) -> pl.DataFrame:
    """Keep each zone's closest spellings, so that 青石市 is not taken for 青石区 beside it."""
    step = pl.max_horizontal(pl.col("slack") // 2, 1)  # case and spaces do not make another name
    return matches.filter(step == step.min().over("zone"))


def totals_in(column: pl.Series) -> pl.Series:
    """Flag the cells that say "Total" or the like."""
    words = column.unique() if column.dtype == pl.String else column.clear()
    said = pl.select(loose(pl.lit(words.cast(pl.String))).str.contains(f"^({TOTAL})$")).to_series()
    return column.is_in(words.filter(said).implode()).fill_null(False)


def _exact(name: pl.Expr) -> pl.Expr:
    return name.str.strip_suffix(" (district)")  # which the key of a zone called `other` gains


def loose(name: pl.Expr) -> pl.Expr:
    """Ignore case, width and spaces, and what a spreadsheet does to a code."""
    name = name.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s", "")
    return name.str.replace(r"^0*(\d+)(\.0+)?$", "$1")


def _bare(name: pl.Expr) -> pl.Expr:
    """Ignore the kind of place, and the zeros that fill a Chinese code up to twelve digits."""
    kinds = "区|县|市|街道|街道办事处|镇|乡|district|county"
    return loose(name).str.replace(rf"^(..+?)(?:{kinds})$|^(\d{{6}}|\d{{9}}?)(?:000)+$", "${1}${2}")
