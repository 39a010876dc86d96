package main

import (
	"cmp"
	"slices"
	"strings"
)

// shortIndexCount is the number of function indices that are encoded in one byte.
const shortIndexCount = 128

// exportedFunction is the kind of an export that is a function.
const exportedFunction = 0

// sortFunctions assigns the short indices to the functions with the most calls, and makes the instances of a generic
// function adjacent, so that gzip's 32 kB window contains them. The table, and so every program counter, keeps its
// meaning.
func (p *program) sortFunctions() error {
	m := p.module
	importCount := len(m.importTypes)
	callCounts := make([]int, importCount+len(m.bodies))
	countCall := func(callee int) int {
		callCounts[callee]++
		return callee
	}
	for _, body := range m.bodies {
		if _, err := renumberCalls(body, countCall); err != nil {
			return err
		}
	}
	groups := make([]string, len(m.bodies))
	for index, s := range p.table.symbols {
		groups[index] = s.getGroupName()
	}
	order := make([]int, len(m.bodies))
	for index := range order {
		order[index] = index
	}
	slices.SortStableFunc(order, func(a, b int) int { return callCounts[importCount+b] - callCounts[importCount+a] })
	slices.SortFunc(order[shortIndexCount-importCount:], func(a, b int) int {
		if groups[a] == "" && groups[b] == "" {
			return a - b
		}
		return cmp.Or(strings.Compare(groups[a], groups[b]), len(m.bodies[a])-len(m.bodies[b]), a-b)
	})
	return m.permuteBodies(order)
}

// getGroupName returns the name that the function shares with similar ones, or "" if the compiler did not generate it.
func (s *symbol) getGroupName() string {
	prefix, _, isGeneric := strings.Cut(s.name, "[")
	switch {
	case strings.HasPrefix(s.name, "type:"): // A type's hash or equality.
		return "type:"
	case isGeneric:
		return prefix + s.name[strings.LastIndexByte(s.name, ']'):]
	case s.record.FuncID == funcIDWrapper:
		return "wrapper"
	}
	return ""
}

// permuteBodies moves the body at order[index] to index, and updates every reference to a function.
func (m *module) permuteBodies(order []int) error {
	importCount := len(m.importTypes)
	newIndices := make([]int, importCount+len(order))
	for index := range importCount {
		newIndices[index] = index
	}
	for index, oldIndex := range order {
		newIndices[importCount+oldIndex] = importCount + index
	}
	bodies, bodyTypes := slices.Clone(m.bodies), slices.Clone(m.bodyTypes)
	for index, oldIndex := range order {
		body, err := renumberCalls(bodies[oldIndex], func(callee int) int { return newIndices[callee] })
		if err != nil {
			return err
		}
		m.bodies[index], m.bodyTypes[index] = body, bodyTypes[oldIndex]
	}
	m.rewriteEntries(exportSection, func(data []byte, r *reader) []byte {
		name, kind, index := r.readVector(), r.readByte(), r.readUnsigned()
		if kind == exportedFunction {
			index = newIndices[index]
		}
		return appendUnsigned(append(appendVector(data, name), kind), index)
	})
	m.rewriteEntries(elementSection, func(data []byte, r *reader) []byte {
		data = append(data, r.readBytes(2)...) // The table index and i32.const.
		data = append(appendSigned(data, r.readSigned()), r.readByte())
		count := r.readUnsigned()
		data = appendUnsigned(data, count)
		for range count {
			data = appendUnsigned(data, newIndices[r.readUnsigned()])
		}
		return data
	})
	start := reader{m.sections[startSection]}
	m.sections[startSection] = appendUnsigned(nil, newIndices[start.readUnsigned()])
	return nil
}

func (m *module) rewriteEntries(id byte, rewriteEntry func(data []byte, r *reader) []byte) {
	r := &reader{m.sections[id]}
	count := r.readUnsigned()
	data := appendUnsigned(nil, count)
	for range count {
		data = rewriteEntry(data, r)
	}
	m.sections[id] = data
}

// renumberCalls returns a copy of body in which getNewIndex has replaced the callee of each call.
func renumberCalls(body []byte, getNewIndex func(callee int) int) ([]byte, error) {
	r := &reader{body}
	r.readLocalTypes()
	result := append(make([]byte, 0, len(body)), body[:len(body)-len(r.data)]...)
	for len(r.data) > 0 {
		start := r.data
		next, _, err := r.readInstruction()
		switch {
		case err != nil:
			return nil, err
		case next.op == opCall:
			result = appendUnsigned(append(result, byte(opCall)), getNewIndex(int(next.immediate)))
		default:
			result = append(result, start[:len(start)-len(r.data)]...)
		}
	}
	return result, nil
}
