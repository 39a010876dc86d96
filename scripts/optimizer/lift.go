package main

import (
	"errors"
	"math"
	"slices"
)

// The globals and locals of Go's calling convention.
const (
	globalSP          = 0
	localResume       = 0 // The parameter: 0 in a call, otherwise the point at which the goroutine resumes.
	localSP           = 1 // A copy of globalSP.
	firstRegister     = 2
	returnAddressSize = 8
)

// capture in a pattern matches any immediate.
const capture = math.MinInt64

var errPattern = errors.New("unrecognized instruction sequence")

// A lifter converts the instructions that cmd/internal/obj/wasm generates into a control-flow graph. They consist of
// a br_table in a loop, and a segment for each of its targets. Every jump sets localResume and repeats the loop.
type lifter struct {
	*program
	symbol       *symbol
	function     *function
	instructions []instruction
	branchTable  []int // The segment of each program counter.
	segments     []*block
	current      *block
	stack        []*node
	captures     []int64
}

// match consumes pattern if it is next, and stores the captured immediates.
func (l *lifter) match(pattern ...instruction) bool {
	if len(l.instructions) < len(pattern) {
		return false
	}
	for index, expected := range pattern {
		actual := l.instructions[index]
		if actual.op != expected.op || actual.immediate != expected.immediate && expected.immediate != capture {
			return false
		}
	}
	l.captures = l.captures[:0]
	for index, expected := range pattern {
		if expected.immediate == capture {
			l.captures = append(l.captures, l.instructions[index].immediate)
		}
	}
	l.instructions = l.instructions[len(pattern):]
	return true
}

func (l *lifter) matchOp(op opcode) bool { return l.match(instruction{op, capture}) }

func (l *lifter) matchStackAdjustment(op opcode, size int64) bool {
	return l.match(instruction{opLocalGet, localSP}, instruction{opI32Const, size}, instruction{op, 0},
		instruction{opLocalTee, localSP}, instruction{opGlobalSet, globalSP})
}

func (l *lifter) matchStackReload() bool {
	return l.match(instruction{opGlobalGet, globalSP}, instruction{opLocalSet, localSP})
}

func (l *lifter) matchJump() (target *block, ok bool) {
	if !l.match(instruction{opI32Const, capture}, instruction{opLocalSet, localResume}, instruction{opBr, capture}) {
		return nil, false
	}
	return l.getSegment(int(l.captures[0])), true
}

func (l *lifter) getSegment(pc int) *block {
	return l.segments[l.branchTable[min(pc, len(l.branchTable)-1)]]
}

// A call has a callee, or else the program counter of its callee on the operand stack.
type call struct {
	callee     int64
	isIndirect bool
	returnPC   int
}

func (l *lifter) matchCall() (c call, ok bool) {
	start := l.instructions
	if l.matchStackAdjustment(opI32Sub, returnAddressSize) &&
		l.match(instruction{opLocalGet, localSP}, instruction{opI64Const, capture}, instruction{opI64Store, 0}) {
		c.returnPC = int(l.captures[0] - l.function.entryPC)
		if l.match(instruction{opI32Const, 0}, instruction{opCall, capture}) {
			c.callee, ok = l.captures[0], true
		} else {
			c.isIndirect = true
			ok = l.match(instruction{opI64Const, pcShift}, instruction{opI64ShrU, 0}, instruction{opI32WrapI64, 0},
				instruction{opLocalSet, localResume}, instruction{opI32Const, 0}, instruction{opLocalGet, localResume},
				instruction{opCallIndirect, 0})
		}
	}
	if ok && c.returnPC>>pcShift == 0 && l.matchStackReload() && l.matchOp(opBrIf) {
		return c, true
	}
	l.instructions = start
	return c, false
}

func (l *lifter) matchReturn() bool {
	start := l.instructions
	if (l.function.frameSize == 0 || l.matchStackAdjustment(opI32Add, l.function.frameSize)) &&
		l.matchStackAdjustment(opI32Add, returnAddressSize) &&
		l.match(instruction{opI32Const, 0}, instruction{opReturn, 0}) {
		return true
	}
	l.instructions = start
	return false
}

// liftFunction returns an error for a function that departs from the patterns, such as one with a tail call.
func (p *program) liftFunction(index int) (*function, error) {
	r := &reader{p.module.bodies[index]}
	f := &function{entryPC: p.table.minPC + int64(index)<<pcShift, localTypes: []byte{typeI32}}
	f.localTypes = append(f.localTypes, r.readLocalTypes()...)
	l := &lifter{program: p, symbol: p.table.symbols[index], function: f}
	var err error
	l.instructions, l.branchTable, err = decodeInstructions(r)
	if err != nil {
		return nil, err
	}
	if !l.matchStackReload() {
		return nil, errPattern
	}
	for l.matchOp(opBlock) || l.matchOp(opLoop) {
		// The blocks of the br_table, in the loop, in the block that unwinds.
	}
	if !l.match(instruction{opLocalGet, localResume}, instruction{opBrTable, 0}, instruction{opEnd, 0}) {
		return nil, errPattern
	}
	for range l.branchTable[len(l.branchTable)-1] + 2 {
		l.segments = append(l.segments, &block{})
	}
	for index, segment := range l.segments[:len(l.segments)-1] {
		l.startBlock(segment)
		for !l.matchOp(opEnd) {
			if err := l.liftNext(); err != nil {
				return nil, err
			}
		}
		if len(l.stack) > 0 {
			return nil, errPattern
		}
		l.current.exit, l.current.successors = exitJump, []*block{l.segments[index+1]}
	}
	// The extra segment is the unreachable end of the function.
	l.startBlock(l.segments[len(l.segments)-1])
	f.blocks[0].isEntry = true
	if pc := l.symbol.record.DeferReturn; pc != 0 {
		f.deferReturn = l.getSegment(int(pc))
		f.deferReturn.isEntry = true
		if f.deferReturn.exit != exitCall || p.getName(f.deferReturn.callee) != "runtime.deferreturn" {
			return nil, errPattern
		}
	}
	return f, nil
}

func (l *lifter) startBlock(b *block) {
	b.index, l.current = len(l.function.blocks), b
	l.function.blocks = append(l.function.blocks, b)
}

// endBlock ends the current block, and starts a new one, which is the last successor if the exit can fall through.
func (l *lifter) endBlock(e exit, targets ...*block) error {
	next := &block{isEntry: e == exitCall}
	if e == exitBranch || e == exitCall {
		targets = append(targets, next)
	}
	l.current.exit, l.current.successors = e, targets
	l.startBlock(next)
	return l.checkEmptyStack()
}

func (l *lifter) checkEmptyStack() error {
	if len(l.stack) > 0 {
		return errPattern
	}
	return nil
}

func (l *lifter) pop(count int) []*node {
	operands := slices.Clone(l.stack[len(l.stack)-count:])
	l.stack = l.stack[:len(l.stack)-count]
	return operands
}

func (l *lifter) addStatement(statement *node) error {
	l.current.statements = append(l.current.statements, statement)
	return l.checkEmptyStack()
}

func (l *lifter) isInPrologue() bool {
	return len(l.function.blocks) == 1 && len(l.current.statements) == 0 && l.function.frameSize == 0
}

// liftNext consumes one pattern or instruction.
func (l *lifter) liftNext() error {
	if target, ok := l.matchJump(); ok {
		return l.endBlock(exitJump, target)
	}
	if c, ok := l.matchCall(); ok {
		return l.liftCall(c)
	}
	switch {
	case l.matchReturn():
		return l.endBlock(exitReturn)
	case l.isInPrologue() && l.matchStackAdjustment(opI32Sub, capture):
		l.function.frameSize = l.captures[0]
		return nil
	case l.matchOp(opIf):
		return l.liftCondition(l.pop(1)[0])
	case l.matchOp(opUnreachable):
		return l.endBlock(exitUnreachable)
	case l.matchOp(opNop):
		return nil
	}
	next := l.instructions[0]
	l.instructions = l.instructions[1:]
	return l.liftInstruction(next)
}

func (l *lifter) liftCall(c call) error {
	if int64(l.symbol.pcsp.getValue(c.returnPC)) != l.function.frameSize {
		return errPattern
	}
	l.current.callee, l.current.stackMap = c.callee, -1
	if len(l.symbol.pcdata) > pcdataStackMap {
		l.current.stackMap = l.symbol.pcdata[pcdataStackMap].getValue(c.returnPC - 1)
	}
	if c.isIndirect {
		l.current.operand = l.pop(1)[0]
	} else if isPanicFunction(l.getName(c.callee)) {
		return l.endBlock(exitPanic)
	}
	return l.endBlock(exitCall)
}

// liftCondition consumes the body of an if: a jump, a nil check's panic, or the call that grows the stack.
func (l *lifter) liftCondition(condition *node) error {
	if target, ok := l.matchJump(); ok && l.matchOp(opEnd) {
		l.current.operand = condition
		return l.endBlock(exitBranch, target)
	}
	c, ok := l.matchCall()
	switch {
	case !ok || c.isIndirect || !l.matchOp(opEnd):
		return errPattern
	case c.callee == l.nilPanic:
		return l.addStatement(newNode(opIf, 0, condition))
	case c.returnPC == 0 && l.isInPrologue():
		l.function.stackCheck, l.function.moreStack = condition, c.callee
		return nil
	}
	return errPattern
}

func (l *lifter) liftInstruction(next instruction) error {
	operandCount, isStatement := next.op.countOperands(), false
	switch op := next.op; {
	case opLocalGet <= op && op <= opLocalTee && next.immediate == localResume,
		(op == opLocalSet || op == opLocalTee) && next.immediate == localSP,
		(op == opGlobalGet || op == opGlobalSet) && next.immediate == globalSP:
		return errPattern
	case op == opLocalTee:
		err := l.addStatement(newNode(opLocalSet, next.immediate, l.pop(1)...))
		l.stack = append(l.stack, newNode(opLocalGet, next.immediate))
		return err
	case op == opLocalSet, op == opGlobalSet:
		operandCount, isStatement = 1, true
	case op.isStore():
		operandCount, isStatement = 2, true
	case op == opMemoryCopy, op == opMemoryFill:
		operandCount, isStatement = 3, true
	case op.isLoad():
		operandCount = 1
	case op == opSelect:
		operandCount = 3
	case op == opCall:
		// A write barrier or an arithmetic helper. It has WebAssembly parameters, and cannot move the stack.
		s := l.module.getSignature(int(next.immediate))
		if !slices.Equal(s.results, []byte{typeI64}) || !l.matchStackReload() {
			return errPattern
		}
		operandCount = len(s.parameters)
	case op == opLocalGet, op == opGlobalGet, opI32Const <= op && op <= opF64Const, operandCount > 0:
	default:
		return errPattern
	}
	n := &node{next, l.pop(operandCount)}
	if isStatement {
		return l.addStatement(n)
	}
	l.stack = append(l.stack, n)
	return nil
}
