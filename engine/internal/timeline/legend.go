package timeline

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/svg"
)

// legendItems is a bit set of legend entries.
type legendItems uint16

const (
	legendInterval legendItems = 1 << iota
	legendEmptyInterval
	legendRunning
	legendFailed
	legendWaiting
	legendIncomplete
	// legendFirstKind is the bit of kinds[0]. The following bits are those of the other kinds.
	legendFirstKind
)

func (o *legendItems) addIf(item legendItems, condition bool) {
	if condition {
		*o |= item
	}
}

// drawLegend draws the items of all tracks, visible or not, so that panning does not change the legend.
func (p *painter) drawLegend(top float64) (bottom float64) {
	legend := svg.NewLegend(p.canvas, top, p.Width)
	add := func(id string, sampleWidth float64) float64 { return legend.AddItem(p.localize(id), sampleWidth) }
	var all legendItems
	for _, t := range p.Tracks {
		all |= t.legendItems
	}
	plain := &runKind{color: svg.Muted, softColor: svg.Panel, marker: triangleMarker}
	if all&(legendInterval|legendEmptyInterval) != 0 {
		width := float64(minBarWidth)
		if all&legendInterval != 0 {
			width = 20
		}
		sampleX := add("timeline.legend.interval", width)
		plain.drawBar(p.canvas, svg.Box{X: sampleX, Y: legend.Y - 6, W: width, H: 12}, false)
	}
	for i := range kinds {
		k := &kinds[i]
		if all&(legendFirstKind<<i) == 0 {
			continue
		}
		if id := "timeline.legend." + string(k.reason); k.isSkipped() {
			sampleX := add(id, 20)
			k.drawBar(p.canvas, svg.Box{X: sampleX, Y: legend.Y - 6, W: 20, H: 12}, false)
		} else {
			sampleX := add(id, markerWidth)
			k.drawMarker(p.canvas, sampleX+k.inset, legend.Y)
		}
	}
	if all&legendRunning != 0 {
		sampleX := add("timeline.legend.running", 18)
		p.canvas.DrawLine(sampleX, legend.Y, sampleX+18, legend.Y, plain.runningStyle())
	}
	if all&legendFailed != 0 {
		sampleX := add("timeline.legend.failed", 10)
		p.canvas.DrawPath(appendCross(nil, sampleX+5, legend.Y), failureStyle)
	}
	if all&legendWaiting != 0 {
		sampleX := add("timeline.legend.waiting", 10)
		drawHourglass(p.canvas, sampleX+5, legend.Y, svg.Muted)
	}
	if links := p.Tracks[0].links; links != nil {
		sampleX := add("timeline.legend.link", 18)
		p.canvas.DrawLine(sampleX, legend.Y, sampleX+18, legend.Y, matchStyle)
		if slices.ContainsFunc(links, func(link dagLink) bool { return link.isSensor() }) {
			sampleX = add("timeline.legend.link_miss", 18)
			p.canvas.DrawLine(sampleX, legend.Y, sampleX+18, legend.Y, missStyle)
		}
	}
	if all&legendIncomplete != 0 {
		add("timeline.legend.incomplete", 0)
	}
	return legend.Bottom()
}
