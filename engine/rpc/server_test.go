package rpc

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
)

var englishCatalogue = catalogues.Load("en")

func newTestServer() *Server {
	server := NewServer()
	server.catalogue = englishCatalogue
	return server
}

// loadSession opens request on server and simulates it to its end.
func loadSession(t testing.TB, server *Server, request openRequest) {
	t.Helper()
	opened, _ := server.openSession(request)
	_, err := server.stepSession(stepRequest{Budget: 1 << 30})
	if err != nil || len(opened.Errors) > 0 {
		t.Fatalf("%v: %v %v", request.Pairs, opened.Errors, err)
	}
}

func TestInvalidRequestsReturnErrorResponse(t *testing.T) {
	for _, row := range []struct {
		server                      *Server
		method, request, expectedID string
	}{
		{NewServer(), "noSuchMethod", "{}", "engine.bad_request"},
		{NewServer(), "open", `{"pairs": 1}`, "engine.bad_request"},
		{NewServer(), "taskGrid", "{}", "page.nothing_shown"},
		{NewEmbedServer(), "importDags", "{}", "engine.bad_request"},
	} {
		var response ErrorResponse
		err := json.Unmarshal(row.server.Call(row.method, []byte(row.request)), &response)
		if err != nil || response.Error.ID != row.expectedID {
			t.Errorf("%s: got %+v (%v), expected %s", row.method, response, err, row.expectedID)
		}
	}
}

func TestEncodedRowsMatchSchema(t *testing.T) {
	encoded := openTasks(t, dailyDAG+"template={{ ts }}").server.Call("rows", []byte(`{"count": 2}`))
	var rows []tableRow
	err := json.Unmarshal(encoded, &rows)
	if err != nil || len(rows) != 2 || !bytes.Equal(export.EncodeJSON(rows), encoded) {
		t.Errorf("%s re-encodes as %s (%v)", encoded, export.EncodeJSON(rows), err)
	}
}
