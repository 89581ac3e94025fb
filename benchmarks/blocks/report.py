"""The evaluations that each solver needs on the sums of blocks."""

import pandas as pd
import seaborn as sns

from benchmarks.blocks.problems import BUDGET, RESULTS
from compendium import style

runs = pd.concat([pd.read_csv(RESULTS / f"{name}.csv") for name in ("ours", "peers")])
medians = runs.pivot_table("evaluations", ["problem", "noise"], "method", "median")
medians.to_csv(RESULTS / "summary.csv", float_format="%.6g")

style.apply()
shown = runs.assign(
    method=runs.method.map(style.LABELS),
    evaluations=runs.evaluations.clip(upper=BUDGET),
    noise=runs.noise.map(lambda sd: f"Noise of {sd:g}, to 1e-3" if sd else "Exact, to 1e-8"),
).reset_index()
looks = {"hue": "method", "palette": style.PALETTE, "jitter": False, "dodge": True, "alpha": 0.7}
grid = sns.catplot(shown, x="evaluations", y="problem", col="noise", height=3, aspect=1.4, **looks)
grid.set(xscale="log").set_titles("{col_name}").refline(x=BUDGET, color=style.GREY)
grid.set_axis_labels("Evaluations (runs on the line failed)", "").legend.set_title(None)
grid.savefig(RESULTS / "evaluations.png", metadata={"Software": None})
