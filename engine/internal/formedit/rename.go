package formedit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ApplyRename returns the pairs with the new text, and with every reference to a renamed DAG or task updated.
func ApplyRename(original []link.Pair, key, text string) []link.Pair {
	form := renameForm{values: map[string]string{}, prefix: key[:strings.LastIndexByte(key, '.')+1]}
	for _, pair := range original {
		form.values[pair.Key] = pair.Value
	}
	pairs := slices.Clone(original)
	if key == form.prefix+"dag_id" {
		form.renameDAG(pairs, form.parseDAGID(text))
	} else {
		form.renameTasks(pairs, findRenamedTasks(form.values[key], text))
	}
	index := slices.IndexFunc(pairs, func(pair link.Pair) bool { return pair.Key == key })
	if index < 0 {
		index, pairs = len(pairs), append(pairs, link.Pair{Key: key})
	}
	pairs[index].Value = text
	return pairs
}

// renameForm is the form before a rename. prefix starts the keys of the DAG being edited.
type renameForm struct {
	values map[string]string
	prefix string
}

// parseDAGID returns the dag_id in text, or the default id of the DAG being edited.
func (f renameForm) parseDAGID(text string) string {
	number, _, _ := link.CutNumbered(f.prefix, "dag")
	return cmp.Or(input.ParseText(input.ExtractArgument(text, "dag_id")), scenario.DefaultDAGID(max(number, 1)))
}

// refersToDAG reports whether key names the DAG being edited. An absent key names the first DAG.
func (f renameForm) refersToDAG(key string) bool {
	if f.values[key] == "" {
		return f.prefix == ""
	}
	return input.ParseText(f.values[key]) == f.parseDAGID(f.values[f.prefix+"dag_id"])
}

func (f renameForm) renameDAG(pairs []link.Pair, newID string) {
	for i, pair := range pairs {
		_, name := cutEventPrefix(pair.Key)
		if (name == "dag_id" || pair.Key == "dag" || pair.Key == "view.wait.dag") && f.refersToDAG(pair.Key) {
			pairs[i].Value = newID
		}
	}
}

// cutEventPrefix splits "event2.at" into "event2." and "at". Both are empty for a key of no event.
func cutEventPrefix(key string) (prefix, name string) {
	number, name, isEvent := link.CutNumbered(key, "event")
	if !isEvent {
		return "", ""
	}
	return link.FormatEventPrefix(number), name
}

func (f renameForm) renameTasks(pairs []link.Pair, newIDs map[string]string) {
	if len(newIDs) == 0 {
		return
	}
	renameID := func(text string) string { return cmp.Or(newIDs[input.ParseText(text)], text) }
	for i, pair := range pairs {
		eventPrefix, name := cutEventPrefix(pair.Key)
		isOwnEvent := eventPrefix != "" && f.refersToDAG(eventPrefix+"dag_id")
		switch {
		case isOwnEvent && name == "task_id", pair.Key == "view.task" && f.refersToDAG("dag"):
			pairs[i].Value = renameID(pair.Value)
		case isOwnEvent && name == "set.tasks":
			pairs[i].Value = renameInGraph(pair.Value, newIDs)
		case isOwnEvent:
			pairs[i].Key = renameInKey(pair.Key, eventPrefix+"set.task.", newIDs)
		case pair.Key == f.prefix+"caveats":
			caveats := input.SplitList(pair.Value, ",")
			for j, caveat := range caveats {
				if kind, subject, found := strings.Cut(caveat, ":"); found {
					caveats[j] = kind + ":" + renameID(subject)
				}
			}
			pairs[i].Value = strings.Join(caveats, ",")
		case strings.HasPrefix(pair.Key, f.prefix+"task."):
			pairs[i].Key = renameInKey(pair.Key, f.prefix+"task.", newIDs)
			if strings.HasSuffix(pair.Key, ".assume") {
				pairs[i].Value = renameInList(pair.Value, newIDs)
			}
		}
	}
}

// renameInKey updates the id in a key of the form prefix + "ID.SETTING".
func renameInKey(key, prefix string, newIDs map[string]string) string {
	suffix, found := strings.CutPrefix(key, prefix)
	end := strings.LastIndexByte(suffix, '.')
	if !found || end < 0 || newIDs[suffix[:end]] == "" {
		return key
	}
	return prefix + newIDs[suffix[:end]] + suffix[end:]
}

func renameInList(text string, newIDs map[string]string) string {
	ids := input.ParseNames(text)
	if !slices.ContainsFunc(ids, func(id string) bool { return newIDs[id] != "" }) {
		return text
	}
	for i, id := range ids {
		ids[i] = cmp.Or(newIDs[id], id)
	}
	return input.FormatNames(ids)
}

func renameInGraph(text string, newIDs map[string]string) string {
	tasks, fieldError := input.ParseGraph(text)
	if fieldError != nil ||
		!slices.ContainsFunc(tasks, func(task scenario.Task) bool { return newIDs[task.ID] != "" }) {
		return text
	}
	for i := range tasks {
		tasks[i].ID = cmp.Or(newIDs[tasks[i].ID], tasks[i].ID)
		for j, id := range tasks[i].Upstream {
			tasks[i].Upstream[j] = cmp.Or(newIDs[id], id)
		}
	}
	return strings.Join(input.FormatGraph(tasks), "; ")
}

// findRenamedTasks maps each task id that only oldText has to the new id in its position.
// The position is counted from the start or else from the end, since tasks may have been added on one side.
func findRenamedTasks(oldText, newText string) map[string]string {
	oldIDs, newIDs := parseTaskIDs(oldText), parseTaskIDs(newText)
	renamed, isUsed := map[string]string{}, map[string]bool{}
	for _, id := range oldIDs {
		isUsed[id] = true
	}
	for i, id := range oldIDs {
		if slices.Contains(newIDs, id) {
			continue
		}
		for _, index := range []int{i, i + len(newIDs) - len(oldIDs)} {
			if index >= 0 && index < len(newIDs) && !isUsed[newIDs[index]] {
				renamed[id], isUsed[newIDs[index]] = newIDs[index], true
				break
			}
		}
	}
	return renamed
}

// parseTaskIDs returns nil if text is not a valid graph.
func parseTaskIDs(text string) (ids []string) {
	tasks, fieldError := input.ParseGraph(text)
	if fieldError != nil {
		return nil
	}
	for _, task := range tasks {
		ids = append(ids, task.ID)
	}
	return ids
}
