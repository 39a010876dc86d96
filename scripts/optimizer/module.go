package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

const moduleHeader = "\x00asm\x01\x00\x00\x00"

// Section ids.
const (
	customSection   = 0
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	exportSection   = 7
	startSection    = 8
	elementSection  = 9
	codeSection     = 10
	dataSection     = 11
)

// Value types.
const (
	typeI32      = 0x7f
	typeI64      = 0x7e
	typeF32      = 0x7d
	typeF64      = 0x7c
	typeFunction = 0x60
	typeVoid     = 0x40
)

// minSegmentGap is the shortest run of zeros that is left out of the data section. Go's linker leaves out runs of
// 8 bytes, but the segment headers then compress worse than the zeros.
const minSegmentGap = 4096

// A reader decodes the WebAssembly binary format.
type reader struct{ data []byte }

func (r *reader) readBytes(length int) []byte {
	result := r.data[:length:length]
	r.data = r.data[length:]
	return result
}

func (r *reader) readByte() byte { return r.readBytes(1)[0] }

func (r *reader) readUnsigned() int {
	value, length := binary.Uvarint(r.data)
	r.data = r.data[length:]
	return int(value)
}

func (r *reader) readSigned() int64 {
	value, length := binary.Uvarint(r.data[:min(len(r.data), 9)])
	if length == 0 { // Ten bytes, of which the last has only the sign.
		value, _ = binary.Uvarint(append(slices.Clone(r.data[:9]), r.data[9]&1))
		r.data = r.data[10:]
		return int64(value)
	}
	r.data = r.data[length:]
	shift := 64 - 7*length
	return int64(value) << shift >> shift
}

func (r *reader) readVector() []byte { return r.readBytes(r.readUnsigned()) }

func appendUnsigned(data []byte, value int) []byte { return binary.AppendUvarint(data, uint64(value)) }

func appendSigned(data []byte, value int64) []byte {
	for ; value < -64 || value > 63; value >>= 7 {
		data = append(data, byte(value)|0x80)
	}
	return append(data, byte(value)&0x7f)
}

func appendVector(data, vector []byte) []byte {
	return append(appendUnsigned(data, len(vector)), vector...)
}

type signature struct{ parameters, results []byte }

// A module is a WebAssembly module from Go's linker.
type module struct {
	sections    map[byte][]byte // The sections that have no field below, by id.
	signatures  []signature
	importTypes []int    // The signature index of each imported function. Imports have the first function indices.
	bodyTypes   []int    // The signature index of each body.
	bodies      [][]byte // The locals and instructions of each defined function.
	memory      []byte   // The initial memory, up to the end of the last data segment.
}

func parseModule(data []byte) (*module, error) {
	content, hasHeader := bytes.CutPrefix(data, []byte(moduleHeader))
	if !hasHeader {
		return nil, errors.New("the input is not a WebAssembly module")
	}
	m := &module{sections: map[byte][]byte{}}
	// The optimizer relies on the runtime's internals, which any other release can change.
	supportedProducer := regexp.MustCompile(`(?s)^\x09producers.*?\x02Go.go1\.27\b`)
	isSupported := false
	for r := (reader{content}); len(r.data) > 0; {
		id := r.readByte()
		section := r.readVector()
		if id > dataSection {
			return nil, fmt.Errorf("unsupported section %d", id)
		}
		if id == customSection {
			isSupported = isSupported || supportedProducer.Match(section)
		} else {
			m.sections[id] = section
		}
	}
	if !isSupported {
		return nil, errors.New("the module is not from Go 1.27; see docs/internals/optimizer.md")
	}
	m.readEntries(typeSection, func(r *reader) {
		r.readByte()
		m.signatures = append(m.signatures, signature{r.readVector(), r.readVector()})
	})
	m.readEntries(importSection, func(r *reader) {
		_, _, _ = r.readVector(), r.readVector(), r.readByte() // The module, the name and the kind.
		m.importTypes = append(m.importTypes, r.readUnsigned())
	})
	m.readEntries(functionSection, func(r *reader) { m.bodyTypes = append(m.bodyTypes, r.readUnsigned()) })
	m.readEntries(codeSection, func(r *reader) { m.bodies = append(m.bodies, r.readVector()) })
	m.readEntries(dataSection, func(r *reader) {
		r.readBytes(2) // The memory index and i32.const.
		address := int(r.readSigned())
		r.readByte()
		segment := r.readVector()
		m.memory = append(m.memory, make([]byte, max(0, address+len(segment)-len(m.memory)))...)
		copy(m.memory[address:], segment)
	})
	return m, nil
}

func (m *module) readEntries(id byte, readEntry func(*reader)) {
	r := &reader{m.sections[id]}
	for range r.readUnsigned() {
		readEntry(r)
	}
}

func (m *module) getSignature(functionIndex int) signature {
	if functionIndex < len(m.importTypes) {
		return m.signatures[m.importTypes[functionIndex]]
	}
	return m.signatures[m.bodyTypes[functionIndex-len(m.importTypes)]]
}

// addFunction returns the index of the new function.
func (m *module) addFunction(s signature, body []byte) int {
	m.bodyTypes = append(m.bodyTypes, len(m.signatures))
	m.signatures = append(m.signatures, s)
	m.bodies = append(m.bodies, body)
	return len(m.importTypes) + len(m.bodies) - 1
}

func (m *module) encode() []byte {
	m.sections[typeSection] = encodeEntries(m.signatures, func(data []byte, s signature) []byte {
		return appendVector(appendVector(append(data, typeFunction), s.parameters), s.results)
	})
	m.sections[functionSection] = encodeEntries(m.bodyTypes, appendUnsigned)
	m.sections[codeSection] = encodeEntries(m.bodies, appendVector)
	m.sections[dataSection] = encodeEntries(splitSegments(m.memory), func(data []byte, segment span) []byte {
		data = appendSigned(append(data, 0, byte(opI32Const)), int64(segment.start))
		return appendVector(append(data, byte(opEnd)), m.memory[segment.start:segment.end])
	})
	data := []byte(moduleHeader)
	for _, id := range slices.Sorted(maps.Keys(m.sections)) {
		data = appendVector(append(data, id), m.sections[id])
	}
	return data
}

func encodeEntries[T any](entries []T, appendEntry func([]byte, T) []byte) []byte {
	data := appendUnsigned(nil, len(entries))
	for _, entry := range entries {
		data = appendEntry(data, entry)
	}
	return data
}

// A span is a half-open range of indices.
type span struct{ start, end int }

// splitSegments returns the spans of memory between runs of at least minSegmentGap zeros.
func splitSegments(memory []byte) []span {
	var segments []span
	for address, value := range memory {
		if value == 0 {
			continue
		}
		if len(segments) == 0 || address-segments[len(segments)-1].end >= minSegmentGap {
			segments = append(segments, span{start: address})
		}
		segments[len(segments)-1].end = address + 1
	}
	return segments
}
