"""Writes results into a directory, in each of their forms."""

from __future__ import annotations

from pathlib import Path

from chart import svg
from results import Results
from tables import markdown


def publish(results: Results, directory: Path) -> str:
    """Returns the tables."""
    tables = markdown(results)
    results.save(directory / "results.json")
    (directory / "tables.md").write_text(tables, encoding="utf-8")
    (directory / "chart.svg").write_text(svg(results), encoding="utf-8")
    return tables
