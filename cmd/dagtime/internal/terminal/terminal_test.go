package terminal

import (
	"strings"
	"testing"
	"time"
)

func newPlainLine(text string) Line { return Line{{Text: text}} }

func assertPrints(t *testing.T, width int, expected string, write func(p *Printer)) {
	t.Helper()
	var output strings.Builder
	write(&Printer{Writer: &output, Width: width})
	if output.String() != strings.TrimPrefix(expected, "\n") {
		t.Errorf("at width %d the output is\n%s\nexpected%s", width, output.String(), expected)
	}
}

func TestParagraphs(t *testing.T) {
	for expected, line := range map[string]Line{
		"one two\n  three four\n":       newPlainLine("one two three four"),
		"a\n  2027-01-01 05:00.\n  b\n": {{Text: "a "}, {"2027-01-01 05:00", Cyan, true}, {Text: ". b"}},
		"次の実行は明\n  日の朝で\n  す。\n":        newPlainLine("次の実行は明日の朝です。"),
		"다음 실행은\n  내일입니다\n":             newPlainLine("다음 실행은 내일입니다"),
		"a [2J↵b\n":                     newPlainLine("a\x1b[2J\nb"),
	} {
		assertPrints(t, 12, expected, func(p *Printer) { p.PrintHanging(0, 2, line) })
	}
}

func TestTables(t *testing.T) {
	columns := []Column{
		{Header: newPlainLine("id")}, {Header: newPlainLine("empty")}, {Header: newPlainLine("일정"), CanWrap: true},
		{Header: newPlainLine("file"), IsDetail: true},
	}
	rows := [][]Line{
		{newPlainLine("売上"), nil, newPlainLine("매일"), newPlainLine("a.py")},
		{newPlainLine("sales"), nil, newPlainLine("at 05:00 on Monday and on Friday"), newPlainLine("dags/b.py")},
	}
	assertPrints(t, 0, `
id     일정                              file
売上   매일                              a.py
sales  at 05:00 on Monday and on Friday  dags/b.py
`, func(p *Printer) { p.PrintTable(columns, rows) })
	assertPrints(t, 43, `
id     일정                       file
売上   매일                       a.py
sales  at 05:00 on Monday and on  dags/b.py
       Friday
`, func(p *Printer) { p.PrintTable(columns, rows) })
	assertPrints(t, 40, `
id     일정
売上   매일
  a.py
sales  at 05:00 on Monday and on Friday
  dags/b.py
`, func(p *Printer) { p.PrintTable(columns, rows) })
	assertPrints(t, 40, `
id     일정
売上   매일
sales  at 05:00 on Monday and on Friday

id     file
売上   a.py
sales  dags/b.py
`, func(p *Printer) { p.PrintSplitTable(columns, rows) })
}

func TestLongFirstCellGetsItsOwnLine(t *testing.T) {
	columns := []Column{{Header: newPlainLine("id")}, {Header: newPlainLine("ds")}}
	rows := [][]Line{{newPlainLine("a_very_long_identifier_of_a_dag"), newPlainLine("2027")}}
	assertPrints(t, 30, `
id                        ds
a_very_long_identifier_of_a_dag
                          2027
`, func(p *Printer) { p.PrintTable(columns, rows) })
}

func TestProgressIsErased(t *testing.T) {
	var output strings.Builder
	progress := NewProgress(&output, "Reading")
	progress.Clear()
	progress.drawnAt = time.Time{}
	progress.Update(1, 2)
	progress.Clear()
	if expected := eraseLine + "Reading 1/2" + eraseLine; output.String() != expected {
		t.Errorf("the output is %q, expected %q", output.String(), expected)
	}
}
