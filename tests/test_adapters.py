"""The examples for verl and OpenRLHF, loaded and called as those trainers do it."""

import asyncio
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

from verirl import sokoban
from verirl.rewards import AnswerReward, OpenRlhfReward, SokobanReward, VerlReward

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SOUND, SLIP = r"3 * 4 = 12, so \boxed{12}.", r"3 * 4 = 13, so \boxed{13}."
PROMPT = (
    "<|im_start|>user\nBox the answer, as in \\boxed{12}. A tray has 3 rows of 4 eggs . "
    "How many eggs are on the cafe\u0301's tray?<|im_end|>\n<|im_start|>assistant\n"
)


def in_a_worker_thread(function, *args, **kwargs):
    return asyncio.run(asyncio.to_thread(function, *args, **kwargs))


def test_the_verl_example_scores_by_keyword():
    compute_score = runpy.run_path(str(EXAMPLES / "verl_reward.py"))["compute_score"]
    call = {"data_source": "gsm8k", "ground_truth": np.int64(12), "reward_router_address": None}
    right, wrong = (
        in_a_worker_thread(compute_score, solution_str=x, **call) for x in (SOUND, SLIP)
    )
    assert (right["score"], right["acc"], right["process"]) == (1.15, 1, 1.5)
    assert (wrong["score"], wrong["answer/wrong"]) == (0, 1)
    assert right.keys() == wrong.keys()  # verl stacks them into columns.
    assert pickle.loads(pickle.dumps(compute_score))(solution_str=SOUND, **call) == right


@pytest.mark.parametrize(
    "decoded",
    [
        PROMPT,
        f"<s> {PROMPT}",
        PROMPT.replace("eggs .", "eggs.").replace("e\u0301", "\u00e9"),
        PROMPT[20:].replace("e\u0301", "\u00e9"),
    ],
    ids=["same", "start token", "respaced", "cut"],
)
def test_the_openrlhf_example_never_grades_the_prompt(decoded):
    reward_func = runpy.run_path(str(EXAMPLES / "openrlhf_reward.py"))["reward_func"]

    def reward(completion):
        return in_a_worker_thread(reward_func, [decoded + completion], [PROMPT], ["12"])

    assert reward("I do not know.<|im_end|>")["rewards"] == 0
    right = reward("#### 12<|im_end|><|endoftext|>")
    assert (right["rewards"], right["scores"], right["extra_logs"]["answer/right"]) == (1, 1, 1)


def test_boards_are_graded_in_both_forms():
    [board] = sokoban.generate(1, seed=3, in_range=True)
    assert VerlReward(SokobanReward())("sokoban", board, None)["score"] == 1
    prompt = f"Write one like this:\n{board}\n"
    queries = [f"{prompt}{board}</s>", f"{prompt}No.</s>"]
    assert OpenRlhfReward(SokobanReward())(queries, [prompt] * 2, [None] * 2)["rewards"] == [1, 0]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: VerlReward(AnswerReward(), weights=[1, 2]), "one weight for each"),
        (lambda: VerlReward([AnswerReward()]), "an argument of its own"),
        (lambda: VerlReward(SokobanReward(solvable_credit=0.1)), "never fade"),
        (lambda: OpenRlhfReward(AnswerReward())(["12"], ["Sum?"], ["12"]), "does not hold"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
