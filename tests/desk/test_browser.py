"""The real command, in Chromium."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from threading import Event

import pytest
from playwright.sync_api import expect

from brakes import desk
from tests.agents import LETTER, MODEL
from tests.desk.helpers import CONFLICT, PAYSLIP, TABLE, reader

PATIENCE = 120_000  # milliseconds, of which an idle machine needs very few
MARKUP = "<img src=x onerror=alert(1)>{{7*7}}"

expect.set_options(timeout=PATIENCE)


@pytest.fixture
def start(page):
    """Starts a desk, signs in, and returns its process."""
    page.set_default_timeout(PATIENCE)
    with ExitStack() as stack:

        def start():
            command = [
                sys.executable,
                "-m",
                "brakes",
                "desk",
                "policy.yaml",
                "--no-browser",
                "--by",
                "Dana",
                "-m",
                MODEL,
            ]
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            link = process.stdout.readline().strip()
            assert link.startswith("http://127.0.0.1:")
            page.goto(link)
            return process

        yield start


def add_folder(page, files):
    for name, content in files.items():
        (path := Path("new", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    page.get_by_role("navigation").get_by_text("Add cases").click()
    page.wait_for_url("**/add")
    page.get_by_label("Choose a folder").set_input_files("new")
    page.get_by_role("button", name="Review these cases").click()


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_queue_is_finished_by_keyboard_and_what_cases_say_stays_text(page, start, server, brakes):
    billing, asked, faults = server(reader), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    start()
    table = f"id,name,age,annual_income,missed_payment\nann,{MARKUP},34,,\nbo,Bo Ray,old,,\n"
    html = "<p>Hello &lt;b&gt;</p><script>alert(2)</script>"
    add_folder(page, {"people.csv": table, "ann/<i>.html": html})
    expect(page.locator("h1")).to_have_text("1 case reviewed")
    expect(page.locator(".line").first).to_contain_text("people.csv:3: age: 'old'")
    for name, content in (("di.pdf", PAYSLIP), ("ed.txt", CONFLICT.encode())):
        Path(name).write_bytes(content)
        brakes("review", "policy.yaml", name, "-m", MODEL)
    calls = len(billing.requests)
    with page.expect_navigation():
        page.get_by_text("Go to the queue").click()

    press(page, "j")
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator(".paper")).to_contain_text("<i>.html")
    expect(page.locator(".text")).to_have_text("Hello <b>")
    with page.expect_download() as download:
        page.get_by_text("Download").click()
    assert Path(download.value.path()).read_text() == html
    page.keyboard.type("$52k")
    press(page, "Enter")
    press(page, "n")

    expect(page.locator("h1")).to_have_text("di")
    expect(page.locator("rect.chosen")).to_be_in_viewport()
    assert page.locator("figure img").evaluate("picture => picture.naturalHeight") > 1_000
    press(page, "c")
    expect(page.locator(".done")).to_contain_text("di is Eligible")
    press(page, "u")
    expect(page.locator(".heading")).to_contain_text("Waiting")
    press(page, "c")

    expect(page.locator(".grounded > button")).to_have_text(["48,000 A", "30,000 B"])
    press(page, "b")
    expect(page.locator(".tabs b")).to_have_text(["0", "0", "3", "3"])
    with page.expect_navigation():
        page.locator(".done a").click()
    page.keyboard.press("o")
    expect(page.locator("textarea")).to_be_focused()
    page.keyboard.type(MARKUP)
    page.keyboard.press("Tab")
    press(page, "Enter")
    expect(page.locator(".heading")).to_contain_text("by override; the policy said ineligible")

    page.set_viewport_size({"width": 768, "height": 1024})
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
    page.locator(".quote").first.click()
    expect(page.locator("mark.chosen")).to_be_in_viewport()
    press(page, "l")
    page.emulate_media(media="print")
    assert page.locator("body").inner_text().strip() == desk.letter("ed", by="Dana")

    assert len(billing.requests) == calls
    assert faults == []
    assert len({url.split("/")[2] for url in asked}) == 1


def test_a_kill_loses_no_answer_and_no_upload_that_was_confirmed(browser, page, start, server, brakes):
    may_answer = Event()
    server(lambda request: may_answer.wait() and reader(request))
    Path("people.csv").write_text(TABLE)
    brakes("review", "policy.yaml", "people.csv")
    try:
        process = start()
        with browser.new_page(storage_state=page.context.storage_state()) as other:
            other.set_default_timeout(PATIENCE)
            other.goto(f"{page.url}add")
            drop = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'di.txt')); return d }"
            other.dispatch_event(".drop", "drop", {"dataTransfer": other.evaluate_handle(drop, LETTER)})
            other.get_by_role("button", name="Review these cases").click()
            expect(other.locator("h1")).to_have_text("Reading the new cases")
            upload = other.url.removeprefix(page.url)
        press(page, "j")
        page.get_by_placeholder("Amount").fill("52000")
        press(page, "Enter")
        expect(page.locator(".done")).to_contain_text("Ann Lee is Eligible")
        process.kill()
        process.wait()
    finally:
        may_answer.set()

    start()
    expect(page.locator("a.whole")).to_have_text(["Cy Diaz"])
    assert [(each.by, each.value) for each in desk.history("ann")] == [("Dana", "52000")]
    page.goto(page.url + upload)
    expect(page.locator("h1")).to_have_text("1 case reviewed")
