import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verirl.rewards import AnswerReward, ProcessReward

GOOD = "GIVEN: price = 12\nGOAL: left\nEQ: cost = 3*price = 36\nEQ: left = 50 - cost = 14\nANS: 14"
SLIP = GOOD.replace("36", "38").replace("14", "12")
PROSE = "She pays 3 * 12 = $36.\nThat leaves 50 - 36 = $14.\n#### 14"


def chat(content, **fields):
    return [{"role": "assistant", "content": content, **fields}]


def score(text):
    return ProcessReward()(completions=[text])[0]


def test_only_a_right_answer_earns_reward_and_each_status_is_logged():
    logged = {}
    rewards = AnswerReward(column="gold")(
        prompts=["?"] * 4,
        completions=[r"\boxed{18}", chat("#### 18"), "#### 19", r"\boxed{9^9^9^9}"],
        completion_ids=[[0]] * 4,
        gold=[18, "9 * 2 = 18\n#### 18", "18", "18"],
        log_metric=logged.__setitem__,
    )
    assert rewards == [1, 1, 0, 0]
    assert logged == {"answer/right": 0.5, "answer/wrong": 0.25, "answer/undecided": 0.25}


def test_mistakes_in_setting_up_a_reward_are_named():
    with pytest.raises(ValueError, match=r"no column 'answer'.*'solution'"):
        AnswerReward()(completions=["#### 1"], solution=["1"])
    with pytest.raises(ValueError, match="no list of completions"):
        ProcessReward()([GOOD])
    with pytest.raises(ValueError, match="line_weight=-1"):
        ProcessReward(line_weight=-1)
    with pytest.raises(ValueError, match="style='latex'"):
        ProcessReward(style="latex")


def test_rewards_pickle_and_have_names():
    answer, process = pickle.loads(pickle.dumps([AnswerReward("g"), ProcessReward(2)]))
    assert (answer.__name__, process.__name__) == ("answer", "process")
    assert answer(completions=[GOOD], g=[14]) == [1]
    assert process(completions=[GOOD]) == [3]


def test_the_score_is_validity_plus_weighted_line_credit():
    texts = [GOOD, SLIP, SLIP.replace("ANS", "oops\nANS"), PROSE, PROSE.replace("3 *", "4 *"), ""]
    assert ProcessReward(line_weight=0.6)(completions=texts) == pytest.approx(
        [1.6, 0.3, 0.2, 1.6, 0.3, 0]
    )


def test_a_style_can_be_forced():
    assert ProcessReward(style="trace")(completions=[PROSE]) == [0]
    assert score("Given: 3 pens at $12.\nCheck: 3 * 12 = 36\n#### 36") == 1.5


def test_reasoning_is_judged_wherever_the_chat_template_put_it():
    steps, _, answer = PROSE.rpartition("\n")
    completions = [
        chat(answer, reasoning_content=steps),
        chat(GOOD, thinking="Let me see."),
        chat("", reasoning_content=GOOD),
        f"<think>{steps}</think>{answer}",
    ]
    assert ProcessReward()(completions=completions) == [1.5] * 4


def test_spans_survive_the_blanking_of_thinking():
    text = f"<think>é\nhm</think>\n{GOOD}"
    (report,) = ProcessReward().reports([text])
    assert [text[slice(*line.span)] for line in report.lines] == GOOD.split("\n")


@pytest.mark.parametrize(
    ("text", "credited"),
    [
        (GOOD, [3, 4]),
        (PROSE, [1, 2]),
        ("8 - 4 = 4 pens.\n#### 4", [1]),
        ("GIVEN: 2x + 3 = 11\nGOAL: x\nEQ: 2x = 8\nEQ: x = 4\nEQ: 4 = x\nANS: 4", [3, 4]),
        ("GIVEN: 2x + 3 = 11\nGOAL: x\nCHECK: 2*4 + 3 = 11\nCHECK: 4 + 7 = 11\nANS: 4", [3]),
        ("EQ: (x+1)^2 = x^2 + 2x + 1\nEQ: 2x + x = 3x\nANS: x^2 + 2x + 1", [1]),
        ("EQ: 2*3 = 6\nEQ: 5*5 = 25\nEQ: 6*7 = 42\nEQ: 42 + 5 - 5 = 42\nANS: 42", [1, 3]),
        ("So $\\frac{6}{8} = \\frac{3}{4}$, and $1 + 8 = 9$. \\boxed{\\frac34}", [1]),
    ],
)
def test_credit_goes_to_the_lines_that_the_answer_depends_on(text, credited):
    (report,) = ProcessReward().reports([text])
    assert [line.number for line in report.lines if line.credited] == credited


TRACES = [
    GOOD,
    SLIP,
    "GOAL: total\nEQ: total = 3*4\nANS: 12",
    "GIVEN: x = 14\nGOAL: x\nANS: 14",
    "GOAL: t\nEQ: t = 3*4 = 14\nANS: 14",
    "EQ: 3*4 = 12\nnot a line\nEQ: 12 + 2 = 15\nANS: 15",
    "GIVEN: 2x + 3 = 11\nGOAL: x\nEQ: 2x = 14\nEQ: x = 7\nANS: 7",
    "ANS: 12",
]
PROSES = [
    PROSE,
    PROSE.replace("3 *", "4 *"),
    "3 * 4 = 14\n#### 14",
    "It is 12.\n#### 12",
    "Hm.\nNo.",
]

numbers = st.integers(1, 60)
unrelated = st.integers(100, 999)
padding = st.one_of(
    numbers.flatmap(
        lambda n: st.sampled_from(
            [
                f"{n} = {n}",
                f"{n} + 0 = {n}",
                f"1*{n} = {n}",
                f"{n}.0 = {n}",
                f"{n}/1 = {n}",
                f"{n} + 5 - 5 = {n}",
                f"2*{n}/2 = {n}",
                f"{n}*2 = 2*{n}",
            ]
        )
    ),
    st.sampled_from(
        ["x + 1 = 1 + x", "x - x = 0", "2x + x = 3x", "(x+1)^2 = x^2 + 2x + 1", "0*total = 0"]
    ),
    st.tuples(numbers, unrelated).map(lambda pair: f"{pair[0]} + {pair[1]} = {sum(pair)}"),
    st.sampled_from(["2 + 2 = 4", "1 + 2 = 3", "1 + 1 = 2", "6*6 = 36"]),
    unrelated.map(lambda n: f"spare{n} = {n}*2 = {n * 2}"),
)


@settings(max_examples=300)
@given(
    st.sampled_from(TRACES + PROSES),
    st.lists(padding | st.none(), min_size=1, max_size=8),
    st.data(),
)
def test_trivial_repeated_and_unrelated_lines_never_raise_the_score(text, additions, data):
    lines = text.split("\n")
    for addition in additions:
        at = data.draw(st.integers(0, len(lines) - 1))
        if addition is None:
            lines.insert(data.draw(st.integers(at + 1, len(lines))), lines[at])
        else:
            keywords = ["EQ: ", "CHECK: "] if text in TRACES else ["Also ", ""]
            lines.insert(at, data.draw(st.sampled_from(keywords)) + addition)
    assert score("\n".join(lines)) <= score(text)
