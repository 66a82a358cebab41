"""Rewards that go straight into TRL's `reward_funcs`, and adapters for other trainers."""

from verirl.rewards.adapters import OpenRlhfReward as OpenRlhfReward
from verirl.rewards.adapters import VerlReward as VerlReward
from verirl.rewards.math import AnswerReward as AnswerReward
from verirl.rewards.math import ProcessReward as ProcessReward
from verirl.rewards.sokoban import SokobanReward as SokobanReward
