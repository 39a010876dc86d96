package link

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ParseResult is the result of Parse.
type ParseResult struct {
	// Scenario is nil if Errors is not empty.
	Scenario *scenario.Scenario
	// Errors contains at most one error per key. Field is the key, or empty for a global error. Fixes are replacement
	// values for the key; an empty fix clears it.
	Errors []*message.FieldError
	// Notes are warnings about valid values, in the same format as Errors.
	Notes []*message.FieldError
	// Canonical maps each valid key to the normalized form of its value.
	Canonical map[string]string
	// Implied contains the pairs derived from another key, such as the timezone in a start_date.
	Implied []Pair

	// FromAbsent means that From defaulted to now. UntilAbsent means that Until equals From; the caller replaces it.
	FromAbsent, UntilAbsent bool
	// IsEmpty means that no scenario key was present, so Errors lists only missing keys.
	IsEmpty bool

	// Zone is the zone of timestamps without an offset: the timezone of the first DAG.
	Zone *tz.Zone
	// Zones contains the value of the "zones" key.
	Zones []*tz.Zone
	// View contains the display option pairs, unparsed.
	View []Pair
	// Omissions is the value of OmissionsKey.
	Omissions []Omission

	// origins maps a JSON path to its link key, or the path of an object to its key prefix.
	origins map[string]string
}

// parser converts pairs to scenario JSON, so that links and JSON share one validator.
type parser struct {
	ParseResult
	now         tz.Instant
	defaultZone *tz.Zone
	hasError    map[string]bool
	// values caches parsed values by key, so that default_args is parsed once.
	values map[string]any
	// taskCost is the total size of all DAGs and edits, in tasks. A short edit can duplicate a large graph.
	taskCost   int
	reportWork func(byteCount int)
}

const (
	maxErrors   = 100
	maxTaskCost = 10 * scenario.MaxTasks
	// MaxDAGs is lower than scenario.MaxDAGs because the form has fields for each DAG.
	MaxDAGs = 100
	// maxFormBytes exceeds MaxBytes because the form contains complete templates, and a link only their expressions.
	maxFormBytes = 2 << 20
	// bytesPerTask is the length of reparsed text that costs as much as one task.
	bytesPerTask = 100
)

// addCost adds tasks to taskCost, and reports whether parsing can continue.
func (r *parser) addCost(tasks int) bool {
	r.taskCost += tasks
	if r.taskCost > maxTaskCost {
		r.reportError("", message.NewFieldError("link.too_many_tasks", "limit", maxTaskCost))
	}
	return !r.hasError[""] && len(r.Errors) < maxErrors
}

// Parse converts pairs to a scenario, or collects all their errors. Relative dates are resolved against now.
func Parse(pairs []Pair, now tz.Instant) *ParseResult {
	return ParseIncrementally(pairs, now, func(int) {})
}

// ParseIncrementally is like Parse, but calls reportWork as scenario.DecodeIncrementally does.
func ParseIncrementally(pairs []Pair, now tz.Instant, reportWork func(byteCount int)) *ParseResult {
	r := &parser{
		reportWork:  reportWork,
		Canonical:   map[string]string{},
		Zone:        tz.UTC,
		origins:     map[string]string{"": "", "config": "", "templates": "template"},
		now:         tz.Floor(now, tz.Second),
		defaultZone: tz.UTC,
		hasError:    map[string]bool{},
		values:      map[string]any{},
	}
	size := 0
	for _, pair := range pairs {
		size += len(pair.Key) + len(pair.Value)
	}
	if size > maxFormBytes {
		r.reportError("", message.NewFieldError("scenario.too_large", "limit", maxFormBytes>>10))
		return &r.ParseResult
	}
	grouped := r.groupPairs(pairs)
	if grouped.global[ProjectKey].Key != "" || grouped.global[OmissionsKey].Key != "" {
		r.parseProject(grouped, pairs)
		return &r.ParseResult
	}
	document := r.buildDocument(grouped)
	r.parseZones()
	if r.addCost(0) {
		data := scenario.AppendJSON(nil, document)
		reportWork(len(data))
		s, fieldErrors := scenario.DecodeIncrementally(data, reportWork)
		for _, err := range fieldErrors {
			r.reportError(r.FindErrorKey(err), err)
		}
		if r.Errors == nil {
			r.Scenario = s
		}
	}
	for key := range r.hasError {
		delete(r.Canonical, key)
	}
	return &r.ParseResult
}

// reportError records err unless it is nil or key already has an error. It reports whether err is nil.
func (r *parser) reportError(key string, err *message.FieldError) bool {
	if err != nil && !r.hasError[key] {
		r.hasError[key] = true
		if len(r.Errors) < maxErrors {
			r.Errors = append(r.Errors, err.WithField(key))
		}
	}
	return err == nil
}

func (r *parser) addNote(key string, note *message.FieldError) {
	if note != nil && len(r.Notes) < maxErrors &&
		!slices.ContainsFunc(r.Notes, func(n *message.FieldError) bool { return n.Field == key }) {
		r.Notes = append(r.Notes, note.WithField(key))
	}
}

// FindErrorKey returns the link key for err, whose Field is a JSON path. It clears err.Fixes if they apply to only part
// of the key's value.
func (r *ParseResult) FindErrorKey(err *message.FieldError) string {
	path := err.Field
	for _, known := r.origins[path]; !known; _, known = r.origins[path] {
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	key, remainder := r.origins[path], strings.TrimPrefix(err.Field[len(path):], ".")
	if key == "" || strings.HasSuffix(key, ".") {
		end := strings.IndexAny(remainder+".", ".[")
		key, remainder = key+remainder[:end], remainder[end:]
	}
	if remainder != "" {
		err.Fixes = nil
	}
	return key
}

func (r *parser) getClock() input.Clock { return input.Clock{Zone: r.Zone, Now: r.now} }

// parseValue returns the parsed value of pair, or nil if pair is absent or invalid.
func (r *parser) parseValue(pair Pair, f field) any {
	if value, done := r.values[pair.Key]; done || pair.Key == "" || !r.addCost(0) {
		return value
	}
	text := pair.Value
	r.reportWork(len(text))
	if f.format != asParams && f.format != asPools && f.format != asTemplates {
		text = input.ExtractArgument(text, f.name)
	}
	value, err := f.format.parse(text, r.getClock())
	switch {
	case f.format != asChoice && input.IsNone(input.ExtractArgument(text, f.name)):
		value, r.Canonical[pair.Key] = nil, noneText
	case r.reportError(pair.Key, err):
		r.Canonical[pair.Key] = f.format.format(value, r.Zone)
	default:
		value = nil
	}
	switch read := value.(type) {
	case *tz.Zone:
		r.addNote(pair.Key, input.CheckZoneName(read, text))
	case []string:
		value = mapToAny(read, func(name string) any { return name })
	case input.OperatorCall:
		value = scenario.Object(read)
	case []scenario.Failure:
		value = mapToAny(read, func(failure scenario.Failure) any { return failure.ToObject() })
	case []scenario.SourceName:
		value = mapToAny(read, func(name scenario.SourceName) any { return name.ToObject() })
	case []scenario.Caveat:
		value = mapToAny(read, func(caveat scenario.Caveat) any { return caveat.ToObject() })
	}
	r.values[pair.Key] = value
	return value
}

func mapToAny[T any](items []T, convert func(T) any) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}

func appendMember(o *scenario.Object, key string, value any) {
	*o = append(*o, scenario.Member{Key: key, Value: value})
}

// parseFields parses the elements of fields that are present in s.
func (r *parser) parseFields(s scope, fields []field) scenario.Object {
	o := scenario.Object{}
	for _, f := range fields {
		if value := r.parseValue(s[f.name], f); value != nil {
			appendMember(&o, f.name, value)
		}
	}
	return o
}

func (r *parser) buildDocument(s groupedPairs) scenario.Object {
	if len(s.dags) > MaxDAGs {
		r.reportError("", message.NewFieldError("scenario.too_many", "key", "dags", "limit", MaxDAGs))
		return nil
	}
	var o scenario.Object
	appendMember(&o, "airflow", r.parseRelease(s.global["airflow"]))
	config := r.parseFields(s.global, configFields)
	if explicit, ok := config.Get("default_timezone").(*tz.Zone); ok {
		r.defaultZone = explicit
	}
	r.Zone = cmp.Or(r.resolveDAGZone(s.dags[1], s.dags[1], ""), r.defaultZone)

	from := r.parseValue(s.global["from"], field{"from", asInstant})
	until := r.parseValue(s.global["until"], field{"until", asInstant})
	r.FromAbsent, r.UntilAbsent = from == nil && !r.hasError["from"], until == nil && !r.hasError["until"]
	if r.hasError["from"] { // Suppress until_before_from if from is invalid.
		from = until
	}
	from = cmp.Or(from, any(r.now))
	appendMember(&o, "from", from)
	appendMember(&o, "until", cmp.Or(until, from))
	appendMember(&o, "config", config)
	appendMember(&o, "pools", r.parseValue(s.global["pools"], field{"pools", asPools}))
	appendMember(&o, "templates", s.templates)

	var dags []any
	scopes, firstID := map[any]scope{}, any(nil)
	for i, number := range slices.Sorted(maps.Keys(s.dags)) {
		keys, path := s.dags[number], "dags["+strconv.Itoa(i)+"]"
		id := cmp.Or(r.parseValue(keys["dag_id"], field{"dag_id", asName}), any(scenario.DefaultDAGID(number)))
		dag := r.parseDAG(keys, keys, path, FormatDAGPrefix(number))
		dag = append(dag, r.parseFields(keys, uneditableFields)...)
		appendMember(&dag, "dag_id", id)
		// Encoding all DAGs at the end would be one long step.
		dags = append(dags, scenario.EncodedJSON(scenario.AppendJSON(nil, dag)))
		scopes[id], firstID = keys, cmp.Or(firstID, id)
	}
	appendMember(&o, "dags", dags)
	start, _ := from.(tz.Instant)
	appendMember(&o, "events", r.parseEvents(s, scopes, firstID, start))
	return o
}

// parseRelease returns the release name in pair, or its text if the decoder is to report it as unsupported.
func (r *parser) parseRelease(pair Pair) string {
	text := cmp.Or(input.ParseText(pair.Value), scenario.DefaultRelease.Name)
	release := scenario.FindRelease(text)
	if release == nil {
		return text
	}
	if pair.Key != "" {
		r.Canonical[pair.Key] = release.Name
	}
	return release.Name
}

func (r *parser) parseZones() {
	index := slices.IndexFunc(r.View, func(pair Pair) bool { return pair.Key == "zones" })
	if index < 0 {
		return
	}
	var names []string
	items := input.SplitList(r.View[index].Value, ",;\n")
	if len(items) > scenario.MaxZones {
		r.reportError("zones", message.NewFieldError("scenario.too_many", "key", "zones", "limit", scenario.MaxZones))
		return
	}
	for _, item := range items {
		found, err := input.ParseZone(item)
		if r.reportError("zones", input.ExpandFixes(r.View[index].Value, item, err)) &&
			!slices.Contains(r.Zones, found) {
			r.Zones, names = append(r.Zones, found), append(names, found.Name())
		}
	}
	r.Canonical["zones"] = strings.Join(names, ",")
}
