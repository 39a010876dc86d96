package scenario

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// RunTypes lists the values of allowed_run_types.
var RunTypes = []string{
	"scheduled", "manual", "backfill", "asset_triggered", "operator_triggered", "asset_materialization",
}

// runOffsetRange bounds the cron evaluations that one partition date costs.
var runOffsetRange = integerRange{-1000, 1000}

const (
	maxKeyFormatLength = 100
	// keyDirectives are the strftime directives that are simulated in a key_format.
	keyDirectives = "AaBbCDdeFfGgHIjMmpRSTUuVWwYyz"
)

// AllowsRunType reports whether allowed_run_types admits runType, which is an element of RunTypes.
func (d *DAG) AllowsRunType(runType string) bool {
	return len(d.AllowedRunTypes) == 0 || slices.Contains(d.AllowedRunTypes, runType)
}

func (v jsonValue) readRunType() string { return readChoice(v, RunTypes) }

func checkRunType(runType string) *FieldError { return checkChoice(runType, RunTypes) }

// checkAllowedRunTypes requires that allowed_run_types contains the type of the runs that the schedule creates.
func (s *Scenario) checkAllowedRunTypes(dag *DAG) *FieldError {
	required := "scheduled"
	switch dag.Schedule.Kind {
	case NoSchedule:
		required = "manual"
	case AssetTriggered:
		required = "asset_triggered"
	}
	switch {
	case len(dag.AllowedRunTypes) > 0 && !s.Airflow.HasAllowedRunTypes:
		return s.newUnsupportedError("allowed_run_types")
	case dag.AllowsRunType(required), dag.IsUnknown("schedule"):
		return nil
	}
	return message.NewFieldError("releases.run_type_required", "type", required).
		WithFixes(strings.Join(dag.AllowedRunTypes, ", ") + ", " + required)
}

// checkPreset rejects @quarterly as a bare schedule on a release whose task SDK lacks that preset.
func (s *Scenario) checkPreset(schedule *Schedule) *FieldError {
	const replacement = "0 0 1 */3 *"
	if s.Airflow.RejectsQuarterlyPreset && schedule.Kind == CronSchedule && len(schedule.Crons) > 0 &&
		schedule.Crons[0].IsParsed() && schedule.Crons[0].Text == "@quarterly" {
		return message.NewFieldError("releases.quarterly", "version", s.Airflow.Name, "cron", replacement).
			WithFixes(replacement)
	}
	return nil
}

func (s *Scenario) checkAction(action Action) *FieldError {
	if action == Drain && !s.Airflow.HasDraining {
		return s.newUnsupportedError(string(action))
	}
	return nil
}

func checkKeyFormat(format string) *FieldError {
	switch {
	case format == "":
		return message.NewFieldError("scenario.empty_name")
	case len(format) > maxKeyFormatLength:
		return message.NewFieldError("scenario.name_too_long", "limit", maxKeyFormatLength)
	}
	for _, directive := range strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:] {
		if directive == "" || !strings.Contains(keyDirectives, directive[:1]) {
			return message.NewFieldError("releases.key_directive", "letters", keyDirectives)
		}
	}
	return nil
}

// CheckPoolName returns an error if r cannot load a task whose pool is name.
func (r *Release) CheckPoolName(name string) *FieldError {
	if r.PoolNamesAreIDs && name != "" && CheckID(name) != nil {
		return message.NewFieldError("releases.pool_name", "version", r.Name, "name", TruncateText(name))
	}
	return nil
}
