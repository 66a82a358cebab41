"""A study's plan, its folder and its analysis. Running one is the trainer's job."""

from verirl.study.analysis import Analysis
from verirl.study.folder import StudyFolder

__all__ = ["Analysis", "StudyFolder"]
