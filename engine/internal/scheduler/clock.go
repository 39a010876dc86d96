package scheduler

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// beginInstant parses the files as of one second before s.instant, then ends the due tries and applies the due events.
func (s *Simulation) beginInstant() {
	s.now = s.instant - tz.Second
	s.wakeDueDAGs()
	mustParse := len(s.events) > 0 && truncateToSecond(s.events[0].At) == s.instant
	if s.instant <= s.from {
		mustParse = s.activateDAGs() || mustParse
	}
	if mustParse || s.hasAwakeDAG((*dag).isParseDue) {
		s.parseFiles()
		s.runsChanged = s.hasAwakeDAG((*dag).isEndDateRetryDue) // Forces another parse.
	}
	s.now, s.hasActivity = s.instant+1, false
	s.endTries()
	for len(s.events) > 0 && truncateToSecond(s.events[0].At) == s.instant && s.err == nil {
		event := s.events[0]
		s.events, event.dag.eventTimes = s.events[1:], event.dag.eventTimes[1:]
		rejection := event.dag.applyEvent(event)
		if !rejection.IsZero() {
			s.RejectedEvents = append(s.RejectedEvents, RejectedEvent{event.index, rejection})
		}
		event.dag.needsParse = true
		event.dag.markActive()
		s.endTries()
	}
	s.phase = phaseLoop
}

func (s *Simulation) hasAwakeDAG(matches func(*dag) bool) bool {
	for d := s.findNextDAG(s.awakeDAGs, nil); d != nil; d = s.findNextDAG(s.awakeDAGs, d) {
		if matches(d) {
			return true
		}
	}
	return false
}

// parseFiles skips the DAGs that a parse would not change.
func (s *Simulation) parseFiles() {
	for d := s.findNextDAG(s.awakeDAGs, nil); d != nil; d = s.findNextDAG(s.awakeDAGs, d) {
		if d.needsParse || d.isParseDue() {
			d.parseFile()
		}
	}
	s.runsChanged = false
}

// runLoopIteration executes one scheduler pass. If that changes nothing, it parses the files again, executes the
// checks of waiting operators, or advances the clock.
func (s *Simulation) runLoopIteration() {
	s.advanceMicrosecond()
	sequence := s.sequence
	s.changed = false
	s.runSchedulerPass()
	s.hasActivity = s.hasActivity || s.sequence != sequence
	switch {
	case s.changed:
	case s.runsChanged:
		s.parseFiles()
	case s.runPolls():
	default:
		s.advanceClock()
	}
}

func (s *Simulation) advanceMicrosecond() { s.now = min(s.now+1, s.instant+tz.Second-1) }

// advanceClock sets s.instant to the next instant at which any state can change.
func (s *Simulation) advanceClock() {
	if !s.hasActivity {
		s.countIdleSteps(1)
	}
	next := s.minFutureInstant(tz.MaxInstant, s.from)
	if len(s.events) > 0 {
		next = min(next, truncateToSecond(s.events[0].At))
	}
	for d := s.findNextDAG(s.awakeDAGs, nil); d != nil; d = s.findNextDAG(s.awakeDAGs, d) {
		d.precomputeOnTimeRuns()
		d.sleepUntilDue()
	}
	next = min(next, s.findNextDueTimer(), s.findNextTimer(), s.findNextPoll())
	if len(s.rescheduled) > 0 {
		s.planContendedPokes(next)
		next = min(next, s.findNextTimer())
	}
	s.instant, s.phase = next, phaseBeginInstant
}

// minFutureInstant returns t if it is after s.instant and before next, and otherwise next.
func (s *Simulation) minFutureInstant(next, t tz.Instant) tz.Instant {
	t = truncateToSecond(t)
	if t > s.instant {
		return min(next, t)
	}
	return next
}

// isDue reports whether t, in whole seconds, is at or before s.instant.
func (s *Simulation) isDue(t tz.Instant) bool { return t < s.instant+tz.Second }

// countIdleSteps adds count steps that create no run, and sets s.err above MaxIdleSteps.
func (s *Simulation) countIdleSteps(count int) {
	s.idleStepCount += count
	if s.idleStepCount > MaxIdleSteps+len(s.runs)*scenario.DefaultMaxActiveRuns {
		s.err = message.NewFieldError("scheduler.too_many_steps", "limit", MaxIdleSteps).WithField("until")
	}
}
