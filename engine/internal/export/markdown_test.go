package export

import "testing"

func TestParagraphsDoNotStartWithBlockMarkup(t *testing.T) {
	for text, expected := range map[string]string{
		"# title":          "&#35; title",
		"    indented":     "indented",
		"- item":           "&#45; item",
		"12. item":         "12&#46; item",
		"1)":               "1&#41;",
		"2.10 is old":      "2.10 is old",
		"2027-01-01":       "2027-01-01",
		":::{include} a":   `&#58;::\{include\} a`,
		"% comment":        "&#37; comment",
		"!!! note":         "&#33;!! note",
		"(target)=":        "&#40;target)=",
		"> quote":          "&#62; quote",
		"@daily, a@b.test": "@&#8288;daily, a@b.test",
		"a\u202eb\u009bc":  "a b c",
	} {
		var document Markdown
		document.WriteParagraph(Line{{Text: text}})
		if actual := document.String(); actual != expected+"\n" {
			t.Errorf("WriteParagraph(%q) = %q, expected %q", text, actual, expected)
		}
	}
}

func TestHeadingsLinksAndImages(t *testing.T) {
	var document Markdown
	document.WriteHeading(2, Line{{Text: "a_b #"}})
	document.WriteImage("[a]", "a b.svg")
	document.WriteLinks(Link{"a", "x(1).md"}, Link{"b", "y.md"})
	document.WriteTextTable([][]Line{{{{Text: "h"}}, {{Text: "i"}}}, {{{Text: "a|b"}}}}, []string{"", "a.md"})
	const expected = "## a\\_b &#35;\n\n![\\[a\\]](a%20b.svg)\n\n[a](x%281%29.md) · [b](y.md)\n\n" +
		"| h | i |\n| --- | --- |\n| [a&#124;b](a.md) |  |\n"
	if actual := document.String(); actual != expected {
		t.Errorf("the document is %q, expected %q", actual, expected)
	}
}

func TestEmptyCSVIsEmptyText(t *testing.T) {
	if text := new(CSV).String(); text != "" {
		t.Errorf("got %q, expected no text", text)
	}
}
