"""The `verirl` command. A subcommand's module is imported only when it runs."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

# name: (module with a function of that name, summary)
COMMANDS = {
    "solve": ("verirl.cli.sokoban", "Solve Sokoban levels in the fewest pushes"),
    "generate": ("verirl.cli.sokoban", "Generate solvable Sokoban levels from a seed"),
    "grade": ("verirl.cli.sokoban", "Grade completions as Sokoban puzzles"),
    "lint": ("verirl.cli.math", "Check the steps of a trace or of ordinary reasoning"),
    "check": ("verirl.cli.math", "Check final answers against gold answers"),
    "diversity": ("verirl.cli.diversity", "Measure the variety of completions"),
    "audit": ("verirl.cli.audit", "Show how much of a process reward reaches the policy"),
    "compare": ("verirl.stats.command", "Compare arms from any trainer's per-problem results"),
    "report": ("verirl.cli.report", "Write one offline HTML report of runs"),
    "train": ("verirl_trainer.commands", "Warm up a model and train it with GRPO"),
    "sample": ("verirl_trainer.commands", "Sample from a trained policy"),
    "eval": ("verirl_trainer.commands", "Evaluate a trained policy on held-out problems"),
    "study": ("verirl_trainer.study.command", "Run a pre-registered study to its verdict"),
}
INSTALL_TRAINER = "pip install ./python/trainer  (in a clone of verirl)"


def _usage() -> str:
    rows = "\n".join(f"  {name:10} {summary}" for name, (_, summary) in COMMANDS.items())
    return f"usage: verirl COMMAND [OPTIONS]\n\n{rows}\n\nSee verirl COMMAND --help."


def _run(name: str, arguments: list[str]) -> None:
    if name not in COMMANDS:
        raise ValueError(f"there is no command {name!r}.\n\n{_usage()}")
    module = COMMANDS[name][0]
    if find_spec(module.partition(".")[0]) is None:
        raise ValueError(f"{name} needs the trainer. Install it with: {INSTALL_TRAINER}")

    import tyro

    command = getattr(import_module(module), name)
    tyro.cli(command, args=arguments, prog=f"verirl {name}", config=(tyro.conf.FlagCreatePairsOff,))
    sys.stdout.flush()


def main(arguments: list[str] | None = None) -> int:
    """Run a subcommand. A user's mistake, raised as ValueError or OSError, prints as a message."""
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        if name in ("-h", "--help"):
            print(_usage(), flush=True)
        elif name == "--version":
            print(import_module("importlib.metadata").version("verirl"))
        else:
            _run(name, rest)
    except BrokenPipeError:
        # Python flushes stdout again at exit, which would print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError) as error:
        print(f"verirl: {error}", file=sys.stderr)
        return 2
    return 0
