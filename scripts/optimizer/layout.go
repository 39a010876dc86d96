package main

import (
	"cmp"
	"slices"
)

// orderBlocks sorts the blocks topologically, so that only the back edges of loops go backward. Otherwise it keeps
// the compiler's order, except that a block that ends the function follows its only predecessor.
func (f *function) orderBlocks() {
	roots := []*block{f.blocks[0]}
	if f.deferReturn != nil {
		roots = append(roots, f.deferReturn)
	}
	forwardTargets, pendingCounts := f.findForwardEdges(roots)
	ready := slices.DeleteFunc(roots, func(b *block) bool { return pendingCounts[b.index] > 0 })
	ordered := make([]*block, 0, len(f.blocks))
	for previous := new(block); len(ready) > 0; {
		getRank := func(b *block) int {
			switch {
			case !slices.Contains(previous.successors, b):
			case previous.exit == exitCall, b.exit == exitPanic:
				return -2
			case len(b.successors) == 0 && b.predecessorCount == 1:
				return -1
			}
			return 0
		}
		next := slices.MinFunc(ready, func(a, b *block) int {
			return cmp.Or(getRank(a)-getRank(b), a.index-b.index)
		})
		ready = slices.DeleteFunc(ready, func(b *block) bool { return b == next })
		for _, target := range forwardTargets[next.index] {
			pendingCounts[target.index]--
			if pendingCounts[target.index] == 0 {
				ready = append(ready, target)
			}
		}
		ordered, previous = append(ordered, next), next
	}
	f.setBlocks(ordered)
}

// findForwardEdges returns the edges that do not close a cycle, by source, and their number by target.
func (f *function) findForwardEdges(roots []*block) (targets [][]*block, counts []int) {
	targets, counts = make([][]*block, len(f.blocks)), make([]int, len(f.blocks))
	isVisited, isAncestor := make([]bool, len(f.blocks)), make([]bool, len(f.blocks))
	var visit func(*block)
	visit = func(b *block) {
		if isVisited[b.index] {
			return
		}
		isVisited[b.index], isAncestor[b.index] = true, true
		for _, target := range b.successors {
			if !isAncestor[target.index] {
				targets[b.index] = append(targets[b.index], target)
				counts[target.index]++
				visit(target)
			}
		}
		isAncestor[b.index] = false
	}
	for _, root := range roots {
		visit(root)
	}
	return targets, counts
}

// A scope is a block, loop or if instruction around the basic blocks of its span.
type scope struct {
	span
	op opcode
}

// getTarget returns the index of the basic block that a branch to the scope reaches.
func (s scope) getTarget() int {
	if s.op == opLoop {
		return s.start
	}
	return s.end
}

// A layout is the structured control flow of a function. A label is a target of the function's br_table, and so can
// be in no scope. A jump that passes a label branches to another label; any other jump has a scope.
type layout struct {
	isLabel []bool  // By block index.
	scopes  []scope // Outer scopes come first.
}

type edge struct{ source, target int }

func (f *function) computeLayout() layout {
	isLabel := make([]bool, len(f.blocks))
	var jumps []edge
	for _, b := range f.blocks {
		isLabel[b.index] = b.isEntry
		for _, target := range b.successors {
			if target.index != b.index+1 {
				jumps = append(jumps, edge{b.index, target.index})
			}
		}
	}
	for count := -1; count != len(jumps); {
		count = len(jumps)
		allJumps := slices.Clone(jumps)
		jumps = slices.DeleteFunc(jumps, func(jump edge) bool {
			needsLabel := jump.needsLabel(isLabel, allJumps)
			isLabel[jump.target] = isLabel[jump.target] || needsLabel
			return needsLabel
		})
	}
	return layout{isLabel, f.nestScopes(jumps)}
}

// needsLabel reports whether a scope for the jump would contain a label, or be a loop with a second entry.
func (e edge) needsLabel(isLabel []bool, jumps []edge) bool {
	if e.source < e.target {
		return slices.Contains(isLabel[e.source+1:e.target], true)
	}
	return slices.Contains(isLabel[e.target+1:e.source+1], true) || slices.ContainsFunc(jumps, func(other edge) bool {
		return other.source < e.target && e.target < other.target && other.target <= e.source
	})
}

// nestScopes returns a scope for each target of jumps, extended so that no two scopes partly overlap.
func (f *function) nestScopes(jumps []edge) []scope {
	loopEnds, firstSources := map[int]int{}, map[int]int{}
	for _, jump := range slices.Backward(jumps) {
		if jump.source < jump.target {
			firstSources[jump.target] = jump.source
		} else {
			loopEnds[jump.target] = max(loopEnds[jump.target], jump.source+1)
		}
	}
	var scopes []scope
	for start := range slices.Backward(f.blocks) {
		if end, isLoop := loopEnds[start]; isLoop {
			for _, inner := range slices.Backward(scopes) {
				if inner.start < end {
					end = max(end, inner.end)
				}
			}
			scopes = append(scopes, scope{span{start, end}, opLoop})
		}
	}
	for end := range f.blocks {
		start, isTarget := firstSources[end]
		if !isTarget {
			continue
		}
		next := scope{span{start, end}, opBlock}
		if b := f.blocks[start]; b.exit == exitBranch && slices.Contains(b.successors, f.blocks[start+1]) {
			next.op = opIf
		}
		for isExtended := true; isExtended; {
			isExtended = false
			for _, inner := range scopes {
				if inner.end <= end && inner.start <= next.start && next.start < inner.end {
					isExtended = isExtended || inner.start < next.start
					next.start, next.op = inner.start, opBlock
				}
			}
		}
		scopes = append(scopes, next)
	}
	// Of two scopes with the same span, the block contains the loop.
	slices.SortFunc(scopes, func(a, b scope) int { return cmp.Or(a.start-b.start, b.end-a.end, int(a.op)-int(b.op)) })
	return scopes
}
