// Package overview computes the views across the DAGs of a scenario: the table, the run starts of a day or week, the
// calendars and the dependency graph. It treats every DAG as already running, and simulates no tasks and no events.
package overview

import (
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Overview is the table of a scenario's DAGs, from which BuildView derives the other views.
type Overview struct {
	// Rows are in the order of the scenario's DAGs.
	Rows []Row
	Options

	scenario      *scenario.Scenario
	brokenSensors map[taskKey]bool
}

// Options are the inputs of an Overview other than the scenario.
type Options struct {
	// Now replaces the scenario's From and Until.
	Now tz.Instant
	// Zone is the display zone.
	Zone      *tz.Zone
	Catalogue message.Catalogue
}

// New returns the Overview of s, which must not be modified afterwards. An invalid DAG has the status Unknown.
func New(yield job.YieldFunc, s *scenario.Scenario, options Options) *Overview {
	options.Now = tz.Floor(options.Now, tz.Second)
	o := &Overview{Rows: make([]Row, len(s.DAGs)), Options: options, scenario: s, brokenSensors: map[taskKey]bool{}}
	classes := map[classKey]*scheduleClass{}
	for i := range s.DAGs {
		yield()
		o.Rows[i] = o.newRow(yield, &s.DAGs[i], classes)
	}
	return o
}

func (o *Overview) formatText(m message.Message) string { return o.Catalogue.FormatText(m) }
