package input

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// parseValue converts node to the Member.Value type of the argument's kind.
func (p *operatorParser) parseValue(argument scenario.OperatorArgument, node *syntax.Node) (any, *message.FieldError) {
	source := p.getSource(node)
	text, isString := node.Value.(string)
	switch argument.Kind {
	case scenario.BoolArgument:
		return ParseBool(source)
	case scenario.SecondsArgument:
		if parsed := parseExpression(source); parsed != nil && parsed.kind == numberKind {
			source = parsed.text // A product such as 60 * 60 is folded.
		}
		return ParseSeconds(source)
	case scenario.DeltaArgument:
		return ParseDelta(source)
	case scenario.TimeArgument:
		if isString {
			return scenario.ParseTimeTarget(text)
		}
		return parseTimeTarget(source)
	case scenario.FunctionArgument:
		if node.Kind == syntax.Lambda {
			return source, nil
		}
		if !isString {
			return nil, p.newFunctionError(argument.Name, node)
		}
		return text, nil
	case scenario.DateTextArgument:
		if isString {
			return text, nil
		}
		return parseDateText(source)
	case scenario.TextArgument:
		return p.parseListItem(argument, node)
	default:
		return p.parseList(argument, node)
	}
}

func (p *operatorParser) newFunctionError(name string, node *syntax.Node) *message.FieldError {
	return message.NewFieldError(
		"operator.expected_function", "key", name, "text", scenario.TruncateText(p.getSource(node)),
	)
}

// parseList parses a list, a tuple, a set or a single item.
func (p *operatorParser) parseList(argument scenario.OperatorArgument, node *syntax.Node) (any, *message.FieldError) {
	nodes, items := []*syntax.Node{node}, []any{}
	if node.Kind == syntax.List || node.Kind == syntax.Tuple || node.Kind == syntax.Set {
		nodes = node.Children
	}
	for _, child := range nodes {
		item, err := p.parseListItem(argument, child)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// parseListItem parses a string, or an enum member such as State.SUCCESS or WeekDay.MONDAY.
func (p *operatorParser) parseListItem(
	argument scenario.OperatorArgument, node *syntax.Node,
) (string, *message.FieldError) {
	text, isString := node.Value.(string)
	isEnum := argument.Kind == scenario.StatesArgument || argument.Kind == scenario.WeekDaysArgument
	switch {
	case isEnum && node.Kind == syntax.Attribute:
		text = node.Text
	case !isString:
		return "", message.NewFieldError(
			"operator.expected_string", "key", argument.Name, "text", scenario.TruncateText(p.getSource(node)),
		)
	}
	if isEnum || argument.Name == "mode" {
		text = strings.ToLower(strings.TrimSpace(text))
	}
	day := slices.IndexFunc(scenario.WeekDayNames, func(name string) bool { return strings.EqualFold(name, text) })
	if argument.Kind == scenario.WeekDaysArgument && day >= 0 {
		return scenario.WeekDayNames[day], nil
	}
	return text, nil
}

// parseTimeTarget parses a call to time or datetime.
func parseTimeTarget(source string) (scenario.TimeTarget, *message.FieldError) {
	invalid := message.NewFieldError("operator.expected_time", "text", scenario.TruncateText(source))
	e := parseExpression(source)
	if e == nil {
		return scenario.TimeTarget{}, invalid
	}
	if !e.isCallTo("time") {
		date, err := e.toDate(source)
		if err == nil && (date.Anchor != AnchorNone || date.HasFraction) {
			err = invalid
		}
		return scenario.TimeTarget{Wall: date.Wall, HasDate: true, Zone: date.Zone}, err
	}
	var target scenario.TimeTarget
	arguments, ok := e.bindArguments("hour", "minute", "second")
	for _, field := range []struct {
		name        string
		unit, limit tz.Wall
	}{{"hour", tz.Hour, 24}, {"minute", tz.Minute, 60}, {"second", tz.Second, 60}} {
		if argument := arguments[field.name]; argument != nil {
			ok = ok && argument.isInteger(float64(field.limit-1)) && argument.number >= 0
			target.Wall += tz.Wall(argument.number) * field.unit
			delete(arguments, field.name)
		}
	}
	zone := arguments["tzinfo"]
	delete(arguments, "tzinfo")
	if !ok || len(arguments) > 0 {
		return target, invalid
	}
	var err *message.FieldError
	if zone != nil {
		target.Zone, err = zone.toZone()
	}
	return target, err
}

// parseDateText converts a call to datetime to ISO 8601 text.
func parseDateText(source string) (string, *message.FieldError) {
	target, err := parseTimeTarget(source)
	switch {
	case err != nil:
		return "", err
	case !target.HasDate:
		return "", newDateError(source)
	case target.Zone == nil:
		return target.Wall.String(), nil
	}
	return target.Zone.ToInstant(target.Wall).String(), nil
}
