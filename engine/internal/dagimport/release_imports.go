package dagimport

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// importTable lists the paths below `airflow` whose availability findRequiredRelease cannot derive from their package.
// conformance/imports.json records them.
var importTable = []struct{ releases, paths string }{
	{"2.11 " + airflow3Releases, `timetables.trigger.DeltaTriggerTimetable`},
	{airflow3Releases, `timetables.trigger.MultipleCronTriggerTimetable`},
	{releasesFrom31, `Asset sdk.BaseHook sdk.DagRunState sdk.ParamsDict sdk.TaskInstanceState sdk.TriggerRule
		sdk.WeightRule sdk.literal`},
	{releasesFrom32, `sdk.AllowedKeyMapper sdk.AssetOrTimeSchedule sdk.AsyncCallback sdk.BaseAsyncOperator
		sdk.BaseBranchOperator sdk.BaseXCom sdk.BranchMixIn sdk.ChainMapper sdk.CronDataIntervalTimetable
		sdk.CronPartitionTimetable sdk.CronTriggerTimetable sdk.DeadlineAlert sdk.DeadlineReference
		sdk.DeltaDataIntervalTimetable sdk.DeltaTriggerTimetable sdk.EventsTimetable sdk.IdentityMapper
		sdk.MultipleCronTriggerTimetable sdk.PartitionMapper sdk.PartitionedAssetTimetable sdk.ProductMapper
		sdk.SkipMixin sdk.StartOfDayMapper sdk.StartOfHourMapper sdk.StartOfMonthMapper sdk.StartOfQuarterMapper
		sdk.StartOfWeekMapper sdk.StartOfYearMapper sdk.SyncCallback sdk.TaskInstance sdk.conf sdk.lineage
		sdk.macros timetables.trigger.CronPartitionTimetable`},
	{releasesFrom33, `sdk.AssetAccessControl sdk.BaseDeadlineReference sdk.DayWindow sdk.ExceptionRetryPolicy
		sdk.FanOutMapper sdk.FixedKeyMapper sdk.HourWindow sdk.MinimumCount sdk.MonthWindow sdk.NEVER_EXPIRE
		sdk.PartitionedAtRuntime sdk.QuarterWindow sdk.ResumableJobMixin sdk.RetryAction sdk.RetryDecision
		sdk.RetryPolicy sdk.RetryRule sdk.RollupMapper sdk.SegmentWindow sdk.WaitForAll sdk.WeekWindow sdk.Window
		sdk.YearWindow sdk.deadline_reference sdk.result`},
	{"3.4", `sdk.AssetAndTimeSchedule sdk.AssetTriggeredTimetable sdk.ChainRetryPolicy sdk.LoopDecision
		timetables.assets.AssetAndTimeSchedule`},
	{airflow2Releases + " 3.0 3.1", `datasets.Dataset timetables.datasets.DatasetOrTimeSchedule`},
	{airflow2Releases + " 3.0 3.1 3.2 3.3", `Dataset`},
}

// checkImportInRelease reports path if importTable excludes the release, and returns whether it did.
func (r *interpreter) checkImportInRelease(path string, span syntax.Span) (isRejected bool) {
	relativePath, isAirflow := strings.CutPrefix(path, "airflow.")
	if !isAirflow {
		return false
	}
	for _, row := range importTable {
		if !words.Contains(row.paths, relativePath) || words.Contains(row.releases, r.release.GetSeries().Name) {
			continue
		}
		firstRelease := scenario.FindRelease(strings.Fields(row.releases)[0])
		if r.release.Precedes(firstRelease) {
			r.rejectLaterName(path, firstRelease, span)
		} else {
			r.rejectImport(path, span)
		}
		return true
	}
	return false
}

func (r *interpreter) rejectImport(path string, span syntax.Span) {
	r.reportImportError(
		span,
		message.New("dagfile.import_not_in_version", "name", scenario.TruncateText(path), "version", r.release.Name),
	)
}

// airflow3Modules lists, for packages that Airflow 3 emptied, the names that can still be imported from them.
var airflow3Modules = map[string]string{
	"operators": "python bash datetime generic_transfer weekday trigger_dagrun latest_only empty email smooth branch *",
	"sensors":   "base python bash date_time time_sensor weekday time_delta filesystem external_task *",
	"hooks":     "filesystem package_index subprocess base *",
	"contrib":   "", "kubernetes": "", "www": "",
}

// airflow2Utilities are names in airflow.utils that Airflow 3 removed.
const airflow2Utilities = "dates.days_ago dates.date_range decorators.apply_defaults helpers.chain"

// findRequiredRelease returns the only major version that can import path, or nil.
func findRequiredRelease(path string) *scenario.Release {
	rest, isAirflow := strings.CutPrefix(path, "airflow.")
	packageName, rest, _ := strings.Cut(rest, ".")
	modules, isEmptied := airflow3Modules[packageName]
	switch {
	case !isAirflow:
		return nil
	case packageName == "sdk", packageName == "timetables" && getRootName(rest) == "assets":
		return scenario.Airflow30
	case isEmptied && (modules == "" || rest != "" && !words.Contains(modules, getRootName(rest))),
		packageName == "utils" && words.Contains(airflow2Utilities, rest):
		return scenario.Airflow210
	}
	return nil
}

// checkImport reports whether the release may have path, and records the version that the import suggests. An import
// in a `try` or a branch suggests none.
func (r *interpreter) checkImport(path string, span syntax.Span) (mayExist bool) {
	if getRootName(path) == "airflow" && words.Contains("DAG dag", getLastName(path)) {
		r.getCurrentModule().importsDAG = true
	}
	isRejected := r.checkImportInRelease(path, span)
	release := findRequiredRelease(path)
	if release == nil {
		return !isRejected
	}
	if r.isUnconditional() {
		r.addReleaseHint(release, span)
	}
	if release.TaskSDK != r.release.TaskSDK && !isRejected {
		r.rejectImport(path, span)
	}
	return release.TaskSDK == r.release.TaskSDK && !isRejected
}
