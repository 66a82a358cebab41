name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: auto
      - name: Test the installed wheel
        run: |
          pip install dist/*.whl pytest hypothesis
          pytest tests/test_adapters.py tests/math/test_answers.py tests/math/test_traces.py \
            tests/sokoban/test_grading.py tests/sokoban/test_levels.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist

  sources:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx run maturin sdist --out dist
      - run: pipx run build python/trainer --outdir dist
      - uses: actions/upload-artifact@v4
        with:
          name: sources-and-trainer
          path: dist
