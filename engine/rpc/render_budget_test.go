package rpc

import (
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
)

func TestQuickCallLeavesASlowTemplatePending(t *testing.T) {
	const loop = "{% for i in range(50000) %}{% endfor %}{{ ds }}"
	long := "{# " + strings.Repeat("comment ", 6000) + "#}{{ ds }}"
	for source, isSlow := range map[string]bool{"{{ ds }}": false, loop: true, long: true} {
		server := newTestServer()
		request := openRequest{Pairs: []link.Pair{
			{Key: "schedule", Value: "@daily"}, {Key: "start_date", Value: "2024-01-01"},
			{Key: "from", Value: "2024-01-01"}, {Key: "template", Value: "day " + source}, {Key: "tasks", Value: "a"},
			{Key: "task.a.templates", Value: `["` + source + `"]`},
		}}
		for _, method := range []string{"rows", "renderings", "taskRenderings"} {
			loadSession(t, server, request)
			response := string(server.Call(method, []byte(`{"count": 1, "quick": true}`)))
			whole := string(server.Call(method, []byte(`{"count": 1}`)))
			if strings.Contains(response, `"pending":true`) != isSlow || !isSlow && response != whole {
				t.Errorf("%s of %.50s: the quick response is %s", method, source, response)
			}
			if !strings.Contains(whole, `"text":"2024-01-01"`) || strings.Contains(whole, `"pending":true`) {
				t.Errorf("%s of %.50s: the whole response is %s", method, source, whole)
			}
		}
	}
}
