package tz

import "time"

// time.Location evaluates a zone's DST rule on every lookup. These tables make a lookup take constant time.
const (
	bucketBits      = 44 // 204 days
	chunkBits       = 50 // 36 years
	bucketsPerChunk = 1 << (chunkBits - bucketBits)
	// indexStart precedes every transition in the IANA data: it is in 1791.
	indexStart = Instant(-5 << chunkBits)
	chunkCount = int((Instant(MaxWall)-indexStart)>>chunkBits) + 1
)

// periodChunk contains the periods that overlap a range of 2^chunkBits microseconds.
type periodChunk struct {
	periods []Period
	// firstIndices contains, for each bucket, the index in periods of the period at the start of the bucket.
	firstIndices [bucketsPerChunk]uint16
}

// lookUpPeriod returns the period that contains t. The caller must not modify it.
func (z *Zone) lookUpPeriod(t Instant) *Period {
	if z.chunks == nil {
		return &z.fixed
	}
	t = min(max(t, indexStart), Instant(MaxWall))
	offset := uint64(t - indexStart)
	chunk := z.chunks[offset>>chunkBits].Load()
	if chunk == nil {
		chunk = z.loadChunk(int(offset >> chunkBits))
	}
	index := chunk.firstIndices[offset>>bucketBits%bucketsPerChunk]
	for chunk.periods[index].End <= t {
		index++
	}
	return &chunk.periods[index]
}

// loadChunk returns z.chunks[chunkIndex], and computes it and its predecessors if necessary.
// Concurrent calls compute equal values, so no lock is needed.
func (z *Zone) loadChunk(chunkIndex int) *periodChunk {
	if chunk := z.chunks[chunkIndex].Load(); chunk != nil {
		return chunk
	}
	var period Period
	if chunkIndex == 0 {
		period = z.computePeriod(Unset)
	} else {
		previous := z.loadChunk(chunkIndex - 1).periods
		period = previous[len(previous)-1]
	}
	chunk := &periodChunk{periods: []Period{period}}
	start := indexStart + Instant(chunkIndex)<<chunkBits
	for bucket := range bucketsPerChunk {
		chunk.firstIndices[bucket] = uint16(len(chunk.periods) - 1)
		for period.End <= start+Instant(bucket+1)<<bucketBits {
			period = z.computePeriod(period.End)
			chunk.periods = append(chunk.periods, period)
		}
	}
	z.chunks[chunkIndex].Store(chunk)
	return chunk
}

// computePeriod returns the period that begins at start. It skips the year boundaries that ZoneBounds also reports.
func (z *Zone) computePeriod(start Instant) Period {
	current := z.ToTime(max(start, Instant(MinWall)))
	abbreviation, offset := current.Zone()
	period := Period{start, MaxInstant, int64(offset) * Second, abbreviation, current.IsDST()}
	for {
		_, end := current.ZoneBounds()
		if end.IsZero() || InstantOf(end) > Instant(MaxWall) {
			return period
		}
		if !end.After(current) { // On 31 December of a leap year, ZoneBounds returns the start of that day.
			end = current.Add(24 * time.Hour)
		}
		if name, seconds := end.Zone(); name != abbreviation || seconds != offset || end.IsDST() != period.DST {
			period.End = InstantOf(end)
			return period
		}
		current = end
	}
}
