package rpc

import (
	"maps"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/formedit"
	"github.com/dagtime/dagtime/engine/scenario"
)

// poolSize is a named pool. Slots is nil if the scenario does not define it, and -1 if it is unlimited.
type poolSize struct {
	Name  string `json:"name"`
	Slots *int   `json:"slots"`
}

// listPools returns the named pools that the tasks of the DAG in view use.
func (s *taskViewContext) listPools(taskRequest) ([]poolSize, error) {
	names := map[string]bool{}
	for _, dagVersion := range s.history.Versions {
		for _, node := range dagVersion.Graph.Order {
			names[node.Pool().Name] = true
		}
	}
	delete(names, scenario.DefaultPool)
	pools := []poolSize{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		pool := poolSize{Name: name}
		if slots, isDefined := s.sim.Scenario.Pools[name]; isDefined {
			pool.Slots = &slots
		}
		pools = append(pools, pool)
	}
	return pools, nil
}

type resizePoolRequest struct {
	dagRequest
	Name  string `json:"text"`
	Slots int    `json:"count"`
}

// resizePool returns the changes that set the size of the pool request.Name to request.Slots.
func (e *Server) resizePool(request resizePoolRequest) (formedit.Changes, error) {
	return formedit.ResizePool(e.currentSession.Simulation.Scenario, request.Name, request.Slots), nil
}
