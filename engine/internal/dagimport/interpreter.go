package dagimport

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// interpreter is an abstract interpreter for a DAG file. Values that it cannot compute are py.Unknown.
type interpreter struct {
	py.Executor
	thread *py.Thread
	clock  *parseClock
	// file and main are the source and the module of the DAG file.
	file    *sourceFile
	main    *module
	release *scenario.Release
	// signatures are those of release, or of the latest recorded release before it.
	signatures signatures
	executionState

	// loader is nil for a file that is not part of a project.
	loader *Loader
	config ConfigDefaults
	// modules maps a dotted name to a module of the project, as sys.modules does.
	modules         map[string]*module
	modulesByScope  map[*py.Scope]*module
	executedModules []*module
	// sysPath is nil until the code accesses sys.path.
	sysPath value

	sideTables
	// originCount is not reset between DAG files, because cached modules keep their unknown values.
	originCount int
	branchCount int
	contextUses map[contextScan][]contextUse

	dags  []*dag
	tasks []*task
	// edges contains each pair of an upstream and a downstream task.
	edges map[[2]*task]bool
	// fragmentEntries contains the `'key': value` lines that are outside any dict.
	fragmentEntries *py.Dict
	// assetNames maps a normalized URI to the name of the first asset with it.
	assetNames map[string]string
	// daysAgoDates contains the results of days_ago.
	daysAgoDates map[value]bool
}

// sideTables contain the properties of values for which package python has no field.
type sideTables struct {
	// origins maps the Reason of each py.Unknown to its origin.
	origins map[string]*origin
	// unknownItems maps each dict or list that may contain additional items to the unknown value that is the cause.
	unknownItems map[value]value
	// defaultFactories maps each defaultdict to its default_factory.
	defaultFactories map[*py.Dict]value
	// slotSpans maps each setting's variable or dict entry to the span of its assignment.
	slotSpans map[slot]syntax.Span
	pytzZones map[value]bool
	// listBranches maps each list that was created under an unknown condition to the branchID at that time.
	listBranches map[*py.List]int
}

func newSideTables() sideTables {
	return sideTables{
		origins: map[string]*origin{}, unknownItems: map[value]value{}, defaultFactories: map[*py.Dict]value{},
		slotSpans: map[slot]syntax.Span{}, pytzZones: map[value]bool{}, listBranches: map[*py.List]int{},
	}
}

// reset empties t. It keeps the memory of slotSpans, which has an entry for each setting of each task.
func (t *sideTables) reset() {
	const maxKeptEntries = 1000
	slotSpans := t.slotSpans
	*t = newSideTables()
	if slotSpans != nil && len(slotSpans) <= maxKeptEntries {
		clear(slotSpans)
		t.slotSpans = slotSpans
	}
}

// executionState is the part of an interpreter that starts anew for each imported module.
type executionState struct {
	// importer is the module whose top level is being executed.
	importer *module
	frame    *frame
	// callSpans are the spans of the active calls and imports, from the outermost.
	callSpans []syntax.Span
	callDepth int
	// currentSpan is the span of the statement being executed.
	currentSpan syntax.Span
	// unknownCondition is the unknown value that determines whether the current code is executed, or nil.
	unknownCondition value
	// branchID identifies the innermost branch that depends on an unknown value. It is 0 outside any.
	branchID int
	// undoLog records the writes to revert while branchDepth is positive.
	undoLog     []undoEntry
	branchDepth int
	// possibleExceptionCount counts the operations that may raise in Airflow, and importErrorCount the imports that do.
	possibleExceptionCount, importErrorCount int
	try                                      *tryState
	// contextExits undo the explicit calls of __enter__ of a DAG or a group.
	contextExits []func()
	// dag and group are those of the innermost `with`.
	dag   *dag
	group *group
	// suppressesErrors is set for code that the file never calls, or whose exceptions a library catches.
	suppressesErrors bool

	dagFactories  []*dagFactory
	externalCalls []externalCall
	notes         []Note
	releaseHints  map[*scenario.Release]syntax.Span
}
