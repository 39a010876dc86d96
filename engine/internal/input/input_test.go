package input

import (
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// checkFormats checks that normalize maps each text in inputsByExpected to its key, and fails for each of errorCases.
func checkFormats(
	t *testing.T, normalize func(string) (string, *message.FieldError), inputsByExpected map[string][]string,
	errorCases ...errorCase,
) {
	t.Helper()
	for expected, texts := range inputsByExpected {
		for _, text := range append(texts, expected) {
			if actual, fieldError := normalize(text); fieldError != nil || actual != expected {
				t.Errorf("%s: got %s %v, expected %s", text, actual, fieldError, expected)
			}
		}
	}
	for _, r := range errorCases {
		_, fieldError := normalize(r.text)
		r.check(t, fieldError)
	}
}

func TestSchedules(t *testing.T) {
	checkFormats(
		t,
		func(text string) (string, *message.FieldError) {
			schedule, fieldError := ParseSchedule(text, clock)
			switch {
			case fieldError != nil:
				return "", fieldError
			case schedule.Kind.Arguments() != nil:
				return FormatTimetable(schedule), nil
			}
			return FormatSchedule(schedule, seoul), nil
		},
		map[string][]string{
			"0 5 * * 1-5": {
				` "0 5 * * 1-5" `, "‘0 5 * * 1–5’", "０ ５ ＊ ＊ １－５", `schedule_interval='0 5 * * 1-5',  # weekdays`,
				"0\u00a05 * * 1-5", "`0 5 * * 1-5`",
			},
			"0 0 * * 1#2": nil,
			"@daily":      {"@daily ", `schedule="@daily",`},
			"None":        {"none", "null", "schedule=None,", "[]"},
			"timedelta(hours=6)": {
				"datetime.timedelta(minutes=360)", "timedelta(0.25)", "timedelta(seconds=6 * 60 * 60)",
				"pendulum.duration(hours=6)",
			},
			"relativedelta(months=1, weekday=FR(-1))":              {"relativedelta(months=+1, weekday=FR(-1))"},
			"relativedelta(years=1, leapdays=-1, month=4, day=10)": {"relativedelta(years=1, yearday=100)"},
			`[Asset("a"), Asset("b")]`: {
				`[Dataset('a'), Dataset(uri="b")]`, `(Asset("a") & Asset("b"))`, "[a, b]",
			},
			`EventsTimetable([pendulum.datetime(2023, 8, 1, tz="UTC")], restrict_to_events=True)`: {
				`EventsTimetable(event_dates=[pendulum.datetime(2023, 8, 1, 9, tz="Asia/Seoul")], ` +
					`description="x", restrict_to_events=True)`,
			},
			`MultipleCronTriggerTimetable("0 1 * * *", "0 2 * * *", timezone="UTC", run_immediately=True)`: nil,
			`CronTriggerTimetable("0 1 * * 3", timezone="UTC", interval=timedelta(days=1))`: {
				"timetable=CronTriggerTimetable(\n  '0 1 * * 3',  # Wednesday\n" +
					"  timezone=pendulum.timezone('UTC'),\n  interval=timedelta(hours=24),\n),",
			},
		},
		errorCase{"daily", "cron.preset_spelling", []string{"@daily"}},
		errorCase{`"@daily "`, "cron.preset_spelling", []string{"@daily"}},
		errorCase{"@Once", "scenario.exact_preset", []string{"@once"}},
		errorCase{`"None"`, "typed.quoted_none", []string{"None"}},
		errorCase{
			`["@daily", "0 6 * * *"]`, "typed.list_of_texts",
			[]string{`MultipleCronTriggerTimetable("@daily", "0 6 * * *", timezone="Asia/Seoul")`},
		},
		errorCase{`["orders"]`, "typed.list_of_texts", []string{`[Asset("orders")]`}},
		errorCase{"6h", "typed.delta_as_text", []string{"timedelta(hours=6)"}},
		errorCase{"every 15 minutes", "typed.delta_as_text", []string{"timedelta(minutes=15)"}},
		errorCase{"timedelta(months=1)", "typed.timedelta_months", []string{"relativedelta(months=1)"}},
		errorCase{"timedelta(hour=1)", "scenario.misspelt_key", nil},
		errorCase{"timedelta(seconds=0.5)", "scenario.fraction", nil},
		errorCase{"timedelta(hours=1", "typed.not_python", nil},
		errorCase{
			`CronTriggerTimetable("0 1 * * *")`, "scenario.missing",
			[]string{`CronTriggerTimetable("0 1 * * *", timezone="Asia/Seoul")`},
		},
		errorCase{
			`CronTriggerTimetable("0 1 * * 5L", timezone="UTC")`, "cron.spelling",
			[]string{`CronTriggerTimetable("0 1 * * L5", timezone="UTC")`},
		},
	)
}

func TestSeconds(t *testing.T) {
	checkFormats(t, func(text string) (string, *message.FieldError) {
		seconds, fieldError := ParseSeconds(text)
		return FormatSeconds(seconds), fieldError
	}, map[string][]string{
		"1m30s": {"90", "90s", "1.5 min", "00:01:30", "1분 30초", "timedelta(seconds=90)", "1 minute, 30 seconds"},
		"2d":    {"48H", "2 days", "timedelta(2)"},
		"0s":    {"0"},
	},
		errorCase{"1:30", "typed.delta", nil},
		errorCase{"1h30", "typed.delta", nil},
		errorCase{"1 month", "typed.not_fixed", nil},
		errorCase{"-5m", "typed.negative", nil},
		errorCase{"99999999999 days", "scenario.delta_too_long", nil},
	)
}

func TestZones(t *testing.T) {
	checkFormats(t, func(text string) (string, *message.FieldError) {
		found, fieldError := ParseZone(text)
		if fieldError != nil {
			return "", fieldError
		}
		return found.Name(), nil
	}, map[string][]string{
		"Asia/Seoul": {
			"seoul", "ASIA/SEOUL", "KST", "서울", "south korea", "(UTC+09:00) Seoul", "Asia/Seoul (+09:00)",
			`"Asia/Seoul"`, `tz="Asia/Seoul"`, `pendulum.timezone("Asia/Seoul")`,
		},
		"Asia/Tokyo":          {"jst", "東京", "일본"},
		"America/New_York":    {"new york", "New-York", "america/new york", "EDT"},
		"America/Los_Angeles": {"PST"},
		"Asia/Kolkata":        {"india", "+05:30", "UTC+5.5"},
		"Europe/Berlin":       {"Germany"},
		"Etc/GMT-9":           {"+09:00", "UTC+9", "GMT+9", "+0900", " 09:00", "UTC 9"},
		"Etc/GMT+5":           {"-05:00", "UTC−5"},
		"EST":                 {"est"},
		"UTC":                 {"utc", "Z", "+00:00", "timezone.utc"},
	},
		errorCase{"IST", "typed.ambiguous_zone", []string{"Asia/Kolkata", "Asia/Jerusalem", "Europe/Dublin"}},
		errorCase{"Asia/Seul", "typed.unknown_zone", []string{"Asia/Seoul"}},
		errorCase{"Asia/Mumbai", "typed.unknown_zone", []string{"Asia/Kolkata"}},
		errorCase{`ZoneInfo("asia/seoul")`, "scenario.unknown_zone", []string{`ZoneInfo("Asia/Seoul")`}},
	)
}

func TestGraphs(t *testing.T) {
	checkFormats(t, func(text string) (string, *message.FieldError) {
		tasks, fieldError := ParseGraph(text)
		return strings.Join(FormatGraph(tasks), "; "), fieldError
	}, map[string][]string{
		"extract >> [clean, check] >> load": {
			"extract>>[clean,check]>>load", "extract >> clean\r\nextract >> check # both\n[clean, check] >> load\n",
			"(extract\n  >> [clean, check]\n  >> load)", "extract->[clean, check] → load",
			"chain(extract, [clean, check], load)", "extract.set_downstream([clean, check]); load << [clean, check]",
		},
		"[a, b]":         {"a, b", "a\nb"},
		"[b, a]; a >> b": {"b << a"},
		"[a, b]; cross_downstream([a, b], [c, d])": {"cross_downstream([a, b], [c, d])"},
		"group.1st-task >> 적재":                     {`"group.1st-task" >> 적재()`},
	},
		errorCase{"a >> b >> a", "scenario.cycle", nil},
		errorCase{"[a, b] >> [c, d]", "typed.list_to_list", nil},
		errorCase{"a >>", "typed.graph_ends", nil},
		errorCase{"my task >> b", "typed.graph", nil},
		errorCase{`"my task" >> b`, "scenario.bad_id", []string{`"my_task" >> b`}},
		errorCase{strings.Repeat("[", 1000), "scenario.too_deep", nil},
	)
}

func TestParamsAndFailures(t *testing.T) {
	checkFormats(t, func(text string) (string, *message.FieldError) {
		params, fieldError := ParseParams(text)
		return string(params), fieldError
	}, map[string][]string{
		`{"z":1.0,"a":["<",true,null]}`: {
			`params={'z': 1.0, 'a': ['<', True, None]},`, `z=Param(1.0), a=["<", True, None]`,
		},
	}, errorCase{"{'a': today}", "typed.params", nil})
	checkFormats(t, func(text string) (string, *message.FieldError) {
		failures, fieldError := ParseFailures(text, clock)
		return FormatFailures(failures, seoul), fieldError
	}, map[string][]string{
		"2023-08-01; 2023-08-02T05:00 x2; 2023-08-03..2023-08-04; always": {
			"Aug 1, 2023\n2023/8/2 5am ×2;2023.8.3 .. 2023.8.4; ALWAYS",
		},
	})
}

func TestNamesRoundTrip(t *testing.T) {
	names := []string{"plain", "None", "s3://a/b,c", `"`, " x ", "ｆｕｌｌ", "a–b"}
	if actual, _ := ParseAssets(FormatNames(names)); !slices.Equal(actual, names) {
		t.Errorf("got %q", actual)
	}
}
