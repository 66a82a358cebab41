"""Runs a study's cells, here or on Ray. `verirl.study` holds its plan and its analysis."""
