package dagimport

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// recordedRelease is one entry of the file that conformance/record_signatures.py writes.
type recordedRelease struct {
	DAG, BaseOperator, TaskGroup []string
	Operators                    map[string]struct {
		Parameters         []string
		TemplateFields     []string `json:"template_fields"`
		TemplateExtensions []string `json:"template_ext"`
	}
}

func loadRecordedReleases(t *testing.T) map[string]recordedRelease {
	t.Helper()
	data, err := os.ReadFile("../../../conformance/signatures.json")
	if err != nil {
		t.Fatal(err)
	}
	var releases map[string]recordedRelease
	err = json.Unmarshal(data, &releases)
	if err != nil {
		t.Fatal(err)
	}
	return releases
}

func assertSameNames(t *testing.T, subject string, expected, actual []string) {
	t.Helper()
	expected, actual = slices.Sorted(slices.Values(expected)), slices.Sorted(slices.Values(actual))
	if !slices.Equal(expected, actual) {
		t.Errorf("%s:\nexpected %v\n  actual %v", subject, expected, actual)
	}
}

func TestParameterTableClassifiesEachRecordedParameterOnce(t *testing.T) {
	releases := loadRecordedReleases(t)
	assertSameNames(t, "releases", slices.Collect(maps.Keys(releases)), strings.Fields(allReleases))
	for release, recorded := range releases {
		classified := map[string][]string{}
		for _, row := range parameterTable {
			if words.Contains(row.releases, release) {
				classified[row.class] = append(classified[row.class], strings.Fields(row.names)...)
			}
		}
		assertSameNames(t, release+" DAG", recorded.DAG, classified["DAG"])
		assertSameNames(t, release+" BaseOperator", recorded.BaseOperator, classified["BaseOperator"])
		assertSameNames(t, release+" TaskGroup", recorded.TaskGroup, classified["TaskGroup"])
	}
}

func TestOperatorSpecsMatchTheRecordedOperators(t *testing.T) {
	for release, recorded := range loadRecordedReleases(t) {
		for class, spec := range operatorSpecs {
			operator, exists := recorded.Operators[class]
			if !exists {
				if !words.Contains("BaseOperator DummyOperator BaseSensorOperator", class) {
					t.Errorf("%s has no %s", release, class)
				}
				continue
			}
			keepExisting := func(words string) []string {
				return slices.DeleteFunc(strings.Fields(words), func(name string) bool {
					return !slices.Contains(operator.Parameters, name) || name == "execution_date"
				})
			}
			subject := release + " " + class
			templateFields := slices.DeleteFunc(
				keepExisting(spec.templateFields+" "+templateFieldsFrom34[class]),
				func(name string) bool { return !spec.hasTemplateField(scenario.FindRelease(release), class, name) },
			)
			assertSameNames(t, subject, operator.TemplateFields, templateFields)
			assertSameNames(t, subject, operator.TemplateExtensions, strings.Fields(spec.templateExtensions))
			if spec.isComplete {
				assertSameNames(t, subject, operator.Parameters, keepExisting(spec.parameters))
			}
		}
	}
}
