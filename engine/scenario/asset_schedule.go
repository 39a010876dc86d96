package scenario

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// This file contains the JSON form and the validation of a schedule that depends on assets.

// AssetModes lists the classes that combine a timetable with assets.
var AssetModes = []AssetMode{AssetOrTime, AssetAndTime}

// WithoutAssets returns the inner timetable of a schedule that has an AssetMode.
func (s Schedule) WithoutAssets() Schedule {
	s.Assets, s.AssetCondition, s.AssetMode, s.BatchAssetEvents = nil, nil, "", nil
	return s
}

// WithTimetable returns timetable, combined with the assets of s if s has an AssetMode.
func (s Schedule) WithTimetable(timetable Schedule) Schedule {
	if s.AssetMode != "" {
		timetable.Assets, timetable.AssetCondition = s.Assets, s.AssetCondition
		timetable.AssetMode, timetable.BatchAssetEvents = s.AssetMode, s.BatchAssetEvents
	}
	return timetable
}

func (s Schedule) toAssetObject() Object {
	var o Object
	if s.AssetMode != "" {
		o = Object{{"timetable", string(s.AssetMode)}, {"time", s.WithoutAssets().ToJSONValue()}}
	}
	if s.AssetCondition != nil {
		o = append(o, Member{"assets", s.AssetCondition.toJSONValue()})
	} else {
		putList(&o, "assets", s.Assets, toAny)
	}
	putNonNil(&o, "batch_asset_events", s.BatchAssetEvents)
	return o
}

func (c AssetCondition) toJSONValue() any {
	if len(c.Operands) == 0 {
		return c.Asset
	}
	o, key := Object{}, "all"
	if c.IsAny {
		key = "any"
	}
	putList(&o, key, c.Operands, AssetCondition.toJSONValue)
	return o
}

// readAssetSchedule reads an object with the key assets. mode is empty unless the object also has a timetable.
func (r *scheduleReader) readAssetSchedule(o jsonObject, mode AssetMode) Schedule {
	schedule, keys := Schedule{Kind: AssetTriggered}, []string{"assets", "batch_asset_events"}
	if mode != "" {
		schedule, keys = r.readTimetable(o.getMember("time").readObject()), append(keys, "timetable", "time")
	}
	o.checkKeys(keys)
	schedule.AssetMode = mode
	schedule.BatchAssetEvents = readOptional(o.getMember("batch_asset_events"), jsonValue.readBool)
	assets := o.getMember("assets")
	if !assets.startsWith('{') {
		schedule.Assets = readEach(assets, MaxListLength, r.scenario.readAsset)
	} else if assets.reportError(checkConditionDepth((measureDepth(assets.raw) + 1) / 2)) {
		schedule.SetAssetCondition(r.readAssetCondition(assets))
	}
	if mode == "" && len(schedule.Assets) == 0 {
		return Schedule{}
	}
	if err := r.scenario.validateAssetOptions(&schedule); err != nil {
		o.reportRelativeError(err)
	}
	return schedule
}

func (r *scheduleReader) readAssetCondition(v jsonValue) AssetCondition {
	if !v.startsWith('{') {
		return AssetCondition{Asset: r.scenario.readAsset(v)}
	}
	o := v.readObject().checkKeys([]string{"any", "all"})
	if len(o.members) != 1 {
		v.reportError(message.NewFieldError("operator.expected_condition"))
		return AssetCondition{}
	}
	member := o.members[0]
	operands := readEach(member, MaxListLength, r.readAssetCondition)
	if len(operands) == 0 {
		member.reportError(message.NewFieldError("scenario.empty_list", "key", member.key))
	}
	return AssetCondition{IsAny: member.key == "any", Operands: operands}
}

func checkConditionDepth(depth int) *FieldError {
	if depth > maxConditionDepth {
		return message.NewFieldError("scenario.too_deep", "limit", maxConditionDepth)
	}
	return nil
}

func (c AssetCondition) measureDepth() (depth int) {
	for _, operand := range c.Operands {
		depth = max(depth, operand.measureDepth()+1)
	}
	return depth
}

// RequiresBatching reports whether the condition contains a conjunction of several operands.
func (c AssetCondition) RequiresBatching() bool {
	return !c.IsAny && len(c.Operands) > 1 || slices.ContainsFunc(c.Operands, AssetCondition.RequiresBatching)
}

func (s *Scenario) validateAssetSchedule(schedule *Schedule) *FieldError {
	err := validateStrings("assets", schedule.Assets, MaxListLength, s.checkAsset)
	if condition := schedule.AssetCondition; condition != nil {
		err = cmp.Or(err, checkConditionDepth(condition.measureDepth()).WithField("assets"))
		if !slices.Equal(deduplicate(condition.appendAssets(nil)), schedule.Assets) {
			err = cmp.Or(err, message.NewFieldError("operator.expected_condition").WithField("assets"))
		}
	}
	if schedule.AssetMode != "" {
		err = cmp.Or(
			checkChoice(schedule.AssetMode, AssetModes), checkChoice(schedule.Kind, Timetables),
			s.validateSchedule(new(schedule.WithoutAssets())), err,
		)
	}
	return cmp.Or(err, s.validateAssetOptions(schedule))
}

func (s *Scenario) validateAssetOptions(schedule *Schedule) *FieldError {
	const key = "batch_asset_events"
	switch {
	case schedule.AssetMode == AssetAndTime && !s.Airflow.HasAssetAndTimeSchedule:
		return s.newUnsupportedError(string(AssetAndTime)).WithField("timetable")
	case schedule.AssetMode != "" && len(schedule.Assets) == 0:
		return message.NewFieldError("scenario.empty_list", "key", "assets").WithField("assets")
	case schedule.BatchAssetEvents == nil:
		return nil
	case !s.Airflow.RunPerAssetEvent:
		return s.newUnsupportedError(key).WithField(key)
	case schedule.AssetMode == AssetAndTime:
		return message.NewFieldError("typed.no_such_argument", "class", string(AssetAndTime), "name", key).
			WithField(key)
	case !*schedule.BatchAssetEvents && schedule.GetAssetCondition().RequiresBatching():
		return message.NewFieldError("operator.needs_batching").WithField(key)
	}
	return nil
}
