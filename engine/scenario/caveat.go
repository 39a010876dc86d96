package scenario

import "slices"

// Caveat is a limit on the answer for a DAG that was read from a file. It is shown beside the answer.
type Caveat struct {
	Kind CaveatKind
	// Subject is a task id or an argument's name, or empty. It is never a value, because links contain it.
	Subject string
}

// CaveatKind is the reason for a Caveat. Links store these names.
type CaveatKind string

// The caveat kinds, most severe first.
const (
	CaveatNotLoaded         CaveatKind = "not_loaded" // Airflow raises while it imports the file
	CaveatNotFound          CaveatKind = "not_found"  // the file loads, but DagBag does not collect the DAG
	CaveatArgument          CaveatKind = "argument"   // an argument that affects runs is not simulated
	CaveatSensor            CaveatKind = "sensor"
	CaveatBranch            CaveatKind = "branch" // includes short circuits and LatestOnlyOperator
	CaveatMapping           CaveatKind = "mapping"
	CaveatTeardown          CaveatKind = "teardown"
	CaveatTrigger           CaveatKind = "trigger"         // a task starts another DAG
	CaveatAssumedOutcome    CaveatKind = "assumed_outcome" // a function is unknown; see Task.Assume
	CaveatAssumedCount      CaveatKind = "assumed_count"   // Task.MappedCount is not from the file
	CaveatAssumedWait       CaveatKind = "assumed_wait"    // an OtherSensor waits for Task.Duration
	CaveatTemplatesRedacted CaveatKind = "templates_redacted"
)

// CaveatKinds lists every kind, most severe first.
var CaveatKinds = []CaveatKind{
	CaveatNotLoaded, CaveatNotFound, CaveatArgument, CaveatSensor, CaveatBranch, CaveatMapping, CaveatTeardown,
	CaveatTrigger, CaveatAssumedOutcome, CaveatAssumedCount, CaveatAssumedWait, CaveatTemplatesRedacted,
}

// ListCaveats returns d.Caveats, and one for execution_timeout if a try can exceed it.
func (d *DAG) ListCaveats() []Caveat {
	timeout := Caveat{CaveatArgument, "execution_timeout"}
	for i := range d.Tasks {
		if d.Tasks[i].MayExceedExecutionTimeout() && !slices.Contains(d.Caveats, timeout) {
			return append(slices.Clip(d.Caveats), timeout)
		}
	}
	return d.Caveats
}

// MayExceedExecutionTimeout reports whether Airflow may fail a try of t that the simulation lets continue.
func (t *Task) MayExceedExecutionTimeout() bool {
	timeout, maxDuration := ValueOr(t.ExecutionTimeout, 0), t.Duration
	if t.Operator != nil {
		timeout = ValueOr(t.Operator.ExecutionTimeout, timeout)
	}
	switch operator, class := t.Operator, t.GetClass(); {
	case timeout == 0, class == EmptyOperator:
		return false
	case class == "":
	case operator.Deferrable && operator.ExecutionTimeout != nil: // It is simulated.
		return false
	case !operator.Deferrable && operator.Mode == RescheduleMode: // It limits each poke.
		return false
	case class != OtherSensor && class.IsSensor(), operator.WaitForCompletion:
		maxDuration = ValueOr(operator.Timeout, DefaultSensorTimeout)
	}
	return timeout < maxDuration
}

// ToObject returns the caveat's JSON keys.
func (c Caveat) ToObject() Object {
	o := Object{{"kind", string(c.Kind)}}
	putNonDefault(&o, "subject", c.Subject, "")
	return o
}

func (v jsonValue) readCaveat() Caveat {
	o := v.readObject().checkKeys([]string{"kind", "subject"})
	caveat := Caveat{Kind: readChoice(o.getMember("kind"), CaveatKinds)}
	readInto(&caveat.Subject, o.getMember("subject"), jsonValue.readString)
	return caveat
}
