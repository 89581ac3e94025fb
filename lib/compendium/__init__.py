"""What the notebooks share: running, parallel trials, the figure style and the scorecard."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
