"""Replay any trainer's rollouts, to see what a sweep over the process weight could change."""

from verirl.audit.columns import Columns
from verirl.audit.rollouts import Rollouts, read_rollouts
from verirl.audit.sweep import Audit, Sweep, audit

__all__ = ["Audit", "Columns", "Rollouts", "Sweep", "audit", "read_rollouts"]
