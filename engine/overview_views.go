package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/overview"
)

// ICalendar is the format of Overview.Export for run times.
const ICalendar Format = "ical"

// ViewKind selects a view of an Overview.
type ViewKind = overview.Kind

// The values of ViewKind.
const (
	TableView        = overview.Table
	DayView          = overview.Day
	WeekView         = overview.Week
	MonthView        = overview.Month
	YearView         = overview.Year
	DependenciesView = overview.Dependencies
)

// OverviewRequest selects a view by Kind, its DAGs by Query, and its period by a Date in it, such as "2027-01-10". The
// default date is today. The calendar of a single DAG also has its times and ds.
type OverviewRequest = overview.Request

// RunCount is the number of scheduled runs that are due in [From, Until), and of the DAGs that they belong to.
type RunCount struct {
	From, Until time.Time
	Runs, DAGs  int
	// Skipped is the number of a day's intervals that get no run. It is 0 for an hour.
	Skipped int
}

// CountRuns returns the hours of a DayView or WeekView, or the days of a MonthView or YearView, in the display zone.
// notes summarize them, and state which DAGs are not counted.
func (o *Overview) CountRuns(
	ctx context.Context, request OverviewRequest,
) (counts []RunCount, notes []Text, err error) {
	err = o.withView(ctx, request, func(_ job.YieldFunc, view *overview.View) error {
		for _, b := range view.Buckets {
			from, until := view.Zone.ToTime(b.From), view.Zone.ToTime(b.Until)
			counts = append(counts, RunCount{from, until, b.RunCount, b.DAGCount, b.SkippedCount})
		}
		for _, note := range view.Notes {
			notes = append(notes, o.engine.localizeText(note))
		}
		return nil
	})
	return counts, notes, err
}

// Export returns a view as SVG, Markdown, CSV or ICalendar. It uses Theme, Width and Rows of options. The ICalendar of
// a view without a period has the runs of the next 30 days.
func (o *Overview) Export(
	ctx context.Context, request OverviewRequest, format Format, options ExportOptions,
) (document Document, err error) {
	err = o.withView(ctx, request, func(yield job.YieldFunc, view *overview.View) error {
		exported, err := export.ExportView(yield, view, options.toViewOptions(format))
		document = o.engine.convertDocument(exported)
		return err
	})
	return document, err
}

// withView calls use with the view of request, and returns the first error, localized.
func (o *Overview) withView(
	ctx context.Context, request OverviewRequest, use func(job.YieldFunc, *overview.View) error,
) error {
	var err error
	cancellation := job.Run(ctx, func(yield job.YieldFunc) {
		view, fieldError := o.state.BuildView(yield, request)
		err = fieldError.ToError()
		if err == nil {
			err = use(yield, view)
		}
	})
	return o.engine.localizeError(cmp.Or(cancellation, err))
}

func (o ExportOptions) toViewOptions(format Format) export.ViewOptions {
	return export.ViewOptions{Format: string(format), Theme: o.Theme, Width: o.Width, Rows: o.Rows}
}
