package svg

import "math"

// Path is SVG path data. Its methods return the extended slice, as append does.
type Path []byte

// AddLine appends a polyline. points contains alternating x and y coordinates.
func (p Path) AddLine(points ...float64) Path { return p.AddShape(0, 0, points) }

// AddShape appends a polyline whose points are relative to (x, y).
func (p Path) AddShape(x, y float64, points []float64) Path {
	command := byte('M')
	for i := 0; i+1 < len(points); i += 2 {
		p = AppendNumber(append(AppendNumber(append(p, command), x+points[i]), ' '), y+points[i+1])
		command = ' '
	}
	return p
}

// Close closes the current subpath.
func (p Path) Close() Path { return append(p, 'z') }

// AddRect adds a rectangle.
func (p Path) AddRect(b Box) Path {
	return p.AddLine(b.X, b.Y, b.Right(), b.Y, b.Right(), b.Bottom(), b.X, b.Bottom()).Close()
}

// AddHatch appends diagonal lines that fill b. An SVG pattern would need an id, which is not unique in a page.
func (p Path) AddHatch(b Box, spacing float64) Path {
	for offset := spacing / 2; offset < b.W+b.H; offset += spacing {
		p = p.AddLine(b.X+max(offset-b.H, 0), b.Y+min(offset, b.H), b.X+min(offset, b.W), b.Y+max(offset-b.W, 0))
	}
	return p
}

// AlignToPixel returns the centre of the pixel that contains x, so that a 1-pixel line is not antialiased.
func AlignToPixel(x float64) float64 { return math.Floor(x) + 0.5 }

// AddCurve adds a path command that takes points, such as Q or C.
func (p Path) AddCurve(command byte, points ...float64) Path {
	start := len(p)
	p = p.AddLine(points...)
	p[start] = command
	return p
}

// AddRoundedRect appends a rounded rectangle, or a plain one if b is too narrow. Relative commands keep the output
// small.
func (p Path) AddRoundedRect(b Box) Path {
	const radius = 4
	if b.W < 2*radius {
		return p.AddRect(b)
	}
	p = append(AppendNumber(append(p.AddLine(b.X+radius, b.Y), 'h'), b.W-2*radius), "q4 0 4 4v"...)
	p = append(AppendNumber(p, b.H-2*radius), "q0 4-4 4h-"...)
	p = append(AppendNumber(p, b.W-2*radius), "q-4 0-4-4v-"...)
	return append(AppendNumber(p, b.H-2*radius), "q0-4 4-4"...)
}
