package tz

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// zoneIndex contains the IANA release on its first line, then a line for each file in tzif: its length and its names.
// `go run ./engine/internal/tz/refresh` writes both.
//
//go:embed data/index.txt
var zoneIndex string

//go:embed data/zones.tzif
var tzif string

// getZoneLoaders returns a map from each IANA name to a function that parses its zone once.
var getZoneLoaders = sync.OnceValue(func() map[string]func() *Zone {
	loaders, remaining := map[string]func() *Zone{}, tzif
	_, lines, _ := strings.Cut(zoneIndex, "\n")
	for line := range strings.Lines(lines) {
		fields := strings.Fields(line)
		length, _ := strconv.Atoi(fields[0])
		data := remaining[:length]
		for _, name := range fields[1:] {
			loaders[name] = sync.OnceValue(func() *Zone { return parseZone(name, data) })
		}
		remaining = remaining[length:]
	}
	loaders[UTC.name] = func() *Zone { return UTC }
	return loaders
})

func parseZone(name, data string) *Zone {
	location, err := time.LoadLocationFromTZData(name, []byte(data))
	if err != nil {
		return nil
	}
	return &Zone{name: name, location: location, chunks: make([]atomic.Pointer[periodChunk], chunkCount)}
}

// ListNames returns every IANA name, including legacy names, sorted. Callers must not modify the slice.
var ListNames = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(getZoneLoaders())) })

// Load returns the zone with the exact IANA name, or nil. Every call with the same name returns the same pointer.
func Load(name string) *Zone {
	if load := getZoneLoaders()[name]; load != nil {
		return load()
	}
	return nil
}
