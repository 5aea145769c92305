"""The page of a comparison, as a parser and as a browser see it."""

import base64
import json
import os
import re
import shutil
import subprocess
import tempfile
import urllib.error
import urllib.request
from dataclasses import replace
from pathlib import Path

import pytest

import hillwise as hw
from hillwise.experiments.compare.entries import Entry
from hillwise.experiments.compare.runs import Run, Terms

LABELS = ["plain", "</td><script>document.title='run'</script>", r"$\a^$ &amp; é"]
INSTANCE = '"><img src=missing.png>'
# Chromium does not run its sandbox as root.
AS_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.name == "posix" and not os.geteuid() else {}
OFFLINE = ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]


@pytest.fixture(scope="module")
def comparison():
    same = {"status": "feasible", "stop": "", "bound": None, "seconds": 1.0, "evaluations": 9, "trained_on": False}
    runs = [
        Run(
            instance=name, entry=label, seed=seed, value=None if (at, seed) == (2, 1) else 10 * size + at + seed, **same
        )
        for at, label in enumerate(LABELS)
        for size, name in enumerate(["a", INSTANCE], 1)
        for seed in range(2)
    ]
    terms = Terms(seconds=None, evaluations=9, target=None, width=None)
    facts = {"problem": "</title><b>p", "stop": "finished", "workers": 1, "failures": {}, "sense": "max", "asked": None}
    return hw.Comparison(entries=[Entry(label=label) for label in LABELS], runs=runs, terms=terms, **facts)


@pytest.fixture(scope="module")
def folder(comparison, tmp_path_factory):
    comparison.save(folder := tmp_path_factory.mktemp("report"))
    return folder


@pytest.fixture
def home():
    """A folder for the browser, which may run as another user."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        if AS_USER:
            os.chown(name, AS_USER["user"], AS_USER["group"])
        yield Path(name)


@pytest.fixture
def browser(home):
    """A function that sends a WebDriver command to Chromium."""
    if not (program := shutil.which("chromedriver")):
        pytest.skip("no browser: install chromium and chromium-driver")

    def send(path, body=None):
        request = urllib.request.Request(
            address + path, body and json.dumps(body).encode(), method=None if body else "DELETE"
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as reply:
            return json.load(reply)["value"]

    place = {"cwd": home, "env": os.environ | {"HOME": str(home), "TMPDIR": str(home)}}
    with subprocess.Popen([program, "--port=0"], stdout=subprocess.PIPE, text=True, **place, **AS_USER) as driver:
        try:
            port = next(found[1] for line in driver.stdout if (found := re.search(r"successfully on port (\d+)", line)))
            address = f"http://127.0.0.1:{port}/session"
            wishes = {
                "goog:chromeOptions": {"args": ["--headless", *OFFLINE]},
                "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
            }
            try:
                address += "/" + send("", {"capabilities": {"alwaysMatch": wishes}})["sessionId"]
            except urllib.error.HTTPError as error:
                pytest.skip(f"the browser does not start: {json.load(error)['value']['message'][:200]}")
            yield send
            send("")
        finally:
            driver.terminate()


def test_the_page_holds_its_pictures_and_runs_and_refers_to_nothing_else(folder):
    addresses = re.findall(r'(?:src|href)="(.*?)"', (folder / "index.html").read_text(encoding="utf-8"))
    assert all(address.startswith("data:") for address in addresses)
    files = [(folder / name).read_bytes() for name in ("profiles.png", "anytime.png", "runs.csv")]
    assert [base64.b64decode(address.partition(",")[2]) for address in addresses] == [b"", *files]


def test_a_name_in_html_gets_the_page_alone(comparison, folder, tmp_path):
    comparison.save(page := tmp_path / "new" / "Report.HTML")
    assert list(page.parent.iterdir()) == [page]
    assert page.read_bytes() == (folder / "index.html").read_bytes()


def test_a_notebook_shows_the_verdict_also_with_no_runs(comparison):
    shown = comparison._repr_html_()
    assert ("<script" in shown, shown.count("<img"), shown.count("<tr>")) == (False, 2, 4)
    assert "No verdict" in replace(comparison, runs=[], stop="interrupt")._repr_html_()


def test_a_browser_shows_names_as_text_and_asks_for_nothing(comparison, folder, browser, home):
    def ask(expression):
        return browser("/execute/sync", {"script": f"return {expression}", "args": []})

    browser("/se/log", {"type": "performance"})  # empties it
    browser("/window/rect", {"width": 500, "height": 800})
    (file := shutil.copy(folder / "index.html", home / "alone.html")).chmod(0o644)
    browser("/url", {"url": (page := file.as_uri())})
    assert ask("[document.title, document.scripts.length]") == ["Comparison on </title><b>p", 0]
    assert ask("[...document.images].map(image => image.naturalWidth > 500)") == [True, True]
    assert ask("document.querySelector('.verdict').innerText").split() == comparison.verdict.split()
    rows = ask("[...document.querySelectorAll('table')[1].rows].map(row => [...row.cells].map(cell => cell.innerText))")
    assert rows == [["instance", *LABELS], ["a", "10.5", "11.5", "12 (1/2)"], [INSTANCE, "20.5", "21.5", "22 (1/2)"]]
    assert ask("document.documentElement.scrollWidth <= innerWidth")
    events = [json.loads(entry["message"])["message"] for entry in browser("/se/log", {"type": "performance"})]
    requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    asked = {request["request"]["url"] for request in requests if request["documentURL"] == page}
    assert {address for address in asked if not address.startswith("data:")} == {page}
    assert browser("/se/log", {"type": "browser"}) == []
