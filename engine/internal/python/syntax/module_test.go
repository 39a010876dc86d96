package syntax

import "testing"

var validSources = []string{
	`x[a, :]`,
	`x[a, :, 1:2, ::3, ...]`,
	`x[*a]`,
	`x[:, 0]`,
	`with (a / b).open(): pass`,
	`with (a) as b, (c): pass`,
	`with (a as b, c as (d, e),): pass`,
	`with (a, b): pass`,
	`with a as b.c, d as e[0]: pass`,
	`class A[T: int, *Ts](B[T], metaclass=M): ...`,
	`def f[T: (int, str)](a, /, b=1, *c: *Ts, d, **e) -> "T": ...`,
	`def f(*, a): return *a, 1`,
	`type X[T] = list[T]`,
	"try: pass\nexcept* (A, B) as e: pass",
	"try: pass\nexcept A, B: pass",
	`match = 1; case = match; type = 2`,
	"match x:\n  case [a, *b] if a: pass\n  case {\"a\": 1, **r} | A(b=1): pass\n  case _:\n    pass",
	"match (a, b):\n  case (1, _): pass",
	`for *a, b in c, d: pass`,
	`for a.b in *c, *d: pass`,
	`x = *a, b`,
	`a @= b; a >>= 1`,
	"@a.b[0](c)\n@(lambda f: f)\nclass A: pass",
	"if (n := 1) > 0: pass\nelif a if b else c: pass\nelse: x = lambda: 1",
	`while n := f(): pass`,
	`x = 1if a else 0_0 + 1. + .1e-3j + 0x_f`,
	`x = rb"a" Rb'b'`,
	`x = t"{a}"`,
	"async def f():\n  async with a as b: await b\n  async for a in b: x = await a ** -1, [c async for c in await d]",
	"def f():\n  x = yield\n  y = (yield a, b), (yield from c)\n  x += yield 1",
	`x = lambda a, /, b=1, *, c, **d: (yield)`,
	`x = lambda *, a: a`,
	`assert not a in b, "m"`,
	`raise A(b) from c`,
	`del (a), [b], c[0].d,`,
	`x = f"{a!r:>{w}} {b = } {c:%Y-%m-%d %H:%M} {'{'} {{d}} {e['a']} {f["b"]} \N{DASH} {g:'^10} {h != 1}"`,
	`x = f"{f'{a}'}" rf"\{b}\d" f"""{"""a"""}"""`,
	`x = f"{a:#x} {(lambda: 1)()} {'\n'.join(b)} {'it\'s'} {*c,}"`,
	"x = f\"\"\"{a  # comment\n}\"\"\"",
	"x: int\n(y): list[int] = []\na.b: \"T\" = 1",
	"from . import (a as b,)\nfrom ...a.b import *\nimport a.b as c, d",
	"if a:\n\tpass\n\x0c\nelse:\n  # comment\n\tpass",
	"x = a \\\n  + b",
	`print(*a, **b, c=1); f(a, *b, c=1, *d); f(a for a in b); f(a := 1)`,
	`größe = {**a, 1: 2}, {*a}, {a: b for a in c if d if e for f in g}, [a for a in b if (lambda: 1)]`,
}

func TestParseAllAcceptsValidPython(t *testing.T) {
	for _, source := range validSources {
		file, _ := SplitStatements(source)
		if err := file.ParseAll(); err != nil {
			t.Errorf("%s: %v", source, err.Message)
		}
	}
}

func TestParseAllReturnsTheFirstError(t *testing.T) {
	for source, expectedLine := range map[string]int{
		"a = 1\n b = 2": 2, "if a:\nb": 2, "a\nif b:": 2, "def f():\n    a\n  b": 3, "if a\n  b": 1, "a\nb = (\nc d": 2,
		"a)": 1, "a\n'b': 1": 2, "a\nprint 'b'\nc d": 2, "a = “b”": 1, "a = 'b\n": 1, "f(a=1\n  b=2)": 2,
	} {
		file, _ := SplitStatements(source)
		if err := file.ParseAll(); err == nil || file.FindLine(err.Span) != expectedLine {
			t.Errorf("%q: expected an error at line %d, got %v", source, expectedLine, err)
		}
	}
}
