"""Planning, scheduling and analysing a study, with made-up results in place of training."""

import csv
import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

from verirl.runs import Run
from verirl.study.plan import Cell

STUDY = """
seeds = [1, 2, 3]
arms.off.set.task.gamma = 0
arms.on.set.task.gamma = 1
arms.long.set.grpo.steps = 8
endpoints.accuracy = { per_problem = "correct", primary = true }
confirmation.seeds = [4, 5, 6]
"""


def effects(pretence):
    return {(one.arm, one.endpoint): one for one in pretence.analysis.comparisons}


def test_a_dry_run_lists_the_grid_and_writes_nothing(pretence, capsys):
    grid = """
    seeds = [1, 2]
    grid = { task.gamma = [0, 0.5], "grpo.scale" = ["group", "none"] }
    endpoints.accuracy = { per_problem = "correct", primary = true }
    """
    assert pretence.run(grid, "--dry-run") == 0
    shown = capsys.readouterr().out
    assert "gamma=0.5,scale=none/seed-2" in shown
    assert "Cells: 10. Primary comparisons: 3." in shown
    alone, corrected = map(float, shown.splitlines()[-1].split()[1:3])
    assert 0 < alone < corrected
    assert not pretence.out.exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds = [1, 2, 3]", "seeds = [1, 1]", "2 or more different"),
        ("seeds = [1, 2, 3]", "seed = [1, 2]", "Did you mean 'seeds'"),
        ("[4, 5, 6]", "[3, 4]", "[3], which are not fresh"),
        ("grpo.steps", "grpo.stepz", "the arm 'long'"),
        ("grpo.steps", "seed", "sets a seed"),
        ("grpo.steps", "task.size", "different held-out problems"),
        ("arms.long", "arms.ON", "cannot name an arm"),
        ("arms.long", 'arms."../long"', "cannot name an arm"),
        ("set.grpo.steps = 8", 'control = "of"', "names 'of'"),
        ('"correct"', '"right"', "names 'right'. Give one of: correct"),
        ("primary = true", "primary = false", "no primary comparison"),
        ("primary = true", "primery = true", "primery"),
        ("primary = true", 'metric = "loss"', "exactly one of"),
        ("6]", "6]\npredictions.p = { endpoint = 'x', arms = ['on'], low = 0 }", "names 'x'"),
    ],
)
def test_a_bad_study_is_refused_before_anything_runs(pretence, capsys, old, new, message):
    assert pretence.run(STUDY.replace(old, new)) == 2
    assert message in capsys.readouterr().err
    assert not pretence.out.exists()


def test_arms_share_a_warmup_unless_they_change_it(pretence):
    own = "arms.wide.set.model.scratch.width = 32\narms.on.own_warmup = true"
    assert pretence.run(STUDY + own) == 0
    runs = pretence.out / "runs"
    starts = {"off": "warmup", "long": "warmup", "on": "warmup-on", "wide": "warmup-wide"}
    for arm, warmup in starts.items():
        assert Run(runs / arm / "seed-2").recipe["model"]["name"] == str(runs / warmup / "seed-2")
    assert len(pretence.started) == 21


def test_one_warmup_for_all_seeds_is_disclosed(pretence):
    assert pretence.run(STUDY + "warmup_seed = 0") == 0
    assert [cell for cell in pretence.started if "warmup" in cell] == ["warmup/seed-0"]
    assert "All seeds share one warm-up" in pretence.analysis.sentences[-1]


def test_finished_cells_are_kept_also_after_a_move(pretence):
    assert pretence.run(STUDY) == 0
    pretence.out = pretence.out.rename(pretence.folder / "moved")
    assert pretence.run(STUDY + "# A comment is no deviation.") == 0
    assert pretence.started == pretence.analysis.folder.deviations == []


def test_an_edit_is_a_deviation_and_reruns_only_what_it_changes(pretence):
    pretence.run(STUDY)
    frozen = pretence.analysis.folder.frozen
    assert pretence.run(edited := STUDY.replace("steps = 8", "steps = 10")) == 0
    assert pretence.started == ["long/seed-1", "long/seed-2", "long/seed-3"]
    assert Run(pretence.out / "superseded/long/seed-1.1").recipe["grpo"]["steps"] == 8
    [change] = pretence.analysis.folder.deviations
    assert (change.setting, change.before, change.after) == ("arms.long.recipe.grpo.steps", 8, 10)
    assert (change.finished_cells, pretence.analysis.folder.frozen) == (12, frozen)
    assert pretence.run(edited + "set.warmup.steps = 30") == 0
    assert len(pretence.started) == 12


def test_the_frozen_plan_cannot_be_edited_unseen(pretence, capsys):
    pretence.run(STUDY)
    manifest = pretence.out / "study.json"
    manifest.write_text(manifest.read_text().replace('"problems": 500', '"problems": 400'))
    assert pretence.run(STUDY) == 2
    assert "does not match its hash" in capsys.readouterr().err
    manifest.write_text(json.dumps({"format": 99}))
    assert pretence.run(STUDY) == 2
    assert "Upgrade verirl" in capsys.readouterr().err


def test_failures_are_retried_then_shown_and_ease_no_other_test(pretence):
    doomed = ("warmup/seed-3", "long/seed-1")
    pretence.failure = lambda cell: "no memory" if cell in doomed else None
    pretence.accuracy = lambda recipe: 0.1 + 0.8 * recipe.task.gamma
    assert pretence.run(STUDY, "--retries", "1") == 1
    assert [pretence.started.count(cell) for cell in (*doomed, "on/seed-3")] == [2, 2, 0]
    analysis, found = pretence.analysis, effects(pretence)
    assert "5 of 12 cells failed" in analysis.sentences[-1]
    assert analysis.folder.failures(Cell("on", 3)) == ["Its warm-up warmup/seed-3 failed."]
    on = found["on", "accuracy"]
    assert (on.seeds, found["long", "accuracy"].effect) == ([1, 2], None)
    assert on.holm_p == pytest.approx(2 * on.effect.p)
    pretence.failure = lambda cell: None
    assert pretence.run(STUDY) == 0
    assert len(pretence.started) == 5


def test_endpoints_and_predictions_read_the_runs_logs(pretence):
    more = """
    endpoints.share = { metric = "share" }
    endpoints.late = { metric = "share", last = 0.5 }
    endpoints.kept = { matched = "variety", reward = 0.5 }
    endpoints.fell = { event = "collapse" }
    endpoints.absent = { metric = "never logged" }
    predictions.ratio = { endpoint = "share", arms = ["on", "long"], over = "off", low = 1.5 }
    predictions.gap = { endpoint = "late", arms = ["on"], minus = "off", high = 5, by = "seeds" }
    predictions.none = { endpoint = "absent", arms = ["on"], low = 0 }
    """
    assert pretence.run(STUDY + more) == 0
    analysis = pretence.analysis
    values = [analysis.value("on", 3, name)[0] for name in ("share", "late", "kept", "fell")]
    assert values == pytest.approx([6, 12, 0.7, 40])
    checks = [(one.check.status, one.check.seeds_inside) for one in analysis.predictions]
    assert checks == [("held", 3), ("failed", 0), ("undecided", 2), ("undecided", 0)]
    assert analysis.sentences[-1] == "No finished cell has a value for: absent."


@pytest.mark.parametrize(
    ("verdict", "gains"),
    [
        ("confirmed", lambda recipe: not recipe.decoding.shuffle_process),
        ("reproduced by the shuffle", lambda recipe: True),
        ("not replicated", lambda recipe: recipe.seed < 4),
    ],
)
def test_confirmation_runs_fresh_seeds_and_the_shuffle(pretence, verdict, gains):
    pretence.accuracy = lambda recipe: 0.2 + 0.6 * recipe.task.gamma * gains(recipe)
    pretence.run(STUDY)
    assert pretence.run(STUDY, "--confirm", "best") == 0
    arms = ("warmup", "on", "off", "on+shuffle")
    assert set(pretence.started) == {f"{arm}/seed-{seed}" for arm in arms for seed in (4, 5, 6)}
    [(candidate, found)] = pretence.analysis.confirmations.items()
    assert (candidate.arm, candidate.options, found.verdict) == ("on", 2, verdict)
    assert effects(pretence)["on", "accuracy"].seeds == [1, 2, 3]


def test_a_second_candidate_raises_the_bar_for_both(pretence):
    assert pretence.run(STUDY + 'confirmation.arm = "on"') == 0
    assert pretence.run(STUDY + 'confirmation.arm = "on"', "--confirm", "long") == 0
    assert pretence.started == ["long/seed-4", "long/seed-5", "long/seed-6"]
    first, second = pretence.analysis.confirmations.values()
    assert first.replication.alpha == second.replication.alpha == 0.025
    assert "no shuffle control" in second.sentence  # Its process reward has no weight.


HOSTILE = "=1+1|</script><img src=x onerror='window.ran=1'>"


def test_exported_text_stays_text(pretence):
    pretence.failure = lambda cell: HOSTILE if cell == "long/seed-1" else None
    pretence.run(STUDY)
    tables = pretence.out / "tables"
    rows = csv.reader((tables / "cells.csv").read_text().splitlines())
    assert ["runs/long/seed-1", "failed", "3", f"'{HOSTILE}"] in rows
    assert r"=1+1\|\</script\>" in (tables / "cells.md").read_text()
    on, _ = csv.DictReader((tables / "effects.csv").read_text().splitlines())
    assert float(on["low"]) == effects(pretence)["on", "accuracy"].effect.low < 0


def test_the_report_shows_every_seed_in_a_browser(pretence):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs a browser: apt-get install chromium")
    pretence.failure = lambda cell: HOSTILE if cell == "long/seed-1" else None
    pretence.run(STUDY)
    band = f"predictions.{json.dumps(HOSTILE)} = {{ endpoint='accuracy', arms=['on'], low=0.3 }}"
    pretence.run(STUDY + band, "--confirm", "on")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(offline=True)
        errors = []
        page.on("pageerror", errors.append)
        page.goto((pretence.out / "report.html").as_uri())
        page.wait_for_selector("body[aria-busy=false]")
        assert page.locator("#verdict p").all_inner_texts() == pretence.analysis.sentences
        assert page.locator("#effects .point").count() == (3 + 1) + (2 + 1)  # Seeds and means.
        for section in ("predictions", "deviations", "cells"):
            assert HOSTILE in page.locator(f"#{section}").inner_text()
        with page.expect_download() as download:
            page.locator("#seeds").get_by_text("CSV").click()
        saved = download.value.path().read_bytes()
        assert saved == (pretence.out / "tables/seeds.csv").read_bytes()
        assert not page.locator("img").count() + len(errors)


def test_a_folder_is_reported_on_without_torch(pretence):
    pretence.run(STUDY)
    (pretence.out / "report.html").unlink()
    code = (
        "import sys; from verirl.cli import main; main(['study', sys.argv[1]]); "
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, pretence.out], check=True)
    assert (pretence.out / "report.html").exists()
