"""What `dvc plots` draws: Vega-Lite templates in which each commit has a dash or a panel."""

import json
from pathlib import Path
from typing import Any

from compendium import ROOT

FOLDER = ROOT / ".dvc" / "plots"
SIZE = {"width": 220, "height": 200}


def _axis(field: str, title: str, scale: str = "linear") -> dict:
    scaled = {"type": scale, "zero": False, "nice": False, "padding": 8}
    return {"field": field, "title": title, "type": "quantitative", "scale": scaled}


def _curves(x: dict, y: dict, colour: str, panel: str = "") -> dict:
    encoding = {"x": x, "y": y, "color": {"field": colour}, "strokeDash": {"field": "rev"}}
    chart = {"mark": {"type": "line", "point": True, "tooltip": True}, "encoding": encoding}
    if panel:
        encoding["column"] = {"field": panel}
        chart["resolve"] = {"scale": {"x": "independent"}}
    return chart


OUTCOMES = {
    "mark": {"type": "bar", "tooltip": True},
    "encoding": {
        "x": {"field": "claim", "aggregate": "count", "title": "Conclusions"},
        "y": {"field": "experiment", "sort": None},
        "color": {"field": "outcome"},
        "column": {"field": "rev"},
    },
}
# Each chart's table under data/, and its template.
CHARTS = {
    "scorecard": ("conclusions", OUTCOMES),
    "cox_scaling": (
        "reproduced/cox_table_5_2",
        _curves(
            _axis("n", "Bits", "log"),
            _axis("mean_evaluations", "Mean evaluations", "log"),
            "method",
            "problem",
        ),
    ),
    "cox_pmic": (
        "reproduced/cox_figure_6_2",
        _curves(_axis("k", "Neighbours of each bit"), _axis("mean_pmic", "PMIC"), "model"),
    ),
    "oliwa_linkage": (
        "reproduced/oliwa_tables_8_6_to_8_20",
        _curves(
            _axis("generation", "Generation"), _axis("f_measure", "F-measure"), "configuration"
        ),
    ),
}


def plots() -> list[dict[str, Any]]:
    """The `plots` section of dvc.yaml."""
    return [
        {
            name: {
                "template": name,
                "x": chart["encoding"]["x"]["field"],
                "y": {f"data/{table}.csv": chart["encoding"]["y"]["field"]},
            }
        }
        for name, (table, chart) in CHARTS.items()
    ]


def templates() -> dict[Path, str]:
    """The text that each template's file should have."""
    common = {
        "$schema": "https://vega.github.io/schema/vega-lite/v5.json",
        "title": "<DVC_METRIC_TITLE>",
        "data": {"values": "<DVC_METRIC_DATA>"},
    }
    return {
        FOLDER / f"{name}.json": json.dumps(common | SIZE | chart, indent=2) + "\n"
        for name, (_, chart) in CHARTS.items()
    }
