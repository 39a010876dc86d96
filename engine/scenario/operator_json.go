package scenario

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// ToObject returns the class, followed by the arguments that are not omitted.
func (op *Operator) ToObject() Object {
	o := Object{{"class", string(op.Class)}}
	for _, argument := range op.Class.ListArguments() {
		key := argument.Name
		switch field := argument.getField(op).(type) {
		case *string:
			putNonDefault(&o, key, *field, "")
			if key == "logical_date" && op.HasNullLogicalDate && *field == "" {
				o = append(o, Member{key, nil})
			}
		case *bool:
			putNonDefault(&o, key, *field, false)
		case *negatedBool:
			putNonDefault(&o, key, !bool(*field), true)
		case **int:
			putNonNil(&o, key, *field)
		case **Delta:
			putNonNil(&o, key, *field)
		case **TimeTarget:
			putNonNil(&o, key, *field)
		case *[]string:
			putList(&o, key, *field, toAny)
		case *[]int:
			putList(&o, key, *field, func(day int) any { return WeekDayNames[day-1] })
		}
	}
	return o
}

func (v jsonValue) readOperator() Operator {
	o := v.readObject()
	op := Operator{Class: readChoice(o.getMember("class"), OperatorClasses)}
	if op.Class == "" {
		return op
	}
	o.checkKeys(append(op.Class.ListArgumentNames(), "class"))
	op.HasNullLogicalDate = o.getMember("logical_date").raw == "null"
	for _, argument := range op.Class.ListArguments() {
		member := o.getMember(argument.Name)
		if !member.isPresent() {
			continue
		}
		switch field := argument.getField(&op).(type) {
		case *string:
			*field = member.readString()
		case *bool:
			*field = member.readBool()
		case *negatedBool:
			*field = negatedBool(!member.readBool())
		case **int:
			*field = new(readSeconds(member))
		case **Delta:
			*field = new(member.readDelta())
		case **TimeTarget:
			*field = new(member.readTimeTarget())
		case *[]string:
			*field = readEach(member, MaxTasks, jsonValue.readString)
		case *[]int:
			*field = readEach(member, MaxListLength, func(day jsonValue) int {
				return max(slices.Index(WeekDayNames, readChoice(day, WeekDayNames)), 0) + 1
			})
		}
	}
	return op
}

// String returns "09:00:00" or "2023-08-01T09:00:00". A zone follows in brackets, as in RFC 9557.
func (t TimeTarget) String() string {
	text := t.Wall.String()
	if !t.HasDate {
		_, text, _ = strings.Cut(text, "T")
	}
	if t.Zone != nil {
		text += "[" + t.Zone.Name() + "]"
	}
	return text
}

// ParseTimeTarget is the inverse of TimeTarget.String. The seconds are optional.
func ParseTimeTarget(text string) (TimeTarget, *FieldError) {
	wallText, zoneName, hasZone := strings.Cut(strings.TrimSuffix(text, "]"), "[")
	target := TimeTarget{HasDate: strings.Contains(wallText, "-")}
	if !target.HasDate {
		wallText = "1970-01-01T" + wallText
	}
	parsed, ok := parseTimestamp(wallText)
	if !ok || parsed.hasOffset || parsed.hasFraction {
		return target, message.NewFieldError("operator.expected_time", "text", TruncateText(text))
	}
	target.Wall = parsed.wall
	if hasZone {
		target.Zone = tz.Load(zoneName)
		if target.Zone == nil {
			return target, message.NewFieldError("scenario.unknown_zone", "text", TruncateText(zoneName))
		}
	}
	return target, nil
}

func (v jsonValue) readTimeTarget() TimeTarget {
	target, err := ParseTimeTarget(v.readString())
	v.reportError(err)
	return target
}
