package svg

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestStandalonePalettesMatchPageTheme(t *testing.T) {
	theme, err := os.ReadFile("../../../web/ui/styles/theme.css")
	if err != nil {
		t.Fatal(err)
	}
	for color := Background; color < colorCount; color++ {
		name := strings.TrimSuffix(strings.TrimPrefix(PagePalette.Colors[color], "var("), ")")
		expected := fmt.Sprintf("%s: light-dark(%s, %s);", name, LightPalette.Colors[color], DarkPalette.Colors[color])
		if !strings.Contains(string(theme), expected) {
			t.Errorf("theme.css lacks %q", expected)
		}
	}
}
