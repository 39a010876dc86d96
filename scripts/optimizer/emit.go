package main

import "slices"

// The locals that follow localSP in the generated code. They make the same operation have the same bytes in every
// function, although return addresses and argument offsets differ.
const (
	localFrameSize = firstRegister + iota
	localFrameEnd  // The address of the return address, which the arguments follow.
	localEntryPC
	localReturnPC // The return address of the latest call.
	firstNewRegister
)

// A function's program counters are entryPC, panicPC, one for each later label, and one for each further pointer map
// that a panic needs.
const (
	panicPC = 1
	maxPC   = 1<<pcShift - 1
)

// unknownPC is the value of localReturnPC where paths with different values meet.
const unknownPC = -1

// An emitter generates the code of a function.
type emitter struct {
	assembler
	*program
	function *function
	layout   layout
	pcs      []int // By block index, the program counter of the last label that is not after the block.
	// stackMaps has the pointer map for each return address, at the index before it. The runtime reads it there.
	stackMaps  []int
	panicPCs   map[int]int // By pointer map.
	openScopes []scope
	hasLoop    bool // The br_table is in a loop, which a backward jump to a label repeats.
	lastSetEnd int  // The length of the code after the latest local.set.
	lastSet    int64
}

// emitFunction returns the function's body, and updates the tables of its symbol.
func (p *program) emitFunction(f *function, s *symbol) []byte {
	registerTypes := f.allocateRegisters(firstNewRegister)
	e := &emitter{program: p, function: f, layout: f.computeLayout(), panicPCs: map[int]int{}}
	e.numberLabels()
	e.emitLocals(append([]byte{typeI32, typeI32, typeI32, typeI64, typeI64}, registerTypes...))
	e.emitDispatch()
	returnPCs, scopes := e.computeReturnPCs(), e.layout.scopes
	for _, b := range f.blocks {
		for len(e.openScopes) > 0 && e.openScopes[len(e.openScopes)-1].end == b.index {
			e.closeScope()
		}
		if b.index == 0 {
			e.emitPrologue()
		} else if e.layout.isLabel[b.index] {
			e.emit(opEnd)
		}
		for ; len(scopes) > 0 && scopes[0].start == b.index && scopes[0].op != opIf; scopes = scopes[1:] {
			e.openScope(scopes[0])
		}
		for _, statement := range b.statements {
			e.emitNode(statement)
		}
		if len(scopes) > 0 && scopes[0].start == b.index {
			e.emitNode(b.getCondition(f.blocks[b.index+1]))
			e.openScope(scopes[0])
			scopes = scopes[1:]
		} else {
			e.emitExit(b, returnPCs[b.index])
		}
	}
	for len(e.openScopes) > 0 {
		e.closeScope()
	}
	if e.hasLoop {
		e.emit(opEnd)
	}
	e.emit(opUnreachable, opEnd)

	s.pcsp = pcTable{{1, 0}, {maxPC, int(f.frameSize)}}
	if f.frameSize == 0 {
		s.pcsp = pcTable{{maxPC, 0}}
	}
	s.pcdata = []pcTable{pcdataStackMap: newPCTable(e.stackMaps)}
	s.funcdata[funcdataInlineTree] = nil
	if f.deferReturn != nil {
		s.record.DeferReturn = uint32(e.pcs[f.deferReturn.index])
	}
	return e.code
}

func (e *emitter) numberLabels() {
	e.stackMaps = []int{0}
	for _, b := range e.function.blocks {
		if b.index > 0 && e.layout.isLabel[b.index] {
			stackMap := e.stackMaps[len(e.stackMaps)-1]
			if previous := e.function.blocks[b.index-1]; previous.exit == exitCall {
				stackMap = previous.stackMap
			}
			e.stackMaps = append(e.stackMaps, stackMap)
		}
		e.pcs = append(e.pcs, len(e.stackMaps))
	}
	for _, b := range e.function.blocks {
		for _, target := range b.successors {
			e.hasLoop = e.hasLoop || target.index <= b.index && e.layout.isLabel[target.index]
		}
	}
}

// computeReturnPCs returns the value of localReturnPC in each block, relative to entryPC.
func (e *emitter) computeReturnPCs() []int {
	const unreached = -2
	blocks := e.function.blocks
	values := slices.Repeat([]int{unreached}, len(blocks))
	for _, b := range blocks {
		for _, target := range b.successors {
			if target.index <= b.index && e.layout.isLabel[target.index] {
				values[target.index] = unknownPC
			}
		}
	}
	if e.function.deferReturn != nil {
		values[e.function.deferReturn.index] = unknownPC
	}
	values[0] = 0
	for _, b := range blocks {
		for _, target := range b.successors {
			switch {
			case b.exit == exitCall:
				values[target.index] = e.pcs[target.index]
			case target.index <= b.index: // A loop without a label has no call.
			case values[target.index] == unreached:
				values[target.index] = values[b.index]
			case values[target.index] != values[b.index]:
				values[target.index] = unknownPC
			}
		}
	}
	return values
}

func (e *emitter) emitLocals(types []byte) {
	var declarations []byte
	count := 0
	for start, end := 0, 1; end <= len(types); end++ {
		if end == len(types) || types[end] != types[start] {
			declarations, count, start = append(appendUnsigned(declarations, end-start), types[start]), count+1, end
		}
	}
	e.code = append(appendUnsigned(e.code, count), declarations...)
}

func (e *emitter) emitDispatch() {
	f := e.function
	e.emitAll(instruction{opI64Const, f.entryPC}, instruction{opLocalSet, localEntryPC})
	e.emitAll(instruction{opI32Const, f.frameSize}, instruction{opLocalSet, localFrameSize})
	e.emitAll(instruction{opLocalGet, localEntryPC}, instruction{opLocalGet, localResume}, instruction{opI64ExtendU, 0},
		instruction{opI64Add, 0}, instruction{opLocalSet, localReturnPC})
	e.emitStackReload()
	lastPC := e.pcs[len(e.pcs)-1]
	if lastPC == panicPC {
		return
	}
	if e.hasLoop {
		e.emit(opLoop)
	}
	for range lastPC {
		e.emit(opBlock)
	}
	e.emitAll(instruction{opLocalGet, localResume}, instruction{opBrTable, 0})
	e.code = append(appendUnsigned(e.code, lastPC), 0)
	for depth := range lastPC {
		e.code = appendUnsigned(e.code, depth)
	}
	e.emit(opEnd)
}

func (e *emitter) emitStackReload() {
	e.emitAll(instruction{opGlobalGet, globalSP}, instruction{opLocalSet, localSP})
	e.emitAll(instruction{opLocalGet, localSP}, instruction{opLocalGet, localFrameSize}, instruction{opI32Add, 0},
		instruction{opLocalSet, localFrameEnd})
}

func (e *emitter) emitPrologue() {
	f := e.function
	if f.stackCheck != nil {
		e.emitNode(f.stackCheck)
		e.emitAll(instruction{opIf, 0}, instruction{opLocalGet, localEntryPC}, instruction{opCall, e.pushAddress},
			instruction{opCall, f.moreStack}, instruction{opReturn, 0}, instruction{opEnd, 0})
	}
	if f.frameSize > 0 {
		e.emitAll(instruction{opLocalGet, localSP}, instruction{opLocalSet, localFrameEnd})
		e.emitAll(instruction{opLocalGet, localSP}, instruction{opLocalGet, localFrameSize}, instruction{opI32Sub, 0},
			instruction{opLocalTee, localSP}, instruction{opGlobalSet, globalSP})
	}
}

func (e *emitter) openScope(s scope) {
	e.emit(s.op)
	e.openScopes = append(e.openScopes, s)
}

func (e *emitter) closeScope() {
	e.emit(opEnd)
	e.openScopes = e.openScopes[:len(e.openScopes)-1]
}

func (e *emitter) emitNode(n *node) {
	next := n.instruction
	operands := n.operands
	isAccess := n.op.isLoad() || n.op.isStore()
	if isAccess && operands[0].isStackPointer() && next.immediate >= e.function.frameSize {
		next.immediate -= e.function.frameSize
		e.emitWith(opLocalGet, localFrameEnd)
		operands = operands[1:]
	}
	for _, operand := range operands {
		e.emitNode(operand)
	}
	switch {
	case n.op == opIf:
		// The runtime reads no pointer map of a frame that called sigpanic.
		e.emitAll(next, instruction{opLocalGet, localEntryPC}, instruction{opCall, e.raiseNilPanic},
			instruction{opReturn, 0}, instruction{opEnd, 0})
	case n.op == opLocalGet && n.immediate == e.lastSet && len(e.code) == e.lastSetEnd:
		e.code[len(e.code)-2], e.lastSetEnd = byte(opLocalTee), 0
	default:
		e.emitAll(next)
	}
	if n.op == opLocalSet {
		e.lastSet, e.lastSetEnd = n.immediate, len(e.code)
	}
}

// getCondition returns the condition for a branch to take target.
func (b *block) getCondition(target *block) *node {
	if target == b.successors[0] {
		return b.operand
	}
	return negateCondition(b.operand)
}

func (e *emitter) emitExit(b *block, returnPC int) {
	switch b.exit {
	case exitUnreachable:
		e.emit(opUnreachable)
	case exitJump:
		e.emitJump(b, b.successors[0], nil)
	case exitBranch:
		first, second := b.successors[0], b.successors[1]
		if first.index == b.index+1 {
			first, second = second, first
		}
		e.emitJump(b, first, b.getCondition(first))
		e.emitJump(b, second, nil)
	case exitCall:
		e.emitCall(b, returnPC)
	case exitPanic:
		e.emitAll(instruction{opLocalGet, localEntryPC}, instruction{opI64Const, int64(e.getPanicPC(b.stackMap))},
			instruction{opI64Add, 0}, instruction{opCall, e.pushAddress}, instruction{opCall, b.callee},
			instruction{opReturn, 0})
	case exitReturn:
		e.emitAll(instruction{opLocalGet, localFrameEnd})
		e.emitAll(instruction{opI32Const, returnAddressSize}, instruction{opI32Add, 0},
			instruction{opGlobalSet, globalSP}, instruction{opI32Const, 0}, instruction{opReturn, 0})
	}
}

func (e *emitter) getPanicPC(stackMap int) int {
	switch {
	case len(e.panicPCs) == 0:
		e.panicPCs[stackMap], e.stackMaps[panicPC-1] = panicPC, stackMap
	case e.panicPCs[stackMap] == 0:
		e.stackMaps = append(e.stackMaps, stackMap)
		e.panicPCs[stackMap] = len(e.stackMaps)
	}
	return e.panicPCs[stackMap]
}

// emitJump jumps if condition is true or nil.
func (e *emitter) emitJump(source, target *block, condition *node) {
	if target.index == source.index+1 {
		return
	}
	isBackward := target.index <= source.index
	depth := slices.IndexFunc(e.openScopes, func(s scope) bool {
		return s.getTarget() == target.index && (s.op == opLoop) == isBackward
	})
	switch {
	case depth >= 0:
		depth = len(e.openScopes) - 1 - depth
	case isBackward:
		e.emitAll(instruction{opI32Const, int64(e.pcs[target.index])}, instruction{opLocalSet, localResume})
		depth = len(e.openScopes) + e.pcs[len(e.pcs)-1] - e.pcs[source.index]
	default:
		depth = len(e.openScopes) + e.pcs[target.index] - e.pcs[source.index] - 1
	}
	if condition == nil {
		e.emitWith(opBr, int64(depth))
		return
	}
	e.emitNode(condition)
	e.emitWith(opBrIf, int64(depth))
}

func (e *emitter) emitCall(b *block, returnPC int) {
	e.emitAll(instruction{opLocalGet, localSP}, instruction{opI32Const, returnAddressSize}, instruction{opI32Sub, 0},
		instruction{opGlobalSet, globalSP}, instruction{opGlobalGet, globalSP})
	base, offset := int64(localReturnPC), e.pcs[b.index+1]-returnPC
	if returnPC == unknownPC {
		base, offset = localEntryPC, e.pcs[b.index+1]
	}
	e.emitAll(instruction{opLocalGet, base}, instruction{opI64Const, int64(offset)}, instruction{opI64Add, 0},
		instruction{opLocalTee, localReturnPC}, instruction{opI64Store, 0}, instruction{opI32Const, 0})
	if b.operand == nil {
		e.emitWith(opCall, b.callee)
	} else {
		e.emitNode(b.operand)
		e.emitAll(instruction{opI64Const, pcShift}, instruction{opI64ShrU, 0}, instruction{opI32WrapI64, 0},
			instruction{opCallIndirect, 0})
	}
	// The callee returns 1 to unwind the WebAssembly stack.
	e.emitAll(instruction{opIf, 0}, instruction{opI32Const, 1}, instruction{opReturn, 0}, instruction{opEnd, 0})
	e.emitStackReload()
}
