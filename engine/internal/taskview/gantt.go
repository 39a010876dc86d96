package taskview

import (
	"math/bits"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Gantt shows the pool slots that each try occupies, across DAGs. Tries are short relative to the gaps between runs, so
// it shows one busyPeriod at a time.
type Gantt struct {
	sim        *scheduler.Simulation
	slotUsages []scheduler.SlotUsage
	// slots contains a bitset of slot indices per try. Airflow only counts slots; here each try gets the lowest free
	// indices.
	slots   []uint64
	periods []busyPeriod
}

type busyPeriod struct {
	svg.Window
	// The tries with an index in [first, end) can overlap the period.
	first, end int
}

const (
	maxDrawnSlots = 64
	// A period ends after maxPeriodTries tries, or after maxPeriodMeanLengths times their mean duration.
	maxPeriodTries, maxPeriodMeanLengths = 400, 14
	poolHeadingHeight, twoLineRowHeight  = 26, 34
)

// NewGantt assigns slots to the tries, and groups them into busy periods. It calls yield for each try.
func NewGantt(sim *scheduler.Simulation, slotUsages []scheduler.SlotUsage, yield func()) *Gantt {
	g := &Gantt{sim: sim, slotUsages: slotUsages, slots: make([]uint64, len(slotUsages))}
	freeAt := map[*scheduler.Pool]*[maxDrawnSlots]tz.Instant{}
	for _, pool := range sim.Pools {
		freeAt[pool] = new([maxDrawnSlots]tz.Instant)
		for slot := range maxDrawnSlots {
			freeAt[pool][slot] = tz.Unset
		}
	}
	var last *busyPeriod
	var periodStartIndex, firstOverlapIndex int
	var totalDuration float64
	for i, usage := range slotUsages {
		yield()
		releaseTimes := freeAt[usage.Node.Pool()]
		for slot, needed := 0, max(usage.Node.PoolSlots, 1); slot < maxDrawnSlots && needed > 0; slot++ {
			if releaseTimes[slot] <= usage.From {
				releaseTimes[slot], g.slots[i], needed = usage.Until, g.slots[i]|1<<slot, needed-1
			}
		}
		if last == nil ||
			usage.From > slotUsages[i-1].From && last.endsBefore(usage.From, i-periodStartIndex, totalDuration) {
			for slotUsages[firstOverlapIndex].Until <= usage.From && firstOverlapIndex < i {
				firstOverlapIndex++
			}
			g.periods = append(g.periods, busyPeriod{From: usage.From, Until: usage.From, first: firstOverlapIndex})
			last, periodStartIndex, totalDuration = &g.periods[len(g.periods)-1], i, 0
		}
		until := min(usage.Until, sim.Scenario.Until)
		last.Until, totalDuration = max(last.Until, until), totalDuration+float64(until-usage.From)
	}
	for i := range g.periods {
		s := &g.periods[i]
		s.end = sort.Search(len(slotUsages), func(index int) bool { return slotUsages[index].From > s.Until })
	}
	return g
}

func (s *busyPeriod) endsBefore(t tz.Instant, tries int, totalDuration float64) bool {
	return tries >= maxPeriodTries || t-s.Until > max(2*s.Length(), 10*tz.Minute) ||
		float64(t-s.From) > max(maxPeriodMeanLengths*totalDuration/float64(tries), 10*tz.Minute)
}

// GanttLayout is the geometry of one busy period at a given width.
type GanttLayout struct {
	Height float64

	axes  svg.Axes
	pools []poolRows
	bars  []bar
	pitch float64
}

type poolRows struct {
	*scheduler.Pool
	top        float64
	rows, used int
}

type bar struct {
	svg.Box
	scheduler.SlotUsage
}

// Layout returns the layout of the last period that starts at or before instant, or else of the first. It returns nil
// if there are no tries.
func (g *Gantt) Layout(instant tz.Instant, width float64, zone *tz.Zone, catalogue message.Catalogue) *GanttLayout {
	if len(g.periods) == 0 {
		return nil
	}
	s := g.periods[max(sort.Search(len(g.periods), func(i int) bool { return g.periods[i].From > instant })-1, 0)]
	l := &GanttLayout{axes: svg.Axes{Scale: svg.Scale{Width: width}, Zones: []*tz.Zone{zone}, Catalogue: catalogue}}
	length, gutter := max(s.Length(), tz.Minute), l.axes.MeasureGutter()
	pixel := float64(length) / max(width-gutter-12, 1)
	l.axes.Window = svg.Window{
		From:  s.From - tz.Instant(pixel*(gutter+4)),
		Until: s.From + length + tz.Instant(pixel*8),
	}

	var visible []int
	rows, used, total := map[*scheduler.Pool]int{}, map[*scheduler.Pool]int{}, 0
	for i := s.first; i < s.end; i++ {
		if usage := g.slotUsages[i]; usage.Until > s.From || usage.From == s.From {
			pool := usage.Node.Pool()
			visible, rows[pool] = append(visible, i), max(rows[pool], bits.Len64(g.slots[i]))
			if usage.From <= instant && instant < usage.Until {
				used[pool] += usage.Node.PoolSlots
			}
		}
	}
	for _, pool := range g.sim.Pools {
		// A small pool shows its free slots too.
		if rows[pool] > 0 && pool.Slots <= 4 {
			rows[pool] = max(rows[pool], pool.Slots)
		}
		total += rows[pool]
	}
	switch {
	case total <= 8:
		l.pitch = twoLineRowHeight
	case total <= 16:
		l.pitch = rowPitch
	default:
		l.pitch = 16
	}
	tops := map[*scheduler.Pool]float64{}
	l.Height = l.axes.Height()
	for _, pool := range g.sim.Pools {
		if rows[pool] > 0 {
			tops[pool] = l.Height + poolHeadingHeight
			l.pools = append(l.pools, poolRows{pool, tops[pool], rows[pool], used[pool]})
			l.Height = tops[pool] + float64(rows[pool])*l.pitch
		}
	}
	l.Height += 4
	for _, i := range visible {
		usage := g.slotUsages[i]
		left, right := max(l.axes.ToX(usage.From), gutter), min(l.axes.ToX(min(usage.Until, l.axes.Until)), width)
		for remainder := g.slots[i]; remainder != 0; {
			first := bits.TrailingZeros64(remainder)
			count := bits.TrailingZeros64(^(remainder >> first))
			remainder &^= (1<<count - 1) << first
			top := tops[usage.Node.Pool()] + float64(first)*l.pitch
			l.bars = append(
				l.bars, bar{svg.NewBox(left+0.5, top+1, max(right-left-1, 2), float64(count)*l.pitch-2), usage},
			)
		}
	}
	return l
}

// HitTest returns the task instance whose bar contains (x, y), or nil.
func (l *GanttLayout) HitTest(x, y float64) *scheduler.TaskInstance {
	for _, b := range l.bars {
		if b.Expand(1, 1).Contains(x, y) {
			return b.Instance
		}
	}
	return nil
}
