// Package formedit computes changes to form keys: task actions, remedies, renames and fixes for ineffective input.
package formedit

import (
	"maps"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Changes maps form keys to their new values. An empty value removes the key.
type Changes map[string]string

// Editor builds the changes for actions on the DAG with History, taken while the page displays the instant At.
type Editor struct {
	Session *session.Session
	History *scheduler.History
	At      tz.Instant
	// GetReplay returns the cached replay of Session.Simulation.
	GetReplay func() *scheduler.Replay
}

func (e *Editor) formatInstant(t tz.Instant) string {
	return input.FormatInstant(t, e.Session.ParseResult.Zone)
}

// GetActionTime returns the instant at which an action at e.At takes effect. Events apply before the scheduler loop, so
// if states change at e.At, it is the next minute, or the next second if another change comes first.
func (e *Editor) GetActionTime() tz.Instant {
	instants := e.GetReplay().Instants
	index, changed := slices.BinarySearch(instants, e.At)
	if !changed {
		return e.At
	}
	if minute := tz.Floor(e.At, tz.Minute) + tz.Minute; index+1 == len(instants) || minute < instants[index+1] {
		return minute
	}
	return e.At + tz.Second
}

// ResizePool returns the changes that give the pool poolName slotCount slots.
func ResizePool(s *scenario.Scenario, poolName string, slotCount int) Changes {
	slots := map[string]int{}
	maps.Copy(slots, s.Pools)
	slots[poolName] = slotCount
	var pools scenario.Object
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		pools = append(pools, scenario.Member{Key: name, Value: slots[name]})
	}
	return Changes{"pools": input.FormatPools(pools)}
}
