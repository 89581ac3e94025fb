"""The one figure style. A method has the same name and colour in every figure."""

import seaborn as sns

BLUE, ORANGE, GREEN, RED, PURPLE, BROWN, PINK, GREY, YELLOW, SKY = sns.color_palette(
    "colorblind"
).as_hex()

METHODS = {
    "auto": ("evostructure auto", RED),
    "analyze_samples": ("evostructure analyze_samples", RED),
    # Cox
    "schema_search": ("Schema Search", BLUE),
    "schema_grammar": ("Schema Grammar", BLUE),
    "ltga": ("LTGA", ORANGE),
    "hybrid_ga": ("Hybrid GA", GREEN),
    "uniform_crossover": ("Uniform crossover", GREEN),
    # Oliwa
    "sailega": ("SAILEGA", BLUE),
    "sa_linc_r": ("SA-LINC-R", BLUE),
    "neural_network": ("Neural network", BLUE),
    "linear_svr": ("Linear SVR", ORANGE),
    "relieff": ("ReliefF", GREEN),
    # Peers
    "gomea": ("gomea", PURPLE),
    "pycma": ("pycma", PURPLE),
    "differential_evolution": ("SciPy differential evolution", GREY),
    "bfgs": ("SciPy BFGS", GREEN),
}
LABELS = {method: label for method, (label, _) in METHODS.items()}
# By key and by label, so that either can be seaborn's `hue`.
PALETTE = {name: colour for key, (label, colour) in METHODS.items() for name in (key, label)}
# Published values are hollow diamonds: `ax.plot(x, y, color=..., **PUBLISHED)`.
PUBLISHED = {"marker": "D", "markerfacecolor": "none", "markersize": 7, "linestyle": "none"}

PROBLEMS = {"trap": "Trap", "hiff": "HIFF", "spin_glass": "Spin glass", "nk": "NK landscape"}


def apply() -> None:
    settings = {
        "figure.constrained_layout.use": True,
        "figure.dpi": 100,
        "savefig.dpi": 130,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.color": "0.92",
        "legend.frameon": False,
    }
    sns.set_theme("notebook", "whitegrid", "colorblind", "DejaVu Sans", 0.9, rc=settings)
