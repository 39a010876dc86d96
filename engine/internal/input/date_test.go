package input

import (
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

var (
	seoul = tz.Load("Asia/Seoul")
	// now is 2023-08-04 10:00 in Seoul.
	now   = tz.Instant(tz.Date(2023, 8, 4)) + tz.Hour
	clock = Clock{seoul, now}
)

// errorCase is an input text with the expected error id and fixes.
type errorCase struct {
	text, id string
	fixes    []string
}

func (r errorCase) check(t *testing.T, fieldError *message.FieldError) {
	t.Helper()
	if fieldError == nil || fieldError.Message.ID != r.id || !slices.Equal(fieldError.Fixes, r.fixes) {
		t.Errorf("%s: got %+v, expected %s %q", r.text, fieldError, r.id, r.fixes)
	}
}

// dateFormats maps the expected wall time in Asia/Seoul to its input texts.
var dateFormats = map[string][]string{
	"2023-08-01": {
		"2023-08-01", " 2023/8/1 ", "20230801", "2023.8.1", "2023. 8. 1.", "Aug 1 2023", "1 Aug 2023",
		"August 1st, 2023", "01-AUG-2023", "Tuesday, 1 August 2023", "the 1st of Aug. 2023", "2023-Aug-01",
		"2023년 8월 1일", "2023년 8월 1일 화요일", "2023年8月1日(火)", "2023. 8. 1. (화)", "２０２３－０８－０１", "2023–08–01",
		"2023\u00a008\u00a001", "\uFEFF2023-08-01\r\n", `"2023-08-01"`, "‘2023-08-01’", "`2023-08-01`",
		"2023-08-01 12:00 AM", "2023-07-31 24:00", "2023-08-01 midnight", "2023-08-01 KST", "2023-08-01+09:00",
		"datetime(2023, 8, 1)", "datetime.datetime(2023,8,1,0,0)", "dt.datetime(year=2023, month=8, day=1)",
		"date(2023, 8, 1)", `pendulum.datetime(2023, 8, 1, tz="Asia/Seoul")`,
		`pendulum.datetime(2023, 8, 1, tz=“Asia/Seoul”)`, `datetime(2023, 8, 1, tzinfo=ZoneInfo("Asia/Seoul"))`,
		`datetime(2023, 8, 1, tzinfo=pendulum.timezone('Asia/Seoul'))`,
		`datetime(2023, 8, 1, tzinfo=timezone(timedelta(hours=9)))`, "start_date=datetime(2023, 8, 1),",
		"'start_date': datetime(2023, 8, 1),  # why", "START_DATE = datetime(\n  2023, 8, 1,\n)",
		"datetime(2023, 8, 2) - timedelta(days=1)", `pendulum.parse("2023-08-01", tz="Asia/Seoul")`,
		`datetime.strptime("2023-08-01", "%Y-%m-%d")`,
	},
	"2023-08-01T09:00": {
		"2023-08-01T00:00:00Z", "2023-08-01t00:00:00.000z", "2023-08-01 00:00:00+00:00", "2023-08-01, 00:00:00 UTC",
		"2023-08-01T09:00 09:00", "2023-07-31T19:00-05:00", "2023-07-31 20:00 -0400", "2023-07-31 20:00 new york",
		"2023-07-31 8pm EDT", "2023-08-01 9:00 (KST)", "2023-08-01 09:00 UTC+9",
		"Tue Aug 01 2023 09:00:00 GMT+0900 (한국 표준시)", "Tue Aug  1 09:00:00 KST 2023", "Tue, 01 Aug 2023 00:00:00 GMT",
		"2023-08-01 09:00:00 +0900 KST", "2023-08-01T09:00+09:00[Asia/Seoul]", "20230801T090000",
		"20230801T000000+0000", "202308010900", "1690848000", "1690848000000", "scheduled__2023-08-01T00:00:00+00:00",
		"Aug 1, 2023 at 9 a.m.", "9:00 1 Aug 2023", "2023-08-01 9", "2023年8月1日 午前9時", "2023년 8월 1일 9시",
		"pendulum.datetime(2023, 8, 1)", "datetime(2023, 8, 1, tzinfo=timezone.utc)",
		"datetime(2023, 8, 1, tzinfo=pytz.UTC)", "days_ago(3)", "airflow.utils.dates.days_ago(n=3)",
		"pendulum.today().add(days=-3)", `pendulum.today("UTC").subtract(days=3)`,
		`pendulum.today('UTC') - timedelta(3)`,
	},
	"2023-08-13T14:30": {
		"13/08/2023 14:30", "8/13/2023 2:30 PM", "13.08.2023 14:30", "2023년 8월 13일 오후 2시 30분",
		"2023. 8. 13. 오후 2:30:00", "2023년 8월 13일 오후 2시 반", "2023年8月13日 14時30分", "2023年8月13日午後2時半",
		"Aug 13 2023 2:30\u202fpm", "２０２３年８月１３日　１４：３０", "2023년8월13일오후2시30분",
	},
	"2023-08-04T10:00": {"now", "NOW", "datetime.now()", "pendulum.now('UTC')", "today 10:00", "2023/8/4 10:00"},
	"2023-08-01T10:00": {"now - 3d", "3 days ago", "datetime.utcnow() - timedelta(days=3)"},
	"2023-08-05T12:00": {"tomorrow at noon", "내일 12시"},
}

func TestDateFormats(t *testing.T) {
	for expected, texts := range dateFormats {
		for _, text := range texts {
			actual, fieldError := ParseInstant(text, seoul, now)
			if fieldError != nil || FormatInstant(actual, seoul) != expected {
				t.Errorf("%s: got %s %v, expected %s", text, FormatInstant(actual, seoul), fieldError, expected)
			}
		}
	}
}

func TestDateErrors(t *testing.T) {
	for _, r := range []errorCase{
		{"01/02/2023", "typed.ambiguous_date", []string{"2023-01-02", "2023-02-01"}},
		{"1.2.2023 10:00 +09:00", "typed.ambiguous_date", []string{"2023-01-02T10:00+09:00", "2023-02-01T10:00+09:00"}},
		{"23/8/1", "typed.short_year", nil},
		{"2023-02-30", "typed.day", nil},
		{"2023-13-01", "typed.month", nil},
		{"2023-08-01 25:00", "typed.clock", nil},
		{"Mon 1 Aug 2023", "typed.wrong_weekday", []string{"2023-08-01"}},
		{"2023-08-01 10:00 BST", "typed.ambiguous_zone",
			[]string{"2023-08-01 10:00 Europe/London", "2023-08-01 10:00 Asia/Dhaka"}},
		{"datetime(2023, 08, 01)", "typed.leading_zero", []string{"datetime(2023, 8, 1)"}},
		{`pendulum.datetime(2023, 8, 1, tz="KST")`, "scenario.unknown_zone",
			[]string{`pendulum.datetime(2023, 8, 1, tz="Asia/Seoul")`}},
		{"datetime(2023, 8, 1, tzinfo=local_tz)", "typed.zone_variable", []string{"2023-08-01"}},
		{`datetime(2023, 8, 1, tzinfo=pytz.timezone("Asia/Seoul"))`, "typed.pytz",
			[]string{`pendulum.datetime(2023, 8, 1, tz="Asia/Seoul")`}},
		{"days_ago(2, hour=3)", "typed.unsupported", nil},
		{"local_tz.datetime(2023, 8, 1)", "typed.unsupported", nil},
		{"2023-08", "typed.date", nil},
		{"2023-08-01 10.30", "typed.date", nil},
		{"2023-08-01 10:00 12", "typed.date", nil},
		{"datetime(2023, 8", "typed.date", nil},
		{"soon", "typed.date", nil},
		{"", "typed.date", nil},
	} {
		_, fieldError := ParseDate(r.text)
		r.check(t, fieldError)
	}
}

func TestAmbiguousTimesRoundTrip(t *testing.T) {
	newYork := tz.Load("America/New_York")
	for _, text := range []string{"2024-11-03T01:30-04:00", "2024-11-03T01:30-05:00"} {
		instant, fieldError := ParseInstant(text, newYork, now)
		if fieldError != nil || FormatInstant(instant, newYork) != text {
			t.Errorf("%s comes back as %s", text, FormatInstant(instant, newYork))
		}
	}
}

func FuzzDate(f *testing.F) {
	for _, texts := range dateFormats {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Add(strings.Repeat("a(", 150))
	f.Fuzz(func(t *testing.T, text string) {
		if instant, fieldError := ParseInstant(text, seoul, now); fieldError == nil {
			reparsed, fieldError := ParseInstant(FormatInstant(instant, seoul), seoul, now)
			if fieldError != nil || reparsed != instant {
				t.Errorf("%s is written %s: %v", instant, FormatInstant(instant, seoul), fieldError)
			}
		}
	})
}
