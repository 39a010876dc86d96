package cron

import (
	"math/bits"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Counter counts and indexes the union of the ticks of its expressions without enumerating them. It is not safe for
// concurrent use.
type Counter struct {
	cursors []Cursor
	// secondsByMask caches the tick times of a day, in seconds, by the bitmask of the expressions that match the day.
	secondsByMask map[uint64][]int32
	// lastMask and lastSeconds are the entry that was read last. One expression has no other.
	lastMask    uint64
	lastSeconds []int32
}

// NewCounter returns nil if counting could differ from iterating with Next. With a year field, Next can fail while
// ticks remain, because one day mask or one of expressions is exhausted.
func NewCounter(expressions []*Expression) *Counter {
	canExhaust := func(e *Expression) bool { return e.years != nil && (e.dayOr || len(expressions) > 1) }
	if len(expressions) > 64 || slices.ContainsFunc(expressions, canExhaust) {
		return nil
	}
	cursors := make([]Cursor, len(expressions))
	for i, e := range expressions {
		cursors[i].Expression = e
	}
	return &Counter{cursors: cursors, secondsByMask: map[uint64][]int32{}}
}

func (c *Counter) getTickSecondsOnDay(midnight tz.Wall) []int32 {
	var expressionMask uint64
	for i := range c.cursors {
		m := c.cursors[i].seekMonth(midnight)
		if hasBit(m.getDayMask(), m.getDayNumber(midnight)) {
			expressionMask |= 1 << i
		}
	}
	if expressionMask == 0 {
		return nil
	}
	return c.getTickSeconds(expressionMask)
}

func (c *Counter) getTickSeconds(expressionMask uint64) []int32 {
	if expressionMask == c.lastMask {
		return c.lastSeconds
	}
	tickSeconds, known := c.secondsByMask[expressionMask]
	if !known {
		tickSeconds = c.listTickSeconds(expressionMask)
		c.secondsByMask[expressionMask] = tickSeconds
	}
	c.lastMask, c.lastSeconds = expressionMask, tickSeconds
	return tickSeconds
}

// countTicksOnDays returns the number of ticks in [from, to), both midnights. It iterates by month for one expression,
// and by day otherwise.
func (c *Counter) countTicksOnDays(from, to tz.Wall) (count int) {
	for len(c.cursors) == 1 && from < to {
		m := c.cursors[0].seekMonth(from)
		end := min(to, m.end)
		days := m.getDayMask() >> m.getDayNumber(from) & (1<<((end-from)/tz.Day) - 1)
		count, from = count+bits.OnesCount64(days)*len(c.getTickSeconds(1)), end
	}
	for ; from < to; from += tz.Day {
		count += len(c.getTickSecondsOnDay(from))
	}
	return count
}

func (c *Counter) listTickSeconds(expressionMask uint64) (tickSeconds []int32) {
	for i := range c.cursors {
		timeOfDay, found := c.cursors[i].findNextTimeOfDay(0)
		for found && hasBit(expressionMask, i) {
			second := int(timeOfDay / tz.Second)
			tickSeconds = append(tickSeconds, int32(second))
			timeOfDay, found = c.cursors[i].findNextTimeOfDay(second + 1)
		}
	}
	if len(c.cursors) == 1 {
		return tickSeconds
	}
	slices.Sort(tickSeconds)
	return slices.Compact(tickSeconds)
}
