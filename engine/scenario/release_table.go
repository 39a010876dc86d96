package scenario

import (
	"slices"
	"strings"
)

// The release table. Each row sets the flags that changed since the preceding release.
var (
	Airflow210 = deriveRelease(&Release{}, "2.10", func(r *Release) {
		r.Major, r.Aliases = 2, []string{"2"}
		r.HasScheduleInterval, r.AcceptsDeprecatedArguments, r.AcceptsRenamedTriggerRules = true, true, true
		r.DailyScheduleByDefault, r.DefaultArgsSetTimezone, r.CatchupMustBeBool = true, true, true
		r.CatchupByDefault, r.DataIntervalsByDefault, r.HasExecutionDate = true, true, true
		r.WorkerChecksDependencies, r.ClearedTryWaitsForRetry, r.NewTaskIgnoresPast = true, true, true
		r.ZeroParallelismIsUnlimited, r.MarkComputesPriorityInSubDAG = true, true
		r.FailFastArgument = "fail_stop"
		r.ReschedulesShareTimeout, r.TriggerIgnoresFailures, r.DeferralTimeoutIsRetried = true, true, true
		r.ExistingRunIsRetried, r.FailedChildIsRetried = true, true
	})
	Airflow211 = deriveRelease(Airflow210, "2.11", func(r *Release) {
		r.HasDeltaTriggerTimetable, r.PoolNamesAreIDs = true, true
	})
	airflow300 = deriveRelease(Airflow211, "3.0.0", func(r *Release) {
		r.Major, r.PoolNamesAreIDs = 3, false
		r.HasScheduleInterval, r.AcceptsDeprecatedArguments, r.AcceptsRenamedTriggerRules = false, false, false
		r.DailyScheduleByDefault, r.DefaultArgsSetTimezone, r.CatchupMustBeBool = false, false, false
		r.CatchupByDefault, r.DataIntervalsByDefault, r.HasExecutionDate = false, false, false
		r.WorkerChecksDependencies, r.ClearedTryWaitsForRetry, r.NewTaskIgnoresPast = false, false, false
		r.ZeroParallelismIsUnlimited, r.MarkComputesPriorityInSubDAG = false, false
		r.FailFastArgument = "fail_fast"
		r.ReschedulesShareTimeout, r.TriggerIgnoresFailures, r.DeferralTimeoutIsRetried = false, false, false
		r.ExistingRunIsRetried, r.FailedChildIsRetried, r.DeferredTimeDeltaUsesTimeout = false, false, true
		r.TriggerOnTakenDateRaises, r.TriggerResetsByRunID, r.DeferrableTriggerAlwaysWaits = true, true, true
		r.TaskSDK, r.DAGArgumentsAreKeywordOnly, r.ScheduleIsReadOnly, r.ParamsMustBeJSON = true, true, true, true
		r.GroupCollisionUsesFullID, r.AssetsHaveNames, r.AssetURIKeepsUserName = true, true, true
		r.StartDateOptional, r.DeltaTriggers, r.RunAfterOrdersRuns, r.SchedulerRunsBackfills = true, true, true, true
		r.MaxActiveTasksPerRun, r.ClearMatchesSubstring, r.LatestOnlyWindowIncludesRun = true, true, true
		r.SkipMissesExpandedTasks = true
		r.ClearedTryStaysRestarting, r.HourlyCLITriggerRaises, r.DatelessRunIDHasSuffix = true, true, true
		r.UITriggerSetsRunAfter, r.SafeModeAcceptsAsset, r.IgnoreFileUsesGlobs = true, true, true
	})
	Airflow30  = deriveRelease(airflow300, "3.0", func(r *Release) { r.ContinuousResetsToStartDate = true })
	airflow310 = deriveRelease(Airflow30, "3.1.0", func(r *Release) {
		r.TimeSensorFixesLocalDate, r.DeferrableTriggerAlwaysWaits = true, false
		r.OnceWithoutStartDate, r.AllDoneMinOneSuccess, r.GlobsSeeTrailingSlash = true, true, true
		r.ClearedTryStaysRestarting, r.HourlyCLITriggerRaises, r.UITriggerSetsRunAfter = false, false, false
	})
	airflow311 = deriveRelease(airflow310, "3.1.1", func(r *Release) { r.DatelessRunIDHasSuffix = false })
	Airflow31  = deriveRelease(airflow311, "3.1", func(r *Release) {
		r.Aliases, r.HasTriggeringUserName = []string{"3"}, true
	})
	airflow320 = deriveRelease(Airflow31, "3.2.0", func(r *Release) {
		r.DeferredSensorUsesTimeout, r.DeferredCountsPerTask = true, true
		r.ScheduledRunIDUsesRunAfter, r.KeepsNextDagRunAtMaxActiveRuns, r.ResumesAfterConflictingRun = true, true, true
		r.TimeoutSkipsEveryTask, r.ContinuousWithoutStartDate, r.RejectsQuarterlyPreset = true, true, true
		r.TemplatesUseSDKTimetable, r.HasPartitions, r.HasAllowedRunTypes = true, true, true
		r.EmptyBackfillBlocksOthers, r.DirectoryGlobsExcludeFiles = true, true
		r.SkipKeepsStartedTasks, r.TeardownWaitsForScope = true, true
	})
	airflow321 = deriveRelease(airflow320, "3.2.1", func(*Release) {})
	Airflow32  = deriveRelease(airflow321, "3.2", func(r *Release) { r.IntervalsStartAfterEmptyRun = true })
	airflow330 = deriveRelease(Airflow32, "3.3.0", func(r *Release) {
		r.HasOperatorTriggeredRuns, r.FailedChildIsRetried = true, true
		r.RejectsQuarterlyPreset = false
		r.BackfillsAreValidated, r.HasPartitionVariables, r.PartitionKeysUseTimetableZone = true, true, true
		r.HasDagsClear, r.BackfillsByPartitionDate = true, true
	})
	airflow331 = deriveRelease(airflow330, "3.3.1", func(r *Release) {
		r.EmptyBackfillBlocksOthers = false
		r.MonthDeltasAlignToStartDate = true
	})
	Airflow33 = deriveRelease(airflow331, "3.3", func(r *Release) { r.IntervalsStartAfterLastRun = true })
	Airflow34 = deriveRelease(Airflow33, "3.4", func(r *Release) {
		r.DeferredSensorUsesPokeInterval, r.TriggerOnTakenDateRaises = true, false
		r.ClearMatchesSubstring = false
		r.PreviousTickStrictlyBefore, r.HourlyCronsMatchWallTime, r.HasDraining = true, true, true
		r.HasAssetAndTimeSchedule, r.SkipMissesExpandedTasks = true, false
		r.RunPerAssetEvent = true
	})

	// Releases lists the supported series, oldest first. Callers must not modify it or its elements.
	Releases = []*Release{Airflow210, Airflow211, Airflow30, Airflow31, Airflow32, Airflow33, Airflow34}

	// earlyPatches lists the patch releases whose rules differ from those of their series.
	earlyPatches = []*Release{airflow300, airflow310, airflow311, airflow320, airflow321, airflow330, airflow331}

	// DefaultRelease is the release of a link without the `airflow` key.
	DefaultRelease = Airflow210
	// InitialRelease is the release of a first visit to the page, and of the command for a project that pins none.
	InitialRelease = Airflow211
)

// deriveRelease returns a copy of previous with applyChanges applied. Aliases are not inherited.
func deriveRelease(previous *Release, name string, applyChanges func(*Release)) *Release {
	release := *previous
	release.Name, release.Aliases, release.IsRecorded = name, nil, strings.Count(name, ".") == 1
	applyChanges(&release)
	return &release
}

// ListReleaseNames returns the names of Releases.
func ListReleaseNames() []string {
	names := make([]string, len(Releases))
	for i, release := range Releases {
		names[i] = release.Name
	}
	return names
}

// GetSeries returns the element of Releases that r belongs to, which is r unless it is an early patch.
func (r *Release) GetSeries() *Release {
	isSeries := func(series *Release) bool { return strings.HasPrefix(r.Name+".", series.Name+".") }
	return Releases[slices.IndexFunc(Releases, isSeries)]
}

// FindOtherMajor returns the release of the other major version that r is compared with by default: the newest, except
// that 2.10 and 3.1 are compared with each other, as stored links expect.
func (r *Release) FindOtherMajor() *Release {
	switch r.GetSeries() {
	case Airflow210:
		return Airflow31
	case Airflow31:
		return Airflow210
	}
	for _, release := range slices.Backward(Releases) {
		if release.Major != r.Major {
			return release
		}
	}
	return nil
}

// Precedes reports whether r is older than other. A series stands for a patch that is later than its early patches.
func (r *Release) Precedes(other *Release) bool {
	series, otherSeries := slices.Index(Releases, r.GetSeries()), slices.Index(Releases, other.GetSeries())
	if series != otherSeries {
		return series < otherSeries
	}
	return r != r.GetSeries() && (other == other.GetSeries() || r.Name < other.Name)
}
