import json

import pytest

from verirl.audit import read_rollouts
from verirl.cells import row_gold
from verirl.files import read_rows

ROWS = [{"question": "Two; or three?", "answer": "2"}, {"question": "Süß", "answer": "3"}]
SPELLINGS = {
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS)),
    "lines.json": "\n".join(map(json.dumps, ROWS)),
    "list.json": "\n" + json.dumps(ROWS, indent=2),
    "commas.csv": "question,answer\nTwo; or three?,2\n,\nSüß,3\n",
    "semicolons.CSV": '\ufeff\r\nQuestion; ANSWER\r\n"Two; or three?";2\r\nSüß;3;\r\n',
    "hinted.csv": 'sep=;\nquestion;answer\n"Two; or three?";2\nSüß;3',
    "tabs.tsv": "question\tanswer\nTwo; or three?\t2\nSüß\t3",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_of_a_table_gives_the_same_rows(tmp_path, name):
    (tmp_path / name).write_bytes(SPELLINGS[name].encode())
    assert [{key: row.value(key) for key in ROWS[0]} for row in read_rows(tmp_path / name)] == ROWS


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('\n[\n{"a": 1},\n{"a": }\n]', "line 4"),
        ('{"a": 1}\n{"a":\n', "line 2"),
        ("[{}, 7]", "item 2"),
    ],
)
def test_a_fault_in_json_is_placed(tmp_path, text, place):
    (tmp_path / "rows.json").write_text(text)
    with pytest.raises(ValueError, match=f"rows.json, {place} is not"):
        list(read_rows(tmp_path / "rows.json"))


def test_scores_may_have_decimal_commas(tmp_path):
    (tmp_path / "scores.csv").write_text("group;outcome;process\n1;1;0,25\n1;0;1,5")
    assert read_rollouts(tmp_path / "scores.csv").process.tolist() == [[0.25, 1.5]]


@pytest.mark.parametrize(
    ("text", "message"), [("a;gold\nb;0,5", "may be a decimal"), ("a,gold\nb,NaN", "Fill it in")]
)
def test_a_gold_that_a_spreadsheet_made_unclear_is_refused(tmp_path, text, message):
    (tmp_path / "rows.csv").write_text(text)
    with pytest.raises(ValueError, match=f"line 2: .*{message}"):
        row_gold(next(read_rows(tmp_path / "rows.csv")), "gold")
