//go:build js && wasm

package bridge

import (
	"runtime"
	"runtime/debug"
)

// A WASM memory never shrinks, so the heap's growth between collections is limited to about maxGarbageBytes. A small
// heap gets maxGCPercent, because Go's default would collect it several times in one call.
const (
	minGCPercent, maxGCPercent = 50, 400
	maxGarbageBytes            = 48 << 20
)

// tuneCollector sets the GC percentage from the size of the heap, now and after each collection.
func tuneCollector() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	debug.SetGCPercent(int(min(max(100*maxGarbageBytes/(stats.HeapAlloc+1), minGCPercent), maxGCPercent)))
	runtime.SetFinalizer(new(*byte), func(**byte) { tuneCollector() })
}
