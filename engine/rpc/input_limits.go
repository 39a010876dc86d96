package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/project"
	"github.com/dagtime/dagtime/engine/scenario"
)

// inputLimits lets the page stop reading an input as soon as it has enough for the engine to reject.
type inputLimits struct {
	MaxDAGFileBytes  int `json:"maxDagFileBytes"`
	MaxScenarioBytes int `json:"maxScenarioBytes"`
	MaxProjectFiles  int `json:"maxProjectFiles"`
}

func (*Server) getInputLimits(struct{}) (inputLimits, error) {
	return inputLimits{dagimport.MaxBytes, scenario.MaxJSONBytes, project.MaxFiles}, nil
}
