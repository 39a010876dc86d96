// Package session pairs a parsed link with its simulation, and caches what the views and exporters derive from them.
package session

import (
	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/internal/template"
)

// Session is a scenario parsed from form keys, with its simulation. It is not safe for concurrent use.
type Session struct {
	ParseResult *link.ParseResult
	Simulation  *scheduler.Simulation

	tables    map[*scheduler.History]*table.Table
	columns   map[*scheduler.History][]Column
	templates TemplateCache
	dateTags  template.DateTagCache
}

// New returns a session whose simulation has not started. parsed.Scenario must not be nil, and is modified by
// ResolveScheduleDefaults.
func New(parsed *link.ParseResult) *Session { return NewIncrementally(parsed, func(int) {}) }

// NewIncrementally is like New, but calls onDAGLoaded as scheduler.NewWithEvaluator does.
func NewIncrementally(parsed *link.ParseResult, onDAGLoaded func(taskCount int)) *Session {
	ResolveScheduleDefaults(parsed)
	return &Session{
		ParseResult: parsed,
		Simulation:  scheduler.NewWithEvaluator(parsed.Scenario, &template.Evaluator{}, onDAGLoaded),
		tables:      map[*scheduler.History]*table.Table{},
		columns:     map[*scheduler.History][]Column{},
		templates:   TemplateCache{},
		dateTags:    template.DateTagCache{},
	}
}

// Err returns the error that stopped the simulation, with a form key as its field, or nil.
func (s *Session) Err() error {
	fieldError := s.Simulation.Err()
	if fieldError == nil {
		return nil
	}
	located := *fieldError
	return located.WithField(s.ParseResult.FindErrorKey(fieldError))
}

// FindHistory returns the history of the DAG with id, or of the first DAG if there is none.
func (s *Session) FindHistory(id string) *scheduler.History {
	for _, history := range s.Simulation.DAGs {
		if history.ID == id {
			return history
		}
	}
	return s.Simulation.DAGs[0]
}

// GetTable returns the cached run table of history.
func (s *Session) GetTable(history *scheduler.History) *table.Table {
	if s.tables[history] == nil {
		s.tables[history] = table.New(history, explain.DisplayTimezone(history))
	}
	return s.tables[history]
}

// GetTitle returns the dag_id of an imported DAG, or "" for any other DAG and for an unknown dag_id.
func GetTitle(history *scheduler.History) string {
	dag := history.Versions[0].DAG
	if !dag.IsImported() || dag.IsUnknown("dag_id") {
		return ""
	}
	return history.ID
}
