package scenario

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestSourceKeysRoundTrip(t *testing.T) {
	expected := `{"airflow":"2.10","from":"2023-08-04T01:00:00Z","until":"2023-08-07T00:00:00Z","dags":[` +
		`{"dag_id":"d","schedule":null,"tasks":[{"task_id":"t","context_keys":["next_ds"],"context_uses":` +
		`[{"name":"next_ds","file":"lib.py","line":7,"optional":true}],"line":12}],"tags":["a","b"],"owner":"ops",` +
		`"file":"d.py","line":9,"ignored_default_args":[{"name":"catchup","line":4}]}]}`
	s, err := Decode([]byte(expected))
	if err != nil {
		t.Fatal(err)
	}
	if actual := string(Encode(s)); actual != expected || Validate(s) != nil {
		t.Errorf("encoded %s, expected %s", actual, expected)
	}
}

func TestTotalLimits(t *testing.T) {
	for _, c := range []struct {
		dagCount, mappedCount int
		field                 string
	}{{5000, 40, ""}, {5001, 1, "dags"}, {101, 2000, "dags[100].tasks"}} {
		dags := make([]string, c.dagCount)
		for i := range dags {
			dags[i] = fmt.Sprintf(
				`{"dag_id":"d%d","schedule":null,"tasks":[{"task_id":"t","mapped_count":%d}]}`, i, c.mappedCount,
			)
		}
		_, err := Decode([]byte(`{"airflow":"3.1","from":"2027-01-01T00:00:00Z","until":"2027-01-01T00:00:00Z",` +
			`"dags":[` + strings.Join(dags, ",") + `]}`))
		actual := ""
		if fieldError, ok := errors.AsType[*FieldError](err); ok {
			actual = fieldError.Field
		}
		if actual != c.field {
			t.Errorf("%d DAGs: error %v at %q, expected one at %q", c.dagCount, err, actual, c.field)
		}
	}
}
