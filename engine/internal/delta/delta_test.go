package delta

import (
	"testing"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

func TestAddTo(t *testing.T) {
	wednesday := tz.Date(2024, 1, 31) + 10*tz.Hour
	for expected, d := range map[string]Delta{
		"2024-01-31T16:00:00": {Length: 6 * tz.Hour},
		"2024-02-29T10:00:00": {IsRelative: true, Months: 1},
		"2023-11-30T10:00:00": Delta{IsRelative: true, Months: 2}.Negate(),
		"2024-02-29T00:00:00": {IsRelative: true, Months: 2, Day: new(1), Hour: new(0), Length: -tz.Day},
		"2024-01-29T10:00:00": {IsRelative: true, Weekday: &Weekday{Day: 0, N: -1}},
		"2024-02-07T10:00:00": {IsRelative: true, Weekday: &Weekday{Day: 2, N: 2}},
		"2024-04-01T10:00:00": {IsRelative: true, Months: 2, Leapdays: 1},
	} {
		if actual := d.AddTo(wednesday).String(); actual != expected {
			t.Errorf("%+v: got %s, expected %s", d, actual, expected)
		}
	}
}
