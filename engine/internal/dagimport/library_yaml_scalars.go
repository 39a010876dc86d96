package dagimport

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// yamlPatterns match the plain scalars of YAML 1.1 that PyYAML converts. They are compiled on first use.
var yamlPatterns = sync.OnceValue(func() (patterns struct{ integer, float, timestamp *regexp.Regexp }) {
	patterns.integer = regexp.MustCompile(`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$`)
	patterns.float = regexp.MustCompile(
		`^(([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*)$`,
	)
	patterns.timestamp = regexp.MustCompile(
		`^(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?` +
			`(?:[ \t]*(Z|([-+]\d\d?)(?::(\d\d))?))?)?$`,
	)
	return patterns
})

// resolveScalar returns the value of a plain scalar in YAML 1.1, where `no` is false, 010 is 8 and 6:30 is 390.
func (c yamlConverter) resolveScalar(text string) value {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return py.None
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1)
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1)
	case ".nan", ".NaN", ".NAN":
		return math.NaN()
	}
	if !strings.ContainsAny(text[:1], "0123456789+-.") {
		return text
	}
	digits := strings.ReplaceAll(text, "_", "")
	switch patterns := yamlPatterns(); {
	case patterns.integer.MatchString(text) && !strings.Contains(text, ":"):
		if number, err := strconv.ParseInt(digits, 0, 63); err == nil {
			return int(number)
		}
		return c.newUnknownAt("dagfile.unknown.not_computed", c.span)
	case patterns.integer.MatchString(text):
		return py.Truncate(c.thread, parseSexagesimal(digits))
	case patterns.float.MatchString(text):
		return parseSexagesimal(digits)
	default:
		return firstNonNil(c.parseTimestamp(text), text)
	}
}

// parseSexagesimal also accepts an ordinary decimal number, which has no colon.
func parseSexagesimal(text string) (number float64) {
	text, isNegative := strings.CutPrefix(text, "-")
	for part := range strings.SplitSeq(text, ":") {
		digit, _ := strconv.ParseFloat(part, 64)
		number = number*60 + digit
	}
	if isNegative {
		return -number
	}
	return number
}

// parseTimestamp returns the date or datetime of a YAML or TOML timestamp, or nil.
func (f fileCall) parseTimestamp(text string) value {
	groups := yamlPatterns().timestamp.FindStringSubmatch(text)
	if groups == nil || len(text) < len("2006-01-02") { // A date alone needs two digits for month and day.
		return nil
	}
	groups = groups[1:]
	const hourIndex, fractionIndex, zoneIndex = 3, 6, 7
	construct := func(class string, values ...value) value {
		return f.callValue(f.resolvePath("datetime."+class, f.span), &call{values: values, span: f.span})
	}
	groups[fractionIndex] = (groups[fractionIndex] + "000000")[:6]
	var fields []value
	for _, group := range groups[:zoneIndex] {
		number, _ := strconv.Atoi(group)
		fields = append(fields, number)
	}
	switch {
	case groups[hourIndex] == "":
		return construct("date", fields[:hourIndex]...)
	case groups[zoneIndex] == "Z":
		fields = append(fields, f.resolvePath("datetime.timezone.utc", f.span))
	case groups[zoneIndex] != "":
		seconds := int(parseSexagesimal(groups[zoneIndex+1]+":"+groups[zoneIndex+2]) * 60)
		fields = append(fields, construct("timezone", construct("timedelta", 0, seconds)))
	}
	return construct("datetime", fields...)
}
