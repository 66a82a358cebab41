"""For OpenRLHF: give this file's path in place of a remote reward model's URL."""

from verirl.rewards import AnswerReward, OpenRlhfReward

reward_func = OpenRlhfReward(AnswerReward())
