"""`verirl study`."""

from contextlib import AbstractContextManager
from pathlib import Path

from tyro.conf import Positional

from verirl.cli.output import print_table, printable
from verirl.report.study import write_study
from verirl.study import Analysis, StudyFolder
from verirl.study.plan import Plan
from verirl.study.table import shown
from verirl_trainer.console import say
from verirl_trainer.study import preparing
from verirl_trainer.study.cluster import ray_workers
from verirl_trainer.study.dry_run import print_design
from verirl_trainer.study.local import Submit, cores, local_workers
from verirl_trainer.study.scheduling import run_cells
from verirl_trainer.study.study_file import check_candidate, load_plan
from verirl_trainer.tasks import placing_faults_in_task_files


@placing_faults_in_task_files()
def study(
    file: Positional[Path],
    out: Path | None = None,
    dry_run: bool = False,
    confirm: str | None = None,
    endpoint: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
    cpus: int | None = None,
    gpus: float = 0.0,
    retries: int = 2,
) -> None:
    """Run a pre-registered study to its report. The same command goes on with a broken-off one.

    Args:
        file: A TOML study file. Give a study's folder to write its report and run nothing.
        out: The study's folder; by default runs/ and the file's name.
        dry_run: List the cells and the effect that the design can detect, and run nothing.
        confirm: Put this arm, or "best", to fresh seeds and the shuffle.
        endpoint: The endpoint to confirm; by default the primary one with the smallest p-value.
        workers: Cells at a time on this machine; by default one a core for models from scratch,
            and else one.
        ray: Run the cells on the Ray cluster at this address.
        cpus: Cores for each cell.
        gpus: The share of a GPU for each cell, up to 1.
        retries: How often a failed cell is tried again.
    """
    if endpoint and not confirm:
        raise ValueError(f"--endpoint {endpoint} says what to confirm. Add --confirm ARM.")
    if file.is_dir():
        if confirm or dry_run or out:
            raise ValueError(f"{file} is a folder, which is only reported on. Give the study file.")
        _report(file)
        return
    if min(x for x in (workers, cpus, retries + 1) if x is not None) < 1 or not 0 <= gpus <= 1:
        raise ValueError(
            f"workers={workers}, cpus={cpus}, gpus={gpus}, retries={retries}: workers and cpus "
            "must be 1 or more, retries 0 or more, and gpus from 0 to 1, as a cell is one process."
        )
    if ray and workers:
        raise ValueError("--workers is for this machine. With --ray, set --cpus and --gpus.")
    plan = load_plan(file)
    if confirm:
        check_candidate(plan, confirm, endpoint)
    if dry_run:
        print_design(plan)
        return
    preparing.check_against_tasks(plan)
    out = out or Path("runs") / file.stem
    pool = ray_workers(ray, cpus or 1, gpus) if ray else _local(plan, workers, cpus, gpus)
    with pool as submit, preparing.held(out) as folder:
        folder.register(plan)
        say(f"The plan was frozen as {folder.frozen[0]}. Deviations: {len(folder.deviations)}.")
        _run(folder, submit, retries)
        if plan.confirmation and (arm := confirm or plan.confirmation.arm):
            analysis = Analysis(out)
            write_study(analysis)
            endpoint = endpoint or plan.confirmation.endpoint
            candidate = preparing.select_candidate(analysis, arm, endpoint)
            say(f"Confirming {candidate.arm} on {candidate.endpoint}.")
            before = set(folder.cells)
            folder.add_candidate(candidate)
            preparing.set_aside_stale_runs(folder)
            run_cells(folder, [c for c in folder.cells if c not in before], submit, retries)
        if "failed" in _report(out).states.values():
            raise SystemExit(1)


def _local(
    plan: Plan, workers: int | None, cpus: int | None, gpus: float
) -> AbstractContextManager[Submit]:
    pretrained = any(arm.recipe["model"]["name"] for arm in plan.arms.values())
    workers = workers or (1 if pretrained or gpus else max(1, cores() // (cpus or 1)))
    return local_workers(workers, cpus or max(1, cores() // workers), gpus)


def _run(folder: StudyFolder, submit: Submit, retries: int) -> None:
    preparing.set_aside_stale_runs(folder)
    run_cells(folder, folder.cells, submit, retries)


def _report(path: Path) -> Analysis:
    analysis = Analysis(path)
    arms = write_study(analysis)["arms"]
    print_table(arms.header, ([shown(value) for value in row] for row in arms.rows))
    print("", *map(printable, analysis.sentences), f"\nWrote {path / 'report.html'}", sep="\n")
    return analysis
