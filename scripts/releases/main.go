// Command releases prints the names in the engine's table of Airflow releases as JSON, for scripts/build.js.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/dagtime/dagtime/engine/scenario"
)

func main() {
	releases := map[string]any{"names": scenario.ListReleaseNames(), "defaultName": scenario.DefaultRelease.Name}
	if err := json.NewEncoder(os.Stdout).Encode(releases); err != nil {
		log.Fatal(err)
	}
}
