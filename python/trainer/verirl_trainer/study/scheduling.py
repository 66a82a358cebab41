"""Sees a study's cells through: warm-ups first, failures again, nothing that is finished."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from verirl.study.folder import StudyFolder
from verirl.study.plan import Cell
from verirl_trainer.console import say
from verirl_trainer.study.jobs import Job, job_for
from verirl_trainer.study.local import Submit


def run_cells(folder: StudyFolder, cells: Sequence[Cell], submit: Submit, retries: int) -> None:
    jobs = [job_for(folder, cell) for cell in cells if folder.state(cell) != "finished"]
    # The longest first, so that no worker is left alone with one at the end.
    jobs.sort(key=lambda job: -(job.recipe["grpo"] or job.recipe["warmup"])["steps"])
    finished, attempts = len(cells) - len(jobs), Counter[Cell]()
    running: dict[Future[str | None], Job] = {}

    def start(ready: Iterable[Job]) -> None:
        for job in ready:
            attempts[job.cell] += 1
            running[submit(job)] = job

    say(f"{finished} of {len(cells)} cells are finished. Logs go to {folder.path / 'logs'}.")
    unfinished = {job.cell for job in jobs}
    start(job for job in jobs if job.after not in unfinished)
    while running:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            job, lost = running.pop(future), future.exception()
            failure = f"{type(lost).__name__}: {lost}" if lost else future.result()
            followers = [other for other in jobs if other.after == job.cell]
            if failure is None:
                finished += 1
                say(f"[{finished}/{len(cells)}] {job.cell}")
                start(followers)
                continue
            folder.add_failure(job.cell, failure)
            again = attempts[job.cell] <= retries
            say(f"{job.cell} failed{', and is tried again' if again else ''}. {failure}", "red")
            if again:
                start([job])
            else:
                for follower in followers:
                    folder.add_failure(follower.cell, f"Its warm-up {job.cell} failed.")
