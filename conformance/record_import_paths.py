"""Record which import paths exist in the Airflow release that runs this script.

Usage: record_import_paths.py conformance/imports.json
The file maps each path to the releases that can import it. This script updates the installed release in every entry.
`go test ./engine/internal/dagimport` compares the importer's table with every entry.
"""

import json
import pkgutil
import sys
from pathlib import Path

import airflow_home  # noqa: F401

from dags import RELEASE


def can_import(import_path: str) -> bool:
    try:
        pkgutil.resolve_name(import_path)
    except (ImportError, AttributeError):
        return False
    return True


def main() -> None:
    path = Path(sys.argv[1])
    releases_by_path = json.loads(path.read_text())
    for import_path, text in releases_by_path.items():
        releases = set(text.split()) - {RELEASE.name}
        if can_import(import_path):
            releases.add(RELEASE.name)
        releases_by_path[import_path] = " ".join(sorted(releases))
    path.write_text(json.dumps(releases_by_path, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
