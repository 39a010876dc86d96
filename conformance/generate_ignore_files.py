"""Write projects with random .airflowignore files, as input for record_project.py.

python generate_ignore_files.py SEED COUNT_PER_RELEASE > projects.jsonl
"""

from __future__ import annotations

import json
import sys
from itertools import product
from random import Random

from releases import RELEASE_NAMES

DIRECTORIES = ("", "a/", "b/", "a/b/", "a/a/", "b/ab/")
STEMS = ("a", "b1", "ab")
GLOB_SEGMENTS = ("a", "b", "ab", "*", "**", "*.py", "a*", "?b*", "b[0-9].py", "[!a]*", "a.py")
REGEXP_PARTS = ("a", "b", "/", ".", ".*", "\\.py", "[0-9]", "a/b", "(ab|b1)", "*")


def generate_glob(random: Random) -> str:
    path = "/".join(random.choices(GLOB_SEGMENTS, k=random.choice((1, 1, 2, 2, 3))))
    return random.choice(("", "", "!")) + random.choice(("", "", "", "/")) + path + random.choice(("", "", "/", " # x"))


def generate_regexp(random: Random) -> str:
    body = "".join(random.choices(REGEXP_PARTS, k=random.randint(2, 3)))
    return random.choice(("", "^")) + body + random.choice(("", "", "$", " # x"))


def generate_files(random: Random, release: str) -> dict[str, str]:
    generate_line = generate_regexp if release.startswith("2") else generate_glob
    files = {
        f"dags/{directory}{stem}.py": f"from airflow import DAG\ndag = DAG({(directory + stem).replace('/', '.')!r})\n"
        for directory, stem in product(DIRECTORIES, STEMS)
    }
    for directory in ("", random.choice(DIRECTORIES[1:])):
        files[f"dags/{directory}.airflowignore"] = "\n".join(generate_line(random) for _ in range(random.randint(1, 4)))
    return files


def main() -> None:
    seed, count = map(int, sys.argv[1:])
    for release, index in product(RELEASE_NAMES, range(count)):
        name = f"ignore {release} {seed}-{index}"
        print(json.dumps({"name": name, "airflow": release, "files": generate_files(Random(name), release)}))


if __name__ == "__main__":
    main()
