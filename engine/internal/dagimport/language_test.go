package dagimport

import (
	"os"
	"testing"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/scenario"
)

func TestLanguage(t *testing.T) {
	text, err := os.ReadFile("testdata/language.py")
	if err != nil {
		t.Fatal(err)
	}
	r := new(interpreter)
	file, fieldError := r.importSource(splitSource("", string(text)), scenario.Airflow31, nil)
	if fieldError != nil || len(file.Notes) > 0 {
		t.Fatal(fieldError, file)
	}
	checks := r.main.scope.Get("checks").(*py.List)
	if r.findUnknown(checks) != nil || len(checks.Items) == 0 {
		t.Fatal("the list of checks is unknown")
	}
	for _, check := range checks.Items {
		actual, expected := "", py.Repr(r.thread, check.(py.Tuple)[1])
		if err := r.thread.Try(func() { actual = py.Repr(r.thread, check.(py.Tuple)[0]) }); err != nil {
			actual = r.describeError(err).ID
		}
		if actual != expected {
			t.Errorf("expected %s, got %s", expected, actual)
		}
	}
}
