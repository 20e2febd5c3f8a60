import pytest

from brakes import InputError, load_policy

CLEAN = """name: Prêt
facts:
  status:
    type: choice
    question: "What is the status?"
    choices: [employed, retired]
eligible_when: status == "employed"
"""
SAVED_AS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "fenced": f"\n```yaml\n{CLEAN}```\n",
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "separate accents": CLEAN.replace("ê", "e\u0302"),
    "curly quotes": CLEAN.replace('"What is the status?"', "“What is the status?”").replace("retired", "‘retired’"),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_policy_is_the_same_however_it_was_saved(save, content):
    assert load_policy(save("saved.yaml", content)).version == load_policy(save("clean.yaml", CLEAN)).version


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "not plain UTF-8"),
        (CLEAN.replace("    type", "\ttype"), "p.yaml:4: .*indent with spaces"),
        (f"\n```\n{CLEAN}oops: 1\n```", "p.yaml:10: oops"),
        ("Applicants must be over 21.", "is prose"),
        (CLEAN + "<<: {}", "cannot merge"),
    ],
)
def test_a_policy_that_cannot_be_read_names_the_cause(save, content, cause):
    with pytest.raises(InputError, match=cause):
        load_policy(save("p.yaml", content))
