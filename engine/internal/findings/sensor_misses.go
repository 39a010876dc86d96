package findings

import (
	"slices"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// checkSensorMisses reports an ExternalTaskSensor that requests a logical date that the upstream DAG never has.
func checkSensorMisses(rc *ruleContext, node *scheduler.Node) *Finding {
	year := rc.getSensorYear(node)
	misses := year.misses
	if len(misses) == 0 {
		return nil
	}
	first, isAlways := misses[0], len(misses) == len(year.requests)
	if run, _ := rc.getScheduleHistory().FindRun(first.logicalDate); !isAlways && rc.maySkipTask(node, &run) {
		return nil
	}
	args := rc.describeRequest(node, first, "count", len(misses), "total", len(year.requests))
	f := newFinding(Error, message.New("findings.sensor_misses.always", args...),
		message.New("findings.sensor_misses.example", args...))
	f.RunCount = len(misses)
	rc.addNearestDate(f, year.upstream, first.date)
	if !isAlways {
		rc.describeMissPattern(f, year, misses, args)
	}
	if node.Operator.SoftFail && !isAlways { // soft_fail is the usual way to accept days without an upstream run.
		f.Severity = Note
	}
	f.listRemedies = func() []remedy { return rc.listMissRemedies(node) }
	return f
}

func (rc *ruleContext) addNearestDate(f *Finding, upstream *scheduler.History, date tz.Instant) {
	nearest, isFound := upstream.FindFirstFrom(date)
	previous := upstream.FindLastBefore(date, func(*scheduler.DagRun) bool { return true })
	if previous != nil && (!isFound || date-previous.LogicalDate <= nearest.LogicalDate-date) {
		nearest, isFound = *previous, true
	}
	if isFound {
		f.addDetail(message.New("findings.sensor_misses.nearest", "date", rc.describeInstant(nearest.LogicalDate)))
	} else {
		f.addDetail(message.New("findings.sensor_misses.no_runs", "dag", upstream.ID))
	}
}

// describeMissPattern sets the title of f for a sensor that misses in only some runs, and adds their days.
func (rc *ruleContext) describeMissPattern(f *Finding, year *sensorYear, misses []sensorRequest, args []any) {
	const maxListedRanges = 4
	f.Title = message.New("findings.sensor_misses.some", args...)
	weekdays := rc.listMissedWeekdays(year)
	if len(weekdays) > 0 {
		f.Title = message.New("findings.sensor_misses.weekdays", append(args, "weekdays", weekdays)...)
		f.addDetail(message.New("findings.sensor_misses.count", args...))
		return
	}
	if rc.followsOffsets(year) {
		f.Title = message.New("findings.sensor_misses.dst", args...)
	}
	var days trial.DayRanges
	for _, request := range year.requests {
		if request.isMiss {
			days.AddDay(rc.displayZone.ToWall(request.runAfter), "", message.Message{})
		} else {
			days.CloseRange()
		}
	}
	ranges, isEveryDay := days.DescribeDays(), days.DayCount >= int(operatorPeriod/tz.Day)
	if len(ranges) <= maxListedRanges && len(misses) > 1 && !isEveryDay {
		f.addDetail(message.New("findings.sensor_misses.days", "days", ranges))
	}
}

// listMissedWeekdays returns the weekdays on which every run misses, or nil if a weekday has both hits and misses.
func (rc *ruleContext) listMissedWeekdays(year *sensorYear) (weekdays []message.Message) {
	const minMissCount = 8 // Fewer runs share a weekday by coincidence.
	var hasHit [7]bool
	var missCounts [7]int
	var samples [7]time.Time
	for _, request := range year.requests {
		t := rc.displayZone.ToTime(request.runAfter)
		index := (t.Weekday() + 6) % 7
		hasHit[index], samples[index] = hasHit[index] || !request.isMiss, t
		if request.isMiss {
			missCounts[index]++
		}
	}
	for index, count := range missCounts {
		switch {
		case count == 0:
		case hasHit[index] || count < minMissCount:
			return nil
		default:
			weekdays = append(weekdays, message.FormatWeekday(samples[index]))
		}
	}
	return weekdays
}

// followsOffsets reports whether the UTC offsets of both schedules determine which runs miss.
func (rc *ruleContext) followsOffsets(year *sensorYear) bool {
	zone, upstreamZone := trial.GetScheduleZone(rc.History), trial.GetScheduleZone(year.upstream)
	isMissByOffsets := map[[2]tz.Instant]bool{}
	for _, request := range year.requests {
		offsets := [2]tz.Instant{
			tz.Instant(zone.FindPeriod(request.logicalDate).Offset),
			tz.Instant(upstreamZone.FindPeriod(request.date).Offset),
		}
		if isMiss, isSeen := isMissByOffsets[offsets]; isSeen && isMiss != request.isMiss {
			return missesOnlyAtTransitions(year, zone, upstreamZone)
		}
		isMissByOffsets[offsets] = request.isMiss
	}
	return true
}

// missesOnlyAtTransitions reports whether each missed date is within two days of a transition of one of zones.
func missesOnlyAtTransitions(year *sensorYear, zones ...*tz.Zone) bool {
	return !slices.ContainsFunc(year.misses, func(request sensorRequest) bool {
		return !slices.ContainsFunc(zones, func(z *tz.Zone) bool {
			return z.FindNextTransition(request.date-2*tz.Day).At < request.date+2*tz.Day
		})
	})
}

// listMissRemedies returns the remedies after which each run that finds a due upstream run still waits for that run.
func (rc *ruleContext) listMissRemedies(node *scheduler.Node) []remedy {
	year := rc.getSensorYear(node)
	earlyRequests := year.filterRequests(
		func(r sensorRequest) bool { return !r.isMiss && r.upstreamRunAfter > r.runAfter },
	)
	waitsForNext := 2*len(earlyRequests) > len(year.requests)-len(year.misses) &&
		4*len(earlyRequests) > len(year.requests)
	pairing := trial.Pairing{Upstream: year.upstream, WaitsForNext: waitsForNext}
	changesHit := slices.ContainsFunc(year.requests, func(r sensorRequest) bool {
		if r.isMiss || !waitsForNext && r.upstreamRunAfter > r.runAfter {
			return false
		}
		index := pairing.FindUpstreamIndex(r.runAfter)
		return index >= year.upstream.Runs.Len() || year.upstream.Runs.At(index).LogicalDate != r.date
	})
	if changesHit {
		return nil
	}
	return rc.listDateRemedies(node, waitsForNext)
}
