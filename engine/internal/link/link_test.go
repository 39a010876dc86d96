package link

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

var testNow = tz.Instant(tz.Date(2023, 8, 4)) + tz.Hour

func parseURL(t testing.TB, url string) *ParseResult {
	t.Helper()
	pairs, err := Split(url)
	if err != nil {
		t.Fatalf("%s: %v", url, err)
	}
	return Parse(pairs, testNow)
}

const (
	dailyLink  = "schedule=@daily&start_date=2023-08-01"
	globalJSON = `{"airflow":"2.10","from":"2023-08-04T01:00:00Z","until":"2023-08-04T01:00:00Z",`
	dagJSON    = `"dags":[{"dag_id":"my_dag","schedule":"@daily","start_date":"2023-08-01T00:00:00"`
)

// These links are released: append entries, but never change one.
var frozenScenarios = map[string]string{
	"index.html#airflow=2.10&schedule=0+5+%2A+%2A+%2A&start_date=2023-08-01&timezone=Asia/Seoul&catchup=true&" +
		"from=2023-08-04T10:00&v=1": globalJSON +
		`"dags":[{"dag_id":"my_dag","schedule":"0 5 * * *","start_date":"2023-08-01T00:00:00",` +
		`"timezone":"Asia/Seoul","catchup":true}]}`,
	"#v1&" + dailyLink + "&v=1).": globalJSON + dagJSON + `}]}`,
	"https://example.org/?embed=1&utm_source=x&schedule=x#" + dailyLink + "&amp;end_date=&view.zoom=3": "" +
		globalJSON + dagJSON + `}]}`,
	`schedule=@daily&start_date=pendulum.datetime(2023,8,1,tz="Asia/Seoul")&timezone=UTC&from=2023-08-04 10:00`: "" +
		globalJSON + dagJSON + `,"timezone":"Asia/Seoul"}]}`,
	"schedule=@daily&start_date=2023-07-31T15:00Z&timezone=seoul": "" +
		globalJSON + dagJSON + `,"timezone":"Asia/Seoul"}]}`,
	"schedule=@daily&start_date=2023-08-01T00:00%2B09:00": "" +
		globalJSON + dagJSON + `,"timezone":"Etc/GMT-9"}]}`,
	dailyLink + "&pools=etl:2&parallelism=4&template=a&template=b&dag2.schedule=None": "" +
		globalJSON + `"config":{"parallelism":4},"pools":{"etl":2},` + dagJSON +
		`},{"dag_id":"dag2","schedule":null}],"templates":["a","b"]}`,
	dailyLink + "&timezone=KST&timetable=CronTriggerTimetable&interval=1d": "" +
		globalJSON + `"dags":[{"dag_id":"my_dag","schedule":{"timetable":"CronTriggerTimetable",` +
		`"cron":"@daily","timezone":"Asia/Seoul","interval":{"timedelta":{"days":1}}},` +
		`"start_date":"2023-08-01T00:00:00","timezone":"Asia/Seoul"}]}`,
	dailyLink + "&tasks=a>>b&default_args.retries=2&task.b.retries=0&event7.do=Edit&event7.at=2023-08-05&" +
		"event7.set.tasks=a>>c&event7.set.end_date=None": globalJSON + dagJSON +
		`,"tasks":[{"task_id":"a","retries":2},{"task_id":"b","upstream":["a"]}]}],"events":[{"do":"edit",` +
		`"at":"2023-08-05T00:00:00Z","dag_id":"my_dag",` +
		`"set":{"end_date":null,"tasks":[{"task_id":"a","retries":2},{"task_id":"c","upstream":["a"],"retries":2}]}}]}`,
}

func TestFrozenLinks(t *testing.T) {
	for url, expected := range frozenScenarios {
		if result := parseURL(t, url); result.Errors != nil {
			t.Errorf("%s: %v", url, result.Errors[0])
		} else if actual := string(scenario.Encode(result.Scenario)); actual != expected {
			t.Errorf("%s\ngot  %s\nexpected %s", url, actual, expected)
		}
	}
}

func TestSimpleLinkIsShortAndTruncationIsDetected(t *testing.T) {
	result := parseURL(
		t,
		"schedule=*/5 5 * * 1-5&start_date=2023-08-01&timezone=America/Los_Angeles&catchup=on&until=2023-08-14T10:00",
	)
	fragment, _ := Join(Format(result.Scenario))
	expected := "v1&airflow=2.10&schedule=%2A/5+5+%2A+%2A+1-5&start_date=2023-08-01&timezone=America/Los_Angeles&" +
		"catchup=true" +
		"&from=2023-08-03T18:00&until=2023-08-14T10:00&v=1"
	if fragment != expected || len(fragment) >= 200 {
		t.Errorf("got %s", fragment)
	}
	for end := 1; end < len(fragment); end++ {
		if _, err := Split("#" + fragment[:end]); err == nil || err.Message.ID != "link.cut_off" {
			t.Errorf("%s: got %v", fragment[:end], err)
		}
	}
}

func TestMalformedLinks(t *testing.T) {
	for url, expected := range map[string]string{
		"#a=1&v=2":          "link.newer",
		"#v2&a=%":           "link.newer",
		"#a=1&v=x":          "link.bad_version",
		"#template=%Y&a=1":  "link.bad_escape",
		"#template=%FF&v=1": "link.bad_escape",
		"#template=a&b&v=1": "link.no_value",
		"#schedule=0+5+%2":  "link.cut_off",
		"#template=" + strings.Repeat("x", MaxBytes): "link.too_long",
	} {
		if _, err := Split(url); err == nil || err.Message.ID != expected {
			t.Errorf("%s: got %v, expected %s", scenario.TruncateText(url), err, expected)
		}
	}
}

func summarizeErrors(fieldErrors []*message.FieldError) []string {
	var lines []string
	for _, err := range fieldErrors {
		lines = append(lines, strings.Join(append([]string{err.Field, err.Message.ID}, err.Fixes...), " "))
	}
	return slices.Sorted(slices.Values(lines))
}

func TestErrorsAreReportedAtTheirKeys(t *testing.T) {
	for url, expected := range map[string][]string{
		"schedule=daily&start_date=01/02/2023&catchup=maybe&cathcup=1&from=soon&until=2000-01-01&zones=UTC,BST": {
			"catchup scenario.expected_boolean true false", "cathcup link.misspelt_key", "from typed.date",
			"schedule cron.preset_spelling @daily",
			"start_date typed.ambiguous_date 2023-01-02 2023-02-01",
			"zones typed.ambiguous_zone UTC,Europe/London UTC,Asia/Dhaka",
		},
		"schedule=@daily&schedule=@hourly&dag_id=a b&dag3.catchup=1&until=2000-01-01": {
			"dag3.schedule scenario.missing", "dag_id scenario.bad_id a_b", "schedule scenario.repeated_key",
			"start_date scenario.start_date_required", "until scenario.until_before_from",
		},
		"schedule=@daily&start_date=now":                       {"start_date typed.moving_now 2023-08-03 days_ago(1)"},
		dailyLink + "&dag2.schedule=None&dag2.dag_id=my_dag":   {"dag2.dag_id scenario.duplicate_dag"},
		dailyLink + "&interval=1h":                             {"interval link.needs_timetable "},
		dailyLink + "&timetable=crontrigger&run_immediately=1": {"run_immediately scenario.not_in_version"},
		dailyLink + "&tasks=a>>b&task.c.retries=1&task.a.retires=1&default_args.trigger_rule=all_dome&" +
			"task.b.pool_slots=0": {
			"default_args.trigger_rule scenario.not_one_of all_done", "task.a.retires link.misspelt_key",
			"task.b.pool_slots scenario.out_of_range", "task.c.retries link.unknown_task ",
		},
		dailyLink + "&event1.do=pause&event1.run_id=x&event3.do=edit&event3.at=now&event3.set.schedule=@continuous&" +
			"event4.do=clear&event4.at=now&event4.dag_id=my_dog": {
			"event1.at scenario.missing", "event1.run_id link.not_for_action ",
			"event3.set.schedule scenario.continuous_runs",
			"event4.dag_id scenario.not_one_of my_dag", "event4.logical_date scenario.needs_run",
		},
	} {
		result := parseURL(t, url)
		if result.Scenario != nil || !slices.Equal(summarizeErrors(result.Errors), expected) {
			t.Errorf("%s: got %q", url, summarizeErrors(result.Errors))
		}
	}
}

func TestLimitErrorsIncludeLimit(t *testing.T) {
	repeated := func(count int, format string) (text string) {
		for i := range count {
			text += strings.ReplaceAll(format, "N", fmt.Sprint(i+2))
		}
		return text
	}
	tasks := "&tasks=" + repeated(scenario.MaxTasks, "tN;")
	for keys, limit := range map[string]int{
		tasks + "one_more": scenario.MaxTasks,
		tasks + repeated(50, "&eventN.do=edit&eventN.at=now&eventN.set.default_args.retries=N"): maxTaskCost,
		"&tasks=cross_downstream([" + repeated(900, "aN,") + "],[" + repeated(900, "bN,") +
			"])": scenario.MaxDependencies,
		repeated(MaxDAGs, "&dagN.schedule=None"):           MaxDAGs,
		repeated(scenario.MaxEvents+1, "&eventN.do=pause"): scenario.MaxEvents,
		"&zones=" + repeated(scenario.MaxZones+1, "UTC,"):  scenario.MaxZones,
	} {
		fieldErrors := parseURL(t, dailyLink+keys).Errors
		if len(fieldErrors) != 1 || fieldErrors[0].Message.GetArg("limit") != limit {
			t.Errorf(
				"%s: got %q, expected the limit %d", scenario.TruncateText(keys), summarizeErrors(fieldErrors), limit,
			)
		}
	}
}

func TestParseResultMetadata(t *testing.T) {
	result := parseURL(
		t,
		"airflow=3&schedule='@daily'&start_date=Aug 1 2023 KST&timezone=est&catchup=Yes&until=now&zones=india, utc&"+
			"tab=tasks",
	)
	for actual, expected := range map[string]string{
		fmt.Sprint(result.Canonical): "" +
			"map[airflow:3.1 catchup:true schedule:@daily start_date:2023-08-01 Asia/Seoul timezone:EST " +
			"until:2023-08-04T10:00 zones:Asia/Kolkata,UTC]",
		fmt.Sprint(result.Implied, result.View, result.Zone.Name(), len(result.Zones)): "" +
			"[{timezone Asia/Seoul}] [{zones india, utc} {tab tasks}]Asia/Seoul2",
		fmt.Sprint(result.FromAbsent, result.UntilAbsent, result.IsEmpty, parseURL(t, "lang=ko").IsEmpty): "" +
			"true false false true",
		fmt.Sprint(summarizeErrors(result.Notes)): "" +
			"[start_date link.zone_overruled 2023-08-01 timezone typed.no_dst America/New_York]",
	} {
		if actual != expected {
			t.Errorf("got %s, expected %s", actual, expected)
		}
	}
}

func TestRelativeDayKeepsItsZone(t *testing.T) {
	result := parseURL(t, dailyLink+"&end_date=tomorrow 10:00 KST")
	if actual := result.Canonical["end_date"]; actual != "2023-08-05T01:00" {
		t.Errorf("got %s, expected 2023-08-05T01:00", actual)
	}
}

func TestSourceNamesRoundTrip(t *testing.T) {
	result := parseURL(t, dailyLink+`&tasks=a&task.a.context_uses=next_ds%3F, "a?@b" @ "lib/a:b,c.py":7, ds@3`)
	expected := []scenario.SourceName{
		{Name: "next_ds", IsOptional: true}, {Name: "a?@b", File: "lib/a:b,c.py", Line: 7}, {Name: "ds", Line: 3},
	}
	if actual := result.Scenario.DAGs[0].Tasks[0].ContextUses; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
	checkRoundTrip(t, result.Scenario)
}

// FuzzFormValue replaces one value of a small form, so that each mutation reaches that key's parser.
func FuzzFormValue(f *testing.F) {
	keys := []string{"schedule", "timezone", "end_date", "params", "pools", "tasks", "caveats", "dagrun_timeout"}
	for _, setting := range taskFields {
		keys = append(keys, defaultsPrefix+setting.name)
	}
	for _, c := range readFrozenLinks(f).Links {
		pairs, _ := Split(c.Link)
		for _, pair := range pairs {
			name := pair.Key[strings.LastIndexByte(pair.Key, '.')+1:]
			index := slices.IndexFunc(keys, func(key string) bool { return key == name || key == defaultsPrefix+name })
			if index >= 0 {
				f.Add(uint8(index), pair.Value)
			}
		}
	}
	f.Fuzz(func(t *testing.T, keyIndex uint8, value string) {
		pairs := []Pair{{"airflow", "3.4"}, {"schedule", "@daily"}, {"start_date", "2023-08-01"}, {"tasks", "a"}}
		pairs = replaceValues(pairs, keys[int(keyIndex)%len(keys)], []string{strings.ToValidUTF8(value, "")})
		if result := Parse(pairs, testNow); result.Scenario != nil {
			checkRoundTrip(t, result.Scenario)
		}
	})
}

// FuzzProjectLink mutates the JSON and the compressed value of ProjectKey, which FuzzLink rarely gets past.
func FuzzProjectLink(f *testing.F) {
	for _, c := range readFrozenLinks(f).Links {
		f.Add([]byte(c.Means), uint16(0), "from=2025-03-03&project.omits=tasks")
	}
	f.Fuzz(func(t *testing.T, scenarioJSON []byte, corruptedIndex uint16, otherKeys string) {
		scenarioJSON = bytes.Replace(scenarioJSON, []byte("{"), []byte(`{"until":"9999-01-01T00:00:00Z",`), 1)
		encoded, _ := EncodeProject(scenarioJSON, func() {})
		value := []byte(encoded)
		if index := int(corruptedIndex); index > 0 && index < len(value) {
			value[index]++
		}
		pairs, _ := Split(otherKeys)
		result := Parse(append(pairs, Pair{ProjectKey, string(value)}), testNow)
		if result.Scenario == nil && result.Errors == nil {
			t.Error("neither a scenario nor an error")
		}
		if result.Scenario == nil {
			return
		}
		if _, err := scenario.Decode(scenario.Encode(result.Scenario)); err != nil {
			t.Errorf("the scenario does not round-trip: %v", err)
		}
	})
}

func FuzzLink(f *testing.F) {
	for url := range frozenScenarios {
		f.Add(url)
	}
	for _, c := range readFrozenLinks(f).Links {
		f.Add(c.Link)
	}
	f.Add(
		`airflow=3&schedule=MultipleCronTriggerTimetable("@daily",timezone="UTC",` +
			`interval=relativedelta(weekday=MO(1)))&params=a=[1,{'b':None}]`,
	)
	f.Add(
		"airflow=3&schedule=[Asset('a')]&tasks=chain(a,[b,c],d);e<<a&task.a.fails=2023-08-01 x2;always&" +
			"task.e.outlets=a,b&zones=KST",
	)
	f.Fuzz(func(t *testing.T, url string) {
		pairs, _ := Split(url)
		switch result := Parse(pairs, testNow); {
		case result.Scenario == nil && result.Errors == nil:
			t.Error("neither a scenario nor an error")
		case result.Scenario != nil && !strings.Contains(url, ProjectKey): // A project has keys that Format omits.
			checkRoundTrip(t, result.Scenario)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, count := range []int{0, 200, scenario.MaxTasks} {
		ids := make([]string, count)
		for i := range ids {
			ids[i] = fmt.Sprint("t", i)
		}
		pairs, _ := Split(dailyLink + "&timezone=seoul&default_args.retries=2&tasks=" + strings.Join(ids, ">>"))
		b.Run(fmt.Sprint(count, " tasks"), func(b *testing.B) {
			for b.Loop() {
				if Parse(pairs, testNow).Scenario == nil {
					b.Fatal("parsing failed")
				}
			}
		})
	}
}
