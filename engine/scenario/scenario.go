// Package scenario defines the input of a simulation: its types, JSON encoding and validation, and the table of Airflow
// releases. Every Scenario that Decode returns is one that Airflow would load.
package scenario

import (
	"encoding/json"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Scenario describes the DAGs of one Airflow deployment and the events applied to them. In all types of this package, a
// nil pointer represents an omitted key.
type Scenario struct {
	Airflow *Release
	// From is the time at which the DAGs are deployed and unpaused. Until is the last simulated instant.
	From, Until tz.Instant
	Config      Config
	Pools       map[string]int
	DAGs        []DAG
	// Events are in input order, which need not be chronological.
	Events    []Event
	Templates []string
	// Zones are additional display zones. They do not affect the simulation.
	Zones []*tz.Zone
}

// Config contains the airflow.cfg options that affect scheduling.
type Config struct {
	DefaultTimezone          *tz.Zone
	Parallelism              *int
	CreateCronDataIntervals  *bool
	CreateDeltaDataIntervals *bool
	BatchAssetEvents         *bool
}

// DAG contains the arguments and tasks of a DAG definition.
type DAG struct {
	ID                 string
	Schedule           Schedule
	StartDate, EndDate *Date
	// Timezone is the zone of StartDate and EndDate. If it is nil, they are naive.
	Timezone                      *tz.Zone
	Catchup                       *bool
	MaxActiveRuns, MaxActiveTasks *int
	// DagrunTimeout is in seconds.
	DagrunTimeout *int
	// Params is a JSON object. It stays encoded because Python preserves key order and distinguishes 1 from 1.0.
	Params json.RawMessage
	// Tasks can be empty; runs then have zero duration.
	Tasks []Task

	// MaxConsecutiveFailedDagRuns is 0 if failed runs never pause the DAG.
	MaxConsecutiveFailedDagRuns int
	// FailFast is fail_stop in Airflow 2.
	FailFast bool
	// AllowedRunTypes contains elements of RunTypes. It is empty if every type is allowed.
	AllowedRunTypes []string

	// These are JSON objects, like Params. Each may contain UnknownMarker.
	UserDefinedMacros, UserDefinedFilters, JinjaEnvironmentKwargs json.RawMessage
	// TemplateUndefined is one of UndefinedClasses, or empty for StrictUndefined.
	TemplateUndefined         string
	RenderTemplateAsNativeObj bool

	// AlreadyRunning means that every run due before the scenario's From ran on time and succeeded.
	AlreadyRunning bool

	// File and Line locate the definition of an imported DAG.
	File string
	Line int
	// Tags and Owner only describe the DAG. Owner is Airflow's dag.owner: the tasks' owners, separated by commas.
	Tags  []string
	Owner string
	// IgnoredDefaultArgs are the keys of default_args that are arguments of DAG, which Airflow does not read there.
	IgnoredDefaultArgs []SourceName
	// HasNullStartDate is set if the file's default_args contain `"start_date": None`, which passes Airflow's check
	// for a missing start_date. It is encoded as an explicit null start_date on an imported DAG.
	HasNullStartDate bool
	// Unknown lists the keys that the DAG's file does not determine.
	Unknown []string
	Caveats []Caveat
}

// UndefinedClasses are the Jinja classes that template_undefined can name.
var UndefinedClasses = []string{"StrictUndefined", "Undefined", "DebugUndefined", "ChainableUndefined"}

// Date is a wall time or, if IsRelative, an offset before Base that Airflow recomputes at every parse.
type Date struct {
	Wall       tz.Wall
	IsRelative bool
	Base       DateBase
	// SecondsAgo applies to ParseTime, and DaysAgo to the other bases.
	DaysAgo, SecondsAgo int
}

// DateBase is the reference time of a relative Date.
type DateBase uint8

// The values of DateBase. A naive base assumes that the system time zone is UTC.
const (
	UTCMidnight   DateBase = iota // days_ago(n)
	LocalMidnight                 // pendulum.today(timezone), or the midnight of datetime.today()
	ParseTime                     // datetime.now()
)

// dateBaseKeys maps each DateBase to its JSON key.
var dateBaseKeys = []string{"days_ago", "local_days_ago", "seconds_ago"}

// FindDAG returns the DAG with the given id, before any edit, or nil.
func (s *Scenario) FindDAG(id string) *DAG {
	for i := range s.DAGs {
		if s.DAGs[i].ID == id {
			return &s.DAGs[i]
		}
	}
	return nil
}
