package export

import (
	"iter"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// A page ends after the run that fills it. Its size grows with the number of tasks, whose statuses each page repeats.
const pageBytes, pageBytesPerTask = 128 << 10, 1 << 10

// ResultPage describes the JSON of a page. web/client/result-pages.js builds the result of EncodeResult from the
// pages, which takes a fraction of the time and memory that parsing that result would.
type ResultPage struct {
	// Values starts with null. An instant that several runs or tries share usually occurs once.
	Values []any `json:"values"`
	// Numbers contains counts and indexes into Values, in the order of pageWriter.writeRun.
	Numbers []int `json:"numbers"`
	// Summary is set on the last page, which has nothing else. It is the result, without any runs.
	Summary any `json:"summary,omitempty"`
}

// EncodeResultPages yields the JSON of each ResultPage of sim but the last. Each is valid until the next.
func EncodeResultPages(sim *scheduler.Simulation, catalogue message.Catalogue) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		w := &pageWriter{renderer: newRenderer(sim.Scenario, catalogue)}
		w.startPage()
		for _, history := range SortHistories(sim) {
			w.startDAG(history)
			for run := range history.ResultRuns() {
				if len(w.values)+len(w.numbers) > pageBytes+pageBytesPerTask*len(history.TaskKeys) {
					if !yield(w.endPage()) {
						return
					}
					w.startPage()
				}
				w.writeRun(run)
			}
		}
		yield(w.endPage())
	}
}

// EncodeLastResultPage returns the JSON of the ResultPage with the Summary of sim.
func EncodeLastResultPage(sim *scheduler.Simulation, catalogue message.Catalogue) []byte {
	return append(appendSummary([]byte(`{"values":[],"numbers":[],"summary":{"runs":[]`), sim, catalogue), "}}"...)
}

const instantCacheBits = 8

type pageWriter struct {
	renderer        *renderer
	tasks           *taskWriter
	runPrefix       []byte
	values, numbers []byte
	valueCount      int

	// The remaining fields cache the indexes of values. An index is 0 if there is none.
	instants [1 << instantCacheBits]struct {
		instant tz.Instant
		index   int
	}
	lastRun runStatus
	// lastInstances is indexed by task.
	lastInstances []instanceStatus
}

type runStatus struct {
	index   int
	runType scheduler.RunType
	state   scheduler.RunState
	reason  scheduler.Reason
}

type instanceStatus struct {
	index, priority int
	state           scheduler.TaskState
}

func (w *pageWriter) startPage() {
	w.values, w.numbers, w.valueCount = append(w.values[:0], `{"values":[null`...), w.numbers[:0], 1
	clear(w.instants[:])
	clear(w.lastInstances)
	w.lastRun = runStatus{}
}

func (w *pageWriter) endPage() []byte {
	w.values = append(append(append(w.values, `],"numbers":[`...), w.numbers[:max(len(w.numbers)-1, 0)]...), "]}"...)
	return w.values
}

func (w *pageWriter) startDAG(history *scheduler.History) {
	w.tasks, w.runPrefix, w.lastRun = newTaskWriter(history), formatRunPrefix(history), runStatus{}
	w.lastInstances = make([]instanceStatus, len(history.TaskKeys))
}

// addValue returns the index of the value that the caller then appends to w.values.
func (w *pageWriter) addValue() int {
	w.values = append(w.values, ',')
	w.valueCount++
	return w.valueCount - 1
}

// writeNumber formats the usual numbers itself, which is several times faster than strconv in WASM.
func (w *pageWriter) writeNumber(number int) {
	switch n := uint32(number); {
	case n < 10:
		w.numbers = append(w.numbers, byte('0'+n), ',')
	case n >= 1000 && n < 10_000:
		w.numbers = append(w.numbers, byte('0'+n/1000), byte('0'+n/100%10), byte('0'+n/10%10), byte('0'+n%10), ',')
	case n >= 100 && n < 1000:
		w.numbers = append(w.numbers, byte('0'+n/100), byte('0'+n/10%10), byte('0'+n%10), ',')
	default:
		w.numbers = append(strconv.AppendInt(w.numbers, int64(number), 10), ',')
	}
}

func (w *pageWriter) writeInstant(t tz.Instant) {
	if !t.IsSet() {
		w.writeNumber(0)
		return
	}
	const fibonacciHashFactor = 0x9e3779b97f4a7c15
	entry := &w.instants[uint64(t)*fibonacciHashFactor>>(64-instantCacheBits)]
	if entry.index == 0 || entry.instant != t {
		entry.instant, entry.index = t, w.addValue()
		w.values = appendInstant(w.values, "", t)
	}
	w.writeNumber(entry.index)
}

// writeMembers writes an object with the members that follow start in w.values, each after a comma, or null if there
// are none.
func (w *pageWriter) writeMembers(start int) {
	if len(w.values) == start {
		w.writeNumber(0)
		return
	}
	w.values = append(w.values, 0, '}')
	copy(w.values[start+2:], w.values[start+1:len(w.values)-2])
	w.values[start+1] = '{'
	w.writeNumber(w.valueCount)
	w.valueCount++
}

// writeRun writes the run's status, its id, six instants, its tasks and its remaining members.
func (w *pageWriter) writeRun(run *scheduler.DagRun) {
	if w.lastRun != (runStatus{w.lastRun.index, run.Type, run.State, run.Reason}) {
		w.lastRun = runStatus{w.addValue(), run.Type, run.State, run.Reason}
		w.values = append(appendRunStatus(append(w.values, w.runPrefix...), run), '}')
	}
	w.writeNumber(w.lastRun.index)
	w.writeNumber(w.addValue())
	w.values, _ = run.AppendID(append(w.values, '"'))
	w.values = append(w.values, '"')
	for _, t := range [...]tz.Instant{
		run.LogicalDate, run.RunAfter, run.Interval.Start, run.Interval.End, run.StartedAt, run.EndedAt,
	} {
		w.writeInstant(t)
	}
	w.writeTasks(run)
	start := len(w.values)
	w.values = w.renderer.appendRunRendered(appendPartition(w.values, run), w.tasks.history, run)
	w.writeMembers(start)
}

// writeTasks writes 0 for a run without tasks. Otherwise it writes 1, then each instance, then 0.
func (w *pageWriter) writeTasks(run *scheduler.DagRun) {
	if run.Tasks != nil {
		w.writeNumber(1)
		w.tasks.startRun(run)
		for _, taskIndex := range w.tasks.taskIndexes {
			if ti := &run.Tasks[taskIndex]; ti.State != scheduler.TaskAbsent {
				w.writeInstance(ti)
			}
		}
	}
	w.writeNumber(0)
}

// writeInstance writes the instance's status, its number of tries, two instants for each, and its remaining members.
func (w *pageWriter) writeInstance(ti *scheduler.TaskInstance) {
	last := &w.lastInstances[ti.Node.Index]
	if last.state != ti.State || last.priority != ti.Node.Priority {
		*last = instanceStatus{w.addValue(), ti.Node.Priority, ti.State}
		w.values = append(w.tasks.appendStatus(w.values, ti), `,"tries":null}`...)
	}
	w.writeNumber(last.index)
	tries := w.tasks.listTries(ti)
	w.writeNumber(len(tries))
	for _, try := range tries {
		w.writeInstant(try.StartedAt)
		w.writeInstant(try.EndedAt)
	}
	start := len(w.values)
	w.values = w.tasks.appendRendered(w.values, ti, w.renderer)
	w.writeMembers(start)
}
