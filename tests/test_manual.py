"""The manual's links work, it lists the whole API, and the README shows real output."""

import importlib
import re
from pathlib import Path

import pytest

import pqlattice as pq

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", text_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```", "", text_of(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)
    assert page.name == "README.md" or f"(docs/{page.name})" in text_of(PAGES[0])


@pytest.mark.parametrize("suffix", ["", ".estimators", ".explore", ".tls", ".papers"])
def test_the_api_page_has_every_public_name(suffix):
    section = (
        text_of(ROOT / "docs" / "api.md").split(f"## `pqlattice{suffix}`")[1].split("\n## ")[0]
    )
    public = set(importlib.import_module(f"pqlattice{suffix}").__all__) - {"estimators", "explore"}
    assert public <= set(re.findall(r"`(\w+)`", section))


def test_the_readme_shows_what_the_command_prints():
    shown = text_of(PAGES[0]).split("```text\n")[1].split("```")[0]
    assert set(shown.splitlines()) <= set(str(pq.analyze("newhope")).splitlines())
