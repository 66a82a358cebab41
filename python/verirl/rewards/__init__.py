"""Rewards that go straight into TRL's `reward_funcs`."""

from verirl.rewards.math import AnswerReward as AnswerReward
from verirl.rewards.math import ProcessReward as ProcessReward
from verirl.rewards.sokoban import SokobanReward as SokobanReward
