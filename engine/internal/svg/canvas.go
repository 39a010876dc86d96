// Package svg provides an SVG writer, palettes, font metrics, a time scale and axes. The output contains only shapes
// and text with presentation attributes (no script, style, id or foreignObject), so it is valid both inline,
// repeatedly, and as a file.
package svg

import (
	"math"
	"strconv"
	"strings"
)

// Box is a rectangle, in pixels.
type Box struct{ X, Y, W, H float64 }

// NewBox returns the box with the top left corner (x, y) and the given size.
func NewBox(x, y, width, height float64) Box { return Box{x, y, width, height} }

// Right returns the x coordinate of the right edge.
func (b Box) Right() float64 { return b.X + b.W }

// Bottom returns the y coordinate of the bottom edge.
func (b Box) Bottom() float64 { return b.Y + b.H }

// Contains reports whether (x, y) is inside b.
func (b Box) Contains(x, y float64) bool {
	return x >= b.X && x <= b.Right() && y >= b.Y && y <= b.Bottom()
}

// Overlaps reports whether the boxes share more than an edge.
func (b Box) Overlaps(other Box) bool {
	return b.X < other.Right() && other.X < b.Right() && b.Y < other.Bottom() && other.Y < b.Bottom()
}

// Expand returns b with a horizontal margin of dx and a vertical margin of dy.
func (b Box) Expand(dx, dy float64) Box { return Box{b.X - dx, b.Y - dy, b.W + 2*dx, b.H + 2*dy} }

// Style contains the fill and stroke of a shape. The zero value is invisible; a zero Width or Opacity means 1.
type Style struct {
	Fill, Stroke   Color
	Width, Opacity float64
	// Dash is a stroke-dasharray.
	Dash string
}

// Canvas accumulates SVG elements in paint order.
type Canvas struct {
	Palette *Palette
	body    []byte
}

// DrawRect draws a rectangle with rounded corners.
func (s *Canvas) DrawRect(box Box, radius float64, style Style) {
	s.WriteRaw("<rect")
	s.WriteNumber("x", box.X)
	s.WriteNumber("y", box.Y)
	s.WriteNumber("width", max(box.W, 0))
	s.WriteNumber("height", max(box.H, 0))
	if radius > 0 {
		s.WriteNumber("rx", radius)
	}
	s.writeStyle(style)
}

// DrawPath draws path unless it is empty. Browsers render one path faster than many shapes with the same style.
func (s *Canvas) DrawPath(path Path, style Style) {
	if len(path) > 0 {
		s.WriteRaw(`<path d="`)
		s.body = append(append(s.body, path...), '"')
		s.writeStyle(style)
	}
}

// DrawLine draws a straight line.
func (s *Canvas) DrawLine(x1, y1, x2, y2 float64, style Style) {
	s.DrawPath(Path{}.AddLine(x1, y1, x2, y2), style)
}

// DrawText draws one line of text, vertically centred on y. x is its start, or its centre if font.Centred is true.
func (s *Canvas) DrawText(x, y float64, text string, font Font) {
	s.WriteRaw("<text")
	s.WriteNumber("x", x)
	s.WriteNumber("y", math.Round(y+font.Size*0.35))
	s.WriteNumber("font-size", font.Size)
	s.WriteAttribute("fill", s.Palette.Colors[font.Color])
	if font.Mono {
		s.WriteAttribute("font-family", s.Palette.Mono)
	}
	if font.Bold {
		s.WriteRaw(` font-weight="600"`)
	}
	if font.Centred {
		s.WriteRaw(` text-anchor="middle"`)
	}
	s.WriteRaw(">" + Escape(text) + "</text>")
}

// BeginGroup opens a group with a tooltip, which EndGroup closes. It sets the attribute name unless value is empty.
func (s *Canvas) BeginGroup(name, value, tooltip string) {
	s.WriteRaw("<g")
	if value != "" {
		s.WriteAttribute(name, value)
	}
	s.WriteRaw("><title>" + Escape(tooltip) + "</title>")
}

// BeginTranslation opens a group whose origin is (x, y), which EndGroup closes.
func (s *Canvas) BeginTranslation(x, y float64) {
	s.WriteRaw(`<g transform="translate(`)
	s.body = append(AppendNumber(append(AppendNumber(s.body, x), ' '), y), `)">`...)
}

// EndGroup closes the innermost group.
func (s *Canvas) EndGroup() { s.WriteRaw("</g>") }

// RenderDocument returns the complete SVG document. title and description are its accessible text.
func (s *Canvas) RenderDocument(width, height float64, title, description string) string {
	root := Canvas{Palette: s.Palette, body: make([]byte, 0, len(s.body)+len(description)+500)}
	root.WriteRaw(`<svg xmlns="http://www.w3.org/2000/svg" role="img"`)
	root.WriteNumber("width", width)
	root.WriteNumber("height", height)
	root.WriteAttribute("viewBox", string(AppendNumber(append(AppendNumber([]byte("0 0 "), width), ' '), height)))
	root.WriteAttribute("font-family", s.Palette.Font)
	root.WriteRaw("><title>" + Escape(title) + "</title><desc>" + Escape(description) + "</desc>")
	root.DrawRect(Box{0, 0, width, height}, 0, Style{Fill: Background})
	return string(append(append(root.body, s.body...), "</svg>"...))
}

func (s *Canvas) writeStyle(style Style) {
	s.WriteAttribute("fill", s.Palette.Colors[style.Fill])
	if style.Stroke != None {
		s.WriteAttribute("stroke", s.Palette.Colors[style.Stroke])
	}
	if style.Width != 0 {
		s.WriteNumber("stroke-width", style.Width)
	}
	if style.Opacity != 0 {
		s.WriteNumber("opacity", style.Opacity)
	}
	if style.Dash != "" {
		s.WriteAttribute("stroke-dasharray", style.Dash)
	}
	s.WriteRaw("/>")
}

func (s *Canvas) WriteRaw(markup string) { s.body = append(s.body, markup...) }

func (s *Canvas) WriteAttribute(name, value string) {
	s.writeAttributeName(name)
	s.body = append(append(s.body, Escape(value)...), '"')
}

func (s *Canvas) WriteNumber(name string, value float64) {
	s.writeAttributeName(name)
	s.body = append(AppendNumber(s.body, value), '"')
}

func (s *Canvas) writeAttributeName(name string) {
	s.body = append(append(append(s.body, ' '), name...), '=', '"')
}

// AppendNumber appends value, rounded to one decimal, to text. It is faster than strconv.AppendFloat.
func AppendNumber(text []byte, value float64) []byte {
	if value < 0 {
		text, value = append(text, '-'), -value
	}
	tenths := int64(value*10 + 0.5)
	text = strconv.AppendInt(text, tenths/10, 10)
	if tenths%10 != 0 {
		text = append(text, '.', byte('0'+tenths%10))
	}
	return text
}

var entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

// Escape escapes text for element content and double-quoted attributes. Characters that are invalid in XML become
// spaces.
func Escape(text string) string {
	return entities.Replace(strings.Map(func(r rune) rune {
		if r < ' ' || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, text))
}

// Markup returns the elements drawn so far, without a root element.
func (s *Canvas) Markup() string { return string(s.body) }
