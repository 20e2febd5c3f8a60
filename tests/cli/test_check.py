import json
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).parents[2]
POLICY = """\
name: p
facts:
  age: {type: integer, question: "?", max: 120}
  tenure: {type: choice, choices: [owner, tenant], question: "?"}
  pets: {type: list, question: "?", of: {legs: {type: integer, question: "?"}}}
values:
  award: age * 10
criteria:
  old: age >= 65
  housed: tenure == "owner"
  walks: any(p.legs > 2 for p in pets)
examples:
  pensioner:
    fields: {age: 70, tenure: owner, pets: [{legs: 4}]}
    expected: eligible
    values: {award: 700}
"""


@pytest.mark.parametrize(
    ("old", "new", "code", "said"),
    [
        ("", "", 0, "1 of 1 example passed; 0 errors, 0 warnings."),
        ("age: 70", "age: 60", 1, "p.yaml:13: error: examples.pensioner: expected eligible, but it is ineligible. Age"),
        ("700", "7", 1, "expected award to be 7, but it is 700"),
        ("age: 70", "aeg: 70", 1, "fields: 'aeg' is not a fact; did you mean 'age'?"),
        ("age >= 65", "age >= 65 and age < 18", 1, "p.yaml:9: error: criteria.old: it can never be met"),
        ("age >= 65", "age >= 650", 1, "criteria.old: it can never be met"),
        ('== "owner"', 'not in ["owner", "tenant"]', 1, "criteria.housed: it can never be met"),
        ("p.legs > 2", "p.legs > 2 and p.legs < 3", 1, "criteria.walks: it can never be met"),
        ('tenure == "owner"', "age < 30", 1, "no case can be eligible"),
        ('tenure == "owner"', "age > 30", 0, "p.yaml:4: warning: facts.tenure: nothing uses it"),
        ("examples:", "eligible_when: old and walks\nexamples:", 0, "criteria.housed: it has no effect on the outcome"),
        ("age * 10", "aeg * 10", 2, "p.yaml:7: values.award: unknown name 'aeg'"),
    ],
)
def test_check_reports_each_fault_with_its_line(brakes, old, new, code, said):
    Path("p.yaml").write_text(POLICY.replace(old, new))
    result = brakes("check", "p.yaml")
    assert (result.exit_code, said in result.output) == (code, True), result.output


@pytest.mark.parametrize("path", sorted(ROOT.glob("brakes/samples/*/policy.yaml")), ids=lambda path: path.parent.name)
def test_each_bundled_policy_passes_the_check_and_fits_the_published_schema(brakes, path):
    schema = json.loads(brakes("check", "--schema").stdout)
    assert schema == json.loads((ROOT / "docs/policy.schema.json").read_text()), "write it anew with --schema"
    assert brakes("check", str(path)).output.endswith("0 errors, 0 warnings.\n")
    content = json.loads(json.dumps(yaml.load(path.read_text(), EditorLoader)))
    jsonschema.validate(content, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(content | {"critera": {}}, schema)


class EditorLoader(yaml.SafeLoader):
    """Editors follow YAML 1.2, which has no dates."""


EditorLoader.add_constructor("tag:yaml.org,2002:timestamp", yaml.SafeLoader.construct_yaml_str)
