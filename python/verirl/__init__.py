"""Exact, fast verifiers for reinforcement learning, and tools that show what a reward does.

Import the part that you need: `from verirl import answers, rewards, sokoban`.
"""
