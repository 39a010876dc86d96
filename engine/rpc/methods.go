package rpc

import (
	"maps"
	"reflect"
)

// NewEmbedServer returns a server with only the methods that an embed calls. The linker drops the other handlers, and
// the packages that only they use, from a binary that does not call NewServer.
func NewEmbedServer() *Server {
	return &Server{methods: map[string]method{
		"open":            newMethod((*Server).openSession),
		"continueOpen":    newMethod((*Server).continueOpen),
		"step":            newMethod((*Server).stepSession),
		"firstVisit":      newMethod((*Server).getInitialPairs),
		"splitLink":       newMethod((*Server).splitLink),
		"joinLink":        newMethod((*Server).joinLink),
		"searchZones":     newMethod((*Server).searchZones),
		"openProjectLink": newMethod((*Server).openProjectLink),
		"projectSummary":  newMethod((*Server).summarizeProject),
		"projectView":     newMethod((*Server).getProjectView),
		"overview":        newSessionMethod((*Server).getOverview),
		"rows":            newSessionMethod((*Server).listRows),
		"findRun":         newSessionMethod((*Server).findRun),
		"runDetails":      newSessionMethod((*Server).getRunDetails),
		"rowOfRun":        newSessionMethod((*Server).findRowOfRun),
		"renderings":      newSessionMethod((*Server).listRenderings),
	}}
}

// NewServer returns a server with every method.
func NewServer() *Server {
	server := NewEmbedServer()
	server.analysisJobs = map[string]*analysisJob{}
	maps.Copy(server.methods, map[string]method{
		"listRedacted":       newMethod((*Server).listRedacted),
		"contrast":           newSessionMethod((*Server).stepReleaseDiff),
		"nextEventTime":      newSessionMethod((*Server).suggestEventTime),
		"taskRenderings":     newSessionMethod((*Server).listTaskRenderings),
		"taskRendering":      newSessionMethod((*Server).getTaskRendering),
		"taskSources":        newSessionMethod((*Server).listTaskSources),
		"simulate":           newMethod((*Server).simulate),
		"nextResultPage":     newMethod((*Server).readResultPage),
		"advise":             newMethod((*Server).advise),
		"findings":           newSessionMethod((*Server).stepFindings),
		"fixFinding":         newSessionMethod((*Server).applyFindingFix),
		"whyNoRun":           newSessionMethod((*Server).explainMissingRun),
		"backward":           newSessionMethod((*Server).stepSolver),
		"compare":            newSessionMethod((*Server).stepComparison),
		"compareRows":        newSessionMethod((*Server).listComparisonRows),
		"complete":           newSessionMethod((*Server).completeTemplate),
		"importDags":         newMethod((*Server).importDags),
		"importProject":      newMethod((*Server).importProject),
		"reviewDagFile":      newMethod((*Server).reviewDagFile),
		"writeDagFile":       newSessionMethod((*Server).writeDagFile),
		"export":             newSessionMethod((*Server).exportSession),
		"exportLink":         newMethod((*Server).exportLink),
		"readScenarioFile":   newMethod((*Server).readScenarioFile),
		"linkScenario":       newMethod((*Server).linkScenario),
		"inputLimits":        newMethod((*Server).getInputLimits),
		"isSkippedDirectory": newMethod((*Server).checkDirectory),
		"selectProjectFiles": newMethod((*Server).selectProjectFiles),
		"openProjectFiles":   newMethod((*Server).openProjectFiles),
		"projectFindings":    newMethod((*Server).countProjectFindings),
		"projectReport":      newMethod((*Server).getProjectReport),
		"projectLink":        newMethod((*Server).getProjectLink),
		"projectDag":         newMethod((*Server).getProjectDAG),
		"exportProject":      newMethod((*Server).exportProject),
		"lookUpRun":          newSessionMethod((*Server).lookUpRun),
		"taskPosition":       newTaskMethod((*taskViewContext).getPosition),
		"indexTasks":         newTaskMethod((*taskViewContext).indexTasks),
		"taskLegend":         newTaskMethod((*taskViewContext).listLegendStates),
		"taskGrid":           newTaskMethod((*taskViewContext).drawGrid),
		"taskGantt":          newTaskMethod((*taskViewContext).drawGantt),
		"taskGraph":          newTaskMethod((*taskViewContext).drawGraph),
		"taskMove":           newTaskMethod((*taskViewContext).moveSelection),
		"taskDetails":        newTaskMethod((*taskViewContext).getDetails),
		"taskStuck":          newTaskMethod((*taskViewContext).explainBlockedDAG),
		"taskWaysOut":        newTaskMethod((*taskViewContext).stepRemedySearch),
		"taskForm":           newSessionMethod((*Server).getTaskForm),
		"eventValues":        newSessionMethod((*Server).getEventDefaults),
		"inputNotes":         newSessionMethod((*Server).listInputNotes),
		"applyRename":        newMethod((*Server).applyRename),
		"taskPools":          newTaskMethod((*taskViewContext).listPools),
		"resizePool":         newSessionMethod((*Server).resizePool),
		"backfillSpan":       newTaskMethod((*taskViewContext).buildBackfillChanges),
	})
	return server
}

// method is an entry of the method table.
type method struct {
	handle          func(e *Server, request []byte) (any, error)
	requiresSession bool
	// request and response are nil pointers. reflect.TypeFor would add two functions for each type to the startup.
	request, response any
}

// Signature contains the request and response types of a method.
type Signature struct{ Request, Response reflect.Type }

// ListSignatures maps the name of each method of e to its types. Only protocolgen calls it.
func (e *Server) ListSignatures() map[string]Signature {
	signatures := map[string]Signature{}
	for name, method := range e.methods {
		signatures[name] = Signature{reflect.TypeOf(method.request).Elem(), reflect.TypeOf(method.response).Elem()}
	}
	return signatures
}

// newMethod adapts a typed handler. It is instantiated once per method, so it contains as little code as possible.
func newMethod[Request, Response any](handler func(*Server, Request) (Response, error)) method {
	handle := func(e *Server, text []byte) (any, error) {
		var request Request
		if err := decodeRequest(text, &request); err != nil {
			return nil, err
		}
		return handler(e, request)
	}
	return method{handle: handle, request: (*Request)(nil), response: (*Response)(nil)}
}

// newSessionMethod is newMethod for a handler that reads Server.currentSession.
func newSessionMethod[Request, Response any](handler func(*Server, Request) (Response, error)) method {
	m := newMethod(handler)
	m.requiresSession = true
	return m
}

// newTaskMethod is newSessionMethod for a handler whose Request embeds taskRequest.
func newTaskMethod[Request interface{ getTaskRequest() taskRequest }, Response any](
	handler func(*taskViewContext, Request) (Response, error),
) method {
	return newSessionMethod(func(e *Server, request Request) (Response, error) {
		return handler(e.newTaskViewContext(request.getTaskRequest()), request)
	})
}
