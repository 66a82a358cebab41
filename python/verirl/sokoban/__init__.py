"""Solve Sokoban levels in the fewest pushes, grade written ones, and generate or read more."""

from verirl.sokoban.generating import generate
from verirl.sokoban.grading import Grade, GradeStatus, grade, grade_many
from verirl.sokoban.levels import Level, iter_levels, read_levels
from verirl.sokoban.rules import Rules
from verirl.sokoban.solving import Solution, SolveStatus, solve, solve_many

__all__ = [
    "Grade",
    "GradeStatus",
    "Level",
    "Rules",
    "Solution",
    "SolveStatus",
    "generate",
    "grade",
    "grade_many",
    "iter_levels",
    "read_levels",
    "solve",
    "solve_many",
]
