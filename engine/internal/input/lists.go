package input

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ParseAssets parses comma-separated names, or a list such as [Asset("a"), Dataset("b")].
func ParseAssets(text string) ([]string, *message.FieldError) {
	if parsed := parseExpression(Normalize(text)); parsed != nil && (parsed.kind == listKind || parsed.isAsset()) {
		return parsed.toAssetNames()
	}
	return ParseNames(text), nil
}

func (e *expression) isAsset() bool {
	return e.isCallTo("Asset", "Dataset", "AssetAll", "DatasetAll", "AssetAny", "DatasetAny", "ref")
}

func (e *expression) isAssetConjunction() bool {
	return e.kind == listKind || e.isCallTo("AssetAll", "DatasetAll") || e.kind == binaryKind && e.text == "&"
}

// toAssetName returns the name or URI of a single asset or asset reference.
func (e *expression) toAssetName() (name string, ok bool) {
	if e.isCallTo("Asset", "Dataset", "ref") && len(e.items) > 0 {
		return e.items[0].text, e.items[0].kind == stringKind
	}
	return e.text, e.kind == stringKind || e.kind == nameKind && e.owner == nil
}

func (e *expression) toAssetNames() ([]string, *message.FieldError) {
	if name, ok := e.toAssetName(); ok {
		return []string{name}, nil
	}
	if !e.isAssetConjunction() {
		return nil, e.newUnsupportedError()
	}
	var names []string
	for _, item := range e.items {
		itemNames, fieldError := item.toAssetNames()
		if fieldError != nil {
			return nil, fieldError
		}
		names = append(names, itemNames...)
	}
	return names, nil
}

const unlimitedSlots = "unlimited"

// ParsePools parses "etl:2, db:5, api:unlimited", or the equivalent dict.
func ParsePools(text string) (scenario.Object, *message.FieldError) {
	var pools scenario.Object
	for _, item := range SplitList(strings.TrimSuffix(strings.TrimPrefix(Normalize(text), "{"), "}"), ",;\n") {
		index := strings.LastIndexAny(item, ":=")
		slots, fieldError := ParseInteger(item[index+1:])
		if strings.EqualFold(ParseText(item[index+1:]), unlimitedSlots) {
			slots, fieldError = scenario.UnlimitedSlots, nil
		}
		if index <= 0 || fieldError != nil {
			return nil, message.NewFieldError("typed.pool", "text", scenario.TruncateText(item))
		}
		pools = append(pools, scenario.Member{Key: ParseText(item[:index]), Value: slots})
	}
	return pools, nil
}

// FormatPools formats pools for ParsePools.
func FormatPools(pools scenario.Object) string {
	items := make([]string, len(pools))
	for i, pool := range pools {
		slots, _ := pool.Value.(int)
		items[i] = FormatText(pool.Key) + ":" + strconv.Itoa(slots)
		if slots == scenario.UnlimitedSlots {
			items[i] = FormatText(pool.Key) + ":" + unlimitedSlots
		}
	}
	return strings.Join(items, ",")
}

// ParseParams parses a JSON object, a Python dict, or keyword arguments such as `table="sales", limit=10`.
func ParseParams(text string) (json.RawMessage, *message.FieldError) {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) == nil {
		return compact.Bytes(), nil
	}
	text = ExtractArgument(text, "params")
	parsed := parseExpression(text)
	if parsed == nil {
		parsed = parseExpression("dict(" + text + ")")
	}
	if parsed != nil {
		if value, ok := parsed.toJSON(); ok {
			return scenario.AppendJSON(nil, value), nil
		}
	}
	return nil, message.NewFieldError("typed.params")
}

func (e *expression) toJSON() (value any, ok bool) {
	switch {
	case e.kind == stringKind:
		return e.text, true
	case e.kind == numberKind:
		return json.RawMessage(e.text), json.Valid([]byte(e.text))
	case e.kind == nameKind:
		flag := strings.EqualFold(e.text, "true")
		if IsNone(e.text) {
			return nil, true
		}
		return flag, flag || strings.EqualFold(e.text, "false")
	case e.isCallTo("Param") && len(e.items) > 0 && (e.items[0].keyword == "" || e.items[0].keyword == "default"):
		return e.items[0].toJSON()
	}
	list, object := []any{}, scenario.Object{}
	for i, item := range e.items {
		value, ok = item.toJSON()
		if !ok {
			return nil, false
		}
		list = append(list, value)
		switch {
		case e.kind == callKind && item.keyword == "":
			return nil, false
		case e.kind == callKind:
			object = append(object, scenario.Member{Key: item.keyword, Value: value})
		case e.kind == dictKind && i%2 == 1:
			object = append(object, scenario.Member{Key: e.items[i-1].text, Value: value})
		}
	}
	if e.kind == listKind {
		return list, true
	}
	return object, e.kind == dictKind || e.isCallTo("dict")
}

// permanentFailure makes every try of every run fail.
var permanentFailure = scenario.Failure{
	From: tz.Instant(tz.MinWall), Until: tz.Floor(tz.Instant(tz.MaxWall), tz.Second),
}

// ParseFailures parses a ";"-separated list. Each item is a logical date, "DATE x2" for the first two tries of that
// run, "FROM..UNTIL", or "always".
func ParseFailures(text string, clock Clock) ([]scenario.Failure, *message.FieldError) {
	var failures []scenario.Failure
	var fieldError *message.FieldError
	parseInstant := func(part string) tz.Instant {
		t, parseErr := ParseInstant(part, clock.Zone, clock.Now)
		if fieldError == nil {
			fieldError = ExpandFixes(text, strings.TrimSpace(part), parseErr)
		}
		return t
	}
	for _, item := range SplitList(strings.ReplaceAll(text, "×", "x"), ";\n") {
		var failure scenario.Failure
		index := strings.LastIndexAny(item, "xX")
		if tries, err := strconv.Atoi(strings.TrimSpace(item[index+1:])); index > 0 && err == nil {
			item, failure.Tries = item[:index], &tries
		}
		switch from, until, isSpan := strings.Cut(item, ".."); {
		case failure.Tries == nil && strings.EqualFold(item, "always"):
			failure = permanentFailure
		case failure.Tries == nil && isSpan:
			failure.From, failure.Until = parseInstant(from), parseInstant(until)
		default:
			failure.LogicalDate = new(parseInstant(item))
		}
		if fieldError != nil {
			return nil, fieldError
		}
		failures = append(failures, failure)
	}
	return failures, nil
}

// FormatFailures formats failures for ParseFailures.
func FormatFailures(failures []scenario.Failure, zone *tz.Zone) string {
	items := make([]string, len(failures))
	for i, failure := range failures {
		switch {
		case failure == permanentFailure:
			items[i] = "always"
		case failure.LogicalDate == nil:
			items[i] = FormatInstant(failure.From, zone) + ".." + FormatInstant(failure.Until, zone)
		case failure.Tries == nil:
			items[i] = FormatInstant(*failure.LogicalDate, zone)
		default:
			items[i] = FormatInstant(*failure.LogicalDate, zone) + " x" + strconv.Itoa(*failure.Tries)
		}
	}
	return strings.Join(items, "; ")
}
