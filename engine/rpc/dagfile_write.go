package rpc

import "github.com/dagtime/dagtime/engine/internal/dagwrite"

type dagFileResponse struct {
	Text      string             `json:"text"`
	FileName  string             `json:"name"`
	Airflow   string             `json:"airflow"`
	Omissions []LocalizedMessage `json:"leftOut"`
}

// writeDagFile returns Python source for the current scenario.
func (e *Server) writeDagFile(dagRequest) (dagFileResponse, error) {
	s := e.currentSession.Simulation.Scenario
	text, omissions := dagwrite.Write(s)
	return dagFileResponse{
		Text:      text,
		FileName:  s.DAGs[0].ID + ".py",
		Airflow:   s.Airflow.Name,
		Omissions: e.localizeMessages(omissions),
	}, nil
}
