package findings

import (
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

// The page applies a fix by patching the link, so the test does too.
func TestFixOfAnOperatorExampleMakesItsTaskSucceed(t *testing.T) {
	var groups map[string]map[string]string
	data, _ := os.ReadFile("../../../web/features/examples/examples.json")
	if err := json.Unmarshal(data, &groups); err != nil {
		t.Fatal(err)
	}
	for example, id := range map[string]string{"sensor_miss": "sensor-misses", "skipped_join": "join-skipped"} {
		values, _ := url.ParseQuery(groups["operators"][example])
		var pairs []link.Pair
		for key := range values {
			pairs = append(pairs, link.Pair{Key: key, Value: values.Get(key)})
		}
		sim := simulateScenario(t, link.Parse(pairs, 0).Scenario)
		f := findByID(findAll(sim, nil), id, sim.DAGs[0].ID)
		if f == nil || f.Fix == nil {
			t.Fatalf("%s: expected %s with a fix", example, id)
		}
		fixed := simulateScenario(t, link.Parse(link.Patch(pairs, sim.Scenario, f.Fix, 0), 0).Scenario)
		instances := listFinishedInstances(fixed.DAGs[0], f.TaskID)
		isUnsuccessful := func(ti *scheduler.TaskInstance) bool { return ti.State != scheduler.TaskSuccess }
		if len(instances) == 0 || slices.ContainsFunc(instances, isUnsuccessful) {
			t.Errorf("%s: %s does not succeed in every run after the fix", example, f.TaskID)
		}
	}
}
