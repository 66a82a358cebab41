"""For verl: custom_reward_function.path=examples/verl_reward.py"""

from verirl.rewards import AnswerReward, ProcessReward, VerlReward

compute_score = VerlReward(AnswerReward(), ProcessReward(), weights=[1, 0.1])
