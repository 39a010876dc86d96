package input

import (
	"cmp"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ParseZone parses an IANA name, a city or country, an abbreviation, an offset, or a call such as
// ZoneInfo("Asia/Seoul"). The zone's Name is its canonical form.
func ParseZone(text string) (*tz.Zone, *message.FieldError) {
	text = ParseText(ExtractArgument(text, "timezone", "tz", "tzinfo", "local_tz", "default_timezone"))
	parsed := parseExpression(text)
	if parsed != nil && (parsed.owner != nil || parsed.isCallTo("timezone", "ZoneInfo", "gettz")) {
		found, fieldError := parsed.toZone()
		return found, ExpandFixes(text, parsed.source, fieldError)
	}
	// A timezone picker's label contains both an offset and a name: "(UTC+09:00) Seoul".
	before, rest, _ := strings.Cut(text, "(")
	offset, after, _ := strings.Cut(rest, ")")
	if _, isOffset := tz.ParseOffset(offset); isOffset {
		text = cmp.Or(strings.TrimSpace(before+after), offset)
	}
	return findZone(text)
}

func findZone(text string) (*tz.Zone, *message.FieldError) {
	switch names := tz.Find(text); len(names) {
	case 0:
		return nil, message.NewFieldError("typed.unknown_zone", "text", scenario.TruncateText(text)).
			WithFixes(tz.ListCandidates(text)...)
	case 1:
		return tz.Load(names[0]), nil
	default:
		return nil, message.NewFieldError("typed.ambiguous_zone", "text", scenario.TruncateText(text)).
			WithFixes(names...)
	}
}

// toZone evaluates e as a tz or tzinfo argument, where names must be exact. The fixes of an error replace e.source.
func (e *expression) toZone() (*tz.Zone, *message.FieldError) {
	name := e
	if e.isCallTo("timezone", "ZoneInfo", "gettz") && len(e.items) > 0 {
		name = e.items[0]
	}
	switch {
	case strings.EqualFold(name.text, "utc"), e.isCallTo("tzutc"):
		return tz.UTC, nil
	case name.isDelta():
		offset, fieldError := name.toDelta()
		if fieldError == nil && offset.IsFixed() && max(offset.Length, -offset.Length) < tz.Day &&
			offset.Length%tz.Minute == 0 {
			return findZone(tz.FormatOffset(offset.Length))
		}
	case name.kind == stringKind:
		if found := tz.Load(name.text); found != nil {
			return found, nil
		}
		fieldError := message.NewFieldError("scenario.unknown_zone", "text", scenario.TruncateText(name.text))
		return nil, ExpandFixes(e.source, name.text, fieldError.WithFixes(tz.ListCandidates(name.text)...))
	}
	return nil, message.NewFieldError("typed.zone_variable", "text", scenario.TruncateText(e.source))
}

// CheckZoneName returns a warning if z has a misleading IANA name, such as EST or Etc/GMT+9, or else nil.
func CheckZoneName(z *tz.Zone, text string) *message.FieldError {
	regionalZone := map[string]string{"EST": "America/New_York", "MST": "America/Denver"}[z.Name()]
	offset := "UTC" + tz.FormatOffset(z.FindPeriod(0).Offset)
	switch {
	case regionalZone != "":
		return message.NewFieldError("typed.no_dst", "zone", z.Name(), "offset", offset, "other", regionalZone).
			WithFixes(regionalZone)
	case strings.Contains(strings.ToLower(text), "etc/gmt") && z.FindPeriod(0).Offset != 0:
		return message.NewFieldError("typed.posix_sign", "zone", z.Name(), "offset", offset)
	}
	return nil
}
