package rpc

import (
	"context"
	"iter"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The handlers in api_*.go serve the JavaScript API.

// publicImport represents the type Imported of web/engine.d.ts.
type publicImport struct{}

func (e *Server) newEngine() *engine.Engine { return engine.NewWithCatalogue(e.catalogue) }

// resultReader reads the pages of the last call of simulate.
type resultReader struct {
	next                  func() ([]byte, bool)
	stop, resumeCollector func()
	lastPage              []byte
}

// simulate returns the first page of the result. readResultPage returns the others.
func (e *Server) simulate(request scenarioJSON) (response encodedJSON[export.ResultPage], err error) {
	s, err := scenario.Decode(request)
	if err != nil {
		return response, err
	}
	e.closeResult()
	e.result = &resultReader{stop: func() {}, resumeCollector: suspendCollector(s)}
	sim := template.NewSimulation(s)
	err = sim.RunToEnd(context.Background(), export.MaxResultRuns)
	if err != nil {
		e.closeResult()
		return response, err
	}
	e.result.lastPage = export.EncodeLastResultPage(sim, e.catalogue)
	e.result.next, e.result.stop = iter.Pull(export.EncodeResultPages(sim, e.catalogue))
	return e.readResultPage(struct{}{})
}

func (e *Server) readResultPage(struct{}) (response encodedJSON[export.ResultPage], err error) {
	if e.result == nil {
		return response, newBadRequestError("nextResultPage")
	}
	if page, exists := e.result.next(); exists {
		response.text = page
		return response, nil
	}
	response.text = e.result.lastPage
	e.closeResult()
	return response, nil
}

func (e *Server) closeResult() {
	if result := e.result; result != nil {
		e.result = nil
		result.stop()
		result.resumeCollector()
	}
}
