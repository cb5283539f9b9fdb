"""Fills corpus/ with a first input for each recorded case, so that the targets start from valid text."""

import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
CASES = HERE.parent.parent / "fixtures" / "cases"


def expressions() -> Iterator[str]:
    for file in CASES.glob("expr/*.txt"):
        yield from (line for line in file.read_text().split("\n") if line and not line.startswith("#"))


def steps() -> Iterator[dict[str, Any]]:
    for file in CASES.glob("*/*.toml"):
        for case in tomllib.loads(file.read_text())["case"]:
            yield from case["step"]


def configurations() -> Iterator[str]:
    for step in steps():
        others = "".join(f"\f{path}\n{text}" for path, text in step.get("files", {}).items())
        yield step.get("config", "") + others


def states() -> Iterator[str]:
    for step in steps():
        if state := step.get("state"):
            yield state if isinstance(state, str) else json.dumps(state)


def main() -> None:
    for target, texts in (("expression", expressions()), ("configuration", configurations()), ("state", states())):
        folder = HERE / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(sorted(set(texts))):
            (folder / f"seed-{number}").write_text(text)


if __name__ == "__main__":
    main()
