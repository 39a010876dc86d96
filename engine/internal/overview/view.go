package overview

import (
	"strconv"
	"time"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Kind selects a view.
type Kind string

// The values of Kind.
const (
	Table        Kind = "table"
	Day          Kind = "day"
	Week         Kind = "week"
	Month        Kind = "month"
	Year         Kind = "year"
	Dependencies Kind = "dependencies"
)

const (
	// maxYearDistance is the maximum difference between the years of Request.Date and of the current time.
	maxYearDistance = 10
	// upcomingLength is the length of the period of a view that has no date.
	upcomingLength = 30 * tz.Day
)

// Request selects a view, its DAGs and its period.
type Request struct {
	Kind Kind
	// Query selects the DAGs. A Day or Week without Query.Sort orders them by their first start.
	Query Query
	// Date is a date in the day, week, month or year, in any format of a date field. The default is today.
	Date string
}

// View is an immutable model that can be drawn at any width, and listed as sheets.
type View struct {
	*Overview
	Kind  Kind
	Title message.Message
	// Notes are sentences that summarize the view, or state what it omits.
	Notes []message.Message
	// Date, Previous and Next are the first dates of this period and the adjacent ones, or empty if there is none.
	Date, Previous, Next string
	// Buckets are the hours of a Day or Week, or the days of a Month or Year.
	Buckets []Bucket
	// PageCount is the number of values of DrawOptions.Page.
	PageCount int

	// rows are the selected rows, in order.
	rows []*Row
	// The period is [from, until), and starts on firstDay.
	firstDay    tz.Wall
	from, until tz.Instant
	// content is nil for a Table.
	content content
}

// content is the part of a View that depends on its Kind.
type content interface {
	// draw returns the height of the drawing.
	draw(p *painter) float64
	listSheets(b *sheetBuilder)
}

// BuildView simulates the period of request for the DAGs that it selects.
func (o *Overview) BuildView(yield job.YieldFunc, request Request) (*View, *message.FieldError) {
	v := &View{Overview: o, Kind: request.Kind, PageCount: 1, from: o.Now, until: o.Now + upcomingLength}
	for _, index := range o.Select(request.Query) {
		v.rows = append(v.rows, &o.Rows[index])
	}
	switch v.Kind {
	case Table:
		v.Title = message.New("overview.title.table", "count", len(v.rows))
	case Dependencies:
		v.content = newNetwork(yield, v)
	case Day, Week, Month, Year:
		if err := v.setPeriod(request.Date); err != nil {
			return nil, err.WithField("date")
		}
		if v.Kind == Day || v.Kind == Week {
			v.content = newLoad(yield, v, request.Query.Sort == "")
		} else {
			v.content = newCalendar(yield, v)
		}
	default:
		kinds := []string{"table", "day", "week", "month", "year", "dependencies"}
		return nil, scenario.NewInvalidChoiceError(string(v.Kind), kinds).WithField("view")
	}
	return v, nil
}

// BuildDAGCalendar returns a view of the DAG dagID of s, which must exist. Unlike BuildView, it applies the DAG's
// deployment at s.From and its events.
func BuildDAGCalendar(
	yield job.YieldFunc, s *scenario.Scenario, dagID string, options Options, request Request,
) (*View, *message.FieldError) {
	single := scheduler.CopyWithoutTasks(s, dagID)
	described := *single
	described.DAGs = []scenario.DAG{*s.FindDAG(dagID)}
	o := New(yield, &described, options)
	if row := &o.Rows[0]; row.Status != Continuous && row.Status != AssetTriggered && !row.DAG.HasUnknownSchedule() {
		row.class = &scheduleClass{scenario: single}
	}
	return o.BuildView(yield, request)
}

// setPeriod sets the title and the bounds of the period that contains date.
func (v *View) setPeriod(date string) (err *message.FieldError) {
	instant := v.Now
	if date != "" {
		instant, err = input.ParseInstant(date, v.Zone, v.Now)
	}
	if err != nil {
		return err
	}
	currentYear := v.Zone.ToTime(v.Now).Year()
	minYear, maxYear := max(currentYear-maxYearDistance, 2), min(currentYear+maxYearDistance, 9998)
	formatInRange := func(day tz.Wall) string {
		if year := day.ToTime().Year(); year < minYear || year > maxYear {
			return ""
		}
		return formatDate(day)
	}
	day := v.Zone.ToWall(instant).TruncateToDay()
	if formatInRange(day) == "" {
		return message.NewFieldError("overview.date_range", "min", strconv.Itoa(minYear), "max", strconv.Itoa(maxYear))
	}
	t, months, days := day.ToTime(), 0, 0
	switch v.Kind {
	case Day:
		days = 1
	case Week:
		t, days = t.AddDate(0, 0, -getWeekdayIndex(t)), 7
	case Month:
		t, months = t.AddDate(0, 0, 1-t.Day()), 1
	default:
		t, months = t.AddDate(0, 0, 1-t.YearDay()), 12
	}
	first, next := tz.WallOf(t), tz.WallOf(t.AddDate(0, months, days))
	v.firstDay, v.from, v.until = first, trial.GetDayStart(first, v.Zone), trial.GetDayStart(next, v.Zone)
	v.Date, v.Next = formatDate(first), formatInRange(next)
	v.Previous = formatInRange(tz.WallOf(t.AddDate(0, -months, -days)))
	v.Title = message.New("overview.title."+string(v.Kind), "day", message.FormatDay(t, true),
		"month", formatMonth(t), "year", strconv.Itoa(t.Year()), "zone", v.Zone.FormatCity())
	return nil
}

// getWeekdayIndex returns 0 for Monday to 6 for Sunday.
func getWeekdayIndex(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

func formatMonth(t time.Time) message.Message {
	return message.New("words.month." + strconv.Itoa(int(t.Month())))
}

// DescribeContext returns the assumptions that apply to every view.
func (o *Overview) DescribeContext() message.Message {
	return message.New("overview.context", "version", o.scenario.Airflow.Name, "now", svg.FormatInstant(o.Now, o.Zone))
}

func (v *View) addNote(id string, namesAndValues ...any) {
	v.Notes = append(v.Notes, message.New(id, namesAndValues...))
}
