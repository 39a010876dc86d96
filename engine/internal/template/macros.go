package template

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
)

const macroMembers = `ds_add(ds,days) ds_format(ds,input_format,output_format) datetime timedelta dateutil time json
	datetime_diff_for_humans(dt,since?) ds_format_locale(ds,input_format,output_format,locale?) random() uuid`

var (
	jsonModule = &py.Instance{
		Type: &py.Class{
			Name: "json",
			Members: "dumps(obj,skipkeys?,ensure_ascii?,check_circular?,allow_nan?," +
				"cls?,indent?,separators?,default?,sort_keys?) loads(...)",
			Unimplemented: `dump load JSONDecodeError JSONDecoder JSONEncoder codecs decoder detect_encoding
				encoder scanner`,
		},
		Dispatch: evalJSONModule,
	}
	uuidModule = &py.Instance{
		Type: &py.Class{
			Name: "uuid", Members: "uuid1(...) uuid4()",
			Unimplemented: "uuid3 uuid5 UUID SafeUUID getnode NAMESPACE_DNS NAMESPACE_OID NAMESPACE_URL NAMESPACE_X500",
		},
		Dispatch: func(*py.Thread, *py.Args) py.Value { return jinja.Random },
	}
)

func evalMacro(thread *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "ds_add":
		if !a.Bool(1) {
			return py.Str(thread, a.Get(0))
		}
		days := py.Call(thread, dates.TimedeltaType, a.Values[1:], nil)
		date := dates.Strptime(thread, py.Str(thread, a.Get(0)), "%Y-%m-%d")
		return jinja.ApplyDateFilter(thread, py.ApplyBinary(thread, "+", date, days), "ds")
	case "ds_format":
		return dates.Strptime(thread, py.Str(thread, a.Get(0)), a.Str(1)).Strftime(thread, a.Str(2))
	case "ds_format_locale":
		date := dates.Strptime(thread, py.Str(thread, a.Get(0)), a.Str(1))
		if locale := py.Str(thread, a.GetOr(3, py.None)); locale == "None" || locale == "en_US" || locale == "en" {
			return formatBabelPattern(thread, date, a.Str(2))
		}
	case "datetime_diff_for_humans":
		return py.CallMethod(thread, dates.ToPendulum(thread, a.Get(0)), "diff_for_humans", a.GetOr(1, py.None))
	case "datetime":
		return dates.DateTimeType
	case "timedelta":
		return dates.TimedeltaType
	case "dateutil":
		return dates.Dateutil
	case "time":
		return dates.TimeModule
	case "json":
		return jsonModule
	case "uuid":
		return uuidModule
	case "random":
		return jinja.Random
	}
	return nil
}

func evalJSONModule(thread *py.Thread, a *py.Args) py.Value {
	switch {
	case a.Name == "loads" && len(a.Values) == 1 && len(a.Keywords) == 0:
		return py.LoadJSON(thread, a.Str(0))
	case a.Name == "loads", a.Has(1), a.Has(4), a.Has(5):
		return nil
	}
	options := py.JSONEncoder{
		KeepUnicode: !py.IsTruthy(a.GetOr(2, true)), Indent: a.GetOr(6, py.None), Separators: a.GetOr(7, py.None),
		Default: a.GetOr(8, py.None), SortKeys: a.Bool(9),
	}
	return options.Dump(thread, a.Get(0))
}

// babelFields maps the common fields of Unicode date patterns to strftime directives.
const babelFields = " y%Y yy%y yyyy%Y M%-m MM%m MMM%b MMMM%B d%-d dd%d D%-j DDD%j E%a EE%a EEE%a EEEE%A " +
	"H%-H HH%H h%-I hh%I m%-M mm%M s%-S ss%S a%p "

// formatBabelPattern implements Babel's format_datetime in English. It returns nil for a field not in babelFields.
func formatBabelPattern(thread *py.Thread, date *dates.DateTime, pattern string) py.Value {
	var text []byte
	for pattern != "" {
		switch letter := pattern[0] | 0x20; {
		case pattern[0] == '\'':
			quoted, remaining, _ := strings.Cut(pattern[1:], "'")
			if quoted == "" || strings.HasPrefix(remaining, "'") {
				return nil
			}
			text, pattern = append(text, quoted...), remaining
		case 'a' <= letter && letter <= 'z':
			field := pattern[:len(pattern)-len(strings.TrimLeft(pattern, pattern[:1]))]
			_, remaining, found := strings.Cut(babelFields, " "+field+"%")
			if !found {
				return nil
			}
			directive, _, _ := strings.Cut(remaining, " ")
			text, pattern = py.AppendText(thread, text, date.Strftime(thread, "%"+directive)), pattern[len(field):]
		default:
			text, pattern = append(text, pattern[0]), pattern[1:]
		}
	}
	return string(text)
}
