package main

import "slices"

// A node is an instruction with its operands. A statement is a node without a result. A nil check is a statement of
// opIf, whose operand is the condition for a panic.
type node struct {
	instruction
	operands []*node
}

func newNode(op opcode, immediate int64, operands ...*node) *node {
	return &node{instruction{op, immediate}, operands}
}

func (n *node) visit(visitNode func(*node)) {
	for _, operand := range n.operands {
		operand.visit(visitNode)
	}
	visitNode(n)
}

func (n *node) clone() *node {
	result := newNode(n.op, n.immediate)
	for _, operand := range n.operands {
		result.operands = append(result.operands, operand.clone())
	}
	return result
}

func (n *node) isStackPointer() bool { return n.instruction == instruction{opLocalGet, localSP} }

// An exit is how control leaves a block.
type exit int

const (
	exitUnreachable exit = iota
	exitJump             // To successors[0].
	exitBranch           // To successors[0] if the operand is true, otherwise to successors[1].
	exitCall             // The call returns, or the goroutine resumes, at successors[0], which nothing else targets.
	exitPanic            // A call that does not return.
	exitReturn
)

// A block is a basic block.
type block struct {
	statements []*node
	exit       exit
	operand    *node // The condition of a branch, or the program counter of an indirect callee.
	callee     int64
	stackMap   int // The index of the frame's pointer map during the call.
	successors []*block

	index            int  // The position in function.blocks.
	isEntry          bool // The runtime can start or resume the function here.
	predecessorCount int
}

func (b *block) visit(visitNode func(*node)) {
	for _, statement := range b.statements {
		statement.visit(visitNode)
	}
	if b.operand != nil {
		b.operand.visit(visitNode)
	}
}

// A function is the control-flow graph of a function that Go's compiler generated.
type function struct {
	entryPC     int64
	localTypes  []byte
	frameSize   int64
	stackCheck  *node // True if the stack must grow. It is nil in a function that does not check.
	moreStack   int64 // The function that grows the stack.
	blocks      []*block
	deferReturn *block // Where the function resumes after a deferred call recovers.
}

// cleanGraph bypasses empty blocks, removes unreachable ones, copies a panic for each branch to it, and
// merges straight-line chains.
func (f *function) cleanGraph() {
	for _, b := range f.blocks {
		for index, target := range b.successors {
			b.successors[index] = skipEmptyBlocks(target)
		}
	}
	f.removeUnreachableBlocks()
	for _, b := range f.blocks {
		for index, target := range b.successors {
			if target.exit == exitPanic && target.predecessorCount > 1 && len(target.statements) <= 4 {
				target.predecessorCount--
				b.successors[index] = f.clonePanic(target)
			}
		}
	}
	for _, b := range f.blocks {
		for b.exit == exitJump && b.successors[0].predecessorCount == 1 && !b.successors[0].isEntry {
			next, index, isEntry, predecessorCount := b.successors[0], b.index, b.isEntry, b.predecessorCount
			next.statements = append(b.statements, next.statements...)
			*b, *next = *next, block{}
			b.index, b.isEntry, b.predecessorCount = index, isEntry, predecessorCount
		}
	}
	f.removeUnreachableBlocks()
}

func skipEmptyBlocks(b *block) *block {
	for len(b.statements) == 0 && b.exit == exitJump && !b.isEntry && b.successors[0].index > b.index {
		b = b.successors[0]
	}
	return b
}

func (f *function) clonePanic(b *block) *block {
	result := &block{exit: exitPanic, callee: b.callee, stackMap: b.stackMap, predecessorCount: 1}
	for _, statement := range b.statements {
		result.statements = append(result.statements, statement.clone())
	}
	f.blocks = append(f.blocks, result)
	return result
}

// removeUnreachableBlocks also updates index and predecessorCount.
func (f *function) removeUnreachableBlocks() {
	for _, b := range f.blocks {
		b.predecessorCount = 0
	}
	var addEdge func(*block)
	addEdge = func(b *block) {
		b.predecessorCount++
		if b.predecessorCount == 1 {
			for _, target := range b.successors {
				addEdge(target)
			}
		}
	}
	addEdge(f.blocks[0])
	if f.deferReturn != nil {
		addEdge(f.deferReturn)
	}
	f.setBlocks(slices.DeleteFunc(f.blocks, func(b *block) bool { return b.predecessorCount == 0 }))
}

func (f *function) setBlocks(blocks []*block) {
	f.blocks = blocks
	for index, b := range blocks {
		b.index = index
	}
}
