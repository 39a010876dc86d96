package scenario

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Validate returns nil if Airflow would load s and s is within the limits. Otherwise it returns the first *FieldError,
// as Decode does for the JSON form of s. It does not modify s; see ReapplyEdits.
func Validate(s *Scenario) error {
	if err := s.validate(); err != nil {
		return moveToArgument(err)
	}
	return nil
}

// nestError prepends key to the Field of err. It returns nil if err is nil.
func nestError(key string, err *FieldError) *FieldError {
	if err == nil || err.Field == "" {
		return err.WithField(key)
	}
	return err.WithField(key + "." + err.Field)
}

// validateList checks the length of the list at key, then calls validateItem for each index until one fails.
func validateList(key string, length, limit int, validateItem func(index int) *FieldError) *FieldError {
	if err := checkLength(key, length, limit); err != nil {
		return err.WithField(key)
	}
	for i := 0; validateItem != nil && i < length; i++ {
		if err := validateItem(i); err != nil {
			return nestError(key+"["+strconv.Itoa(i)+"]", err)
		}
	}
	return nil
}

func validateStrings(key string, items []string, limit int, check func(string) *FieldError) *FieldError {
	return validateList(key, len(items), limit, func(i int) *FieldError { return check(items[i]) })
}

func newMissingKeyError(key string) *FieldError {
	return message.NewFieldError("scenario.missing", "key", key).WithField(key)
}

// validate checks the integer at key. A nil number is valid.
func (r integerRange) validate(key string, number *int) *FieldError {
	if number == nil {
		return nil
	}
	return r.checkFloat(float64(*number)).WithField(key)
}

// validateInstant requires a whole second in the years 1 to 9999. A nil instant is valid.
func validateInstant(key string, instant *Instant) *FieldError {
	switch {
	case instant == nil:
		return nil
	case !isInCalendar(Wall(*instant)):
		return message.NewFieldError("scenario.expected_instant", "text", instant.String()).WithField(key)
	case *instant%Second != 0:
		return message.NewFieldError("scenario.fraction").WithField(key)
	}
	return nil
}

func isInCalendar(wall Wall) bool { return wall >= tz.MinWall && wall <= tz.MaxWall }

func validateDate(key string, date *Date) *FieldError {
	switch {
	case date == nil:
		return nil
	case date.IsRelative && date.Base > ParseTime:
		return NewInvalidChoiceError(strconv.Itoa(int(date.Base)), dateBaseKeys).WithField(key)
	case date.IsRelative && date.Base == ParseTime:
		return nestError(key, secondsAgoRange.validate(dateBaseKeys[date.Base], &date.SecondsAgo))
	case date.IsRelative:
		return nestError(key, daysAgoRange.validate(dateBaseKeys[date.Base], &date.DaysAgo))
	case !isInCalendar(date.Wall):
		return message.NewFieldError("scenario.expected_wall", "text", date.Wall.String()).WithField(key)
	}
	return validateInstant(key, new(Instant(date.Wall)))
}

// validateZone rejects a zone that has no IANA name, which the JSON form cannot represent. A nil zone is valid.
func validateZone(key string, zone *Zone) *FieldError {
	if zone == nil || tz.Load(zone.Name()) != nil {
		return nil
	}
	return newUnknownZoneError(zone.Name()).WithField(key)
}

func validateDelta(key string, d Delta) *FieldError {
	_, err := NewDelta(d.IsRelative, ListDeltaKeywords(d))
	return err.WithField(key)
}

func validateParams(key string, params json.RawMessage) *FieldError {
	if len(params) == 0 {
		return nil
	}
	_, err := compactParams(params)
	return err.WithField(key)
}

func (s *Scenario) validate() *FieldError {
	if s == nil || s.Airflow == nil {
		return newMissingKeyError("airflow")
	}
	return cmp.Or(
		validateInstant("from", &s.From),
		validateInstant("until", &s.Until),
		checkTimeRange(s.From, s.Until).WithField("until"),
		countRange.validate("config.parallelism", s.Config.Parallelism),
		validateZone("config.default_timezone", s.Config.DefaultTimezone),
		s.validatePools(),
		s.validateDAGs(),
		s.validateEvents(),
		validateStrings("templates", s.Templates, MaxTemplates, checkTemplate),
		validateList("zones", len(s.Zones), MaxZones, func(i int) *FieldError {
			if s.Zones[i] == nil {
				return message.NewFieldError("scenario.expected_text")
			}
			return validateZone("", s.Zones[i])
		}),
	)
}

func (s *Scenario) validatePools() *FieldError {
	err := checkLength("pools", len(s.Pools), MaxListLength)
	for _, name := range slices.Sorted(maps.Keys(s.Pools)) {
		if name == "" {
			err = cmp.Or(err, message.NewFieldError("scenario.empty_name"))
		}
		err = cmp.Or(err, poolSlotsRange.validate(name, new(s.Pools[name])))
	}
	return nestError("pools", err)
}

func (s *Scenario) validateEvents() *FieldError {
	err := validateList("events", len(s.Events), MaxEvents, func(i int) *FieldError {
		return s.validateEvent(&s.Events[i])
	})
	if err != nil {
		return err
	}
	for _, i := range SortEditIndices(s.Events) {
		if err := s.validateEdit(&s.Events[i]); err != nil {
			return nestError("events["+strconv.Itoa(i)+"]", err)
		}
	}
	return nil
}

func (s *Scenario) validateEvent(event *Event) *FieldError {
	err := cmp.Or(
		checkChoice(event.Action, Actions).WithField("do"),
		s.checkAction(event.Action).WithField("do"),
		checkChoice(cmp.Or(event.Via, ViaCLI), Vias).WithField("via"),
		validateInstant("at", &event.At),
		s.checkDAGExists(event.DagID).WithField("dag_id"),
		validateInstant("logical_date", event.LogicalDate),
		checkRunSelector(event).WithField("logical_date"),
	)
	if event.Action != Backfill {
		return err
	}
	backfill := &event.Backfill
	return cmp.Or(
		err,
		validateInstant("start_date", &backfill.StartDate),
		validateInstant("end_date", &backfill.EndDate),
		countRange.validate("max_active_runs", backfill.MaxActiveRuns),
		checkChoice(cmp.Or(backfill.Reprocess, ReprocessNone), ReprocessBehaviors).WithField("reprocess_behavior"),
	)
}

func (s *Scenario) validateEdit(event *Event) *FieldError {
	if event.EditedDAG == nil {
		return newMissingKeyError("set")
	}
	for _, key := range event.EditedKeys {
		if !slices.Contains(editableDAGKeys, key) {
			return NewUnknownKeyError(key, editableDAGKeys).WithField("set." + key)
		}
	}
	return nestError("set", s.validateEditableKeys(event.EditedDAG))
}
