package scenario

// Release is an Airflow release, with a flag for each behaviour that differs between releases.
// Code tests a flag, never Name or Major.
type Release struct {
	// Name is a series such as "3.3", which means its recorded patch, or an earlier patch whose rules differ: "3.3.0".
	Name string
	// Major is the major version. It only groups releases.
	Major int
	// Aliases are other names that ParseRelease accepts. Links store them, so an alias never moves to another release.
	Aliases []string
	// IsRecorded is false if the flags come only from the release's source.
	IsRecorded bool

	// Discovery of DAG files.

	SafeModeAcceptsAsset       bool // "asset" in a file's text counts as "dag" does
	IgnoreFileUsesGlobs        bool // the default of dag_ignore_file_syntax is glob, not regexp
	GlobsSeeTrailingSlash      bool // a directory's path ends in "/" for every glob, not only for one that does too
	DirectoryGlobsExcludeFiles bool // a glob that ends in "/" is not applied to the files in a matching directory

	// DAG files.

	TaskSDK                    bool   // DAG, task and Asset are imported from airflow.sdk
	HasScheduleInterval        bool   // DAG has the schedule_interval and timetable arguments
	AcceptsDeprecatedArguments bool   // operators accept provide_context and the other arguments that 3.0 removed
	AcceptsRenamedTriggerRules bool   // see RenamedTriggerRules
	DAGArgumentsAreKeywordOnly bool   // except dag_id
	ScheduleIsReadOnly         bool   // assigning dag.schedule raises
	DailyScheduleByDefault     bool   // an omitted schedule is timedelta(days=1), not None
	DefaultArgsSetTimezone     bool   // default_args supplies the zone if the DAG's start_date is naive
	CatchupMustBeBool          bool   // otherwise catchup is converted to bool
	ParamsMustBeJSON           bool   // a datetime or timedelta in params is an import error
	GroupCollisionUsesFullID   bool   // TaskGroup checks for a duplicate id after it adds the prefix
	AssetsHaveNames            bool   // an asset has a name and a URI; a Dataset has only an ASCII URI
	AssetURIKeepsUserName      bool   // if the URI has no password
	FailFastArgument           string // the name of the DAG argument
	CatchupByDefault           bool
	DataIntervalsByDefault     bool // the default of create_cron_data_intervals
	StartDateOptional          bool // start_date is required only with catchup
	AllDoneMinOneSuccess       bool // the trigger rule exists
	HasAssetAndTimeSchedule    bool
	HasDeltaTriggerTimetable   bool
	PoolNamesAreIDs            bool // an operator validates pool as it does task_id
	HasAllowedRunTypes         bool // DAG has the allowed_run_types argument
	RejectsQuarterlyPreset     bool // the task SDK's validation of a cron expression fails on @quarterly
	// HasPartitions means that CronPartitionTimetable, partitioned assets, dag_run.partition_key and dag_run.note
	// exist.
	HasPartitions bool
	// DeltaTriggers means that MultipleCronTriggerTimetable and run_immediately exist, and that
	// create_cron_data_intervals also applies to a delta schedule.
	DeltaTriggers bool

	// Templates.

	HasExecutionDate         bool // the context has execution_date and the other variables that 3.0 removed
	HasPartitionVariables    bool // the context has partition_key, partition_date and the state stores
	HasTriggeringUserName    bool // dag_run has triggering_user_name
	TemplatesUseSDKTimetable bool // dag.timetable is the task SDK's class, which has no summary

	// Timetables.

	OnceWithoutStartDate          bool
	PartitionKeysUseTimetableZone bool // otherwise key_format is applied in UTC
	IntervalsStartAfterEmptyRun   bool // IntervalsStartAfterLastRun, but only after an empty interval
	IntervalsStartAfterLastRun    bool
	MonthDeltasAlignToStartDate   bool
	PreviousTickStrictlyBefore    bool
	HourlyCronsMatchWallTime      bool
	ContinuousWithoutStartDate    bool
	ContinuousResetsToStartDate   bool // to start_date, when the last interval ends in the future

	// Runs.

	// RunAfterOrdersRuns means that logical_date is optional, and that run_after determines run id, order and start.
	RunAfterOrdersRuns             bool
	ScheduledRunIDUsesRunAfter     bool
	KeepsNextDagRunAtMaxActiveRuns bool
	ResumesAfterConflictingRun     bool
	RunPerAssetEvent               bool
	DatelessRunIDHasSuffix         bool // a manual run without a logical date has a random suffix in its id
	HourlyCLITriggerRaises         bool // with a logical date, on a data interval cron that covers every hour
	UITriggerSetsRunAfter          bool // to the end of the data interval
	HasDraining                    bool
	// SchedulerRunsBackfills means that a backfill only queues runs. Otherwise it is a job with its own executor.
	SchedulerRunsBackfills bool
	BackfillsAreValidated  bool // a non-periodic schedule or a reversed range is rejected
	// BackfillsByPartitionDate means that the bounds of a partitioned backfill are local partition dates, and that an
	// existing run is found by that date. Otherwise they bound run_after, and a run is found by its key.
	BackfillsByPartitionDate  bool
	EmptyBackfillBlocksOthers bool // its row is stored before it is rejected

	// Tasks.

	// MarkComputesPriorityInSubDAG means that the tasks that a mark event clears get their priority_weight from
	// the sub-DAG of the marked task and its descendants.
	MarkComputesPriorityInSubDAG bool
	ZeroParallelismIsUnlimited   bool
	MaxActiveTasksPerRun         bool
	WorkerChecksDependencies     bool
	ClearedTryWaitsForRetry      bool
	NewTaskIgnoresPast           bool // depends_on_past passes a task that has no earlier instance
	TimeoutSkipsEveryTask        bool
	ClearedTryStaysRestarting    bool // a try that is cleared while it runs is left to the heartbeat timeout
	SkipKeepsStartedTasks        bool // an operator does not skip a task that is running, successful or failed
	SkipMissesExpandedTasks      bool // an operator does not set the state of an instance that has a map_index
	TeardownWaitsForScope        bool // a teardown task waits for every task between its setup tasks and itself
	// LatestOnlyWindowIncludesRun means that the window of LatestOnlyOperator starts with the run's own interval.
	LatestOnlyWindowIncludesRun bool

	// Sensors.

	ReschedulesShareTimeout        bool // in reschedule mode, timeout counts from the first try
	TimeSensorFixesLocalDate       bool // its target is on the date, in the DAG's zone, on which a worker starts it
	TriggerIgnoresFailures         bool // a deferred ExternalTaskSensor ignores failed_states and skipped_states
	DeferralTimeoutIsRetried       bool // and ignores soft_fail
	DeferredSensorUsesTimeout      bool // otherwise only execution_timeout limits a deferred ExternalTaskSensor
	DeferredSensorUsesPokeInterval bool // otherwise poll_interval
	DeferredCountsPerTask          bool // a deferred instance counts towards max_active_tis_per_dag
	DeferredTimeDeltaUsesTimeout   bool

	// TriggerDagRunOperator.

	HasOperatorTriggeredRuns     bool // the run_type is operator_triggered, not manual
	ExistingRunIsRetried         bool
	FailedChildIsRetried         bool
	TriggerOnTakenDateRaises     bool // whatever the options, if the existing run has another id
	TriggerResetsByRunID         bool // reset_dag_run fails for a run with the same logical date and another id
	DeferrableTriggerAlwaysWaits bool // even without wait_for_completion

	// Commands.

	HasDagsClear bool // `dags clear --run-id` exists
	// ClearMatchesSubstring means that `tasks clear --task-regex` matches a substring, not a regular expression.
	ClearMatchesSubstring bool
}
