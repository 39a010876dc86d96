package scenario

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// Decode parses and validates the scenario JSON in data. The error is the first *FieldError in the order in which
// Airflow checks its arguments.
func Decode(data []byte) (*Scenario, error) {
	s, fieldErrors := DecodeAll(data)
	if fieldErrors != nil {
		return nil, moveToArgument(fieldErrors[0])
	}
	return s, nil
}

// DecodeAll is like Decode, but returns all errors, each with its exact path. The scenario is nil if there are any.
func DecodeAll(data []byte) (*Scenario, []*FieldError) {
	return DecodeIncrementally(data, func(int) {})
}

// DecodeIncrementally is like DecodeAll, but calls reportWork with the size of each list element that it reads, so
// that a coroutine can be suspended.
func DecodeIncrementally(data []byte, reportWork func(byteCount int)) (*Scenario, []*FieldError) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if err := checkSyntax(data); err != nil {
		return nil, []*FieldError{err}
	}
	reportWork(len(data))
	root := jsonValue{
		raw:     strings.ToValidUTF8(string(bytes.TrimSpace(data)), "\uFFFD"),
		decoder: &decoder{reportWork: reportWork},
	}
	s := root.readScenario()
	if root.fieldErrors != nil {
		return nil, root.fieldErrors
	}
	return s, nil
}

func checkSyntax(data []byte) *FieldError {
	if len(data) > MaxJSONBytes {
		return message.NewFieldError("scenario.too_large", "limit", MaxJSONBytes>>10)
	}
	if json.Valid(data) {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(any))); ok {
		data = data[:syntax.Offset]
	}
	line := data[bytes.LastIndexByte(data, '\n')+1:]
	return message.NewFieldError(
		"scenario.not_json", "line", bytes.Count(data, []byte("\n"))+1, "column", max(len(bytes.Runes(line)), 1),
	)
}

var (
	scenarioKeys = []string{"airflow", "from", "until", "config", "pools", "dags", "events", "templates", "zones"}
	configKeys   = []string{
		"default_timezone", "parallelism", "create_cron_data_intervals", "create_delta_data_intervals",
		"batch_asset_events",
	}
)

func (v jsonValue) readScenario() *Scenario {
	o := v.readObject().checkKeys(scenarioKeys)
	s := &Scenario{Airflow: o.getMember("airflow").readRelease()}
	before := len(v.fieldErrors)
	s.From, s.Until = o.getMember("from").readTruncatedInstant(), o.getMember("until").readTruncatedInstant()
	if len(v.fieldErrors) == before {
		o.getMember("until").reportError(checkTimeRange(s.From, s.Until))
	}
	readInto(&s.Config, o.getMember("config"), jsonValue.readConfig)
	readInto(&s.Pools, o.getMember("pools"), jsonValue.readPools)
	s.readDAGs(o.getMember("dags"))
	s.readEvents(o.getMember("events"))
	s.Templates = readEach(o.getMember("templates"), MaxTemplates, jsonValue.readTemplate)
	s.Zones = readEach(o.getMember("zones"), MaxZones, jsonValue.readZone)
	return s
}

// readRelease returns the newest release after an error, so that the remaining keys can still be checked.
func (v jsonValue) readRelease() *Release {
	text := v.raw
	switch {
	case v.startsWith('"'):
		text = v.readString()
	case text == "2.1": // JavaScript serializes the number 2.10 as 2.1.
		return Airflow210
	case text == "3": // The number may have been 3.0, whereas the string "3" means 3.1.
		v.reportTypeError(newUnknownReleaseError(text).WithFixes(Airflow30.Name, Airflow31.Name))
		return Airflow31
	}
	release, err := ParseRelease(text)
	if err != nil {
		v.reportTypeError(err)
		return Releases[len(Releases)-1]
	}
	return release
}

func (v jsonValue) readConfig() Config {
	o := v.readObject().checkKeys(configKeys)
	config := Config{
		Parallelism:              readOptional(o.getMember("parallelism"), readCount),
		CreateCronDataIntervals:  readOptional(o.getMember("create_cron_data_intervals"), jsonValue.readBool),
		BatchAssetEvents:         readOptional(o.getMember("batch_asset_events"), jsonValue.readBool),
		CreateDeltaDataIntervals: readOptional(o.getMember("create_delta_data_intervals"), jsonValue.readBool),
	}
	readInto(&config.DefaultTimezone, o.getMember("default_timezone"), jsonValue.readZone)
	return config
}

func (v jsonValue) readPools() map[string]int {
	var pools map[string]int
	for _, pool := range v.readObject().members {
		if _, repeated := pools[pool.key]; repeated {
			pool.reportError(message.NewFieldError("scenario.repeated_key", "key", TruncateText(pool.key)))
		} else if pool.key == "" {
			v.reportError(message.NewFieldError("scenario.empty_name"))
		} else if pools == nil {
			pools = map[string]int{}
		}
		slots := poolSlotsRange.read(pool)
		if pools != nil {
			pools[pool.key] = slots
		}
	}
	return pools
}

// UnlimitedSlots is the slot count of a pool without a limit.
const UnlimitedSlots = -1

func (v jsonValue) readTemplate() string {
	source := v.readString()
	v.reportError(checkTemplate(source))
	return source
}
