package scheduler

import "math/bits"

// dagSet is a set of DAGs, with one bit for each index in Simulation.dags.
type dagSet []uint64

func newDAGSet(dagCount int) dagSet { return make(dagSet, dagCount/64+1) }

func (set dagSet) add(d *dag)    { set[d.index/64] |= 1 << (d.index % 64) }
func (set dagSet) remove(d *dag) { set[d.index/64] &^= 1 << (d.index % 64) }

// findNextDAG returns the first DAG of set after previous, or nil. previous is nil at the start of an iteration, during
// which set may change.
func (s *Simulation) findNextDAG(set dagSet, previous *dag) *dag {
	var index uint
	if previous != nil {
		index = previous.index + 1
	}
	for ; index/64 < uint(len(set)); index = index/64*64 + 64 {
		if word := set[index/64] >> (index % 64); word != 0 {
			return s.dags[index+uint(bits.TrailingZeros64(word))]
		}
	}
	return nil
}
