"""Each check must pass both in the interpreter (TestLanguage) and in Python (`python3 language.py`)."""

import copy
import enum
import functools
import itertools
import math
import operator
import re
import string
from abc import ABC, abstractmethod
from collections import ChainMap, defaultdict, namedtuple
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from types import MappingProxyType
from typing import ClassVar, Generic, NamedTuple, TypedDict, TypeVar

checks = []


def check(actual, expected):
    checks.append((actual, expected))


# Records.
@dataclass(frozen=True)
class Source:
    limit: ClassVar[int] = 3
    name: str
    hour: int = 2
    tables: list[str] = field(default_factory=list)
    label: str = field(init=False)

    def __post_init__(self):
        object.__setattr__(self, "label", f"{self.name}@{self.hour}")

    @property
    def schedule(self):
        return f"0 {self.hour} * * *"

    @classmethod
    def from_dict(cls, entry):
        return cls(**entry)


@dataclass
class Window:
    start: int
    end: int = 9


@dataclass
class Shift(Window):
    end: int = 17
    window: Window | None = None


class Table(NamedTuple):
    name: str
    key: str = "id"


class Options(TypedDict):
    retries: int


check(Source("a", 5).schedule, "0 5 * * *")
check(Source.from_dict({"name": "b"}).label, "b@2")
check(asdict(Shift(1, window=Window(2))), {"start": 1, "end": 17, "window": {"start": 2, "end": 9}})
check(replace(Window(1), end=4).end, 4)
check(vars(Window(1)), {"start": 1, "end": 9})
check(Table("t")._replace(key="k")._asdict(), {"name": "t", "key": "k"})
check([Table("t")[1], len(Table("t"))], ["id", 2])
check(namedtuple("Pair", "left right", defaults=[7])(1).right, 7)
check(Options(retries=2), {"retries": 2})
original = Shift(1, window=Window(2))
duplicate = copy.deepcopy(original)
duplicate.window.end = 0
check(original.window.end, 9)


# Enums.
class Tier(enum.Enum):
    GOLD = enum.auto()
    SILVER = enum.auto()


class Team(str, enum.Enum):
    DATA = "data"
    RISK = "risk"

    @property
    def channel(self):
        return "#" + self.value

    def __str__(self):
        return self.value


class Cadence(enum.StrEnum):
    DAILY = enum.auto()


class Tag(enum.Enum):
    def __getattr__(self, name):
        if name == "_value_":
            raise AttributeError(name)
        return getattr(self.value, name).value

    @enum.member
    class Impact(enum.Enum):
        HIGH: str = "impact/high"


class Site(enum.Enum):
    SEOUL = ("Asia/Seoul", 9)

    def __init__(self, zone, offset):
        self.zone = zone


check([(tier.name, tier.value) for tier in Tier], [("GOLD", 1), ("SILVER", 2)])
check([str(Tier.GOLD), Tier(2) is Tier.SILVER, Tier["GOLD"] in (Tier.SILVER, Tier.GOLD)], ["Tier.GOLD", True, True])
check([Team.DATA.channel, f"{Team.RISK}", Team.RISK.upper(), Team("risk") is Team.RISK], ["#data", "risk", "RISK", True])
check([isinstance(Team.DATA, Team), isinstance(Team.DATA, str), len(Team)], [True, True, 2])
check({Tier.GOLD: 1, Team.DATA: 2}["data"], 2)
check([f"@{Cadence.DAILY}", Cadence("daily") is Cadence.DAILY], ["@daily", True])
check([Site.SEOUL.zone, Tag.Impact.HIGH], ["Asia/Seoul", "impact/high"])

# Inheritance.
T = TypeVar("T")


class Base(ABC, Generic[T]):
    def __init__(self, name):
        self.steps = [name]

    @abstractmethod
    def list_steps(self):
        return self.steps

    @classmethod
    def get_prefix(cls):
        return cls.__name__.lower()


class Left(Base[int]):
    def list_steps(self):
        return super().list_steps() + ["left"]


class Right(Base):
    def list_steps(self):
        return super().list_steps() + ["right"]


class Both(Left, Right):
    def __init__(self):
        Base.__init__(self, "both")

    @classmethod
    def get_prefix(cls):
        return super().get_prefix() + "_"


check(Both().list_steps(), ["both", "right", "left"])
check([Both.get_prefix(), type(Both()).__name__, Both().__class__.__name__], ["both_", "Both", "Both"])
check([issubclass(Both, Right), isinstance(Left("a"), Right), isinstance(Both(), (int, Base))], [True, False, True])
check([hasattr(Both(), "steps"), hasattr(Both(), "pool"), getattr(Both(), "pool", "p")], [True, False, "p"])


# Special methods.
class Registry:
    def __init__(self):
        self.entries, self.log, self._size = {}, [], 0

    def __call__(self, function):
        self[function.__name__] = function
        return function

    def __setitem__(self, key, value):
        self.entries[key] = value

    def __getitem__(self, key):
        return self.entries[key]

    def __contains__(self, key):
        return key in self.entries

    def __iter__(self):
        yield from self.entries

    def __len__(self):
        return len(self.entries)

    def __enter__(self):
        self.log.append("enter")
        return self.log

    def __exit__(self, *details):
        self.log.append("exit")

    def __rshift__(self, other):
        return other + 1

    @property
    def size(self):
        return self._size

    @size.setter
    def size(self, value):
        self._size = value * 2

    @functools.cached_property
    def cache(self):
        return []


class Settings(dict):
    def __getattr__(self, name):
        return self[name]


registry = Registry()
check("full" if registry else "empty", "empty")


@registry
def load():
    return 4


with registry as log:
    log.append("body")
registry.size = 2
registry.cache.append(1)
check([list(registry), "load" in registry, registry["load"](), registry >> 1], [["load"], True, 4, 2])
check([registry.log, registry.size, registry.cache], [["enter", "body", "exit"], 4, [1]])
check([Settings(a=1)["a"], Settings(a=1).a, {**Settings(b=2)}], [1, 1, {"b": 2}])


# Functions.
@functools.lru_cache(maxsize=None)
def get_bucket(name):
    return []


def describe(table, day):
    return "{table}/{day}".format(**locals())


async def poll():
    return [await item async for item in poll()]


get_bucket("a").append(1)
check([get_bucket("a"), get_bucket("b")], [[1], []])
check(describe("t", 1), "t/1")
check([callable(describe), callable("x"), type("x") is str, type(1) == str], [True, False, True, False])
check([isinstance("x", (list, set)), isinstance({}, Mapping), isinstance(1, Iterable)], [False, True, False])
check([isinstance(timedelta(1), timedelta), isinstance("x", datetime), isinstance((), list | tuple)], [True, False, True])
check((lambda a, *, b=1: a + b)(1), 2)

# Exceptions.
try:
    first = 1
    second = {"a": 1}["b"]
    first = 2
except ValueError:
    second = "value"
except KeyError:
    second = "key"
check([first, second], [1, "key"])
try:
    raise ValueError("x")
except Exception:
    third = 3
finally:
    fourth = 4
check([third, fourth], [3, 4])


def find_hour(config):
    try:
        return config["hour"]
    except LookupError:
        return 0


check([find_hour({}), find_hour({"hour": 2})], [0, 2])

# The standard library.
rows = [{"team": "a", "n": 2}, {"team": "b", "n": 1}, {"team": "a", "n": 3}]
by_team = operator.itemgetter("team")
groups = itertools.groupby(sorted(rows, key=by_team), by_team)
check([(team, len(list(group))) for team, group in groups], [("a", 2), ("b", 1)])
check(list(itertools.zip_longest("ab", [1], fillvalue=0)), [("a", 1), ("b", 0)])
check([list(itertools.islice("abcd", 2)), list(itertools.islice("abcd", 1, None))], [["a", "b"], ["b", "c", "d"]])
check(functools.reduce(operator.iadd, [[1], [2]], []), [1, 2])
check(list(itertools.batched("abc", 2)), [("a", "b"), ("c",)])
check([ChainMap({"a": 1}, {"a": 2, "b": 3})[key] for key in "ab"], [1, 3])
check([MappingProxyType({"a": 1})["a"], dict.fromkeys("ab", 0)], [1, {"a": 0, "b": 0}])
check([math.ceil(7 / 2), math.floor(-0.5)], [4, -1])
names = {"a"}
names.update(["a", "b"])
check([sorted(names.union(["c"]).difference({"a"})), names.issubset(["a"])], [["b", "c"], False])
counts = defaultdict(int)
counts["a"] += 1
check(dict(counts), {"a": 1})
check(string.Template("$a-${b}$$").substitute({"a": 1}, b="x"), "1-x$")
check(string.Template("$a $c").safe_substitute(a=1), "1 $c")
check(re.sub(r"[^a-z0-9]+", "_", "a b-c"), "a_b_c")
check(re.compile(r"(?P<word>[A-Z])").sub(r"_\g<word>\1", "aB", count=1), "a_BB")
check(re.sub("A", lambda match: match.group(0).upper(), "banana", flags=re.IGNORECASE), "bAnAnA")
check([re.match("b", "ab"), re.search("(a)(c)?", "ab").groups(), bool(re.fullmatch("a|ab", "ab"))], [None, ("a", None), True])
check([re.match(r"(?P<n>\d+)", "12a")["n"], re.findall(r"\d", "1a2"), re.split(r"[.,]", "a.b,")], ["12", ["1", "2"], ["a", "b", ""]])
check(f"{"a" if rows[0]["n"] else "b"}.{
    1 + 1
}", "a.2")

if __name__ == "__main__":
    for actual, expected in checks:
        assert repr(actual) == repr(expected), (actual, expected)
