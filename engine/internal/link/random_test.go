package link

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

type object = map[string]any

// generator generates scenario JSON with names that need escaping and times near a DST fold in New York.
type generator struct{ *rapid.T }

func drawOneOf[T any](m generator, choices ...T) T { return rapid.SampledFrom(choices).Draw(m.T, "") }

func (m generator) drawInt(minimum, maximum int) int {
	return rapid.IntRange(minimum, maximum).Draw(m.T, "")
}

func (m generator) drawList(minimum, maximum int, item func() any) []any {
	items := make([]any, m.drawInt(minimum, maximum))
	for i := range items {
		items[i] = item()
	}
	return items
}

// drawSubset deletes a random subset of the keys of o that are not in required.
func (m generator) drawSubset(o object, required ...string) object {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !slices.Contains(required, key) && m.drawBool() {
			delete(o, key)
		}
	}
	return o
}

func (m generator) drawBool() bool { return drawOneOf(m, true, false) }

func (m generator) drawText() any {
	prefix := drawOneOf(
		m, "x", "None", "a b", " ", `"`, "'q'", "a,b;c", "50% & #1", "pool=x", "ａ–", "[x]", "{x}", "\n", `\`, "`x`", "",
	)
	return prefix + rapid.StringN(0, 2, -1).Draw(m.T, "") + "z"
}

func (m generator) drawZone() any {
	return drawOneOf(m, "UTC", "America/New_York", "Asia/Seoul", "Australia/Lord_Howe", "Etc/GMT+5", "EST")
}

func (m generator) drawInstant() any {
	return (tz.Instant(tz.Date(2024, 11, 3)) +
		tz.Instant(m.drawInt(-20, 40))*drawOneOf[tz.Instant](m, 30*tz.Minute, tz.Second, 4000*tz.Day)).String()
}

func (m generator) drawDate() any {
	return drawOneOf[any](m, "2024-03-10T02:30:00", "2024-11-03T01:30:00", "0001-01-01T00:00:00", "2023-08-01T00:00:07",
		object{"days_ago": m.drawInt(-1, 9)}, object{"local_days_ago": m.drawInt(-1, 9)},
		object{"seconds_ago": drawOneOf(m, 0, 86400, -90, 100_000)})
}

func (m generator) drawDelta() any {
	return drawOneOf(
		m,
		object{"timedelta": object{"seconds": m.drawInt(1, 1e7)}},
		object{
			"relativedelta": m.drawSubset(
				object{
					"months": m.drawInt(2, 30), "hour": 0, "day": 31,
					"weekday": []int{m.drawInt(0, 6), m.drawInt(-2, 2)},
				},
				"months",
			),
		},
	)
}

func (m generator) drawCron() any {
	return drawOneOf(m, "0 5 * * *", "@daily", " 0\t0 * * 1#2\n", "0,30 * L * ?")
}

func (m generator) drawSchedule() any {
	return drawOneOf(
		m,
		nil,
		"@once",
		m.drawCron(),
		m.drawDelta(),
		any(object{"assets": m.drawList(1, 3, m.drawText)}),
		any(object{"assets": m.drawAssetCondition(2)}),
		any(object{
			"timetable": "AssetOrTimeSchedule", "assets": m.drawAssetCondition(1),
			"time": object{"timetable": "CronTriggerTimetable", "cron": m.drawCron(), "timezone": m.drawZone()},
		}),
		any(object{"timetable": "CronDataIntervalTimetable", "cron": m.drawCron(), "timezone": m.drawZone()}),
		any(
			m.drawSubset(
				object{"timetable": "DeltaTriggerTimetable", "delta": m.drawDelta(), "interval": m.drawDelta()},
				"timetable", "delta",
			),
		),
		any(
			object{
				"timetable": "EventsTimetable", "event_dates": m.drawList(0, 3, m.drawInstant),
				"restrict_to_events": m.drawBool(),
			},
		),
		any(object{
			"timetable": "CronPartitionTimetable", "cron": m.drawCron(), "timezone": m.drawZone(),
			"run_offset": m.drawInt(-2, 2), "key_format": drawOneOf(m, "%Y-%m-%d", "dt=%Y/%m %H%%", "None", `"%Y"`),
		}),
		any(object{
			"timetable":       "MultipleCronTriggerTimetable",
			"crons":           m.drawList(1, 3, m.drawCron),
			"timezone":        m.drawZone(),
			"run_immediately": drawOneOf[any](m, true, false, object{"timedelta": object{"seconds": m.drawInt(0, 2)}}),
		}),
	)
}

func (m generator) drawFailure() any {
	return drawOneOf(
		m, m.drawSubset(object{"logical_date": m.drawInstant(), "tries": m.drawInt(0, 3)}, "logical_date"),
		object{"from": m.drawInstant(), "until": "9999-01-01T00:00:00Z"},
	)
}

func (m generator) drawTemplate() any {
	return drawOneOf(
		m, m.drawText(), "{{ ds }}", ` "{{ ds }}",`+"\n", `["{{ ds }}"]`, `{"a": 1}`, "templates={{ ds }}", "None",
	)
}

func (m generator) drawCaveat() any {
	return m.drawSubset(object{"kind": drawOneOf(m, scenario.CaveatKinds...), "subject": m.drawText()}, "kind")
}

func (m generator) drawSourceName() any {
	name := object{"name": m.drawText(), "file": m.drawText(), "line": m.drawInt(1, 99), "optional": m.drawBool()}
	return m.drawSubset(name, "name")
}

func (m generator) drawTasks() any {
	ids := rapid.Permutation([]string{"a", "group.b", "c-", "None", "적재", "ｆ", "chain"}).Draw(m.T, "")[:m.drawInt(0, 7)]
	tasks := make([]any, len(ids))
	for i, id := range ids {
		task := m.drawSubset(object{
			"task_id":                id,
			"upstream":               rapid.Permutation(ids[:i]).Draw(m.T, "")[:m.drawInt(0, i)],
			"duration":               m.drawInt(0, 1e6),
			"depends_on_past":        true,
			"wait_for_downstream":    m.drawBool(),
			"priority_weight":        m.drawInt(-5, 5),
			"weight_rule":            drawOneOf(m, scenario.WeightRules...),
			"pool":                   m.drawText(),
			"pool_slots":             m.drawInt(1, 3),
			"trigger_rule":           drawOneOf(m, scenario.TriggerRules...),
			"retries":                m.drawInt(0, 2),
			"retry_delay":            m.drawInt(0, 600),
			"max_active_tis_per_dag": m.drawInt(0, 2),
			"outlets":                m.drawList(0, 2, m.drawText),
			"fails":                  m.drawList(0, 2, m.drawFailure),
			"start_date":             m.drawDate(),
			"end_date":               m.drawDate(),
			"max_retry_delay":        m.drawInt(0, 600),
			"templates":              m.drawList(0, 2, m.drawTemplate),
			"params":                 object{"a": m.drawText()},
			"attributes":             object{"b": m.drawText()},
			"context_keys":           m.drawList(0, 2, m.drawText),
			"context_uses":           m.drawList(0, 2, m.drawSourceName),
			"execution_timeout":      m.drawInt(0, 600),
		}, "task_id", "upstream")
		m.addBehavior(task, ids)
		tasks[i] = task
	}
	return rapid.Permutation(tasks).Draw(m.T, "")
}

func (m generator) drawDAG(required ...string) object {
	orNull := func(value any) any { return drawOneOf(m, value, value, nil) }
	return m.drawSubset(object{
		"schedule":                        m.drawSchedule(),
		"start_date":                      m.drawDate(),
		"end_date":                        orNull(m.drawDate()),
		"timezone":                        orNull(m.drawZone()),
		"catchup":                         orNull(m.drawBool()),
		"max_active_runs":                 orNull(m.drawInt(0, 20)),
		"max_active_tasks":                m.drawInt(1, 20),
		"dagrun_timeout":                  orNull(m.drawInt(0, 1e5)),
		"params":                          orNull(m.drawSubset(object{"b": m.drawText(), "a": []any{1.5, nil}})),
		"tasks":                           m.drawTasks(),
		"max_consecutive_failed_dag_runs": orNull(m.drawInt(0, 3)),
		"render_template_as_native_obj":   m.drawBool(),
		"user_defined_macros":             orNull(object{"a": m.drawText()}),
		"allowed_run_types":               orNull(scenario.RunTypes),
		"template_undefined":              orNull("Undefined"),
	}, required...)
}

func (m generator) drawEvent(ids []string) any {
	action := drawOneOf(m, scenario.Actions...)
	all := object{
		"logical_date": m.drawInstant(), "run_id": m.drawText(), "task_id": m.drawText(),
		"downstream": m.drawBool(), "start_date": m.drawInstant(),
		"end_date": m.drawInstant(), "run_backwards": true, "reset_dagruns": true,
		"rerun_failed_tasks": true, "reprocess_behavior": drawOneOf(m, scenario.ReprocessBehaviors...),
		"max_active_runs": 2, "via": drawOneOf(m, scenario.Vias...),
	}
	if action == scenario.Edit {
		all["set"] = m.drawDAG()
	}
	event := object{"do": action, "at": m.drawInstant(), "dag_id": drawOneOf(m, ids...)}
	for _, key := range action.Keys() {
		event[key] = all[key]
	}
	return m.drawSubset(
		event, "do", "at", "dag_id", "set", "start_date", "end_date", drawOneOf(m, "logical_date", "run_id"),
	)
}

func TestRandomScenariosRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := generator{t}
		ids := rapid.Permutation([]string{"my_dag", "dag2", "null", "ｅtl"}).Draw(t, "")[:m.drawInt(1, 4)]
		var dags []any
		for _, id := range ids {
			dag := m.drawDAG("schedule", "start_date")
			maps.Copy(dag, m.drawSubset(object{
				"already_running": m.drawBool(), "file": m.drawText(), "line": m.drawInt(1, 99),
				"caveats": m.drawList(0, 2, m.drawCaveat), "ignored_default_args": m.drawList(0, 2, m.drawSourceName),
				"unknown": []string{"tasks", drawOneOf(m, "catchup", "timezone", "dag_id")},
			}))
			dag["dag_id"], dags = id, append(dags, dag)
		}
		data, _ := json.Marshal(m.drawSubset(object{
			"airflow": "3.4", // It accepts every key and action.
			"from":    m.drawInstant(),
			"until":   "3000-01-01T00:00:00Z",
			"dags":    dags,
			"config": m.drawSubset(
				object{
					"default_timezone": m.drawZone(), "parallelism": m.drawInt(0, 9),
					"create_cron_data_intervals": m.drawBool(), "batch_asset_events": m.drawBool(),
				},
			),
			"pools":     object{fmt.Sprint(m.drawText()): m.drawInt(-1, 9), "etl": 2},
			"events":    m.drawList(0, 6, func() any { return m.drawEvent(ids) }),
			"templates": m.drawList(0, 2, m.drawText),
		}, "airflow", "from", "until", "dags", "events"))
		s, err := scenario.Decode(data)
		if err != nil {
			t.Fatalf("%s: %v", data, err)
		}
		checkRoundTrip(t, s)
	})
}
