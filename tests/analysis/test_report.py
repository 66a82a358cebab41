"""The report, as a real browser shows it."""

import shutil
from math import nan

import pytest
from playwright.sync_api import expect, sync_playwright

from verirl.cli import main
from verirl.diversity import measure
from verirl.report import render_runs

SOKOBAN = {"seed": 0, "task": {"name": "sokoban", "rules": {"boxes": 4}}}
MATH = {"seed": 0, "task": {"name": "math"}}
HOSTILE = "</script><!--<img src=x onerror='window.ran=1'><a href=\"#x\">{{ 7*7 }}</a>&amp;"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs a browser: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_report(browser, tmp_path):
    """Open the command's report offline. It must log no error and ask for no other file."""
    page = browser.new_page(offline=True)
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request))

    def open_page(*folders):
        out = tmp_path / "new" / "report.html"
        assert main(["report", *map(str, folders), "--out", str(out)]) == 0
        page.goto(out.as_uri())
        page.wait_for_selector("body[aria-busy=false]")
        return page

    yield open_page
    page.close()
    assert not problems


def snapshot(step, reward, variety, samples):
    measures = measure(samples).as_dict()
    return {
        "step": step,
        "reward": reward,
        "variety": variety,
        "measures": measures,
        "samples": samples,
    }


def chart(page, title):
    return page.locator("figure.card", has=page.get_by_text(title, exact=True)).locator(".chart")


def drawn_boxes(board):
    """The squares whose middles the drawing paints as a box."""
    return board.locator("path.box").evaluate(
        """path => [...Array(100).keys()].filter(
            at => path.isPointInFill(new DOMPoint(at % 10 + 0.5, Math.floor(at / 10) + 0.5)))"""
    )


def boxes_of(board):
    return [at for at, tile in enumerate(board.replace("\n", "")) if tile in "$*"]


def test_runs_stand_side_by_side_and_the_player_draws_their_boards(
    open_report, write_run, generated
):
    start = snapshot(0, 0.2, 0.4, generated)
    later = [snapshot(20, 0.8, 0.35, generated[5:]), snapshot(40, 1, 0, generated[1:2] * 12)]
    collapse = {"step": 40, "kind": "collapse", "message": "One board is left."}
    page = open_report(
        write_run("warmup", SOKOBAN, snapshots=[start]),
        write_run("plain", SOKOBAN | {"seed": 1}, snapshots=[start, *later], events=[collapse]),
    )
    expect(page.locator("#summary tr").last).to_contain_text("step 20")
    expect(chart(page, "The trade-off").get_by_text("knee")).to_be_visible()
    expect(page.locator("#events")).to_contain_text("One board is left.")
    assert page.locator("#settings table").first.locator("td").all_inner_texts() == [
        "seed",
        "0",
        "1",
    ]

    warmup, plain = page.locator(".reel").all()
    assert drawn_boxes(warmup.locator(".board").first) == boxes_of(generated[0])
    assert drawn_boxes(plain.locator(".board").last) == boxes_of(generated[1])
    heat = plain.locator("rect.box").evaluate_all(
        "all => all.map(r => +r.getAttribute('fill-opacity'))"
    )
    assert heat == [at in boxes_of(generated[1]) for at in range(100)]

    page.locator("#scrub").press("ArrowLeft")
    expect(plain.locator("h3")).to_have_text("plainkneestep 20")
    assert drawn_boxes(plain.locator(".board").first) == boxes_of(generated[5])
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#step")).to_have_text("step 40")

    page.get_by_role("button", name="plain").click()
    expect(plain).to_be_hidden()
    expect(chart(page, "The trade-off").get_by_text("knee")).to_have_count(0)


def test_hostile_text_stays_text(open_report, write_run):
    samples = [HOSTILE, "\ud800\x00\u2028", "x" * 1_000_000]
    logs = {
        "snapshots": [{"step": 0, "reward": 0, "measures": {HOSTILE: 1}, "samples": samples}],
        "events": [{"step": 0, "kind": "drift", "message": HOSTILE + "\ud800"}],
        "metrics": [{"phase": "grpo", "step": 1, HOSTILE: 1}],
    }
    name = "<a href='#x'>run"
    page = open_report(
        write_run(name, MATH | {"note": HOSTILE}, **logs), write_run("boards", SOKOBAN, **logs)
    )
    assert page.evaluate("window.ran") is None
    assert page.locator("img, a[href], svg a").count() == 0
    for reel in page.locator(".reel").all():
        assert reel.locator("pre").first.text_content() == HOSTILE
    expect(page.locator("#events")).to_contain_text(HOSTILE)
    assert page.locator(".legendtext").first.text_content() == name
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_long_unfinished_run_shows_every_metric_in_few_points(open_report, write_run):
    metrics = [
        {"phase": "grpo", "step": step, "loss": nan, "washout/mixed_share": step % 2, "own/x": step}
        for step in range(1, 30_001)
    ]
    snapshots = [{"step": s, "reward": 0.5, "variety": None, "samples": ["a"]} for s in range(500)]
    folder = write_run("long", MATH, metrics=metrics, snapshots=snapshots)
    with (folder / "metrics.jsonl").open("a") as file:
        file.write('{"phase": "grpo", "st')
    page = open_report(folder)
    assert page.locator("h2").all_inner_texts() == ["Samples", "Washout", "own", "Settings"]
    assert chart(page, "mixed_share").evaluate("chart => chart.data[0].y") == [0.5] * 150
    assert page.locator("#summary td").all_inner_texts()[1:3] == ["unfinished", "30,000"]
    expect(page.locator("#step")).to_have_text("step 499")
    expect(page.locator("#scrub")).to_have_attribute("max", "59")


def test_runs_that_have_logged_nothing_and_share_a_name(open_report, write_run):
    page = open_report(write_run("a/run", MATH), write_run("b/run", SOKOBAN))
    expect(page.locator("h1")).to_have_text("a/run · b/run")


def test_bad_folders_are_named(tmp_path, write_run):
    with pytest.raises(ValueError, match="is not a run"):
        render_runs([tmp_path])
    with pytest.raises(ValueError, match=r"metrics\.jsonl, line 2 has no numeric step"):
        render_runs([write_run("run", MATH, metrics=[{"step": 1}, {"loss": 1}])])
