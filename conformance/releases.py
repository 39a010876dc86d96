"""The Airflow release series that the generators and recorders support. Needs no Airflow."""

from __future__ import annotations

from typing import NamedTuple

RELEASE_NAMES = ("2.10", "2.11", "3.0", "3.1", "3.2", "3.3", "3.4")
# The two releases that setup.sh installs go by their major version in file names, case names and seeds.
SHORT_NAMES = {"2.10": "2", "3.1": "3"}


class Release(NamedTuple):
    """Compares with tuples: `release >= (3, 2)`."""

    major: int
    minor: int

    @property
    def name(self) -> str:
        """The value of a scenario's `airflow` key."""
        return f"{self.major}.{self.minor}"

    @property
    def short_name(self) -> str:
        return SHORT_NAMES.get(self.name, self.name)


def parse_release(text: str) -> Release:
    """Parse a series ("3.2"), a full version ("3.2.2") or a short name ("3")."""
    version = next((name for name, short_name in SHORT_NAMES.items() if short_name == text), text)
    numbers = version.split(".")[:2]
    if ".".join(numbers) not in RELEASE_NAMES:
        raise ValueError(f"unsupported Airflow release {text!r}; expected one of {', '.join(RELEASE_NAMES)}")
    return Release(*map(int, numbers))
