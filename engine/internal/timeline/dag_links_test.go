package timeline

import (
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

func TestLinkedDAGsHaveArrowsAndMisses(t *testing.T) {
	const twoDAGs = "schedule=0 10 * * *&start_date=2024-01-01&from=2024-01-02&until=2024-01-06&tasks=link" +
		"&dag2.dag_id=other&dag2.schedule=0 3 * * *&dag2.start_date=2024-01-01&task.link.operator="
	for _, c := range []struct {
		operator                       string
		expectMatches, expectMissTexts bool
	}{
		{`ExternalTaskSensor(external_dag_id="other", timeout=600)`, false, true},
		{`ExternalTaskSensor(external_dag_id="other", execution_delta=timedelta(hours=7))`, true, false},
		{`TriggerDagRunOperator(trigger_dag_id="other")`, true, false},
	} {
		parsed, _ := simulateLink(t, twoDAGs+c.operator)
		sim, _ := scheduler.Simulate(parsed.Scenario)
		controller := NewController(Listeners{})
		controller.Catalogue, controller.Palette = english, svg.LightPalette
		controller.SetHistory(parsed, sim.DAGs[0], "")
		controller.AddLinkedDAGs(sim)
		controller.Resize(1000)
		markup := controller.Draw().SVG

		const miss = "link requests the logical date Tue 2 Jan 2024, 10:00 UTC, and other has no such run"
		matchHead := `z" fill="` + svg.LightPalette.Colors[svg.Muted] + `"`
		hasMatches, hasMissTexts := strings.Contains(markup, matchHead), strings.Contains(markup, miss)
		if !strings.Contains(markup, ">other<") || hasMatches != c.expectMatches || hasMissTexts != c.expectMissTexts {
			t.Errorf("%s: matches %v, misses %v in %s", c.operator, hasMatches, hasMissTexts, markup)
		}
	}
}
