package rewrite

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// dateVariable describes a variable that Airflow derives from a datetime in UTC.
type dateVariable struct {
	// datetime is the variable that holds the datetime, and dayOffset the days added to it.
	datetime  string
	dayOffset int
	// filter formats the datetime. It is empty if the variable is the datetime itself.
	filter string
}

func findDateVariable(name string) (variable dateVariable, found bool) {
	prefix, filter, _ := strings.Cut(name, "_")
	switch {
	case slices.Contains([]string{"ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz"}, name):
		return dateVariable{"logical_date", 0, name}, true
	case strings.Contains(name, "."):
		return dateVariable{datetime: name}, true
	case filter != "ds" && filter != "ds_nodash":
		return dateVariable{datetime: name}, slices.Contains(datetimeVariables, name)
	case prefix == "yesterday":
		return dateVariable{"logical_date", -1, filter}, true
	case prefix == "tomorrow":
		return dateVariable{"logical_date", 1, filter}, true
	}
	return dateVariable{prefix + "_execution_date", 0, filter}, prefix == "prev" || prefix == "next"
}

var datetimeVariables = []string{
	"logical_date", "data_interval_start", "data_interval_end", "execution_date", "prev_execution_date",
	"next_execution_date", "prev_data_interval_start_success", "prev_data_interval_end_success",
	"prev_execution_date_success",
}

// IsDSVariable reports whether a variable is a date in UTC as text: ds, next_ds_nodash and the like.
func IsDSVariable(name string) bool {
	variable, found := findDateVariable(name)
	return found && strings.HasPrefix(variable.filter, "ds")
}

// ReadsDS reports whether the group reads a ds variable, or applies a ds filter to one of the run's datetimes.
func (g Group) ReadsDS() bool {
	for _, t := range g {
		for _, u := range t.uses {
			_, isDate := findDateVariable(u.name)
			if IsDSVariable(u.name) || isDate && strings.Contains(t.getEnclosingTag(u), "|ds") {
				return true
			}
		}
	}
	return false
}

// FormatLocalExpression returns the expression for a date variable in z, moved by dayShift, or "" for another name.
func FormatLocalExpression(name string, z *tz.Zone, dayShift int) string {
	variable, found := findDateVariable(name)
	if !found {
		return ""
	}
	days := variable.dayOffset + dayShift
	if strings.Contains(name, ".") { // An attribute of dag_run or ti lacks pendulum's methods.
		expression := name + ".astimezone(macros.dateutil.tz.gettz('" + z.Name() + "'))"
		if days != 0 {
			expression = "(" + expression + " + macros.timedelta(days=" + strconv.Itoa(days) + "))"
		}
		return expression
	}
	expression := variable.datetime + ".in_timezone('" + z.Name() + "')"
	switch {
	case days > 0:
		expression += ".add(days=" + strconv.Itoa(days) + ")"
	case days < 0:
		expression += ".subtract(days=" + strconv.Itoa(-days) + ")"
	}
	switch {
	case variable.filter != "":
		return "(" + expression + " | " + variable.filter + ")"
	case strings.HasSuffix(name, "_success"): // It is None until a run succeeds.
		return "(" + name + " and " + expression + ")"
	}
	return expression
}

// Localization moves every date of a group into a time zone.
type Localization struct {
	Edits []Edit
	// IsCompensated means that the group already adds the sample's day offset, as tomorrow_ds does east of UTC.
	// Edits then keep the sample's values.
	IsCompensated bool
}

// Localize returns the edits that move the group's dates into z together. It returns nil if the group does not
// read ds, converts time zones itself, or passes a date to code whose result is unknown.
func Localize(group Group, z *tz.Zone, sample trial.Sample) *Localization {
	context := sample.NewContext()
	if !group.ReadsDS() {
		return nil
	}
	var dates []tz.Wall
	for _, t := range group {
		tags := renderTags(t.Source, sample)
		if t.convertsZone(tags, z, sample.Run.LogicalDate) || slices.ContainsFunc(tags, hasUnknownDate) {
			return nil
		}
		for _, tag := range tags {
			dates = append(dates, listTagDates(tag, sample)...)
		}
	}
	localization, dayShift := &Localization{IsCompensated: isCompensated(dates, z, sample)}, 0
	if localization.IsCompensated {
		dayShift = -GetDayOffset(z, sample.Run.LogicalDate)
	}
	for _, t := range group {
		expressions := map[string]string{}
		for _, u := range t.uses {
			if !context.IsUserDefined(u.name) {
				expressions[u.name] = FormatLocalExpression(u.name, z, dayShift)
			}
		}
		if localization.IsCompensated {
			// A variable that renders a time of day is not a compensated date, and dayShift would corrupt it.
			maps.DeleteFunc(expressions, func(name, expression string) bool {
				return expression == "" || t.changesValue(name, expression, sample)
			})
		}
		text := t.replaceUses(func(name string) string { return expressions[name] })
		if text != t.Text {
			localization.Edits = append(localization.Edits, Edit{t.Source, text})
		}
	}
	return localization
}

// changesValue reports whether replacing the variable name by expression changes a known value for sample.
func (t Template) changesValue(name, expression string, sample trial.Sample) bool {
	expressions := map[string]string{name: expression}
	edited := template.Source{Text: t.replaceUses(func(name string) string { return expressions[name] }), Task: t.Task}
	return !slices.EqualFunc(renderTags(t.Source, sample), renderTags(edited, sample), func(a, b template.Tag) bool {
		return a.Value == b.Value || !a.Reason.IsZero()
	})
}

// renderTags falls back to Airflow 2, where a source with removed variables still shows what its author meant.
func renderTags(source template.Source, sample trial.Sample) []template.Tag {
	result := sample.Render(source)
	if result.Failure != nil {
		result = sample.WithRelease(scenario.Airflow210).Render(source)
	}
	return result.Tags
}

func listDateUses(source string) []variableUse {
	return slices.DeleteFunc(listUses(source), func(u variableUse) bool {
		_, isDate := findDateVariable(u.name)
		return !isDate
	})
}

func hasUnknownDate(tag template.Tag) bool {
	return !tag.Reason.IsZero() && tag.Reason.ID != "template.unknown.clock" && len(listDateUses(tag.Source)) > 0
}

// listTagDates returns the dates in a tag's value or, if ListDates does not know its format, those of its operands.
func listTagDates(tag template.Tag, sample trial.Sample) []tz.Wall {
	if !tag.IsDate {
		return nil
	}
	dates := ListDates(tag.Value)
	if dates != nil {
		return dates
	}
	for _, u := range listDateUses(tag.Source) {
		operand := u.name
		if strings.HasSuffix(removeWhitespace(tag.Source[:u.start]), "ds_add(") {
			arguments, _, _ := strings.Cut(tag.Source[u.start:], ")")
			operand = "macros.ds_add(" + arguments + ")"
		}
		for _, rendered := range renderTags(template.Source{Text: "{{ " + operand + " }}"}, sample) {
			dates = append(dates, ListDates(rendered.Value)...)
		}
	}
	return dates
}

// convertsZone reports whether the template names a time zone in its date code, or adds z's UTC offset by hand.
func (t Template) convertsZone(tags []template.Tag, z *tz.Zone, logicalDate tz.Instant) bool {
	var code strings.Builder
	for _, u := range t.uses {
		if _, isDate := findDateVariable(u.name); isDate {
			code.WriteString(t.getEnclosingTag(u))
		}
	}
	for _, tag := range tags { // These may read a date through a variable that the template sets.
		if tag.IsDate {
			code.WriteString(removeWhitespace(tag.Source))
		}
	}
	markers := []string{"in_timezone", "in_tz", "astimezone", ".convert(", "SZ", "fZ", "UTC"}
	nextTransition := min(z.FindNextTransition(logicalDate).At, logicalDate+trial.Year)
	for _, instant := range []tz.Instant{logicalDate, nextTransition} {
		offset := z.FindPeriod(instant).Offset
		minutes := int(max(offset, -offset) / tz.Minute)
		for _, argument := range []string{"hours=" + strconv.Itoa(minutes/60), "minutes=" + strconv.Itoa(minutes)} {
			if !strings.HasSuffix(argument, "=0") {
				markers = append(markers, argument+")", argument+",", argument+".")
			}
		}
	}
	unsigned := strings.NewReplacer("=-", "=", "=+", "=").Replace(code.String())
	return slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(unsigned, marker) })
}

// isCompensated reports whether all dates lie on z's side of ds, and the nearest is the local date of the logical
// date or of the day after it on which the run is due.
func isCompensated(dates []tz.Wall, z *tz.Zone, sample trial.Sample) bool {
	run := sample.Run
	localDate := z.ToWall(run.LogicalDate).TruncateToDay()
	switch dayOffset := GetDayOffset(z, run.LogicalDate); {
	case dayOffset == 0 || len(dates) == 0:
		return false
	case dayOffset < 0:
		return slices.Max(dates) == localDate
	}
	earliest := slices.Min(dates)
	return earliest == localDate || earliest == localDate+tz.Day && earliest == z.ToWall(run.RunAfter).TruncateToDay()
}

// CanRender reports whether every edited source renders for the sample. Otherwise its values cannot be previewed.
func CanRender(edits []Edit, sample trial.Sample) bool {
	return !slices.ContainsFunc(edits, func(edit Edit) bool {
		return sample.Render(template.Source{Text: edit.Text, Task: edit.Source.Task}).Failure != nil
	})
}
