"""What the notebooks share: a scratch folder to work in, the command line, and a way to draw graphs offline."""

import os
import subprocess
import sys
import tempfile

import matplotlib.pyplot as plt


def work_in_scratch_folder() -> None:
    """Keeps a notebook's files and traces away from yours."""
    folder = tempfile.mkdtemp(prefix="brakes-notebook-")
    os.environ["BRAKES_HOME"] = folder
    for name in ("BRAKES_DATABASE_URL", "BRAKES_LOOKUPS", "BRAKES_TRACES", "BRAKES_WEBHOOK_URL"):
        os.environ.pop(name, None)
    if os.environ.get("BRAKES_MODEL", "").startswith("openai:"):  # The notebooks spend nothing.
        del os.environ["BRAKES_MODEL"]
    os.chdir(folder)


def brakes(*arguments: str) -> None:
    """Runs the `brakes` command and shows what it prints. Unlike `!brakes`, it raises if the command fails."""
    print(subprocess.check_output([sys.executable, "-m", "brakes", *arguments], text=True, stderr=subprocess.STDOUT))


def draw(graph) -> None:
    """Nodes in a row, with skips above and returns below. LangGraph's own PNG is rendered by a web service."""
    drawable = graph.get_graph()
    names = list(drawable.nodes)
    _, axes = plt.subplots(figsize=(1.6 * len(names), 2.6))
    axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(-0.8, 0.9))
    axes.axis("off")
    boxes = {}
    for place, name in enumerate(names):
        colour = "#eeeeee" if name.startswith("__") else "#dbe7fb"
        box = {"boxstyle": "round,pad=0.5", "facecolor": colour, "edgecolor": "#55657e"}
        boxes[name] = axes.text(place, 0, name.strip("_"), ha="center", va="center", bbox=box).get_bbox_patch()
    for edge in drawable.edges:
        start, end = names.index(edge.source), names.index(edge.target)
        arrow = {"arrowstyle": "-|>", "color": "#55657e", "linestyle": "--" if edge.conditional else "-"}
        if start == end:
            points = (end + 0.1, -0.11), (start - 0.1, -0.11)
            arrow["connectionstyle"] = "arc3,rad=1.3"
        else:
            points = (end, 0), (start, 0)
            bend = 0 if end == start + 1 else -0.35 if end > start else -0.5
            arrow |= {"patchA": boxes[edge.source], "patchB": boxes[edge.target], "connectionstyle": f"arc3,rad={bend}"}
        axes.annotate("", *points, arrowprops=arrow)
    plt.show()
