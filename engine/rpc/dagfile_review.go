package rpc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

type reviewRequest struct {
	importRequest
	// FileName is empty for pasted text.
	FileName string `json:"fileName"`
	// DAGIndex is a DAG's index, or -1 for all. The default is all if one DAG depends on another, else the first.
	DAGIndex *int `json:"chosen"`
	// Answers maps the id of an unknown setting to the user's input.
	Answers map[string]string `json:"answers"`
	// Current is the form before the import. Its `zones` are kept, and its `from` if it was imported too.
	Current []link.Pair `json:"current"`
	Now     int64       `json:"now"`
}

func (request reviewRequest) getAnswer(setting *reviewedSetting) string {
	return strings.TrimSpace(request.Answers[setting.ID])
}

type reviewResponse struct {
	Airflow       string        `json:"airflow"`
	Releases      []string      `json:"versions"`
	Suggested     string        `json:"suggested"`
	SuggestedLine int           `json:"suggestedAt"`
	IDs           []string      `json:"ids"`
	DAGs          []reviewedDAG `json:"dags"`
	// DAGIndex is that of the request, or its default.
	DAGIndex int `json:"chosen"`
	// Pools has an unknown setting for the size of each named pool.
	Pools []*reviewedSetting `json:"pools" ts:"nonnull"`
	// Notes are grouped by message id.
	Notes [][]reviewedNote `json:"notes"`
	// Pairs are the new form keys. Errors are their validation errors, except those of Answers.
	Pairs  []link.Pair      `json:"pairs" ts:"nullable"`
	Errors []LocalizedError `json:"problems"`
}

type reviewedDAG struct {
	ID            string             `json:"id"`
	Settings      []*reviewedSetting `json:"settings" ts:"nonnull"`
	TaskCount     int                `json:"tasks"`
	TemplateCount int                `json:"templates"`
	Graph         []string           `json:"graph"`
	Partial       bool               `json:"partial"`
}

type reviewedSetting struct {
	ID       string            `json:"id"`
	Key      string            `json:"key"`
	State    dagimport.State   `json:"state"`
	Text     string            `json:"text"`
	Line     int               `json:"line"`
	Source   string            `json:"source"`
	Reason   *LocalizedMessage `json:"why,omitempty"`
	Tasks    []string          `json:"tasks,omitempty"`
	Required bool              `json:"required"`
	Error    *LocalizedError   `json:"problem,omitempty"`
}

type reviewedNote struct {
	LocalizedMessage
	Level dagimport.Level `json:"level"`
	Line  int             `json:"line"`
}

// reviewDagFile describes a file, and returns the form's pairs for the chosen DAGs and the user's answers.
func (e *Server) reviewDagFile(request reviewRequest) (reviewResponse, error) {
	file, release, fieldError := dagimport.ImportFile(dagimport.Request(request.importRequest))
	if fieldError != nil {
		return reviewResponse{}, fieldError
	}
	response := reviewResponse{
		Airflow: release.Name, Releases: scenario.ListReleaseNames(), SuggestedLine: file.SuggestedLine,
		IDs: []string{}, DAGs: []reviewedDAG{}, Errors: []LocalizedError{},
	}
	if file.SuggestedRelease != nil {
		response.Suggested = file.SuggestedRelease.Name
	}
	form := &importForm{
		request: request, questions: map[string]*reviewedSetting{},
		scenario: &scenario.Scenario{Airflow: release, Templates: file.ScenarioTemplates},
	}
	notes, dependentID := file.Notes, findDependentDAG(file.DAGs)
	if request.DAGIndex != nil {
		response.DAGIndex = min(*request.DAGIndex, max(len(file.DAGs)-1, 0))
	} else if dependentID != "" && len(file.DAGs) <= link.MaxDAGs {
		response.DAGIndex = -1
	}
	for i, dag := range file.DAGs {
		response.IDs = append(response.IDs, dag.ID)
		if response.DAGIndex >= 0 && i != response.DAGIndex {
			continue
		}
		if len(response.DAGs) == link.MaxDAGs {
			return reviewResponse{}, message.NewFieldError(
				"scenario.too_many", "key", "dags", "limit", link.MaxDAGs,
			)
		}
		formDAG := prepareFormDAG(dag, len(response.DAGs)+1)
		reviewed := e.reviewDAG(dag, i, formDAG.Tasks)
		form.addDAG(formDAG, reviewed.Settings)
		response.DAGs, notes = append(response.DAGs, reviewed), append(notes, dag.Notes...)
	}
	response.Notes = e.groupNotes(notes)
	response.Pools = e.reviewPools(form)
	if len(response.DAGs) == 0 {
		return response, nil
	}
	pairs, fieldErrors := form.buildPairs()
	response.Pairs = pairs
	if response.DAGIndex < 0 && dependentID != "" {
		response.Pairs = append(response.Pairs, link.Pair{Key: "dag", Value: dependentID})
	}
	for _, fieldError := range fieldErrors {
		if setting := form.questions[fieldError.Field]; setting == nil {
			response.Errors = append(response.Errors, e.localizeError(fieldError))
		} else if request.getAnswer(setting) != "" {
			setting.Error = new(e.localizeError(fieldError))
		}
	}
	return response, nil
}

// findDependentDAG returns the id of the first DAG that senses or triggers another of dags, or "".
func findDependentDAG(dags []*dagimport.DAG) string {
	ids := map[string]bool{}
	for _, dag := range dags {
		ids[dag.ID] = dag.ID != ""
	}
	for _, dag := range dags {
		for _, task := range dag.Tasks {
			if id := task.GetLinkedDagID(); ids[id] && id != dag.ID {
				return dag.ID
			}
		}
	}
	return ""
}

func (e *Server) reviewDAG(dag *dagimport.DAG, index int, tasks []scenario.Task) reviewedDAG {
	reviewed := reviewedDAG{
		ID: dag.ID, TaskCount: len(tasks), Graph: append([]string{}, input.FormatGraph(tasks)...), Partial: dag.Partial,
	}
	for _, task := range tasks {
		reviewed.TemplateCount += len(task.Templates)
	}
	for _, s := range dag.Settings {
		setting := &reviewedSetting{
			ID:  strings.Join([]string{strconv.Itoa(index), dag.ID, s.Key, s.Source}, " "),
			Key: s.Key, State: s.State, Text: s.Text, Line: s.Line, Source: s.Source, Tasks: s.Tasks,
		}
		if s.State == dagimport.StateUnknown {
			setting.Reason = new(e.localizeMessage(s.Reason))
			setting.Required = s.Tasks == nil && slices.Contains(scheduleKeys, s.Key) && dag.HasUnknownSchedule()
		}
		reviewed.Settings = append(reviewed.Settings, setting)
	}
	return reviewed
}

// reviewPools adds each pool that a task names to the form's scenario, unlimited unless the user gave its size.
func (e *Server) reviewPools(form *importForm) []*reviewedSetting {
	settings, sizes := []*reviewedSetting{}, map[string]int{}
	for _, name := range form.listPoolNames() {
		setting := &reviewedSetting{ID: "pool " + name, Key: name, State: dagimport.StateUnknown}
		settings, sizes[name] = append(settings, setting), scenario.UnlimitedSlots
		text := form.request.getAnswer(setting)
		if text == "" || strings.EqualFold(text, "unlimited") {
			continue
		}
		size, fieldError := input.ParseInteger(text)
		if fieldError == nil && (size < scenario.UnlimitedSlots || size > scenario.MaxNumber) {
			fieldError = message.NewFieldError(
				"scenario.out_of_range", "min", scenario.UnlimitedSlots, "max", scenario.MaxNumber,
			)
		}
		if fieldError != nil {
			setting.Error = new(e.localizeError(fieldError))
		} else {
			sizes[name] = size
		}
	}
	form.scenario.Pools = sizes
	return settings
}

// groupNotes groups notes by level and message id, in the order of each group's first line.
func (e *Server) groupNotes(notes []dagimport.Note) [][]reviewedNote {
	groups, indices := [][]reviewedNote{}, map[string]int{}
	slices.SortStableFunc(notes, func(a, b dagimport.Note) int { return cmp.Compare(a.Line, b.Line) })
	for _, note := range notes {
		key := string(note.Level) + note.Message.ID
		if _, found := indices[key]; !found {
			indices[key], groups = len(groups), append(groups, nil)
		}
		groups[indices[key]] = append(
			groups[indices[key]],
			reviewedNote{e.localizeMessage(note.Message), note.Level, note.Line},
		)
	}
	return groups
}

// prepareFormDAG returns dag with a default id if it has none, and with its tasks in topological order.
func prepareFormDAG(dag *dagimport.DAG, number int) scenario.DAG {
	d := dag.DAG
	d.ID = cmp.Or(d.ID, scenario.DefaultDAGID(number))
	if order, fieldError := scenario.SortTopologically(d.Tasks); fieldError == nil {
		d.Tasks = make([]scenario.Task, len(order))
		for i, taskIndex := range order {
			d.Tasks[i] = dag.Tasks[taskIndex]
		}
	}
	return d
}
