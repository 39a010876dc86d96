package dagimport

import (
	"math"
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	pyfunction "github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/internal/template"
)

// formatConstant returns a Python expression for v. keyPaths are the sequences of keys with which the functions
// subscript v. A dict keeps only those keys, unless keyPaths or one of its sequences is empty.
func (e *extractor) formatConstant(v value, keyPaths [][]string) string {
	e.thread.Enter()
	defer e.thread.Leave()
	if e.isLogger(v) {
		e.addImport("logging", "logging")
		return "logging.getLogger(__name__)"
	}
	requireExtractable(e.findUnknown(v) == nil)
	formatItem := func(item value) string { return e.formatConstant(item, nil) }
	switch v := v.(type) {
	case py.NoneType, bool, int, string:
		return py.Repr(e.thread, v)
	case float64:
		requireExtractable(!math.IsInf(v, 0) && !math.IsNaN(v))
		return py.Repr(e.thread, v)
	case *py.List:
		return "[" + py.JoinItems(e.thread, ", ", v.Items, formatItem) + "]"
	case *py.View:
		requireExtractable(py.GetTypeName(v) == "range")
		return py.Repr(e.thread, v)
	case py.Tuple:
		if len(v) == 1 {
			return "(" + formatItem(v[0]) + ",)"
		}
		return "(" + py.JoinItems(e.thread, ", ", v, formatItem) + ")"
	case *py.Dict:
		return e.formatDict(v, keyPaths)
	}
	return e.formatDateConstant(v)
}

// formatNamedConstant is formatConstant for the value of a variable, an argument or a dict key. The source enters
// links, so a function that reads a secret is not extracted.
func (e *extractor) formatNamedConstant(name string, v value, keyPaths [][]string) string {
	_, isText := v.(string)
	requireExtractable(!isText || !template.IsSecretName(name))
	return e.formatConstant(v, keyPaths)
}

func (e *extractor) isLogger(v value) bool {
	o := e.getOrigin(v)
	return o != nil && o.path == "" && strings.HasPrefix(
		strings.TrimPrefix(e.getText(o.span), "logging."), "getLogger(",
	)
}

func (e *extractor) formatDict(dict *py.Dict, keyPaths [][]string) string {
	requireExtractable(e.defaultFactories[dict] == nil)
	isWhole := len(keyPaths) == 0 || slices.ContainsFunc(keyPaths, func(path []string) bool { return len(path) == 0 })
	var entries []string
	for _, key := range dict.ListKnownKeys() {
		var nestedPaths [][]string
		for _, path := range keyPaths {
			if !isWhole && key == value(path[0]) {
				nestedPaths = append(nestedPaths, path[1:])
			}
		}
		if isWhole || nestedPaths != nil {
			keyText := e.formatConstant(key, nil)
			entry := keyText + ": " + e.formatNamedConstant(keyText, dict.Get(e.thread, key), nestedPaths)
			e.thread.CheckTextSize(len(entry))
			entries = append(entries, entry)
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// dateModules maps the aliases in the results of formatDateConstant to their modules. An alias cannot conflict with
// a name of the file, such as the class datetime.
var dateModules = [][2]string{
	{"_datetime", "datetime"}, {"_pendulum", "pendulum"}, {"_zoneinfo", "zoneinfo"},
	{"_relativedelta", "dateutil.relativedelta"},
}

var dateConstructors = strings.NewReplacer(
	"datetime.", "_datetime.", "zoneinfo.", "_zoneinfo.", "relativedelta(", "_relativedelta.relativedelta(",
	"DateTime(", "_pendulum.datetime(", "Date(", "_pendulum.date(", "Duration(", "_pendulum.duration(",
	"Timezone(", "_pendulum.timezone(",
)

// formatDateConstant returns an expression for a date, a duration or a time zone, which it verifies by evaluation.
func (e *extractor) formatDateConstant(v value) string {
	date, isDate := v.(*dates.DateTime)
	isUnsupportedDate := isDate && (e.isPytz(date.TZ) || e.daysAgoDates[v])
	requireExtractable(!isInterpreterObject(v) && !e.isPytz(v) && !isUnsupportedDate)
	repr := py.Repr(e.thread, v)
	text := dateConstructors.Replace(repr)
	if strings.HasPrefix(repr, "DateTime(") {
		text = strings.Replace(text, "tzinfo=", "tz=", 1)
	}
	source := text
	for _, module := range dateModules {
		if strings.Contains(text, module[0]+".") {
			e.addImport(module[0], module[1])
			source = pyfunction.FormatImport(module[0], module[1]) + "\n" + source
		}
	}
	program, err := pyfunction.Compile(source)
	requireExtractable(err == nil && source != text)
	loaded, _ := program.Load(e.thread, nil)
	requireExtractable(py.Repr(e.thread, loaded) == repr && (!isDate || py.Equal(e.thread, loaded, v)))
	return text
}
