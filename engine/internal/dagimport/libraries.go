package dagimport

import (
	"strings"
	"unicode"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// pendulumExtras are the pendulum attributes that resolvePath implements in addition to those of package dates.
var pendulumExtras = words.NewSet("DateTime Timezone from_format tz")

var pendulumTokens = strings.NewReplacer("YYYY", "%Y", "MM", "%m", "DD", "%d", "HH", "%H", "mm", "%M", "ss", "%S")

// callFromFormat implements pendulum.from_format for numeric formats. It returns nil for any other.
func (r *interpreter) callFromFormat(c *call) value {
	format := pendulumTokens.Replace(py.AsStr(firstNonNil(c.getArgument(1, "fmt"), py.None)))
	tokens := strings.FieldsFunc(format, func(r rune) bool { return !unicode.IsLetter(r) })
	if strings.Count(format, "%") != len(tokens) || !strings.Contains(format, "%Y") {
		return nil
	}
	naive := dates.Strptime(r.thread, py.AsStr(firstNonNil(c.getArgument(0, "string"), py.None)), format)
	return r.callValue(
		r.resolvePath("pendulum.instance", c.span),
		&call{values: []value{naive, firstNonNil(c.getArgument(2, "tz"), "UTC")}, span: c.span},
	)
}

// callLibrary evaluates library functions that package dates does not implement. It returns nil for any other path.
func (r *interpreter) callLibrary(path string, c *call) value {
	switch path {
	case "itertools.chain":
		return r.callBuiltin("chain", c)
	case "json.dumps":
		converted, isExact := r.convertToJSON(c.getArgument(0, "obj"), 0)
		if isExact && len(c.listValues()) == 1 {
			return r.tryCompute(c.span, func() value { return py.NewJSONEncoder().Dump(r.thread, converted) })
		}
	case "pytz.timezone":
		name := normalizeZoneCase(c.getArgument(0, "zone"))
		v := r.callValue(r.resolvePath("pendulum.timezone", c.span), &call{values: []value{name}, span: c.span})
		if tzinfo, ok := v.(*dates.Timezone); ok && tzinfo != dates.PendulumUTC {
			v = new(*tzinfo)
			r.pytzZones[v] = true
		}
		return v
	}
	return firstNonNil(r.callVariableFunction(path, c), r.callFileFunction(path, c), r.callYAMLFactory(path, c))
}

// isPytz reports whether v is a pytz zone. Passed as tzinfo, such a zone has the offset of its first period (LMT).
func (r *interpreter) isPytz(v value) bool {
	tzinfo, ok := v.(*dates.Timezone)
	return ok && r.pytzZones[tzinfo]
}

func (r *interpreter) toPendulumZone(v value) value {
	if tzinfo, ok := v.(*dates.Timezone); ok && r.pytzZones[tzinfo] {
		return dates.GetPendulumZone(tzinfo.Zone)
	}
	return v
}

// replaceZone evaluates date.replace(tzinfo=tzinfo).
func (r *interpreter) replaceZone(date, tzinfo value, span syntax.Span) value {
	return r.callValue(
		r.getAttribute(date, "replace", span),
		&call{keywords: []py.Keyword{{Name: "tzinfo", Value: tzinfo}}, span: span},
	)
}

// normalizeZoneCase returns the IANA spelling of a zone name, because pytz ignores case.
func normalizeZoneCase(name value) value {
	text, isText := name.(string)
	if !isText || tz.Load(text) != nil {
		return name
	}
	for _, candidate := range tz.ListNames() {
		if strings.EqualFold(candidate, text) {
			return candidate
		}
	}
	return name
}

// findPytzMethod returns nil unless name is a method that only pytz zones have. pytz.utc is pendulum's UTC here.
func (r *interpreter) findPytzMethod(owner value, name string) value {
	if !r.isPytz(owner) && owner != value(dates.PendulumUTC) {
		return nil
	}
	switch name {
	case "localize":
		return &nativeFunction{
			call: func(c *call) value { return r.replaceZone(c.getArgument(0, "dt"), r.toPendulumZone(owner), c.span) },
		}
	case "normalize":
		return &nativeFunction{call: func(c *call) value {
			astimezone := r.getAttribute(c.getArgument(0, "dt"), "astimezone", c.span)
			return r.callValue(astimezone, &call{values: []value{r.toPendulumZone(owner)}, span: c.span})
		}}
	}
	return nil
}
