package svg

const legendPitch = 20

// Legend lays out labelled samples from left to right, and wraps them at its width.
type Legend struct {
	// Y is the vertical centre of the last item.
	Y float64

	canvas   *Canvas
	x, width float64
}

// NewLegend returns an empty Legend whose first line starts at top.
func NewLegend(canvas *Canvas, top, width float64) *Legend {
	return &Legend{AlignToPixel(top + legendPitch/2), canvas, 1, width}
}

// AddItem draws text after a gap of sampleWidth, and returns the x coordinate at which to draw the sample.
func (l *Legend) AddItem(text string, sampleWidth float64) (sampleX float64) {
	font := Font{Size: 11, Color: Muted}
	text = font.TruncateText(text, l.width-sampleWidth-6)
	width := sampleWidth + 5 + font.MeasureText(text)
	if l.x > 1 && l.x+width > l.width {
		l.x, l.Y = 1, l.Y+legendPitch
	}
	sampleX = AlignToPixel(l.x)
	l.canvas.DrawText(l.x+sampleWidth+5, l.Y, text, font)
	l.x += width + 14
	return sampleX
}

// Bottom returns the y coordinate below the last line.
func (l *Legend) Bottom() float64 { return l.Y + legendPitch/2 - 0.5 }
