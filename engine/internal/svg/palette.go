package svg

// Color is a semantic colour, which a Palette maps to a CSS value.
type Color uint8

// The values of Color. Each text colour has sufficient contrast on Background and on its Soft variant.
const (
	None Color = iota
	Background
	Panel
	Foreground
	Muted
	Border
	Accent
	AccentSoft
	Warn
	WarnSoft
	Danger
	Manual
	ManualSoft
	colorCount
)

// Palette contains the colours and font families of a drawing.
type Palette struct {
	Colors     [colorCount]string
	Font, Mono string
}

const (
	systemFont = "Inter, system-ui, Segoe UI, Roboto, Helvetica, Arial, sans-serif"
	systemMono = "JetBrains Mono, ui-monospace, Menlo, Consolas, monospace"
)

// PagePalette uses the page's CSS variables. LightPalette and DarkPalette have their values, for standalone files.
var (
	PagePalette = &Palette{
		[...]string{
			"none", "var(--bg)", "var(--panel)", "var(--ink)", "var(--muted)", "var(--line)", "var(--accent)",
			"var(--accent-soft)", "var(--warn)", "var(--warn-soft)", "var(--danger)", "var(--manual)",
			"var(--manual-soft)",
		},
		"var(--font)",
		"var(--mono)",
	}
	LightPalette = &Palette{[...]string{
		"none", "#ffffff", "#f7f8fa", "#1a2030", "#5b6478", "#e3e6ed", "#2f55d4", "#e9eeff",
		"#9c4a06", "#fdf1dc", "#b8261c", "#0a6e58", "#dff5ee",
	}, systemFont, systemMono}
	DarkPalette = &Palette{[...]string{
		"none", "#12151c", "#191d26", "#e7eaf1", "#9ba4b7", "#2a303d", "#93adff", "#1f2a4b",
		"#f2b268", "#352815", "#ff9890", "#62d3b4", "#13332c",
	}, systemFont, systemMono}
)
