"""The manual's links lead somewhere, and what it quotes from the product is really there."""

import ast
import re
import tomllib
import typing
from pathlib import Path
from urllib.parse import unquote

import pytest
from pydantic import BaseModel

import commute
from commute.config.model import Config

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[bs]*/README.md")])


def prose(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.sub(r"^```.*?^```", "", text, flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them: small letters, no punctuation, and a hyphen for each space."""
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = unquote(link).partition("#")
        yield link, (page.parent / path).resolve() if path else page, anchor


def column(page, number):
    """The cells of one column of all the page's tables, without the headings."""
    text = re.sub(r"^\|.*\n\|-.*", "", prose(page), flags=re.MULTILINE)
    rows = [line.split("|")[1:-1] for line in text.splitlines() if line.startswith("|")]
    return [row[number].strip() for row in rows if len(row) > number]


def wording(language):
    files = (ROOT / "commute" / "wording" / language).glob("*.toml")
    return "\n".join(str(tomllib.loads(path.read_text(encoding="utf-8"))) for path in files)


def keys(model):
    for name, field in model.model_fields.items():
        yield (field.alias or name,)
        for kind in typing.get_args(field.annotation) or (field.annotation,):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from ((name, *key) for key in keys(kind))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {target for _, target, _ in links(ROOT / "README.md")}
    assert {page.resolve() for page in ROOT.glob("docs/*.md")} - linked == set()


def test_the_reference_has_every_config_key_and_no_other():
    """A row names a key in full. It may list the keys under it, such as those of `columns`."""
    rows = re.findall(r"^\| (`.+?) \|(.*)", prose("docs/config.md"), flags=re.MULTILINE)
    named = {
        tuple(key.split(".")): re.findall(r"`(\w+)`", rest)
        for first, rest in rows
        for key in re.findall(r"`([a-z_.]+)`", first)
    }
    listed = {(*key, word) for key, words in named.items() for word in words}
    sections = {key[:end] for key in named for end in range(1, len(key) + 1)}
    real = {key for key in keys(Config) if key[0] not in ("levels", "areas") or len(key) == 1}
    assert real - sections - listed == set()
    assert set(named) - real == set()


def test_the_api_page_has_every_public_name():
    assert set(re.findall(r"commute\.(\w+)", prose("docs/api.md"))) == set(commute.__all__)


def test_troubleshooting_quotes_real_messages_and_doubts():
    trees = (ast.parse(path.read_bytes()) for path in (ROOT / "commute").rglob("*.py"))
    strings = (n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant))
    said = "\n".join(map(str, strings)) + wording("en")
    quotes = re.findall(r'"(.+?)"', " ".join(column("docs/troubleshooting.md", 0)))
    assert quotes
    assert [each for each in quotes if any(part not in said for part in each.split("…"))] == []
    doubts = [cell for cell in column("docs/troubleshooting.md", 1) if cell.startswith("`")]
    assert [key for key in re.findall(r"\w+", " ".join(doubts)) if f"'{key}': {{" not in said] == []


def test_the_glossary_has_the_chinese_terms_of_the_report():
    terms = re.findall(r"[一-鿿]+", " ".join(column("docs/glossary.md", 1)))
    said = wording("zh")
    assert terms
    assert [term for term in terms if term not in said] == []
