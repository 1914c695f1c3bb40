# The same checks as `make lint`, from the environment that it sets up.
repos:
  - repo: local
    hooks:
      - id: ruff
        name: ruff
        entry: .venv/bin/ruff check --fix
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types_or: [python, pyi]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^src/.*\.pyi?$
        pass_filenames: false
      - id: layers
        name: import layers
        entry: .venv/bin/lint-imports
        language: system
        files: ^src/.*\.py$
        pass_filenames: false
      - id: scripts
        name: the pages' scripts
        entry: make lint-scripts
        language: system
        files: ^src/tonguetrace/pages/web/
        pass_filenames: false
