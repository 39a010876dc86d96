package main

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// An opcode is one byte, or for a prefixed instruction the prefix and the byte after it.
type opcode uint16

const (
	opUnreachable  opcode = 0x00
	opNop          opcode = 0x01
	opBlock        opcode = 0x02
	opLoop         opcode = 0x03
	opIf           opcode = 0x04
	opElse         opcode = 0x05
	opEnd          opcode = 0x0b
	opBr           opcode = 0x0c
	opBrIf         opcode = 0x0d
	opBrTable      opcode = 0x0e
	opReturn       opcode = 0x0f
	opCall         opcode = 0x10
	opCallIndirect opcode = 0x11
	opDrop         opcode = 0x1a
	opSelect       opcode = 0x1b
	opLocalGet     opcode = 0x20
	opLocalSet     opcode = 0x21
	opLocalTee     opcode = 0x22
	opGlobalGet    opcode = 0x23
	opGlobalSet    opcode = 0x24
	opI32Load      opcode = 0x28
	opI64Load      opcode = 0x29
	opI64Load32U   opcode = 0x35
	opI32Store     opcode = 0x36
	opI64Store     opcode = 0x37
	opI64Store32   opcode = 0x3e
	opMemorySize   opcode = 0x3f
	opMemoryGrow   opcode = 0x40
	opI32Const     opcode = 0x41
	opI64Const     opcode = 0x42
	opF32Const     opcode = 0x43
	opF64Const     opcode = 0x44
	opI32Eqz       opcode = 0x45
	opI32LtU       opcode = 0x49
	opI32LeU       opcode = 0x4d
	opI64Eqz       opcode = 0x50
	opI64Eq        opcode = 0x51
	opI64GeU       opcode = 0x5a
	opI32Add       opcode = 0x6a
	opI32Sub       opcode = 0x6b
	opI32Mul       opcode = 0x6c
	opI64Add       opcode = 0x7c
	opI64ShrU      opcode = 0x88
	opI32WrapI64   opcode = 0xa7
	opI64ExtendU   opcode = 0xad
	opPrefix       opcode = 0xfc
	opTruncSatLast opcode = 0xfc07
	opMemoryCopy   opcode = 0xfc0a
	opMemoryFill   opcode = 0xfc0b
)

func (op opcode) isLoad() bool  { return opI32Load <= op && op <= opI64Load32U }
func (op opcode) isStore() bool { return opI32Store <= op && op <= opI64Store32 }

// countOperands returns the number of operands of a numeric instruction, or 0 for any other.
func (op opcode) countOperands() int {
	switch {
	case op == opI32Eqz, op == opI64Eqz,
		0x67 <= op && op <= 0x69, 0x79 <= op && op <= 0x7b, // clz, ctz and popcnt
		0x8b <= op && op <= 0x91, 0x99 <= op && op <= 0x9f, // abs to sqrt
		opI32WrapI64 <= op && op <= 0xc4, opPrefix<<8 <= op && op <= opTruncSatLast: // conversions
		return 1
	case opI32Eqz < op && op < opI32WrapI64:
		return 2
	}
	return 0
}

// An instruction has at most one immediate that matters: an index, a depth, a constant or a memory offset.
type instruction struct {
	op        opcode
	immediate int64
}

// readLocalTypes reads the declarations at the start of a body.
func (r *reader) readLocalTypes() (types []byte) {
	for range r.readUnsigned() {
		count := r.readUnsigned()
		types = append(types, slices.Repeat([]byte{r.readByte()}, count)...)
	}
	return types
}

// readInstruction also returns the depths of a br_table.
func (r *reader) readInstruction() (next instruction, branchTable []int, err error) {
	op, immediate := opcode(r.readByte()), int64(0)
	if op == opPrefix {
		op = op<<8 | opcode(r.readByte())
	}
	switch {
	case op == opBlock, op == opLoop, op == opIf, op == opMemoryFill, op == opMemorySize, op == opMemoryGrow:
		r.readByte()
	case op == opCallIndirect, op == opMemoryCopy:
		r.readBytes(2)
	case op == opBr, op == opBrIf, op == opCall, opLocalGet <= op && op <= opGlobalSet:
		immediate = int64(r.readUnsigned())
	case op == opBrTable:
		for range r.readUnsigned() + 1 {
			branchTable = append(branchTable, r.readUnsigned())
		}
	case op.isLoad(), op.isStore():
		r.readByte() // The alignment is only a hint.
		immediate = int64(r.readUnsigned())
	case op == opI32Const, op == opI64Const:
		immediate = r.readSigned()
	case op == opF32Const:
		immediate = int64(binary.LittleEndian.Uint32(r.readBytes(4)))
	case op == opF64Const:
		immediate = int64(binary.LittleEndian.Uint64(r.readBytes(8)))
	case op == opUnreachable, op == opNop, op == opElse, op == opEnd, op == opReturn, op == opDrop, op == opSelect,
		op.countOperands() > 0:
	default:
		return instruction{}, nil, fmt.Errorf("unsupported opcode %#x", op)
	}
	return instruction{op, immediate}, branchTable, nil
}

// decodeInstructions also returns the depths in the br_table, of which a compiled function has at most one.
func decodeInstructions(r *reader) (instructions []instruction, branchTable []int, err error) {
	for len(r.data) > 0 {
		next, depths, err := r.readInstruction()
		if err != nil {
			return nil, nil, err
		}
		instructions, branchTable = append(instructions, next), append(branchTable, depths...)
	}
	return instructions, branchTable, nil
}

// An assembler encodes instructions.
type assembler struct{ code []byte }

// emit appends an instruction that takes no immediate, or whose immediates are fixed.
func (a *assembler) emit(ops ...opcode) {
	for _, op := range ops {
		a.emitWith(op, 0)
	}
}

func (a *assembler) emitWith(op opcode, immediate int64) {
	if op>>8 == opPrefix {
		a.code = append(a.code, byte(opPrefix))
	}
	a.code = append(a.code, byte(op))
	switch {
	case op == opBlock, op == opLoop, op == opIf:
		a.code = append(a.code, typeVoid)
	case op == opMemoryFill:
		a.code = append(a.code, 0)
	case op == opCallIndirect, op == opMemoryCopy: // Signature 0 is that of Go functions.
		a.code = append(a.code, 0, 0)
	case op == opBr, op == opBrIf, op == opCall, opLocalGet <= op && op <= opGlobalSet:
		a.code = appendUnsigned(a.code, int(immediate))
	case op.isLoad(), op.isStore():
		a.code = appendUnsigned(append(a.code, 0), int(immediate))
	case op == opI32Const, op == opI64Const:
		a.code = appendSigned(a.code, immediate)
	case op == opF32Const:
		a.code = binary.LittleEndian.AppendUint32(a.code, uint32(immediate))
	case op == opF64Const:
		a.code = binary.LittleEndian.AppendUint64(a.code, uint64(immediate))
	}
}

// emitAll appends each instruction.
func (a *assembler) emitAll(instructions ...instruction) {
	for _, next := range instructions {
		a.emitWith(next.op, next.immediate)
	}
}
