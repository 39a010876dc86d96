package dagimport

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// externalCall is a call of imported code outside any DAG.
type externalCall struct {
	span syntax.Span
	// isLikelyFactory is set if the name or the arguments are typical of a DAG factory.
	isLikelyFactory bool
}

// recordExternalCall records a call of imported code that may build a DAG. path is empty for a method of an object.
func (r *interpreter) recordExternalCall(path string, c *call) {
	hasKeyword := func(names string) bool {
		for _, keyword := range c.keywords {
			if words.Contains(names, keyword.Name) {
				return true
			}
		}
		return false
	}
	arguments := c.listValues()
	if hasKeyword("task_id group_id") {
		if r.dag != nil {
			r.dag.markIncomplete(c.span)
		}
		return
	}
	if r.dag != nil || slices.ContainsFunc(arguments, func(v value) bool { return findOwningDAG(v) != nil }) {
		return
	}
	nameParts := strings.Split(strings.ToLower(getLastName(path)), "_")
	isBuilderName := words.Contains("create build make generate construct load", nameParts[0]) &&
		words.Contains("dag dags", nameParts[len(nameParts)-1])
	isLikelyFactory := isBuilderName || strings.Contains(strings.Join(nameParts, ""), "dagfactory") ||
		slices.ContainsFunc(arguments, isGlobals) ||
		hasKeyword("dag_id dag_name") && hasKeyword("schedule schedule_interval start_date default_args")
	r.externalCalls = append(r.externalCalls, externalCall{c.span, isLikelyFactory})
}

// markExternalResult marks the last external call as a likely DAG factory if v is its result.
func (r *interpreter) markExternalResult(v value) {
	o := r.getOrigin(v)
	index := len(r.externalCalls) - 1
	if o != nil && index >= 0 && r.externalCalls[index].span == o.span {
		r.externalCalls[index].isLikelyFactory = true
	}
}

// reportExternalDAGs reports the calls that are likely to build a DAG, and returns whether there is one.
func (r *interpreter) reportExternalDAGs() bool {
	found := false
	for _, c := range r.externalCalls {
		if c.isLikelyFactory {
			r.reportExternalCall(c)
			found = true
		}
	}
	return found
}

// reportLastExternalCall reports the last external call of a file that defines no DAG but contains the text "dag".
func (r *interpreter) reportLastExternalCall() {
	if len(r.externalCalls) > 0 && strings.Contains(strings.ToLower(r.file.Text), "dag") {
		r.reportExternalCall(r.externalCalls[len(r.externalCalls)-1])
	}
}

func (r *interpreter) reportExternalCall(c externalCall) {
	id := "dagfile.external_dag"
	if r.loader != nil {
		id = "dagfile.installed_factory"
	}
	r.addFileNote(LevelWarning, c.span, message.New(id, "source", scenario.TruncateText(r.getSourceExcerpt(c.span))))
}

func isGlobals(v value) bool {
	_, ok := v.(globals)
	return ok
}
