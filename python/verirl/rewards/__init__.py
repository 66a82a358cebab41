"""Rewards that go straight into TRL's `reward_funcs`."""

from verirl.rewards.sokoban import SokobanReward as SokobanReward
