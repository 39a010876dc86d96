package rpc

import (
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/dagtime/dagtime/engine/scenario"
)

// maxRetainedGarbageBytes is the heap size from which the end of a simulation is worth a collection.
const maxRetainedGarbageBytes = 16 << 20

// suspendCollector turns garbage collection off for the simulation of s, unless s has events or users' code. Nearly all
// that it allocates then stays live, and in WASM the write barriers of a collection would cost a quarter of its time.
// Call resume once the simulation is unreachable, so that the next one reuses its memory.
func suspendCollector(s *scenario.Scenario) (resume func()) {
	hasCode := func(task scenario.Task) bool { return task.Operator != nil || len(task.Templates) > 0 }
	isSuspended := len(s.Templates) == 0 && len(s.Events) == 0
	for i := range s.DAGs {
		isSuspended = isSuspended && !slices.ContainsFunc(s.DAGs[i].Tasks, hasCode)
	}
	var percent int
	if isSuspended {
		percent = debug.SetGCPercent(-1)
	}
	return func() {
		if isSuspended {
			debug.SetGCPercent(percent)
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		if stats.HeapAlloc > maxRetainedGarbageBytes {
			runtime.GC()
		}
	}
}
