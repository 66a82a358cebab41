from pathlib import Path

CASES = Path(__file__).parent / "cases"


def pytest_generate_tests(metafunc):
    """A test that takes `traces_case` runs once for each line of cases/traces.txt."""
    for name in metafunc.fixturenames:
        if name.endswith("_case"):
            path = CASES / f"{name.removesuffix('_case')}.txt"
            lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
            cases = {f"line{n}": line for n, line in lines if not line.startswith("# ")}
            texts = [line.replace("⏎", "\n") for line in cases.values()]
            metafunc.parametrize(name, texts, ids=list(cases))
