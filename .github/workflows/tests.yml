name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lint

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install eSpeak NG, and torch without CUDA
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes espeak-ng
          python -m pip install torch --index-url https://download.pytorch.org/whl/cpu
      - run: python -m pip install --editable ".[dev]"
      - run: python -m pytest --numprocesses auto --dist loadfile
