package template

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
)

// replacements maps each variable that Airflow 3 removed to an equivalent expression. The next_* entries are valid only
// for data interval timetables.
var replacements = map[string]string{
	"execution_date":              "logical_date",
	"next_execution_date":         "data_interval_end",
	"next_ds":                     "(data_interval_end | ds)",
	"next_ds_nodash":              "(data_interval_end | ds_nodash)",
	"yesterday_ds":                "macros.ds_add(ds, -1)",
	"yesterday_ds_nodash":         "(logical_date.subtract(days=1) | ds_nodash)",
	"tomorrow_ds":                 "macros.ds_add(ds, 1)",
	"tomorrow_ds_nodash":          "(logical_date.add(days=1) | ds_nodash)",
	"prev_execution_date_success": "prev_data_interval_start_success",
	"triggering_dataset_events":   "triggering_asset_events",
}

// GetReplacement returns the Airflow 3 expression for the Airflow 2 variable name, or "" if there is none.
func GetReplacement(name string) string { return replacements[name] }

// NewUndefinedError implements jinja.Context.
func (c *Context) NewUndefinedError(thread *py.Thread, owner py.Value, name string) *py.Error {
	if c.isTriggerInput(owner) {
		return &py.Error{Kind: py.UnknownResult, Message: message.New("template.unknown.trigger")}
	}
	if owner != nil {
		return c.newAttributeError(thread, owner, name)
	}
	version := c.run.Version.Scenario.Airflow.Name
	err := py.NewError("template.undefined", "name", name)
	switch {
	case c.release.context.FindMember(name) != nil:
		err = py.NewError("template.no_logical_date", "name", name)
		err.Hint = message.New("template.hint.run_after")
	case airflow2.context.FindMember(name) != nil:
		err = py.NewError("template.removed", "name", name, "version", version)
		// There is no Fix: a replacement must be verified against the schedule, which the findings do.
		if replacements[name] != "" && !strings.HasPrefix(name, "next_") {
			err.Hint = message.New("template.hint.replacement", "replacement", replacements[name])
		}
	case c.release.macros.Type.FindMember(name) != nil, name == "relativedelta":
		err.Fix = strings.Replace("macros."+name, "relativedelta", "dateutil.relativedelta.relativedelta", 1)
		err.Hint = message.New("template.hint.replacement", "replacement", err.Fix)
	case name == "pendulum":
		err.Hint = message.New("template.hint.pendulum")
	case slices.Contains([]string{"str", "len", "int", "float", "round", "abs", "min", "max"}, name):
		filter := strings.NewReplacer("str", "string", "len", "length").Replace(name)
		err.Hint = message.New("template.hint.builtin", "filter", filter)
	default:
		err.AddSuggestion(name, append(c.release.context.ListNames(), jinja.Globals.Type.ListNames()...))
	}
	return err
}

func (c *Context) newAttributeError(thread *py.Thread, owner py.Value, name string) *py.Error {
	err := py.NewAttributeError(thread, owner, name)
	isDateMember := py.GetClass(dates.NewPendulumDateTime(0)).FindMember(name) != nil
	switch class := py.GetClass(owner); {
	case name == "execution_date" && class == c.release.dagRun:
		err.Fix, err.Hint = "", message.New("template.hint.replacement", "replacement", "dag_run.logical_date")
	case isDateMember && class.Name == "str":
		err.Fix, err.Hint = "", message.New("template.hint.text_not_date")
	case isDateMember && class.Name == "datetime":
		err.Fix, err.Hint = "", message.New("template.hint.plain_datetime")
	}
	return err
}
