package main

import "slices"

// A localSet has a bit for each local. Go has 48 registers.
type localSet uint64

func (n *node) getReadLocals() (locals localSet) {
	if n == nil {
		return 0
	}
	if n.op == opLocalGet && n.immediate >= firstRegister {
		return 1 << n.immediate
	}
	for _, operand := range n.operands {
		locals |= operand.getReadLocals()
	}
	return locals
}

func (n *node) getWrittenLocals() localSet {
	if n.op == opLocalSet {
		return 1 << n.immediate
	}
	return 0
}

// getLiveBefore returns the locals that are live before the statement, given those that are live after it.
func (n *node) getLiveBefore(live localSet) localSet {
	return live&^n.getWrittenLocals() | n.getReadLocals()
}

// computeLiveness returns the locals that are live at the start of each block.
func (f *function) computeLiveness() []localSet {
	count := len(f.blocks)
	liveIn, read, written := make([]localSet, count), make([]localSet, count), make([]localSet, count)
	for index, b := range f.blocks {
		read[index] = b.operand.getReadLocals()
		for _, statement := range slices.Backward(b.statements) {
			read[index] = statement.getLiveBefore(read[index])
			written[index] |= statement.getWrittenLocals()
		}
	}
	for isChanged := true; isChanged; {
		isChanged = false
		for index, b := range slices.Backward(f.blocks) {
			live := b.getLiveOut(liveIn)&^written[index] | read[index]
			isChanged = isChanged || live != liveIn[index]
			liveIn[index] = live
		}
	}
	return liveIn
}

func (b *block) getLiveOut(liveIn []localSet) (live localSet) {
	for _, target := range b.successors {
		live |= liveIn[target.index]
	}
	return live
}

// simplify replaces each local that is read once, in the block that sets it, by its value, and folds conversions.
func (f *function) simplify() {
	liveIn := f.computeLiveness()
	for _, b := range f.blocks {
		b.visit(foldNode)
		b.substituteLocals(b.getLiveOut(liveIn))
		b.visit(foldNode)
		if b.exit == exitBranch {
			b.operand = foldCondition(b.operand)
		}
	}
}

// maxSubstitutionDistance bounds the search for the statement that reads a local.
const maxSubstitutionDistance = 64

func (b *block) substituteLocals(liveOut localSet) {
	if b.operand != nil {
		// A temporary statement that reads the operand.
		b.statements = append(b.statements, newNode(opBrIf, 0, b.operand))
		defer func() { b.statements = b.statements[:len(b.statements)-1] }()
	}
	liveAfter := make([]localSet, len(b.statements))
	for index, statement := range slices.Backward(b.statements) {
		liveAfter[index], liveOut = liveOut, statement.getLiveBefore(liveOut)
	}
	for index, definition := range b.statements {
		if definition.op != opLocalSet || definition.hasCall() {
			continue
		}
		local, value := definition.getWrittenLocals(), definition.operands[0]
		for next := index + 1; next < min(len(b.statements), index+maxSubstitutionDistance); next++ {
			statement := b.statements[next]
			if statement.getReadLocals()&local == 0 {
				if statement.getWrittenLocals() == local || statement.canChange(value) {
					break
				}
				continue
			}
			isLastRead := liveAfter[next]&^statement.getWrittenLocals()&local == 0
			if isLastRead && statement.replaceOnlyRead(definition.immediate, value) {
				b.statements[index] = nil
				for between := index; between < next; between++ {
					liveAfter[between] |= value.getReadLocals()
				}
			}
			break
		}
	}
	b.statements = slices.DeleteFunc(b.statements, func(statement *node) bool { return statement == nil })
}

func (n *node) hasCall() bool {
	return n.op == opCall || slices.ContainsFunc(n.operands, (*node).hasCall)
}

// replaceOnlyRead returns false, and changes nothing, if the statement reads the local more than once.
func (n *node) replaceOnlyRead(local int64, value *node) bool {
	var reads []*node
	n.visit(func(operand *node) {
		if operand.instruction == (instruction{opLocalGet, local}) {
			reads = append(reads, operand)
		}
	})
	if len(reads) == 1 {
		*reads[0] = *value
	}
	return len(reads) == 1
}

// canChange reports whether the statement can change the result of value.
func (n *node) canChange(value *node) bool {
	switch {
	case value.op == opLocalGet:
		return n.instruction == instruction{opLocalSet, value.immediate}
	case value.op == opGlobalGet:
		return n.op == opGlobalSet
	case value.op.isLoad() && n.canChangeMemory(value):
		return true
	}
	return slices.ContainsFunc(value.operands, n.canChange)
}

func (n *node) canChangeMemory(load *node) bool {
	const maxAccessSize = 8
	if n.op.isStore() && n.operands[0].isStackPointer() && load.operands[0].isStackPointer() {
		return max(n.immediate-load.immediate, load.immediate-n.immediate) < maxAccessSize
	}
	return n.op.isStore() || n.op == opMemoryCopy || n.op == opMemoryFill || n.hasCall()
}

// foldNode shortens a node whose operands are folded. Go computes in 64 bits what WebAssembly needs in 32.
func foldNode(n *node) {
	if len(n.operands) == 0 {
		return
	}
	operand := n.operands[0]
	switch {
	case n.op == opI32WrapI64 && operand.op == opI64ExtendU:
		*n = *operand.operands[0]
	case n.op == opI32WrapI64 && operand.op == opI64Const:
		*n = *newNode(opI32Const, int64(int32(operand.immediate)))
	case n.op == opI32WrapI64 && operand.op == opI64Add && operand.operands[0].op == opI64ExtendU &&
		operand.operands[1].op == opI64Const:
		offset := newNode(opI32Const, int64(int32(operand.operands[1].immediate)))
		*n = *newNode(opI32Add, 0, operand.operands[0].operands[0], offset)
	case n.op == opI64Eqz && operand.op == opI64ExtendU:
		*n = *newNode(opI32Eqz, 0, operand.operands...)
	case (n.op.isLoad() || n.op.isStore()) && operand.op == opI32Add && operand.operands[0].isStackPointer() &&
		operand.operands[1].op == opI32Const && operand.operands[1].immediate >= 0:
		n.immediate += operand.operands[1].immediate
		n.operands[0] = operand.operands[0]
	}
}

// foldCondition removes double negations from a value that is only compared with zero.
func foldCondition(condition *node) *node {
	if condition.op == opI32Eqz {
		return negateCondition(foldCondition(condition.operands[0]))
	}
	return condition
}

func negateCondition(condition *node) *node {
	// The order is eq, ne, lt_s, lt_u, gt_s, gt_u, le_s, le_u, ge_s, ge_u.
	inverses := [...]opcode{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}
	switch op := condition.op; {
	case op == opI32Eqz:
		return condition.operands[0]
	case opI64Eq <= op && op <= opI64GeU:
		return newNode(opI64Eq+inverses[op-opI64Eq], 0, condition.operands...)
	}
	return newNode(opI32Eqz, 0, condition)
}
