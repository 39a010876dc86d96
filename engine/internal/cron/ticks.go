package cron

import (
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// daysPerCheckpoint trades memory for the length of the linear search in Ticks.At.
const daysPerCheckpoint = 32

// maxSeeks is about the number of searches in Ticks.At that cost as much as listing a year's days.
const maxSeeks = 24

// Ticks is an indexed sequence of the ticks in a wall time range.
type Ticks struct {
	counter *Counter
	length  int
	// checkpoints contains the index of the first tick of every daysPerCheckpoint-th day.
	checkpoints []int
	midnight    tz.Wall
	// isDaily means that every day has the ticks in tickSeconds, so that At needs no search.
	isDaily bool
	// tickDays lists the midnights of the days with ticks. At uses it after maxSeeks random accesses.
	tickDays  []tz.Wall
	seekCount int
	// These fields cache the day of the last At call, because access is mostly sequential. They start at the last day.
	day         tz.Wall
	firstIndex  int
	tickSeconds []int32
}

// IndexTicks returns the ticks in [from, to). Its cost is linear in the number of days.
func (c *Counter) IndexTicks(from, to tz.Wall) *Ticks {
	t := &Ticks{counter: c, midnight: from.TruncateToDay()}
	if to <= from {
		return t
	}
	index := -countTicksBefore(c.getTickSecondsOnDay(t.midnight), from)
	last := to.TruncateToDay()
	t.checkpoints = make([]int, 0, (last-t.midnight)/(daysPerCheckpoint*tz.Day)+1)
	for day := t.midnight; day <= last; day += daysPerCheckpoint * tz.Day {
		t.checkpoints = append(t.checkpoints, index)
		index += c.countTicksOnDays(day, min(day+daysPerCheckpoint*tz.Day, last))
	}
	t.day, t.firstIndex, t.tickSeconds = last, index, c.getTickSecondsOnDay(last)
	t.length = index + countTicksBefore(t.tickSeconds, to)
	t.isDaily = len(c.cursors) == 1 && len(t.tickSeconds) > 0 &&
		index-t.checkpoints[0] == int((last-t.midnight)/tz.Day)*len(t.tickSeconds)
	return t
}

func countTicksBefore(tickSeconds []int32, w tz.Wall) int {
	count, _ := slices.BinarySearch(tickSeconds, int32((w-w.TruncateToDay()+tz.Second-1)/tz.Second))
	return count
}

// Len returns the number of ticks.
func (t *Ticks) Len() int { return t.length }

// At returns the tick at index, which must be in [0, Len).
func (t *Ticks) At(index int) tz.Wall {
	if t.isDaily {
		offset, count := index-t.checkpoints[0], len(t.tickSeconds)
		return t.midnight + tz.Wall(offset/count)*tz.Day + tz.Wall(t.tickSeconds[offset%count])*tz.Second
	}
	if t.seekCount > maxSeeks && len(t.counter.cursors) == 1 {
		return t.getListedTick(index)
	}
	if index < t.firstIndex-2 || index > t.firstIndex+len(t.tickSeconds) {
		t.seekCount++
		checkpoint := sort.SearchInts(t.checkpoints, index+1) - 1
		t.day, t.firstIndex = t.midnight+tz.Wall(checkpoint)*daysPerCheckpoint*tz.Day, t.checkpoints[checkpoint]
		t.tickSeconds = t.counter.getTickSecondsOnDay(t.day)
	}
	for index < t.firstIndex {
		t.day -= tz.Day
		t.tickSeconds = t.counter.getTickSecondsOnDay(t.day)
		t.firstIndex -= len(t.tickSeconds)
	}
	for index >= t.firstIndex+len(t.tickSeconds) {
		t.day, t.firstIndex = t.day+tz.Day, t.firstIndex+len(t.tickSeconds)
		t.tickSeconds = t.counter.getTickSecondsOnDay(t.day)
	}
	return t.day + tz.Wall(t.tickSeconds[index-t.firstIndex])*tz.Second
}

// getListedTick is At for one expression, whose days all have the same ticks. It extends tickDays as far as index.
func (t *Ticks) getListedTick(index int) tz.Wall {
	tickSeconds, offset := t.counter.getTickSeconds(1), index-t.checkpoints[0]
	for offset/len(tickSeconds) >= len(t.tickDays) {
		day := t.midnight
		if len(t.tickDays) > 0 {
			day = t.tickDays[len(t.tickDays)-1] + tz.Day
		}
		for t.counter.getTickSecondsOnDay(day) == nil {
			day += tz.Day
		}
		t.tickDays = append(t.tickDays, day)
	}
	return t.tickDays[offset/len(tickSeconds)] + tz.Wall(tickSeconds[offset%len(tickSeconds)])*tz.Second
}
