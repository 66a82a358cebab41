from verirl import trace


def test_prose_is_judged_as_labelled(prose_case):
    label, text = prose_case[0], prose_case[2:]
    found = {line.verdict for line in trace.lint_prose(text).lines}
    assert ("fail" in found) == (label == "F")
    assert label != "P" or "pass" in found


def test_each_equation_is_a_line_with_its_own_span():
    text = "Café 😀: 3 × 4 = 12 pens, so\n$12 + 5 = 17 = 2 \\cdot 9$. Then 2x = 6.\n#### 17"
    report = trace.lint_prose(text)
    assert [(line.number, text[slice(*line.span)], line.verdict) for line in report.lines] == [
        (1, "3 × 4 = 12", "pass"),
        (2, "12 + 5 = 17 = 2 \\cdot 9", "fail"),
        (2, "2x = 6", "uncheckable"),
    ]
    assert text[slice(*report.lines[1].bad_span)] == "17 = 2 \\cdot 9"
    assert (report.answer, report.valid) == ("17", False)


def test_prose_is_valid_only_with_a_passing_calculation():
    texts = ["3 + 4 = 7", "No sums here.", "5 = 5", "60 minutes = 1 hour"]
    assert [report.valid for report in trace.lint_prose_many(texts)] == [True, False, False, False]
