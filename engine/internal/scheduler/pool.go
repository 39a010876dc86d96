package scheduler

import (
	"math"

	"github.com/dagtime/dagtime/engine/scenario"
)

// Pool is a configured pool or, if Missing, one that a task references but that does not exist.
type Pool struct {
	Name string
	// Slots is scenario.UnlimitedSlots for a pool without a limit.
	Slots   int
	Missing bool

	usedSlots int
	// queues orders the pool's non-empty task queues by taskQueue.firstKey. It can contain stale entries.
	queues minHeap
	// excludedInQuery is the last queueing query that excluded the pool.
	excludedInQuery int
}

// unlimited exceeds any count, and is small enough to be summed without overflow.
const unlimited = math.MaxInt64 >> 20

func (p *Pool) capacity() int {
	if p.Slots == scenario.UnlimitedSlots {
		return unlimited
	}
	return p.Slots
}

func (s *Simulation) getPool(name string) *Pool {
	pool := s.poolsByName[name]
	if pool == nil {
		slots, exists := s.Scenario.Pools[name]
		if !exists && name == scenario.DefaultPool {
			slots, exists = scenario.DefaultPoolSlots, true
		}
		pool = &Pool{Name: name, Slots: slots, Missing: !exists}
		s.Pools, s.poolsByName[name] = append(s.Pools, pool), pool
	}
	return pool
}

// Pool returns the pool in which the task occupies slots.
func (n *Node) Pool() *Pool { return n.pool }

// parallelism returns the maximum number of concurrent tries of one executor.
func (s *Simulation) parallelism() int {
	limit := scenario.ValueOr(s.Scenario.Config.Parallelism, scenario.DefaultParallelism)
	if limit == 0 && s.release.ZeroParallelismIsUnlimited {
		return unlimited
	}
	return limit
}
