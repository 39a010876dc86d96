package rpc

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// scheduleKeys are the keys without which a DAG's scheduled runs are unknown.
var scheduleKeys = []string{"schedule", "start_date", "timezone"}

// importForm turns the DAGs of a reviewed file, and the user's answers, into the pairs that fill the form.
type importForm struct {
	request  reviewRequest
	scenario *scenario.Scenario
	// questions maps a key of the form to the unknown setting that supplies it.
	questions map[string]*reviewedSetting
	answers   []link.Pair
}

func (f *importForm) addDAG(dag scenario.DAG, settings []*reviewedSetting) {
	prefix := link.FormatDAGPrefix(len(f.scenario.DAGs) + 1)
	dag.File, dag.Unknown = f.request.FileName, slices.Clone(dag.Unknown)
	dag.Tasks = slices.Clone(dag.Tasks)
	for i := range dag.Tasks { // The Python tab also passes the scenario's templates to a task.
		task := &dag.Tasks[i]
		task.Templates = slices.DeleteFunc(slices.Clone(task.Templates), func(source string) bool {
			return slices.Contains(f.scenario.Templates, source)
		})
	}
	for _, setting := range settings {
		if setting.State != dagimport.StateUnknown {
			continue
		}
		text := f.request.getAnswer(setting)
		for _, key := range listFormKeys(setting) {
			f.questions[prefix+key] = setting
			if text != "" {
				f.answers = append(f.answers, link.Pair{Key: prefix + key, Value: text})
				dag.Unknown = slices.DeleteFunc(dag.Unknown, func(unknownKey string) bool { return unknownKey == key })
			}
		}
	}
	f.scenario.DAGs = append(f.scenario.DAGs, dag)
}

// listFormKeys returns the keys, without a DAG prefix, that receive the answer for setting.
func listFormKeys(setting *reviewedSetting) []string {
	if setting.Tasks == nil {
		return []string{setting.Key}
	}
	keys := make([]string, len(setting.Tasks))
	for i, id := range setting.Tasks {
		keys[i] = "task." + id + "." + setting.Key
	}
	return keys
}

// listPoolNames returns the sorted names of the pools that the file or an answer assigns to a task.
func (f *importForm) listPoolNames() []string {
	var names []string
	for _, dag := range f.scenario.DAGs {
		for _, task := range dag.Tasks {
			names = append(names, task.Pool)
		}
	}
	for _, response := range f.answers {
		if f.questions[response.Key].Key == "pool" {
			names = append(names, input.ParseText(response.Value))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == scenario.DefaultPool })
}

// buildPairs returns the form's pairs, and the errors that the form would report for them.
func (f *importForm) buildPairs() ([]link.Pair, []*message.FieldError) {
	pairs := slices.DeleteFunc(link.Format(f.scenario), func(pair link.Pair) bool {
		question := f.questions[pair.Key]
		return pair.Key == "from" || pair.Key == "until" || question != nil && f.request.getAnswer(question) != ""
	})
	pairs = append(pairs, f.answers...)
	now := tz.Instant(f.request.Now) * tz.Second
	parsed := link.Parse(pairs, now)
	from, keptPairs := f.convertKeptPairs(parsed.Zone, now)
	pairs = append(pairs, keptPairs...)
	if parsed.Scenario == nil {
		return pairs, parsed.Errors
	}
	for i := range parsed.Scenario.DAGs {
		dag, prefix := &parsed.Scenario.DAGs[i], link.FormatDAGPrefix(i+1)
		// An answer for start_date can name the timezone too.
		if question := f.questions[prefix+"timezone"]; question != nil && !dag.HasUnknownSchedule() {
			question.Required = false
		}
		if dag.StartDate == nil || parsed.Scenario.ResolveDate(dag, dag.StartDate, from) < from {
			pairs = append(pairs, link.Pair{Key: prefix + "already_running", Value: "true"})
		}
	}
	return pairs, nil
}

// convertKeptPairs returns the instant at which the simulation starts, and the pairs that outlive the import.
// A `from` without an offset is in the first DAG's timezone, so it is written again for newZone.
func (f *importForm) convertKeptPairs(newZone *tz.Zone, now tz.Instant) (from tz.Instant, pairs []link.Pair) {
	from = now
	// The `from` of an example or a shared link is a past date, and the next run after it would be too.
	isReimport := slices.ContainsFunc(f.request.Current, func(pair link.Pair) bool {
		return pair.Key == "file" || pair.Key == "line"
	})
	for _, pair := range f.request.Current {
		if pair.Key == "from" && !isReimport {
			continue
		}
		if pair.Key == "from" {
			oldZone := link.Parse(f.request.Current, now).Zone
			instant, fieldError := input.ParseInstant(pair.Value, oldZone, now)
			if fieldError == nil {
				from = instant
			}
			if fieldError == nil && oldZone != newZone {
				pair.Value = input.FormatInstant(instant, newZone)
			}
		}
		if pair.Key == "from" || pair.Key == "zones" {
			pairs = append(pairs, pair)
		}
	}
	return from, pairs
}
