package main

import (
	"encoding/binary"
	"errors"
	"strings"
)

const (
	// runtime.findfunc searches linearly from the function index in a bucket, and has a bucket for each 1<<bucketShift
	// program counters. That is 16 buckets for each function, and megabytes in all.
	bucketSize, bucketShift = 20, 12
	// With this shift, a bucket has 8 functions.
	largeBucketShift = pcShift + 3

	indexEntrySize = 8
)

// A compactRecord is a functionRecord with the same slots for every function.
type compactRecord struct {
	functionRecord
	PCData   [pcdataInlineTree + 1]uint32
	Funcdata [funcdataArgInfo]uint32
}

// enlargeBuckets changes the shift in runtime.findfunc, and reports whether it found exactly one.
func enlargeBuckets(findfunc *function) bool {
	count := 0
	for _, b := range findfunc.blocks {
		b.visit(func(n *node) {
			if n.op == opI64ShrU && n.operands[1].instruction == (instruction{opI64Const, bucketShift}) {
				n.operands[1].immediate = largeBucketShift
				count++
			}
		})
	}
	return count == 1
}

// A pool stores each distinct byte string once.
type pool struct {
	data    []byte
	offsets map[string]uint32
}

// newPool reserves offset 0, which means that a table is absent.
func newPool() *pool { return &pool{make([]byte, 8), map[string]uint32{"\x00": 0}} }

func (p *pool) add(data []byte, alignment int) uint32 {
	offset, isKnown := p.offsets[string(data)]
	if !isKnown {
		p.data = append(p.data, make([]byte, -len(p.data)&(alignment-1))...)
		offset = uint32(len(p.data))
		p.offsets[string(data)] = offset
		p.data = append(p.data, data...)
	}
	return offset
}

// getRuntimeName returns as much of the function's name as the runtime needs.
func (s *symbol) getRuntimeName() string {
	switch {
	case s.record.ArgumentSize == unknownArgumentSize: // The collector identifies reflect's stubs by name.
		return s.name
	case strings.HasPrefix(s.name, "runtime."): // The scheduler identifies its own goroutines by this prefix.
		return "runtime."
	}
	return "package.(*Type).Method" // runtime.panicwrap parses its caller's name.
}

// getIndexSize returns the size of the index that precedes the records. Its last entry marks the end of the code.
func (t *symbolTable) getIndexSize() int { return indexEntrySize * (len(t.symbols) + 1) }

func (t *symbolTable) getFirstEntry() int { return int(t.minPC >> pcShift) }

// write replaces the table in memory with one that has only what the collector, stack growth and recover read. It
// leaves the consecutive numbers, which do not compress, to the function of assembleIndexer.
func (t *symbolTable) write() error {
	names, pcTables, funcdata := newPool(), newPool(), newPool()
	records := make([]byte, t.getIndexSize())
	binary.LittleEndian.PutUint32(records[indexEntrySize*len(t.symbols):], readWord(t.records, 2*len(t.symbols)))
	for index, s := range t.symbols {
		if int(s.record.Entry) != t.getFirstEntry()+index {
			return errors.New("the function table is not in the order of the code")
		}
		record := compactRecord{
			Name:         names.add([]byte(s.getRuntimeName()+"\x00"), 1),
			ArgumentSize: s.record.ArgumentSize,
			DeferReturn:  s.record.DeferReturn,
			PCSP:         pcTables.add(s.pcsp.encode(), 1),
			PCDataCount:  pcdataInlineTree + 1,
			FuncID:       s.record.FuncID,
			Flags:        s.record.Flags,
			FuncdataSize: funcdataArgInfo,
		}
		for slot := pcdataStackMap; slot < min(len(record.PCData), len(s.pcdata)); slot++ {
			record.PCData[slot] = pcTables.add(s.pcdata[slot].encode(), 1)
		}
		for slot, data := range s.funcdata {
			record.Funcdata[slot] = noFuncdata
			if data != nil {
				record.Funcdata[slot] = funcdata.add(data, 4)
			}
		}
		records, _ = binary.Append(records, binary.LittleEndian, record) // A record has a fixed size.
	}
	var buckets []byte
	for index := 0; index < len(t.symbols); index += 1 << (largeBucketShift - pcShift) {
		buckets = append(binary.LittleEndian.AppendUint32(buckets, uint32(index)), make([]byte, bucketSize-4)...)
	}
	clear(t.files)
	return errors.Join(overwrite(t.names, names.data), overwrite(t.pcTables, pcTables.data),
		overwrite(t.records, records), overwrite(t.funcdata, funcdata.data), overwrite(t.buckets, buckets))
}

func overwrite(target, source []byte) error {
	if len(source) > len(target) {
		return errors.New("a part of the new function table is larger than the original")
	}
	clear(target[copy(target, source):])
	return nil
}

// assembleIndexer returns the body of a start function, which fills in the index and the Entry of each record.
func (t *symbolTable) assembleIndexer() []byte {
	const localIndex = 0
	index := newNode(opLocalGet, localIndex)
	scaleIndex := func(size, offset int) *node {
		product := newNode(opI32Mul, 0, index, newNode(opI32Const, int64(size)))
		return newNode(opI32Add, 0, product, newNode(opI32Const, int64(offset)))
	}
	entry := scaleIndex(1, t.getFirstEntry())
	recordOffset := scaleIndex(binary.Size(compactRecord{}), t.getIndexSize())
	a := assembler{code: []byte{1, 1, typeI32}}
	a.emit(opLoop)
	for _, statement := range []*node{
		newNode(opI32Store, t.recordsAddress, scaleIndex(indexEntrySize, 0), entry),
		newNode(opI32Store, t.recordsAddress, scaleIndex(indexEntrySize, 4), recordOffset),
		newNode(opI32Store, t.recordsAddress, recordOffset, entry),
		newNode(opLocalSet, localIndex, scaleIndex(1, 1)),
		newNode(opBrIf, 0, newNode(opI32LtU, 0, index, newNode(opI32Const, int64(len(t.symbols))))),
	} {
		statement.visit(func(n *node) { a.emitAll(n.instruction) })
	}
	a.emit(opEnd, opEnd)
	return a.code
}
