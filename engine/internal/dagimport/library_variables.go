package dagimport

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The key of a variable is its name after one of these prefixes.
const (
	EnvironmentPrefix = "env:"
	VariablePrefix    = "var:"
)

// VariableRead is an expression that reads an environment variable or an Airflow Variable.
type VariableRead struct {
	Key, File string
	Line      int
	// Default is the default value as an answer would give it. HasDefault is false if it is absent, None or unknown.
	Default    string
	HasDefault bool
}

// ListAnsweredReads returns the reads of LoaderOptions.Answers and UnsetVariables so far, in no particular order.
func (l *Loader) ListAnsweredReads() []VariableRead {
	return slices.Collect(maps.Keys(l.answeredReads))
}

// ListUnknownScheduleSettings returns the unknown settings among the id of d and those that determine its run times.
func (d *DAG) ListUnknownScheduleSettings() []Setting {
	return slices.DeleteFunc(slices.Clone(d.Settings), func(s Setting) bool {
		return s.State != StateUnknown || s.Tasks != nil ||
			!words.Contains("dag_id schedule start_date end_date timezone catchup", s.Key)
	})
}

// ListScheduleVariables returns the unanswered variables that determine whether d exists, its id or its run times.
// It finds one for each setting, so answering that one may reveal another.
func (d *DAG) ListScheduleVariables() (reads []VariableRead) {
	for _, s := range append(d.ListUnknownScheduleSettings(), d.condition) {
		if key, isVariable := s.Reason.GetArg("variable").(string); isVariable {
			defaultText, hasDefault := s.Reason.GetArg("default").(string)
			reads = append(reads, VariableRead{key, s.File, s.Line, defaultText, hasDefault})
		}
	}
	return reads
}

// callVariableFunction evaluates os.getenv, Variable.get and conf.get. It returns nil for any other function.
func (r *interpreter) callVariableFunction(function string, c *call) value {
	key := c.getArgument(0, "key")
	isAirflow := getRootName(function) == "airflow"
	switch {
	case r.loader == nil, key == nil && !isAirflow:
	case isAirflow && strings.HasSuffix(function, ".conf.get"):
		option, _ := c.getArgument(1, "key").(string)
		if strings.EqualFold(option, "dags_folder") {
			return r.loader.getAbsoluteDAGDirectory()
		}
	case function == "os.getenv", function == "os.environ.get", function == "os.environ.setdefault":
		defaultValue := firstNonNil(c.getArgument(1, "default"), py.None)
		return r.readVariable(r.formatKey(EnvironmentPrefix, key), defaultValue, false, c.span)
	case isAirflow && strings.HasSuffix(function, ".Variable.get"):
		isJSON, unknown := r.evalTruth(firstNonNil(c.getArgument(2, "deserialize_json"), false))
		defaultValue := firstNonNil(c.getArgument(1, "default"), c.getArgument(-1, "default_var"))
		return firstNonNil(unknown, r.readVariable(r.formatKey(VariablePrefix, key), defaultValue, isJSON, c.span))
	}
	return nil
}

// formatKey returns the key of the variable called name, with `*` for each unknown part, or "" if all of it is unknown.
func (r *interpreter) formatKey(prefix string, name value) string {
	text, _ := py.Unwrap(r.substitutePlaceholders(name)).(string)
	if strings.Trim(text, unknownPlaceholder) == "" {
		return ""
	}
	return prefix + strings.ReplaceAll(text, unknownPlaceholder, "*")
}

// readEnvironmentItem evaluates os.environ[key].
func (r *interpreter) readEnvironmentItem(key value, span syntax.Span) value {
	if r.loader != nil {
		return r.readVariable(r.formatKey(EnvironmentPrefix, key), nil, false, span)
	}
	r.possibleExceptionCount++
	return r.newUnknownAt("dagfile.unknown.environment", span)
}

// readVariable returns the answer for key, or an unknown value whose reason identifies the variable.
// defaultValue is nil if reading a variable that is not set raises.
func (r *interpreter) readVariable(key string, defaultValue value, isJSON bool, span syntax.Span) value {
	if key == "" {
		r.possibleExceptionCount++
		reason := message.New("project_import.unknown.variable_name")
		return r.newUnknown(&origin{reason: reason, span: span, sideEffectFree: true})
	}
	read := VariableRead{Key: key}
	read.Default, read.HasDefault = r.formatDefault(defaultValue, isJSON)
	answer, isSet := r.loader.options.Answers[key]
	prefix, name, _ := strings.Cut(key, ":")
	isAirflowPath := prefix == "env" && words.Contains("AIRFLOW_HOME AIRFLOW__CORE__DAGS_FOLDER", name)
	isUnset := slices.Contains(r.loader.options.UnsetVariables, key) ||
		defaultValue != nil && !isAirflowPath && slices.Contains(r.loader.options.UnsetVariables, prefix+":*")
	if isSet || isUnset {
		read.File, read.Line = r.locateSpan(span)
		r.loader.answeredReads[read] = true
	}
	switch {
	case isSet && isJSON:
		return r.tryCompute(span, func() value { return py.LoadJSON(r.thread, answer) })
	case isSet:
		return answer
	case isUnset && defaultValue != nil:
		return defaultValue
	case isAirflowPath && name == "AIRFLOW_HOME":
		return path.Dir(r.loader.getAbsoluteDAGDirectory())
	case isAirflowPath:
		return r.loader.getAbsoluteDAGDirectory()
	}
	reason := message.New("project_import.unknown.environment", "name", scenario.TruncateText(name), "variable", key)
	if strings.HasPrefix(key, VariablePrefix) {
		reason.ID = "project_import.unknown.variable"
	}
	if read.HasDefault {
		reason.Args = append(reason.Args, message.Arg{Name: "default", Value: read.Default})
	}
	unknown := r.newUnknown(&origin{reason: reason, span: span, sideEffectFree: true, defaultValue: defaultValue})
	if isUnset {
		r.recordException("KeyError")
	} else if defaultValue == nil {
		r.addPossibleException(unknown)
	}
	return unknown
}

func (r *interpreter) formatDefault(v value, isJSON bool) (text string, isKnown bool) {
	if v == nil || v == py.None || r.findUnknown(v) != nil {
		return "", false
	}
	err := r.thread.Try(func() {
		if isJSON {
			text = py.NewJSONEncoder().Dump(r.thread, v)
		} else {
			text = py.Str(r.thread, v)
		}
	})
	return text, err == nil
}
