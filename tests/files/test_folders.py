from pathlib import Path

import pytest

from brakes import InputError


def test_a_folder_that_could_be_one_person_or_several_is_refused_until_it_is_stated(read, save):
    for name in ("all/letters/ann.txt", "all/letters/bob.txt", "all/more/a.txt", "all/more/b.txt", "all/cy/a.txt"):
        save(name, "Text")
    for paths in (["all/letters"], ["all/cy", "all/letters"]):
        with pytest.raises(InputError, match=r"letters: its 2 files \(ann.txt, bob.txt\).*case.json.*letters.\*"):
            read(*paths)
    assert list(read("all").texts) == list(read(*sorted(Path("all").iterdir())).texts) == ["cy", "letters", "more"]
    assert list(read("all/letters/ann.txt", "all/letters/bob.txt", "all/cy").texts) == ["ann", "bob", "cy"]
    save("all/letters/case.json", "{}")
    assert read("all/letters").texts == {"letters": {"ann.txt": "Text", "bob.txt": "Text"}}


def test_people_one_level_further_down_are_not_merged(read, save):
    for name in ("all/2026/ann/a.txt", "all/2026/bob/a.txt"):
        save(name, "Text")
    [refusal] = read("all").bad
    assert "its folders (ann, bob) could be one person's or several" in refusal
    save("all/2026/case.json", "{}")
    assert list(read("all").texts["2026"]) == ["ann/a.txt", "bob/a.txt"]
