package timeline

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	seoul    = "timezone=Asia/Seoul&from=2023-08-04T10:00&"
	daily    = seoul + "schedule=0 5 * * *&start_date=2023-08-01"
	minutely = "schedule=* * * * *&start_date=2013-08-01&timezone=America/New_York&from=2023-08-04T10:00"
)

var english = catalogues.Load("en")

var scenarios = map[string]string{
	"daily":    daily,
	"minutely": minutely,
	"skipped":  minutely + "&catchup=false&zones=UTC,Asia/Kolkata,Asia/Seoul",
	"office":   seoul + "schedule=*/5 9-17 * * 1-5&start_date=2013-08-01&until=2024-08-01",
	"pause":    daily + "&event1.do=pause&event1.at=2023-08-05T12:00&event2.do=unpause&event2.at=2023-08-07T14:00",
	"manual": daily +
		"&catchup=false&end_date=2023-08-07&event1.do=trigger&event1.at=2023-08-05&event1.logical_date=2023-07-28",
	"three":   daily + "&airflow=3.1&event1.do=trigger&event1.at=2023-08-05T15:00",
	"fold":    "schedule=30 * * * *&start_date=2023-11-04T22:00&timezone=America/New_York&from=2023-11-04T23:50",
	"moving":  seoul + "schedule=@weekly&start_date=days_ago(2)",
	"edit":    daily + "&event1.do=edit&event1.at=2023-08-06&event1.set.schedule=0 */12 * * *",
	"failing": daily + "&tasks=a&task.a.duration=9h&task.a.fails=2023-08-02T05:00&max_active_runs=1",
	"backlog": seoul +
		"schedule=@hourly&start_date=2023-01-01&tasks=a&task.a.duration=10m&max_active_runs=1&until=2023-10-01",
	"backfill": daily +
		"&event1.do=backfill&event1.at=2023-08-05&event1.start_date=2023-07-28&event1.end_date=2023-07-30",
	"queued":  daily + "&event1.do=pause&event1.at=2023-08-05&event2.do=trigger&event2.at=2023-08-06",
	"future":  seoul + "schedule=@hourly&start_date=2031-01-01",
	"overlap": seoul + "schedule=* * * * *&timetable=CronTriggerTimetable&interval=7d&start_date=2023-01-01",
	"none":    seoul + "schedule=None",
	"events":  daily + buildEventKeys(),
}

func buildEventKeys() (keys string) {
	for i := range 900 {
		instant := tz.Date(2023, 8, 5) + tz.Wall(i)*7*tz.Hour
		keys += fmt.Sprintf(
			"&event%d.do=%s&event%[1]d.at=%[3]s", i+1, []string{"pause", "trigger", "unpause"}[i%3], instant,
		)
	}
	return keys
}

// simulateLink simulates a link with unescaped keys. A later key overrides an earlier one.
func simulateLink(t testing.TB, keys string) (*link.ParseResult, *scheduler.History) {
	var pairs []link.Pair
	for pair := range strings.SplitSeq(keys, "&") {
		key, value, _ := strings.Cut(pair, "=")
		pairs = append(slices.DeleteFunc(pairs, func(p link.Pair) bool { return p.Key == key }),
			link.Pair{Key: key, Value: value})
	}
	parsed := link.Parse(pairs, 0)
	if parsed.Scenario == nil {
		t.Fatal(keys, parsed.Errors[0])
	}
	if parsed.UntilAbsent {
		parsed.Scenario.Until = scheduler.ComputeHorizon(parsed.Scenario)
	}
	sim, fieldError := scheduler.Simulate(parsed.Scenario)
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	return parsed, sim.DAGs[0]
}

func newTestController(t testing.TB, keys, window string, listeners Listeners) *Controller {
	c := NewController(listeners)
	c.Catalogue = english
	c.Resize(1000)
	parsed, history := simulateLink(t, keys)
	c.SetHistory(parsed, history, window)
	c.Draw()
	return c
}

type svgDocument struct {
	Description string   `xml:"desc"`
	Texts       []string `xml:"text"`
	Shapes      []struct {
		XMLName xml.Name
	} `xml:",any"`
}

func parseSVG(t interface{ Fatal(...any) }, rendering *Rendering) (d svgDocument) {
	if err := xml.Unmarshal([]byte(rendering.SVG), &d); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestRenderedTexts(t *testing.T) {
	for _, c := range []struct{ scenario, window, texts, description, absent string }{
		{"daily", "", "start_date|unpaused|ds 2023-07-31|ds 2023-08-03|starts as catch-up|Seoul|UTC",
			"Catch-up run · ds 2023-07-31, Starts Fri 4 Aug 2023, 10:00 Seoul, Interval from Tue 1 Aug 2023, 05:00 " +
				"Seoul, to Wed 2 Aug 2023, 05:00 Seoul, Logical date Mon 31 Jul 2023, 20:00 UTC.", "skipped: no run"},
		{"daily", "2020-01-01..2020-02-01", "No run in this window|unpaused 2023-08-04 →|starts on time", "",
			"ds 2023-07-31"},
		{"daily", "2030-01-01..2030-02-01", "not simulated", "The simulation ends on Mon 14 Aug 2023, 05:00 Seoul",
			"simulation ends"},
		{"minutely", "", "← start_date 2013-08-01|+ 5,263,795 catch-up runs", "", "start_date"},
		{"minutely", "2013-01-01..2024-01-01", "5,263,799 catch-up runs|11 on-time runs|simulation ends", "",
			"New York DST +1h"},
		{"minutely", "2020-06-01T00:00:30..2020-06-01T23:59:30", "1,440 of 5,263,799 catch-up runs", "", ""},
		{"skipped", "2013-01-01..2024-01-01", "5,263,798 skipped intervals|1 late run|Kolkata|Seoul|UTC|New York", "",
			"starts as catch-up"},
		{"pause", "", "paused|ds 2023-08-06", "From Sat 5 Aug 2023, 12:00 Seoul to Mon 7 Aug 2023, 14:00 Seoul", ""},
		{"manual", "", "end_date|starts late|triggered by hand|skipped: no run", "Manual run · ds 2023-07-27", ""},
		{"manual", "2023-07-25..2023-07-29", "ds 2023-07-27", "", ""},
		{"three", "", "no logical date", "Interval of no length at Sat 5 Aug 2023, 05:00 Seoul", ""},
		{"fold", "", "New York DST −1h", "In New York, 02:00 becomes 01:00", ""},
		{"moving", "", "start_date (moves daily)|start_date at the end", "Skipped, because start_date moved past it",
			"data interval"},
		{"edit", "", "edited", "Changes schedule", ""},
		{"failing", "", "running|failed", "Fails Sat 5 Aug 2023, 04:00 Seoul", ""},
		{"backfill", "", "starts as backfill", "Backfill run · ds 2023-07-27", "failed"},
		{"queued", "", "not started by the end", "Not started when the simulation ends", ""},
		{"future", "", "start_date|← unpaused 2023-08-04|ds 2030-12-31", "", ""},
		{"none", "", "No run in the simulated time", "", "data interval"},
	} {
		d := parseSVG(t, newTestController(t, scenarios[c.scenario], c.window, Listeners{}).Draw())
		for text := range strings.SplitSeq(c.texts, "|") {
			if !slices.Contains(d.Texts, text) {
				t.Errorf("%s %s lacks %q: %q", c.scenario, c.window, text, d.Texts)
			}
		}
		if !strings.Contains(d.Description, c.description) || c.absent != "" && slices.Contains(d.Texts, c.absent) {
			t.Errorf("%s %s: expected %q and no %q, got %s %q", c.scenario, c.window, c.description, c.absent,
				d.Description, d.Texts)
		}
	}
}

// drawWindow draws a window of any length around a boundary of the simulation or of the date range.
func drawWindow(t *rapid.T, c *Controller) svg.Window {
	fullRange := c.FullWindow()
	middle := rapid.SampledFrom([]tz.Instant{c.track().deployTime, c.track().end, fullRange.From + fullRange.Length()/3,
		tz.Instant(tz.MinWall), tz.Instant(tz.MaxWall)}).Draw(t, "middle")
	length := tz.Instant(rapid.IntRange(10, 19).Draw(t, "digits")) * tz.Second << rapid.IntRange(0, 29).Draw(t,
		"doublings")
	from := middle - length/100*tz.Instant(rapid.IntRange(-20, 120).Draw(t, "percent"))
	return svg.Window{From: from, Until: from + length}.Clamp()
}

func TestSVGSizeIsBoundedAndHeightIsConstant(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(scenarios)) {
		c := newTestController(t, scenarios[name], "", Listeners{DeployTime: func(string) {}})
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			c.Resize(float64(rapid.IntRange(260, 1400).Draw(t, "width")))
			height := c.Draw().Height
			c.Window, c.track().Selected = drawWindow(t, c), rapid.IntRange(-1, 20).Draw(t, "selected")
			rendering := c.Draw()
			d := parseSVG(t, rendering)
			if count := len(d.Shapes) + len(d.Texts); count > 150+160*len(c.Zones) || len(rendering.SVG) > 150_000 ||
				rendering.Height != height {
				t.Fatalf("%d elements in %d bytes, %v high after %v", count, len(rendering.SVG), rendering.Height,
					height)
			}
			for _, shape := range d.Shapes {
				if !slices.Contains([]string{"title", "rect", "path"}, shape.XMLName.Local) {
					t.Fatalf("has a %s", shape.XMLName.Local)
				}
			}
			if text := d.Description + strings.Join(d.Texts, ""); strings.Contains(text, "timeline.") ||
				strings.Contains(text, "{") {
				t.Fatalf("has words that the catalogue lacks: %s", text)
			}
			flags := (&painter{Chart: c.Chart, Track: c.track()}).layOutFlags(0)
			for i, f := range flags {
				if slices.ContainsFunc(flags[:i], func(other *flag) bool { return other.box.Overlaps(f.box) }) ||
					f.box.Right() > c.Width {
					t.Fatalf("%q has no room", f.text)
				}
			}
		}))
	}
}

func TestVisibleRangeIncludesEveryRunInWindow(t *testing.T) {
	for _, name := range []string{"pause", "manual", "three", "edit", "failing", "backlog", "backfill", "queued",
		"events"} {
		c := newTestController(t, scenarios[name], "", Listeners{})
		track := c.track()
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			w := drawWindow(t, c)
			for _, s := range track.series {
				v, outsideCount := track.computeVisibleRange(s, w), 0
				for rank := range s.count {
					run := s.runAtRank(rank)
					inView := getBarEnd(run) >= w.From && getBarStart(run) <= w.Until
					if listed := rank >= v.first && rank < v.last; inView && !listed {
						t.Fatalf("%s run %d is missing", s.reason, rank)
					} else if !listed && w.Contains(run.StartedAt) {
						outsideCount++
					}
				}
				if v.offscreenCount < outsideCount {
					t.Fatalf(
						"%d other %s runs start in view, but %d are counted",
						outsideCount,
						s.reason,
						v.offscreenCount,
					)
				}
			}
		}))
	}
}

func TestTemplatesLabelBarsAsText(t *testing.T) {
	for source, expected := range map[string]string{"<b>{{ ds_nodash }}\n\"`": "<b>20230731 \"`",
		"{{ 1 / 0 }}": "template fails", "{{ range(5000)|sum }}": "too large for a label",
		strings.Repeat("x", maxLabelSourceBytes+1): "too large for a label"} {
		c := newTestController(t, daily+"&template="+source, "", Listeners{})
		c.track().SetLabelTemplate(0)
		if texts := parseSVG(t, c.Draw()).Texts; !slices.Contains(texts, expected) {
			t.Errorf("%s renders %q", source, texts)
		}
		c.track().SetLabelTemplate(1)
		if texts := parseSVG(t, c.Draw()).Texts; !slices.Contains(texts, "ds 2023-07-31") {
			t.Errorf("without a template: %q", texts)
		}
	}
}

func TestStackedTracksRenderStandaloneSVG(t *testing.T) {
	chart := Chart{Palette: svg.DarkPalette}
	for _, version := range []string{"2.10", "3.1"} {
		parsed, history := simulateLink(t, daily+"&airflow="+version)
		track := NewTrack(history)
		track.Title, chart.Tracks = "Airflow "+version, append(chart.Tracks, track)
		chart.Axes = svg.Axes{Width: 800, Zones: ListZones(history, parsed), Catalogue: english}
	}
	chart.Window = chart.DefaultWindow()
	rendering := chart.Draw()
	for text, expected := range map[string]int{">Seoul<": 1, ">Airflow 3.1<": 1, ">unpaused<": 2, ">starts on time<": 1,
		">starts late<": 1, "var(": 0, "style": 0} {
		if actual := strings.Count(rendering.SVG, text); actual != expected {
			t.Errorf("%q occurs %d times, expected %d", text, actual, expected)
		}
	}
}

func BenchmarkDraw(b *testing.B) {
	for _, name := range []string{"daily", "minutely", "office", "backlog", "events"} {
		c := newTestController(b, scenarios[name], "", Listeners{})
		for label, window := range map[string]svg.Window{"story": c.DefaultWindow(), "whole": c.FullWindow()} {
			b.Run(name+"/"+label, func(b *testing.B) {
				for c.Window = window; b.Loop(); {
					c.Draw()
				}
				b.ReportMetric(float64(strings.Count(c.rendering.SVG, " fill=")), "elements")
			})
		}
	}
}
