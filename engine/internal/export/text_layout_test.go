package export

import (
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

func TestMarkdownEndsBoldTextBetweenABracketAndALetter(t *testing.T) {
	for _, c := range [][3]string{
		{"05:00（Seoul）", "で、", "**05:00（Seoul）**&#12391;、"},
		{"3件", "が", "**3件**が"},
		{"No run starts:", " the DAG", "**No run starts:** the DAG"},
	} {
		line := []message.Part{{Text: c[0], Strong: true}, {Text: c[1]}}
		if actual := formatInline(line, formatCodeSpan); actual != c[2] {
			t.Errorf("got %s, expected %s", actual, c[2])
		}
	}
}

func TestWrapKeepsAKoreanParticleWithItsWord(t *testing.T) {
	paragraph := Line{
		{Text: "그때 "},
		{Text: "실행 3건", Strong: true},
		{Text: "이 시작되고 값은 "},
		{Text: "ds", Code: true},
		{Text: "입니다."},
	}
	for width := 70.0; width < 250; width++ {
		for _, line := range wrapParagraph(paragraph, width, svg.Font{Size: 10}) {
			if first := line[0].Text; strings.HasPrefix(first, "이") || strings.HasPrefix(first, "입니다") {
				t.Fatalf("at a width of %v, a line starts with %q", width, first)
			}
		}
	}
}
