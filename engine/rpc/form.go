package rpc

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/formedit"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxZoneMatches is the maximum number of results of searchZones.
const maxZoneMatches = 8

// textRequest contains user input and Now, in seconds since the Unix epoch.
type textRequest struct {
	Text string `json:"text"`
	Now  int64  `json:"now"`
}

// initialPairsRequest contains the visitor's time zone in Text, and the release that was last chosen, if any.
type initialPairsRequest struct {
	textRequest
	Airflow string `json:"airflow"`
}

// getInitialPairs returns the form keys of a daily DAG that started three days ago.
func (*Server) getInitialPairs(request initialPairsRequest) ([]link.Pair, error) {
	release := cmp.Or(scenario.FindRelease(request.Airflow), scenario.InitialRelease)
	displayZone, extraZones := tz.UTC, ""
	if found := tz.Load(request.Text); found != nil && found.FormatCity() != "UTC" {
		displayZone, extraZones = found, "UTC"
	}
	start := displayZone.ToWall(tz.Instant(request.Now)*tz.Second) - 3*tz.Day
	return []link.Pair{
		{Key: "airflow", Value: release.Name}, {Key: "schedule", Value: "0 5 * * *"},
		{Key: "start_date", Value: start.ToTime().Format(time.DateOnly)},
		{Key: "timezone", Value: displayZone.Name()}, {Key: "zones", Value: extraZones},
	}, nil
}

type splitLinkResponse struct {
	Pairs []link.Pair     `json:"pairs"`
	Error *LocalizedError `json:"error,omitzero"`
}

// splitLink returns the pairs of the URL in request.Text. For a malformed URL it returns an error and the readable
// pairs.
func (e *Server) splitLink(request textRequest) (splitLinkResponse, error) {
	pairs, fieldError := link.Split(request.Text)
	response := splitLinkResponse{Pairs: append([]link.Pair{}, pairs...)}
	if fieldError != nil {
		response.Error = new(e.localizeError(fieldError))
	}
	return response, nil
}

type joinLinkResponse struct {
	Fragment   string `json:"fragment"`
	IsRedacted bool   `json:"isRedacted"`
}

// joinLink returns the fragment of the redacted pairs, and whether the redaction removed anything.
func (*Server) joinLink(request pairsRequest) (joinLinkResponse, error) {
	redacted := export.RedactPairs(request.Pairs)
	fragment, fieldError := link.Join(link.RemoveAnsweredKeys(redacted))
	if fieldError != nil {
		return joinLinkResponse{}, fieldError
	}
	return joinLinkResponse{Fragment: fragment, IsRedacted: !slices.Equal(redacted, request.Pairs)}, nil
}

func (*Server) searchZones(request textRequest) ([]tz.Match, error) {
	return append([]tz.Match{}, tz.Search(request.Text, tz.Instant(request.Now)*tz.Second, maxZoneMatches)...), nil
}

func listDefaults(parsed *link.ParseResult) map[string]string {
	s := parsed.Scenario
	pythonBools := map[bool]string{true: "True", false: "False"}
	values := map[string]string{
		"airflow": s.Airflow.Name, "default_timezone": "UTC", "parallelism": strconv.Itoa(scenario.DefaultParallelism),
		"from": table.FormatTimestamp(s.From, parsed.Zone), "until": table.FormatTimestamp(s.Until, parsed.Zone),
		"create_cron_data_intervals": pythonBools[s.Airflow.DataIntervalsByDefault],
	}
	for i := range s.DAGs {
		dag := &s.DAGs[i]
		for member, value := range map[string]string{
			"dag_id":           dag.ID,
			"timezone":         cmp.Or(dag.Timezone, s.GetDefaultZone()).Name(),
			"catchup":          pythonBools[s.Airflow.CatchupByDefault],
			"max_active_runs":  strconv.Itoa(scenario.DefaultMaxActiveRuns),
			"max_active_tasks": strconv.Itoa(scenario.DefaultMaxActiveTasks),
		} {
			values[session.GetFormKey(parsed, "dags", i, member)] = value
		}
	}
	return values
}

type eventTimeResponse struct {
	At string `json:"at"`
}

// suggestEventTime returns a default time for a new event: noon two days after the last event or, if that is after
// `until`, a third of the remaining time.
func (e *Server) suggestEventTime(dagRequest) (eventTimeResponse, error) {
	s, zone := e.currentSession.Simulation.Scenario, e.currentSession.ParseResult.Zone
	last := s.From
	for _, event := range s.Events {
		last = max(last, event.At)
	}
	instant := zone.ToInstant(zone.ToWall(last).TruncateToDay() + 2*tz.Day + 12*tz.Hour)
	if instant >= s.Until {
		instant = tz.Floor(last+max(s.Until-last, 0)/3, tz.Minute) + tz.Minute
	}
	return eventTimeResponse{At: table.FormatTimestamp(instant, zone)}, nil
}

// renameRequest sets Key, a DAG's `tasks` or `dag_id`, to Text. Pairs are the form before the user began to type.
type renameRequest struct {
	Pairs []link.Pair `json:"pairs"`
	Key   string      `json:"key"`
	Text  string      `json:"text"`
}

func (*Server) applyRename(request renameRequest) (pairsResponse, error) {
	return pairsResponse{formedit.ApplyRename(request.Pairs, request.Key, request.Text)}, nil
}

func (*Server) listRedacted(request pairsRequest) (pairsResponse, error) {
	return pairsResponse{export.ListRedactedPairs(request.Pairs)}, nil
}
