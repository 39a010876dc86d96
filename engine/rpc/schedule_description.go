package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/scenario"
)

// scheduleDescription is the hint below a schedule field.
type scheduleDescription struct {
	Text string `json:"words,omitempty"`
	// Timetable is the Airflow class name, and DataInterval describes the data interval that it assigns to a run.
	Timetable    string `json:"timetable,omitempty"`
	DataInterval string `json:"covers,omitempty"`
}

func (e *Server) describeSchedules(parsed *link.ParseResult) map[string]scheduleDescription {
	s, descriptions := parsed.Scenario, map[string]scheduleDescription{}
	for i := range s.DAGs {
		descriptions[session.GetFormKey(parsed, "dags", i, "schedule")] = e.describeSchedule(
			s.ResolveTimetable(&s.DAGs[i]),
		)
	}
	for i, event := range s.Events {
		if event.EditedDAG != nil {
			descriptions[session.GetFormKey(parsed, "events", i, "set.schedule")] = e.describeSchedule(
				s.ResolveTimetable(event.EditedDAG),
			)
		}
	}
	return descriptions
}

func (e *Server) describeSchedule(schedule scenario.Schedule) (description scheduleDescription) {
	if schedule.Kind.Arguments() != nil {
		dataInterval := message.New("words.covers_nothing")
		if schedule.Kind == scenario.CronDataIntervalTimetable || schedule.Kind == scenario.DeltaDataIntervalTimetable {
			dataInterval = message.New("words.covers_period")
		} else if schedule.Kind == scenario.CronPartitionTimetable {
			dataInterval = message.New("headline.partitioned")
		} else if length := explain.DescribeDuration(schedule.Interval); !length.IsZero() {
			dataInterval = message.New("words.covers_interval", "length", length)
		} else if !schedule.Interval.IsFixed() {
			dataInterval = message.New("words.covers_relative")
		}
		if schedule.AssetMode != "" {
			dataInterval = message.New("assets.with_timetable", "timetable", dataInterval,
				"assets", explain.DescribeAssetCondition(schedule))
		}
		description.Timetable, description.DataInterval = string(schedule.Kind), e.catalogue.FormatText(dataInterval)
	}
	summary := explain.DescribeSchedule(schedule)
	if !summary.IsZero() && schedule.Timezone != nil {
		summary = message.New("words.in_zone", "text", summary, "zone", schedule.Timezone.FormatCity())
	}
	description.Text = e.catalogue.FormatText(summary)
	return description
}
