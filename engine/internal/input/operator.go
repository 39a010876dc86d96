package input

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// OperatorCall contains the JSON members of an operator, starting with its class. scenario.Decode validates them.
type OperatorCall scenario.Object

var (
	classAliases = map[string]scenario.OperatorClass{
		"dummyoperator": scenario.EmptyOperator, "timesensorasync": scenario.TimeSensor,
		"timedeltasensorasync": scenario.TimeDeltaSensor, "datetimesensorasync": scenario.DateTimeSensor,
	}
	argumentAliases = map[string]string{
		"external_task_id": "external_task_ids", "execution_date": "logical_date",
		"use_task_execution_date": "use_task_logical_date", "use_task_execution_day": "use_task_logical_date",
	}
	// taskArguments are accepted by Airflow, but have their own link key or no effect on the simulation.
	taskArguments = strings.Fields(
		`task_id dag task_group owner email email_on_retry email_on_failure retries retry_delay max_retry_delay
		start_date end_date depends_on_past wait_for_downstream priority_weight weight_rule queue pool pool_slots sla
		execution_timeout on_execute_callback on_failure_callback on_success_callback on_retry_callback trigger_rule
		max_active_tis_per_dag executor_config do_xcom_push inlets outlets params default_args doc doc_md
		task_display_name provide_context conf check_existence`,
	)
)

// ParseOperator parses a constructor call, optionally assigned to a variable, or a class name alone.
func ParseOperator(text string) (OperatorCall, *message.FieldError) {
	text = Normalize(text)
	source := text
	if variable, value, found := strings.Cut(text, "="); found && !strings.Contains(variable, "(") {
		source = strings.TrimSpace(value)
	}
	node, syntaxErr := syntax.Parse(source, syntax.Python)
	if syntaxErr != nil {
		return nil, message.NewFieldError("typed.not_python", "text", scenario.TruncateText(text))
	}
	callee, arguments := node, []*syntax.Node(nil)
	if node.Kind == syntax.Call {
		callee, arguments = node.Children[0], node.Children[1:]
	}
	if callee.Kind != syntax.Name && callee.Kind != syntax.Attribute {
		return nil, message.NewFieldError("operator.expected_call", "text", scenario.TruncateText(text))
	}
	class, err := parseOperatorClass(callee.Text, source)
	if err != nil {
		return nil, ExpandFixes(text, callee.Text, err)
	}
	parser := operatorParser{class: class, source: source, values: map[string]any{}}
	if strings.HasSuffix(strings.ToLower(callee.Text), "async") {
		parser.values["deferrable"] = true
	}
	for _, argument := range arguments {
		if err := parser.addArgument(argument); err != nil {
			return nil, ExpandFixes(text, parser.getSource(argument), err)
		}
	}
	call := OperatorCall{{Key: "class", Value: string(class)}}
	for _, name := range class.ListArgumentNames() {
		if value, isSet := parser.values[name]; isSet {
			call = append(call, scenario.Member{Key: name, Value: value})
		}
	}
	if parser.removable != nil {
		return nil, parser.removable.WithFixes(FormatOperator(call))
	}
	return call, nil
}

// parseOperatorClass resolves the class name in the call source. An unlisted sensor is scenario.OtherSensor.
func parseOperatorClass(name, source string) (scenario.OperatorClass, *message.FieldError) {
	var names []string
	for _, class := range scenario.OperatorClasses {
		if strings.EqualFold(name, string(class)) || classAliases[strings.ToLower(name)] == class {
			return class, nil
		}
		names = append(names, string(class))
	}
	nearestArguments := scenario.OperatorClass(message.FindNearest(name, names)).ListArgumentNames()
	isMisspelt := len(nearestArguments) > 0 && strings.Contains(source, nearestArguments[0])
	if strings.HasSuffix(strings.TrimSuffix(name, "Async"), "Sensor") && !isMisspelt {
		return scenario.OtherSensor, nil
	}
	return "", scenario.NewInvalidChoiceError(name, names)
}

// operatorParser collects the arguments of one call.
type operatorParser struct {
	class  scenario.OperatorClass
	source string
	values map[string]any
	// removable is the error for the arguments that the user must remove; removedNames lists them.
	removable    *message.FieldError
	removedNames []string
}

func (p *operatorParser) getSource(n *syntax.Node) string { return p.source[n.Span.Start:n.Span.End] }

// addArgument parses one argument. The fixes of an error replace the source of node.
func (p *operatorParser) addArgument(node *syntax.Node) *message.FieldError {
	if node.Kind != syntax.Keyword {
		return message.NewFieldError("operator.needs_keyword", "text", scenario.TruncateText(p.getSource(node)))
	}
	name, valueNode := cmp.Or(argumentAliases[node.Text], node.Text), node.Children[0]
	names := p.class.ListArgumentNames()
	index := slices.Index(names, name)
	if index < 0 {
		if p.class != scenario.OtherSensor && !slices.Contains(taskArguments, name) {
			return scenario.NewUnknownKeyError(node.Text, names)
		}
		p.removedNames = append(p.removedNames, scenario.TruncateText(name))
		p.removable = message.NewFieldError("operator.task_arguments", "names", strings.Join(p.removedNames, ", "))
		return nil
	}
	argument := p.class.ListArguments()[index]
	if IsNone(p.getSource(valueNode)) {
		if name == "logical_date" {
			p.values[name] = nil
		}
		return nil
	}
	if _, isRepeated := p.values[name]; isRepeated && name != "deferrable" {
		return message.NewFieldError("scenario.repeated_key", "key", name)
	}
	if name == "python_callable" && (valueNode.Kind == syntax.Name || valueNode.Kind == syntax.Attribute) {
		p.removable = cmp.Or(p.removable, p.newFunctionError(name, valueNode))
		return nil
	}
	value, err := p.parseValue(argument, valueNode)
	p.values[name] = value
	if err != nil {
		err.Fixes = nil // They are in the syntax of a form field, not of a Python argument.
	}
	return err
}

// FormatOperator formats call for ParseOperator.
func FormatOperator(call OperatorCall) string {
	class, _ := call[0].Value.(string)
	var arguments []string
	for _, member := range call[1:] {
		if source, isText := member.Value.(string); isText && IsFunctionArgument(member.Key) && isPlainLambda(source) {
			arguments = append(arguments, member.Key+"="+source)
		} else {
			arguments = append(arguments, FormatOperatorArgument(member))
		}
	}
	return class + "(" + strings.Join(arguments, ", ") + ")"
}

// IsFunctionArgument reports whether the operator argument name contains Python source.
func IsFunctionArgument(name string) bool {
	return name == "python_callable" || name == "execution_date_fn"
}

// isPlainLambda reports whether source is a one-line lambda that ParseOperator restores without quotes.
func isPlainLambda(source string) bool {
	node, err := syntax.Parse(source, syntax.Python)
	return err == nil && node.Kind == syntax.Lambda && node.Span == syntax.Span{End: len(source)} &&
		!strings.ContainsAny(source, "\r\n#") && Normalize(source) == source
}

// FormatOperatorArgument formats a member of an OperatorCall as a Python keyword argument. A function becomes a string.
func FormatOperatorArgument(member scenario.Member) string {
	switch value := member.Value.(type) {
	case nil:
		return member.Key + "=None"
	case int:
		if member.Key == "execution_timeout" {
			return member.Key + "=" + FormatTimedelta(value)
		}
		return member.Key + "=" + strconv.Itoa(value)
	case scenario.TimeTarget:
		return member.Key + "=" + formatTimeTarget(value)
	case []any:
		if member.Key == "external_task_ids" && len(value) == 1 {
			return "external_task_id=" + formatPython(value[0])
		}
	}
	return member.Key + "=" + formatPython(member.Value)
}

func formatTimeTarget(target scenario.TimeTarget) string {
	if target.HasDate {
		return FormatPythonDate(target.Wall, target.Zone)
	}
	t := target.Wall.ToTime()
	text := "time(" + strconv.Itoa(t.Hour()) + ", " + strconv.Itoa(t.Minute())
	if t.Second() != 0 {
		text += ", " + strconv.Itoa(t.Second())
	}
	if target.Zone != nil {
		text += ", tzinfo=pendulum.timezone(" + quoteString(target.Zone.Name()) + ")"
	}
	return text + ")"
}
