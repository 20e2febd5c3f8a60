import subprocess
import sys

import pytest

from tests.agents import POLICY, review

CASE = {"id": "<a1>", "fields": {"age": 19}}
WAYS = {
    "graph": "from brakes.graph import graph; decision = graph.invoke({'policy': POLICY, 'case': CASE})['decision']",
    "batch": "from brakes import Policy; from brakes.batch import review_cases\n"
    "[decision] = review_cases(Policy(**POLICY), [CASE])",
    "trace": "from brakes.traces import load_run; decision = load_run('last').decision",
    "json": "from brakes import Decision; decision = Decision.model_validate_json(input())",
}


@pytest.mark.parametrize("way", WAYS)
def test_a_decision_is_shown_as_html_however_a_new_kernel_came_by_it(way):
    script = f"POLICY, CASE = {POLICY}, {CASE}\n{WAYS[way]}\nprint(decision._repr_html_())"
    html = subprocess.check_output([sys.executable, "-c", script], input=review(CASE).model_dump_json(), text=True)
    assert "&lt;a1&gt;" in html
    assert "ineligible" in html.lower()
