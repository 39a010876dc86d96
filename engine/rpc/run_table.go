package rpc

import (
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxRows bounds one window of the run table.
const maxRows = 200

// bytesPerRow is the estimated length of an encoded row without cells.
const bytesPerRow = 400

type rowsRequest struct {
	dagRequest
	quickRequest
	First int `json:"first"`
	Count int `json:"count"`
}

// tableRow is the schema of a row that listRows encodes.
type tableRow struct {
	RunIndex      int         `json:"run"`
	Description   string      `json:"why"`
	Weekday       string      `json:"weekday"`
	Reason        string      `json:"reason"`
	State         string      `json:"state"`
	StartTime     string      `json:"starts"`
	IntervalStart string      `json:"intervalStart"`
	IntervalEnd   string      `json:"intervalEnd"`
	DS            string      `json:"ds"`
	FirstStart    string      `json:"firstStart"`
	IsPast        bool        `json:"past"`
	Cells         []rendering `json:"cells"`
}

// listRows returns a range of the run table. It appends JSON directly, because the page calls it on every edit and
// scroll.
func (e *Server) listRows(request rowsRequest) (encodedJSON[[]tableRow], error) {
	history := e.currentSession.FindHistory(request.DAG)
	runs, budget := e.currentSession.GetTable(history), e.newRenderBudget(request.quickRequest, maxWindowSteps)
	first := max(request.First, 0)
	end := min(first+min(request.Count, maxRows), runs.Len())
	localized := map[string][]byte{}
	encodeMessage := func(m message.Message) []byte {
		if localized[m.ID] == nil || len(m.Args) > 0 {
			localized[m.ID] = scenario.AppendJSON(nil, e.catalogue.FormatText(m))
		}
		return localized[m.ID]
	}
	columns, _ := e.listTableColumns(history)
	text := append(make([]byte, 0, 1+max(end-first, 0)*bytesPerRow), '[')
	for index := first; index < end; index++ {
		row := runs.At(index)
		text = strconv.AppendInt(append(export.AppendComma(text), `{"run":`...), int64(row.RunIndex), 10)
		text = append(append(text, `,"why":`...), encodeMessage(row.Description)...)
		text = append(append(text, `,"weekday":`...), encodeMessage(row.Weekday)...)
		for _, member := range [...][2]string{
			{`,"reason":"`, string(row.Reason)}, {`,"state":"`, string(row.State)}, {`,"starts":"`, row.StartTime},
			{`,"intervalStart":"`, row.IntervalStart}, {`,"intervalEnd":"`, row.IntervalEnd}, {`,"ds":"`, row.DS},
			{`,"firstStart":"`, row.FirstStart},
		} {
			text = append(append(append(text, member[0]...), member[1]...), '"')
		}
		text = strconv.AppendBool(append(text, `,"past":`...), row.IsPast)
		cells := []byte("[]")
		if row.RunIndex >= 0 && len(columns) > 0 {
			cells = export.EncodeJSON(e.renderCells(history, row.RunIndex, columns, budget))
		}
		text = append(append(append(text, `,"cells":`...), cells...), '}')
	}
	return encodedJSON[[]tableRow]{text: append(text, ']')}, nil
}

type findRunResponse struct {
	RunIndex int `json:"run"`
}

// findRun parses request.Text as a 1-based run number or a date. For a date it returns the first run due at or after
// it, or else the last run.
func (e *Server) findRun(request dagTextRequest) (findRunResponse, error) {
	history := e.currentSession.FindHistory(request.DAG)
	value, fieldError := input.ParseInteger(request.Text)
	index := value - 1
	if fieldError != nil || value > history.Runs.Len() && len(request.Text) >= len("20230801") {
		instant, fieldError := input.ParseInstant(
			request.Text,
			e.currentSession.GetTable(history).Zone,
			e.currentSession.Simulation.Scenario.From,
		)
		if fieldError != nil {
			return findRunResponse{}, fieldError
		}
		index = history.Runs.Search(instant)
	}
	return findRunResponse{RunIndex: min(max(index, 0), history.Runs.Len()-1)}, nil
}

type rowOfRunResponse struct {
	RowIndex int `json:"row"`
}

func (e *Server) findRowOfRun(request runRequest) (rowOfRunResponse, error) {
	history := e.currentSession.FindHistory(request.DAG)
	if !hasRun(history, request.RunIndex) {
		return rowOfRunResponse{}, message.NewFieldError("page.no_such_run")
	}
	return rowOfRunResponse{
		RowIndex: e.currentSession.GetTable(history).FindRowIndex(request.RunIndex),
	}, nil
}

type runTimes struct {
	Zone          string `json:"zone"`
	StartTime     string `json:"starts"`
	LogicalDate   string `json:"logicalDate"`
	IntervalStart string `json:"intervalStart"`
	IntervalEnd   string `json:"intervalEnd"`
}

type runDetailsResponse struct {
	ID        string             `json:"id"`
	Times     []runTimes         `json:"times"`
	Variables []templateVariable `json:"macros"`
}

// getRunDetails returns a run's timestamps in each displayed time zone, and its template variables.
func (e *Server) getRunDetails(request runRequest) (runDetailsResponse, error) {
	history := e.currentSession.FindHistory(request.DAG)
	if !hasRun(history, request.RunIndex) {
		return runDetailsResponse{}, message.NewFieldError("page.no_such_run")
	}
	run, runs := history.Runs.At(request.RunIndex), e.currentSession.GetTable(history)
	var times []runTimes
	for _, zone := range svg.ListDisplayZones([]*tz.Zone{runs.Zone}, e.currentSession.ParseResult.Zones) {
		times = append(times, runTimes{
			Zone:          zone.FormatCity(),
			StartTime:     table.FormatTimestamp(run.StartedAt, zone),
			LogicalDate:   table.FormatTimestamp(run.LogicalDate, zone),
			IntervalStart: table.FormatTimestamp(run.Interval.Start, zone),
			IntervalEnd:   table.FormatTimestamp(run.Interval.End, zone),
		})
	}
	id, _ := run.ID()
	return runDetailsResponse{ID: id, Times: times, Variables: e.listMacros(history, &run)}, nil
}
