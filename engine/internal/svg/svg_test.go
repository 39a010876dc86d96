package svg

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

func parseInstant(text string) tz.Instant {
	t, err := time.Parse("2006-01-02T15:04Z", text)
	if err != nil {
		panic(err)
	}
	return tz.InstantOf(t)
}

func extractTexts(t interface{ Fatal(...any) }, canvas string) []string {
	var document struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(canvas), &document); err != nil {
		t.Fatal(err, canvas)
	}
	return document.Texts
}

func TestDrawTextEscapesMarkup(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const markup = `</text><script a="b">&amp;]]>`
		text := markup + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text")
		canvas := Canvas{Palette: LightPalette}
		canvas.DrawText(0, 0, text, Font{Size: 10})
		actual := extractTexts(t, canvas.RenderDocument(10, 10, text, text))
		if len(actual) != 1 || !strings.HasPrefix(actual[0], markup) {
			t.Fatalf("%q", actual)
		}
	})
}

func TestAxesAcrossDSTTransitions(t *testing.T) {
	for _, c := range []struct{ zone, from, until, expected string }{
		{"America/New_York", "2023-11-05T02:20Z", "2023-11-05T08:00Z",
			"New York|4 Nov|23:00|Sun 5 Nov|01:00 EDT|01:00 EST|02:00"},
		{"America/New_York", "2023-03-12T04:20Z", "2023-03-12T09:00Z",
			"New York|12 Mar|12 Mar|00:30|01:00|01:30|03:00|03:30|04:00|04:30"},
		{"Australia/Lord_Howe", "2023-09-30T12:00Z", "2023-09-30T18:00Z",
			"Lord Howe|30 Sep|Sun 1 Oct|01:00|02:30|03:00|04:00"},
		{"America/Sao_Paulo", "2018-11-04T00:20Z", "2018-11-04T06:00Z",
			"Sao Paulo|3 Nov|22:00|23:00|Sun 4 Nov|02:00|03:00"}, // No midnight.
		{"Asia/Kolkata", "2023-08-01T00:00Z", "2023-08-01T05:30Z", "Kolkata|1 Aug|07:00|08:00|09:00|10:00"},
		{"Pacific/Apia", "2011-12-28T00:00Z", "2012-01-01T10:00Z",
			"Apia|Dec 2011|Wed 28 Dec|Thu 29 Dec|Sat 31 Dec|Sun 1 Jan"},
		{"UTC", "2022-10-20T00:00Z", "2023-03-01T00:00Z", "UTC|2022|Nov 2022|Dec 2022|Jan 2023|Feb 2023"},
		{"UTC", "1985-01-01T00:00Z", "2100-01-01T00:00Z", "UTC||2000|2010|2020|2030|2040|2050|2060|2070|2080|2090"},
	} {
		canvas := Canvas{Palette: LightPalette}
		axes := Axes{Zones: []*tz.Zone{tz.Load(c.zone)}, Catalogue: catalogues.Load("en"),
			Scale: Scale{Window{parseInstant(c.from), parseInstant(c.until)}, 520}}
		axes.Draw(&canvas)
		if actual := strings.Join(extractTexts(t, canvas.RenderDocument(520, 30, "", "")), "|"); actual != c.expected {
			t.Errorf("%s from %s:\n got %s\nexpected %s", c.zone, c.from, actual, c.expected)
		}
	}
}

func TestUnitNextAndPreviousAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		z := tz.Load(rapid.SampledFrom(tz.ListNames()).Draw(t, "zone"))
		unit := units[rapid.IntRange(0, len(units)-1).Draw(t, "unit")]
		instant := parseInstant("1950-01-01T00:00Z") + tz.Instant(rapid.IntRange(0, 40_000).Draw(t, "days"))*tz.Day
		if transition := z.FindNextTransition(instant).At; transition != tz.MaxInstant {
			instant = transition + tz.Instant(rapid.IntRange(-7200, 7200).Draw(t, "seconds"))*tz.Second
		}
		next := unit.Next(instant, z)
		previous := unit.Previous(next, z)
		if next <= instant || previous > instant || unit.Next(previous, z) != next || unit.Round(next, z) != next {
			t.Fatalf("%v lies between %v and %v", instant, previous, next)
		}
		if wall := z.ToWall(next); unit.floor(wall, 0) != wall && z.FindPeriod(next).Start != next {
			t.Fatalf("%v is neither round nor an offset transition", wall)
		}
	})
}

func TestSnapUnitDependsOnZoom(t *testing.T) {
	kolkata, instant := tz.Load("Asia/Kolkata"), parseInstant("2023-08-04T04:47Z")+8*tz.Second // 10:17:08
	for length, expected := range map[tz.Instant]string{
		tz.Minute: "2023-08-04T10:17:08", 3 * tz.Hour: "2023-08-04T10:17:00", 2 * tz.Day: "2023-08-04T10:15:00",
		10 * tz.Day: "2023-08-04T10:00:00", 200 * tz.Day: "2023-08-04T00:00:00", 9000 * tz.Day: "2023-08-01T00:00:00",
	} {
		if actual := kolkata.ToWall((&Scale{Window{instant - length/2, instant + length/2}, 1000}).Snap(500, kolkata)).
			String(); actual != expected {
			t.Errorf("in a window of %d s: %s, expected %s", length/tz.Second, actual, expected)
		}
	}
}

func TestPanAndZoomKeepTheTimeUnderThePointer(t *testing.T) {
	s := Scale{Window{0, 1000 * tz.Hour}, 1000}
	if actual := s.Pan(100); actual != (Window{-100 * tz.Hour, 900 * tz.Hour}) {
		t.Errorf("pan: %v", actual)
	}
	if actual := s.Zoom(2, 250); actual != (Window{125 * tz.Hour, 625 * tz.Hour}) {
		t.Errorf("zoom: %v", actual)
	}
	zone, out := s.Zoom(1e12, 0), s.Zoom(1e-12, 0)
	if zone != (Window{0, MinWindowLength}) || out != (Window{0, MaxWindowLength}) {
		t.Errorf("limits: %v and %v", zone, out)
	}
}

func TestWindowTextRoundTrips(t *testing.T) {
	newYork := tz.Load("America/New_York")
	rapid.Check(t, func(t *rapid.T) {
		from := parseInstant("2023-11-05T05:30Z") + tz.Instant(rapid.Int64Range(-1e17, 3e17).Draw(t, "from"))
		s := Scale{Window{from, from + tz.Instant(rapid.Int64Range(1, 1e16).Draw(t, "length"))}.Clamp(), 1000}
		actual, ok := ParseWindow(s.FormatWindow(newYork), newYork, 0)
		if tolerance := s.Length()/50 + tz.Second; !ok ||
			max(actual.From-s.From, s.From-actual.From, actual.Until-s.Until, s.Until-actual.Until) > tolerance {
			t.Fatalf("%v reads back from %q as %v, %v", s.Window, s.FormatWindow(newYork), actual, ok)
		}
	})
	for _, invalidText := range []string{"", "..", "soon", "2023-08-01", "2023-08-01..", "2023-08-02..2023-08-01"} {
		if _, ok := ParseWindow(invalidText, newYork, 0); ok {
			t.Errorf("%q was read", invalidText)
		}
	}
}

func TestDisplayZonesAreDeduplicated(t *testing.T) {
	seoul, tokyo := tz.Load("Asia/Seoul"), tz.Load("Asia/Tokyo")
	for _, c := range [][3][]*tz.Zone{
		{{seoul}, nil, {seoul, tz.UTC}},
		{{tz.UTC, tz.Load("Etc/UTC")}, nil, {tz.UTC}},
		{{seoul}, {tokyo, seoul}, {seoul, tokyo}},
	} {
		if actual := ListDisplayZones(c[0], c[1]); !slices.Equal(actual, c[2]) {
			t.Errorf("Zones(%v, %v) = %v", c[0], c[1], actual)
		}
	}
}
