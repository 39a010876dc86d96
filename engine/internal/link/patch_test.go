package link

import (
	"fmt"
	"strings"
	"testing"
)

func TestDiffKeysUsesTheNumbersOfTheForm(t *testing.T) {
	const form = "schedule=@daily&start_date=2023-08-01 Asia/Seoul&dag5.schedule=None&event3.do=pause&event3.at=now"
	target := parseURL(t, form+"&dag5.catchup=false&event7.do=unpause&event7.at=2023-08-09").Scenario
	const expected = "map[dag5.catchup:[false] event4.at:[2023-08-09] event4.dag_id:[my_dag] event4.do:[unpause] " +
		"timezone:[Asia/Seoul]]"
	if actual := fmt.Sprint(parseURL(t, form).DiffKeys(target)); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func TestPatchPreservesInputText(t *testing.T) {
	const pause = "schedule=@daily&start_date=Aug 1 2023&event4.do=pause&event4.at=tomorrow"
	split := func(keys string) (pairs []Pair) {
		for text := range strings.SplitSeq(keys, "&") {
			key, value, _ := strings.Cut(text, "=")
			pairs = append(pairs, Pair{key, value})
		}
		return pairs
	}
	for inputText, expected := range map[string]string{
		"schedule='@daily'&catchup=yes&start_date=Aug 1 2023&tab=tasks": "" +
			"schedule='@daily'&catchup=false&start_date=Aug 1 2023&tab=tasks",
		"schedule=@daily&end_date=2024/1/1&start_date=2023/8/1": "schedule=@daily&start_date=2023/8/1",
		"template=a&template=b&schedule=None":                   "template=a&template=c&schedule=None",
		"schedule=None&dag5.schedule=None": "" +
			"schedule=None&dag5.schedule=None&dag5.catchup=false",
		pause: pause +
			"&event5.do=unpause&event5.at=2023-08-09",

		"schedule='@daily'&start_date=pendulum.datetime(2023, 8, 1, tz='Asia/Seoul')": "" +
			"schedule='@daily'&start_date=2023-08-02&timezone=Asia/Seoul",
		"start_date=2023/8/1&schedule=CronTriggerTimetable('@daily', timezone='UTC')": "" +
			"start_date=2023/8/1&schedule=@hourly&timetable=CronTriggerTimetable",
	} {
		before, after := Parse(split(inputText), 0).Scenario, Parse(split(expected), 0).Scenario
		var actual []string
		for _, pair := range Patch(split(inputText), before, after, 0) {
			actual = append(actual, pair.Key+"="+pair.Value)
		}
		if strings.Join(actual, "&") != expected {
			t.Errorf("%s: got %s", inputText, strings.Join(actual, "&"))
		}
	}
}
