import json
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verirl import sokoban

A, B = "######\n#@$ .#\n######", " ####\n##. #\n# $ #\n#@  #\n#####"
XML_A, XML_B = ("".join(f"<L>{row}</L>\n" for row in board.split("\n")) for board in (A, B))
SPELLINGS = {
    "titles above": f"; a\n{A}\n\n; b\n{B}\n",
    "titles above, loose": f"; My set\n; by me\n\n; a\n\n{A}\n\n;b\n'nick'\n\n{B}",
    "titles above, tight": f"; a\n{A}\n; b\n{B}",
    "titles below": f"; My set\n\n{A}\n; a\n\n{B}\n; b\n",
    "titles below, tight": f"{A}\nTitle: a\n{B}\nTitle: b",
    "plain titles": f"a\n{A}\n\n\nb\n{B}",
    "solutions": f";a\n{A}\nSolution: 2R\n\n;b\n{B}\nSolution: rU\n",
    "Windows": f"\ufeff; a\n{A}\n\n; b\n{B}\n".replace("\n", " \r\n"),
    "indented": f"; a\n{A}\n\n; b\n{B}".replace("\n", "\n   "),
    "dashes": f"{A}\nTitle:a\n\n{B.replace(' ', '_')}\nTitle:b".replace(" ", "-"),
    "comments": f"Title: Set\n\n{A}\nTitle: a\nComment:\n\n###\nComment-End:\n\n{B}\nTitle: b",
    "run lengths": "6#|#@$-.#|3(##)\nTitle: a\n\n-4#|2#.-#|\n#-$-#|#@2-#|5#\nTitle: b",
    "SLC": f'<?xml version="1.0"?>\n<SokobanLevels><Level Id="a">{XML_A}</Level>'
    f'<Level Id="b">{XML_B}</Level></SokobanLevels>',
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="levels.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return sokoban.read_levels(tmp_path / name)

    return read


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_levels(read, name):
    assert read(SPELLINGS[name]) == [("a", A), ("b", B)]


def test_untitled_levels_are_numbered(read):
    assert read(f"{A}\n\n{B}") == read("6#|#@$-.#|6#\n-4#|2#.-#|#-$-#|#@2-#|5#")
    assert read(f"{A}\n\n{B}") == [("1", A), ("2", B)]


def test_a_table_gives_its_board_column(read):
    rows = [{"id": 7, "Board": A}, {"board": B}]
    assert read("\n".join(map(json.dumps, rows)), "levels.jsonl") == [("7", A), ("2", B)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"\n{A}\n\n{B.replace('$', 'x')}", r"levels.txt, line 8: .*character 'x'"),
        (f"{A}\n\n; b\n{B.replace('$', ' ')}", r"line 6: level 'b' .*0 boxes and 1 goals"),
        (f"{A}\n\n{B.replace('$ #', '$')}", r"line 7: .*walk off"),
        (f"{A}\n\n9999(9999(9999(9999#)))", r"line 5: .*the most is 128x128"),
        (SPELLINGS["SLC"].replace("#@  #", "#@ x#"), r"line 8: .*character 'x'"),
        (SPELLINGS["SLC"].replace("</L>", "", 1), r"line 5 is not well-formed XML"),
        ("only words\n", "has no levels"),
    ],
)
def test_a_bad_level_names_its_file_and_line(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@given(st.sampled_from(list(SPELLINGS.values())), st.data())
def test_a_damaged_file_gives_levels_or_names_itself(tmp_path_factory, text, data):
    for _ in range(3):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(st.text("#$.@ -|()9;:<>\n\0é", max_size=3)) + text[at + 1 :]
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_bytes(text.encode())
    try:
        outcome = sokoban.solve_many(level.board for level in sokoban.read_levels(path))
    except ValueError as error:
        outcome = str(error).startswith(str(path))
    assert outcome


@pytest.mark.parametrize(
    "name",
    [
        "skinner_microban_crlf.txt",
        "skinner_microban_solution_lines.xsb",
        "skinner_microban_title_after.xsb",
        "skinner_microban_title_before.xsb",
        "respelled.slc",
        "respelled_dash_underscore.sok",
        "respelled_rle.sok",
    ],
)
def test_published_spellings_of_microban_agree(shared, shared_rows, name):
    levels = sokoban.read_levels(shared(f"data/sokoban/formats/{name}"))
    boards = {int(level.title.split()[0]): level.board for level in levels}
    assert list(boards) == ([*range(1, 156)] if name.startswith("skinner") else [*range(1, 11), 40])
    for row in shared_rows("data/sokoban/microban.jsonl"):
        if (number := int(row["id"].split(":")[1])) in boards:
            assert boards[number] == dedent(row["board"])
