"""How varied a generator's samples are, and where reward starts to cost variety."""

from verirl.diversity.boards import BoardVariety, measure, measure_grades
from verirl.diversity.front import knee, pareto_front
from verirl.diversity.squares import board_squares
from verirl.diversity.text import TextVariety, measure_text

__all__ = [
    "BoardVariety",
    "TextVariety",
    "board_squares",
    "knee",
    "measure",
    "measure_grades",
    "measure_text",
    "pareto_front",
]
