package main

import (
	"iter"
	"math/bits"
	"slices"
)

func (s localSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
		}
	}
}

// A web is a set of reads and writes that must use the same local.
type web struct {
	parent    *web // The web that this one was merged into.
	valueType byte
	neighbors []*web // The webs that are live at the same time.
	copies    []*web // The webs that this one is copied from or to.
	register  int    // One more than the index among the locals of its type, once assigned.
}

func (w *web) findRoot() *web {
	for w.parent != nil {
		w = w.parent
	}
	return w
}

// assignRegister takes the register of a copy if it is free, and otherwise the lowest free one.
func (w *web) assignRegister() {
	var used localSet
	for _, neighbor := range w.neighbors {
		if neighbor.valueType == w.valueType {
			used |= 1 << neighbor.register
		}
	}
	for _, other := range w.copies {
		if other.register != 0 && used&(1<<other.register) == 0 {
			w.register = other.register
			return
		}
	}
	w.register = bits.TrailingZeros64(^uint64(used | 1))
}

// findWebs returns the web of each local.get and local.set of a register.
func (f *function) findWebs(liveIn []localSet) (webs map[*node]*web, liveOutWebs [][64]*web) {
	webs, liveOutWebs = map[*node]*web{}, make([][64]*web, len(f.blocks))
	liveInWebs := make([][64]*web, len(f.blocks))
	for index, b := range f.blocks {
		for local := range liveIn[index].all() {
			liveInWebs[index][local] = &web{valueType: f.localTypes[local]}
		}
		current := liveInWebs[index]
		b.visit(func(n *node) {
			if n.op == opLocalSet {
				current[n.immediate] = &web{valueType: f.localTypes[n.immediate]}
			}
			if n.op == opLocalSet || n.op == opLocalGet && n.immediate >= firstRegister {
				webs[n] = current[n.immediate]
			}
		})
		liveOutWebs[index] = current
	}
	for index, b := range f.blocks {
		for _, target := range b.successors {
			for local := range liveIn[target.index].all() {
				first, second := liveOutWebs[index][local].findRoot(), liveInWebs[target.index][local].findRoot()
				if first != second {
					second.parent = first
				}
			}
		}
	}
	return webs, liveOutWebs
}

// allocateRegisters renumbers the registers from firstLocal in order of first use, so that similar code has the same
// bytes, and removes the copies that become redundant. It returns the types of the new locals.
func (f *function) allocateRegisters(firstLocal int) []byte {
	liveIn := f.computeLiveness()
	webs, liveOutWebs := f.findWebs(liveIn)
	for index, b := range f.blocks {
		live, current := b.getLiveOut(liveIn), liveOutWebs[index]
		addRead := func(n *node) {
			if n.op == opLocalGet && webs[n] != nil {
				live, current[n.immediate] = live|1<<n.immediate, webs[n]
			}
		}
		if b.operand != nil {
			b.operand.visit(addRead)
		}
		for _, statement := range slices.Backward(b.statements) {
			if statement.op == opLocalSet {
				live &^= statement.getWrittenLocals()
				written := webs[statement].findRoot()
				for local := range live.all() {
					other := current[local].findRoot()
					written.neighbors = append(written.neighbors, other)
					other.neighbors = append(other.neighbors, written)
				}
				if source := webs[statement.operands[0]]; source != nil {
					source = source.findRoot()
					written.copies, source.copies = append(written.copies, source), append(source.copies, written)
				}
			}
			statement.visit(addRead)
		}
	}
	counts := map[byte]int{}
	for _, b := range f.blocks {
		b.visit(func(n *node) {
			if w := webs[n]; w != nil && w.findRoot().register == 0 {
				w = w.findRoot()
				w.assignRegister()
				counts[w.valueType] = max(counts[w.valueType], w.register)
			}
		})
	}
	var types []byte
	firstLocals := map[byte]int{}
	for _, valueType := range []byte{typeI64, typeF64, typeF32} {
		firstLocals[valueType] = firstLocal + len(types)
		types = append(types, slices.Repeat([]byte{valueType}, counts[valueType])...)
	}
	for n, w := range webs {
		n.immediate = int64(firstLocals[w.valueType] + w.findRoot().register - 1)
	}
	for _, b := range f.blocks {
		b.statements = slices.DeleteFunc(b.statements, func(n *node) bool {
			return n.op == opLocalSet && n.operands[0].instruction == instruction{opLocalGet, n.immediate}
		})
	}
	return types
}
