"""Who gets in, what a request may bring, and what is left on disk."""

import csv
import io
import json
import os
import re
import stat

import openpyxl
import pytest
from click.testing import CliRunner

from brakes import desk
from brakes.cli import main
from brakes.desk import uploads
from brakes.storage.database import home
from tests.agents import POLICY
from tests.desk.conftest import Visitor, as_sent
from tests.desk.helpers import PAYSLIP, TABLE, reader


@pytest.fixture(autouse=True)
def billing(server):
    return server(reader)


def test_every_page_file_and_action_needs_a_sign_in(dana):
    dana.upload({"people.csv": TABLE})
    stranger = dana.app.test_client()
    for rule in dana.app.url_map.iter_rules():
        path = re.sub(r"<.*?>", "1", re.sub(r"<any.*?>", "csv", rule.rule))
        for method in rule.methods - {"OPTIONS"}:
            response = stranger.open(path, method=method)
            assert response.status_code in ((401,) if rule.endpoint != "sign_in" else (401, 405)), path
            assert b"Ann" not in response.data


def test_a_colleague_is_named_cannot_invite_and_is_out_once_revoked(each_database, open_desk):
    dana = open_desk().upload({"people.csv": TABLE})
    [link] = dana.open("/people").send("[name=name]", name="Eli Roth").texts("#link")
    eli = Visitor(dana.app, "Other").open(link).open_case("ann").answer("annual_income", value="1")
    assert [each.by for each in desk.history("ann")] == ["Eli Roth"]
    assert eli.open("/people").response.status_code == 403
    assert "has a link already" in dana.send("[name=name]", name="eli roth").text
    button = dana.page.css_first('[aria-label="Revoke Eli Roth"]')
    dana.send("[name=revoke]", revoke=button.attributes["value"])
    assert eli.open("/").response.status_code == eli.open(link).response.status_code == 401


def test_a_link_and_a_case_are_for_one_policy_only(dana, open_desk, tmp_path):
    dana.upload({"people.csv": TABLE})
    (tmp_path / "policy.yaml").write_text(json.dumps(POLICY | {"name": "other"}))
    other = open_desk()
    assert other.open("/cases/1").response.status_code == 404
    assert other.open(dana.link).response.status_code == 401


def test_another_host_or_site_is_refused(dana):
    dana.upload({"people.csv": TABLE}).open_case("ann")
    for path in ("/", dana.link):
        assert dana.client.get(path, headers={"Host": "desk.invalid"}).status_code == 400
    assert dana.answer("annual_income", value="1", csrf_token="").response.status_code == 403
    dana.open_case("ann").client.environ_base["HTTP_ORIGIN"] = "http://localhost:9"
    assert dana.answer("annual_income", value="1").response.status_code == 403
    assert desk.history("ann") == []


def test_behind_a_proxy_links_have_its_address_and_the_cookie_needs_tls(open_desk):
    dana = open_desk("https://desk.invalid")
    cookie = dana.app.test_client().get(dana.link, headers={"Host": "desk.invalid"}).headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(cookie.split("; "))
    dana.client.environ_base["HTTP_ORIGIN"] = "https://desk.invalid"
    assert dana.open("/people").send("[name=name]", name="Eli").texts("#link")[0].startswith("https://desk.invalid/in/")


@pytest.mark.parametrize("name", ["../a.txt", "a/../../b.txt", "x" * 300 + ".txt", "a/" * 20 + "b.txt"])
def test_a_files_name_leads_nowhere_else(dana, name):
    assert dana.upload({name: "Hello."}).response.status_code == 422
    assert list(home().rglob("*.txt")) == []


def test_uploads_have_limits(dana):
    assert dana.upload({f"{number}.txt": "Hi" for number in range(950)}).response.status_code == 413
    dana.app.config["MAX_CONTENT_LENGTH"] = 1_000
    assert "too much at once" in dana.upload({"a.txt": "x" * 2_000}).text


@pytest.mark.parametrize(
    "path", ["/cases/99", f"/cases/{10**30}", "/?tab=x", "/?q=%00", "/add/x", "/cases/1/files/x/1"]
)
def test_what_is_not_there_is_said_plainly(dana, path):
    assert "no such page" in dana.upload({"people.csv": TABLE}).open(path).text


def test_what_it_keeps_is_private_and_prune_deletes_it(brakes, dana):
    def holds(text):
        return any(text in path.read_bytes() for path in home().rglob("*") if path.is_file())

    dana.upload({"people.csv": TABLE + "di,Di Fox,,Quillfeather,,no\n", "ann.pdf": PAYSLIP})
    dana.open("/add").send(".drop", files=as_sent({"unread.txt": "Marchbanks"}))
    assert [path for path in home().iterdir() if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert not holds(dana.link.removeprefix("/in/").encode())
    assert all(map(holds, (b"%PDF", b"Ann Lee", b"Quillfeather", b"Marchbanks")))
    brakes("prune", "--case", "ann", "--case", "di")
    assert not any(map(holds, (b"%PDF", b"Ann Lee", b"ann lee", b"Quillfeather")))
    assert dana.open("/?tab=all").texts("a.whole") == ["Bo Ray", "Cy Diaz"]
    brakes("prune", "--all")
    assert not any(map(holds, (b"Bo Ray", b"Marchbanks")))


@pytest.mark.parametrize(
    ("options", "variables", "cause"),
    [(["--url", "http://desk.invalid"], {}, "https://"), ([], {"BRAKES_TRACES": "off"}, "stores nothing")],
)
def test_it_does_not_start_where_it_would_be_unsafe_or_forget(options, variables, cause):
    result = CliRunner().invoke(main, ["desk", "policy.yaml", "--no-browser", *options], env=variables)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_each_start_replaces_the_owners_link_though_a_colleague_has_their_name(dana):
    Visitor(dana.app, "Eli")
    first, second = (Visitor(dana.app, "Eli", is_owner=True) for _ in range(2))
    assert [dana.app.test_client().get(each.link).status_code for each in (first, second)] == [401, 302]


def test_pruning_by_age_deletes_what_a_killed_desk_was_reading(brakes, dana):
    old, new = (uploads.folder_of(dana.office) / name for name in ("reading", "arriving"))
    for folder in (old, new):
        folder.mkdir()
        (folder / "slip.pdf").write_bytes(PAYSLIP)
    os.utime(old, (0, 0))
    brakes("prune", "--older-than", "30d")
    assert (old.exists(), new.exists()) == (False, True)


def test_markup_and_formulas_stay_text(dana):
    markup = "<b id=own>x"
    table = f"id,name,=note,age\n{markup},=1+1 {markup} Lee,@SUM(1),34\n"
    dana.upload({"people.csv": table}).open("/cases/1")
    dana.send("[value=add]", files=as_sent({f"{markup}.html": "<p id=own>Hello &lt;b id=own&gt;</p>"}))
    original = dana.page.css_first(".paper a").attributes["href"]
    dana.send("[value=override]", outcome="eligible", reason=f"=2+2 {markup}")
    for path in ("/?tab=all", "/cases/1", "/cases/1/letter", "/cases/1/run"):
        assert markup in dana.open(path).text and not dana.page.css("#own"), path
    assert dana.open(original).response.headers["Content-Disposition"].startswith("attachment")
    rows = csv.reader(dana.open("/results.csv").response.data.decode("utf-8-sig").splitlines())
    assert [cell for row in rows for cell in row if cell.startswith(("=", "@"))] == []
    sheet = openpyxl.load_workbook(io.BytesIO(dana.open("/results.xlsx").response.data)).active
    assert {cell.data_type for row in sheet for cell in row if "=" in str(cell.value)} <= {"s", "inlineStr"}
