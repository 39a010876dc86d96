package main

import (
	"fmt"
	"slices"
)

// maxBarrierPointers is the most pointers that one runtime.gcWriteBarrierN reserves buffer entries for.
const maxBarrierPointers = 8

const pointerSize = 8

// A barrier is a function that records its parameters in the collector's buffer.
type barrier struct {
	functionIndex int64
	pointerCount  int
}

// addBarriers adds a barrier for each runtime.gcWriteBarrierN that is linked.
func (p *program) addBarriers() {
	p.barriers = map[int64]barrier{}
	for count := 1; count <= maxBarrierPointers; count++ {
		reserve, isLinked := p.findFunction(fmt.Sprintf("runtime.gcWriteBarrier%d", count))
		if !isLinked {
			continue
		}
		buffer := int64(count)
		a := assembler{code: []byte{1, 1, typeI32}}
		a.emitAll(instruction{opCall, reserve}, instruction{opI32WrapI64, 0}, instruction{opLocalSet, buffer})
		for index := range int64(count) {
			a.emitAll(instruction{opLocalGet, buffer}, instruction{opLocalGet, index},
				instruction{opI64Store, index * pointerSize})
		}
		a.emit(opEnd)
		index := p.module.addFunction(signature{parameters: slices.Repeat([]byte{typeI64}, count)}, a.code)
		p.barriers[reserve] = barrier{int64(index), count}
	}
}

// shortenBarriers replaces each block that runs only while the collector is marking by calls of barriers. The compiler
// saves and restores registers in such a block, which WebAssembly's locals do not need. Nothing after the block depends
// on what it saved, because the other path skips the block.
func (p *program) shortenBarriers(f *function) {
	for _, b := range f.blocks {
		for index, target := range b.successors {
			if b.exit != exitBranch || target.exit != exitJump || target.predecessorCount > 1 ||
				target.successors[0] != b.successors[1-index] {
				continue
			}
			if calls := p.convertToBarriers(target.statements); calls != nil {
				target.statements = calls
			}
		}
	}
}

// convertToBarriers returns nil unless the statements fill the collector's buffer and otherwise write only registers
// and the frame. It evaluates them symbolically, in terms of the state before the first.
func (p *program) convertToBarriers(statements []*node) (calls []*node) {
	if !slices.ContainsFunc(statements, (*node).hasCall) {
		return nil
	}
	state := symbolicState{registers: map[int64]*node{}, slots: map[int64]*node{}}
	var buffer *node // The latest call of runtime.gcWriteBarrierN.
	for _, statement := range statements {
		if statement.op != opLocalSet && !statement.op.isStore() {
			return nil
		}
		value := state.evaluate(statement.operands[len(statement.operands)-1])
		switch address := statement.operands[0]; {
		case statement.op == opLocalSet:
			state.registers[statement.immediate] = value
			if b, isBarrier := p.barriers[address.immediate]; address.op == opCall && isBarrier {
				buffer = value
				calls = append(calls, newNode(opCall, b.functionIndex, make([]*node, b.pointerCount)...))
			}
		case address.isStackPointer() && statement.op == opI64Store:
			state.slots[statement.immediate] = value
		case address.isStackPointer():
			state.slots[statement.immediate] = nil
		case statement.op == opI64Store && address.op == opI32WrapI64 && buffer != nil &&
			state.evaluate(address.operands[0]) == buffer:
			calls[len(calls)-1].operands[statement.immediate/pointerSize] = value
		default:
			return nil
		}
	}
	for index, call := range calls {
		if slices.Contains(call.operands, nil) || slices.ContainsFunc(call.operands, (*node).hasCall) {
			return nil
		}
		calls[index] = call.clone()
	}
	return calls
}

// A symbolicState has the expression that each written register and frame offset contains. Nil is an unknown value.
type symbolicState struct{ registers, slots map[int64]*node }

func (s symbolicState) evaluate(n *node) *node {
	if value, isWritten := s.registers[n.immediate]; isWritten && n.op == opLocalGet {
		return value
	}
	if value, isWritten := s.slots[n.immediate]; isWritten && n.op.isLoad() && n.operands[0].isStackPointer() {
		if n.op != opI64Load {
			return nil
		}
		return value
	}
	result := newNode(n.op, n.immediate)
	for _, operand := range n.operands {
		result.operands = append(result.operands, s.evaluate(operand))
	}
	if slices.Contains(result.operands, nil) {
		return nil
	}
	return result
}
