"""Plot Table 1: what an ensemble gains over one member, here and in Kuncoro et al. (2016).

python benchmarks/ensemble_plot.py output/ewt docs/images/ensemble-size.svg
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from matplotlib import rc_context
from matplotlib.figure import Figure

PAPER_SIZES = [1, 5, 10, 15, 20]
PAPER = {
    "uas": [93.10, 93.91, 94.34, 94.40, 94.51],
    "las": [90.90, 91.94, 92.47, 92.57, 92.70],
    "uem": [47.60, 50.12, 52.07, 51.86, 52.44],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="an experiment, after its ensemble step")
    parser.add_argument("output", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    sizes = json.loads((arguments.folder / "scores" / "ensemble.json").read_bytes())["sizes"]
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    for axes, (metric, published) in zip(figure.subplots(1, 3), PAPER.items(), strict=True):
        ours = [fmean(run["no_punct"][metric] for run in runs) for runs in sizes.values()]
        axes.plot([*map(int, sizes)], [v - ours[0] for v in ours], "o-", label="here")
        axes.plot(PAPER_SIZES, [v - published[0] for v in published], "s--", label="paper")
        axes.set(xlabel="members", ylabel=f"{metric.upper()} gain", xticks=PAPER_SIZES)
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        figure.savefig(arguments.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
