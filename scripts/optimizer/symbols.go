package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

// The layouts in this file are those of runtime.pcHeader, runtime.moduledata and runtime._func in Go 1.27.

// headerSignature is the magic number, the padding, the instruction size and the pointer size.
const headerSignature = "\xf1\xff\xff\xff\x00\x00\x01\x08"

type pcHeader struct {
	Signature, FunctionCount, _, _                uint64
	Names, Units, Files, PCTables, FunctionsStart uint64 // Offsets from the header.
}

type moduleData struct {
	_            [19]uint64
	FindFuncTab  uint64
	MinPC, MaxPC uint64
	_            [21]uint64
	Funcdata     uint64
}

type functionRecord struct {
	Entry, Name                          uint32
	ArgumentSize                         int32
	DeferReturn, PCSP, PCFile, PCLine    uint32
	PCDataCount, Unit, Line              uint32
	FuncID, Flags, Padding, FuncdataSize uint8
}

const (
	// A program counter is the function's table index, shifted by pcShift, plus the index of a point in the function.
	pcShift = 16

	flagAssembly        = 4
	funcIDWrapper       = 23
	unknownArgumentSize = -1 << 31

	pcdataStackMap   = 1
	pcdataInlineTree = 2

	funcdataInlineTree = 3
	// funcdataArgInfo and the slots after it are read only to print a stack trace.
	funcdataArgInfo = 5
	noFuncdata      = 0xffffffff
)

// A symbol is what the function table has about one function.
type symbol struct {
	record   functionRecord
	name     string
	pcsp     pcTable
	pcdata   []pcTable
	funcdata [][]byte
}

// A symbolTable is Go's function table, pclntab, in the module's initial memory.
type symbolTable struct {
	symbols        []*symbol
	minPC          int64
	recordsAddress int64
	names          []byte
	files          []byte
	pcTables       []byte
	records        []byte // The index of (entry, offset) pairs, then the records.
	funcdata       []byte
	buckets        []byte
}

func decodeStruct[T any](data []byte) (value T, rest []byte) {
	length, _ := binary.Decode(data, binary.LittleEndian, &value) // The caller validates the value.
	return value, data[length:]
}

func readWord(data []byte, index int) uint32 { return binary.LittleEndian.Uint32(data[4*index:]) }

func parseSymbolTable(memory []byte) (*symbolTable, error) {
	errFormat := errors.New("the module has no function table in the format of Go 1.27")
	start := bytes.Index(memory, []byte(headerSignature))
	if start < 0 {
		return nil, errFormat
	}
	table := memory[start:]
	header, _ := decodeStruct[pcHeader](table)
	pointers := binary.LittleEndian.AppendUint64(nil, uint64(start))
	moduleStart := bytes.Index(memory, binary.LittleEndian.AppendUint64(pointers, uint64(start)+header.Names))
	if moduleStart < 0 {
		return nil, errFormat
	}
	data, _ := decodeStruct[moduleData](memory[moduleStart:])
	if data.Funcdata <= uint64(start)+header.FunctionsStart || data.FindFuncTab < data.Funcdata {
		return nil, errFormat
	}
	t := &symbolTable{
		minPC:          int64(data.MinPC),
		recordsAddress: int64(start) + int64(header.FunctionsStart),
		names:          table[header.Names:header.Units],
		files:          table[header.Units:header.PCTables],
		pcTables:       table[header.PCTables:header.FunctionsStart],
		records:        memory[uint64(start)+header.FunctionsStart : data.Funcdata],
		funcdata:       memory[data.Funcdata:data.FindFuncTab],
		buckets:        memory[data.FindFuncTab:][:((header.FunctionCount-1)<<(pcShift-bucketShift)+1)*bucketSize],
	}
	t.readSymbols(int(header.FunctionCount))
	return t, nil
}

func (t *symbolTable) readSymbols(count int) {
	funcdataOffsets := make([][]uint32, count)
	isBoundary := map[uint32]bool{uint32(len(t.funcdata)): true}
	for index := range count {
		record, slots := decodeStruct[functionRecord](t.records[readWord(t.records, 2*index+1):])
		name, _, _ := bytes.Cut(t.names[record.Name:], []byte{0})
		s := &symbol{record: record, name: string(name), pcsp: t.readPCTable(record.PCSP)}
		for slot := range int(record.PCDataCount) {
			s.pcdata = append(s.pcdata, t.readPCTable(readWord(slots, slot)))
		}
		for slot := range int(record.FuncdataSize) {
			offset := readWord(slots, len(s.pcdata)+slot)
			funcdataOffsets[index] = append(funcdataOffsets[index], offset)
			isBoundary[offset] = true
		}
		t.symbols = append(t.symbols, s)
	}
	// A funcdata has no length: it ends where the next one starts.
	boundaries := slices.Sorted(maps.Keys(isBoundary))
	for index, s := range t.symbols {
		s.funcdata = make([][]byte, funcdataArgInfo)
		for slot, offset := range funcdataOffsets[index] {
			if offset != noFuncdata && slot < funcdataArgInfo {
				position, _ := slices.BinarySearch(boundaries, offset)
				s.funcdata[slot] = slices.Clone(t.funcdata[offset:boundaries[position+1]])
			}
		}
	}
}

// A pcTable maps consecutive ranges of a function's program counters to values.
type pcTable []pcRange

type pcRange struct{ length, value int }

func (t *symbolTable) readPCTable(offset uint32) pcTable {
	if offset == 0 {
		return nil
	}
	var table pcTable
	for r, value := (reader{t.pcTables[offset:]}), -1; len(table) == 0 || r.data[0] != 0; {
		zigzag := r.readUnsigned()
		value += -(zigzag & 1) ^ zigzag>>1
		table = append(table, pcRange{r.readUnsigned(), value})
	}
	return table
}

func (table pcTable) getValue(pc int) int {
	for _, next := range table {
		if pc < next.length {
			return next.value
		}
		pc -= next.length
	}
	return -1
}

// newPCTable returns the table of one value for each program counter. The last value extends to a multiple of 64, so
// that more functions share a table.
func newPCTable(values []int) pcTable {
	var table pcTable
	for _, value := range values {
		if len(table) == 0 || table[len(table)-1].value != value {
			table = append(table, pcRange{0, value})
		}
		table[len(table)-1].length++
	}
	table[len(table)-1].length = table[len(table)-1].length&^63 + 64
	return table
}

func (table pcTable) encode() []byte {
	var data []byte
	value := -1
	for _, next := range table {
		data = appendUnsigned(binary.AppendVarint(data, int64(next.value-value)), next.length)
		value = next.value
	}
	return append(data, 0)
}
