import json

import pytest

from verirl.files import read_rows

ROWS = [{"question": "Two; or three?", "answer": "2"}, {"question": "Süß", "answer": "3"}]
SPELLINGS = {
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS)),
    "lines.json": "\n".join(map(json.dumps, ROWS)),
    "list.json": "\n" + json.dumps(ROWS, indent=2),
    "commas.csv": "question,answer\nTwo; or three?,2\n,\nSüß,3\n",
    "semicolons.CSV": '\ufeff\r\nQuestion; ANSWER\r\n"Two; or three?";2\r\nSüß;3;\r\n',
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
