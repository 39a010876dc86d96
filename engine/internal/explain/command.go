package explain

import (
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Command is the POSIX shell command for an event.
type Command struct {
	// Text is empty if Airflow has no equivalent command. Fallback then describes the alternative.
	Text     string
	Fallback message.Message
}

// BuildCommand returns the `airflow` command for event in the release of s. Dates include their offset, because Airflow
// parses a naive date in default_timezone, not in the DAG's timezone.
func BuildCommand(s *scenario.Scenario, event *scenario.Event) Command {
	switch event.Action {
	case scenario.Pause, scenario.Unpause:
		return (&commandLine{"airflow dags", string(event.Action)}).finishWithDagID(event.DagID)
	case scenario.Trigger:
		if event.Via == scenario.ViaUI {
			return Command{Fallback: message.New("command.trigger_ui")}
		}
		return buildTriggerCommand(s.Airflow, event)
	case scenario.Drain:
		return Command{Fallback: message.New("command.drain", "version", s.Airflow.Name)}
	case scenario.Clear:
		return buildClearCommand(s, event)
	case scenario.Backfill:
		return buildBackfillCommand(s.Airflow, event)
	case scenario.MarkSuccess, scenario.MarkFailed:
		return Command{Fallback: message.New("command.mark", "version", s.Airflow.Name)}
	}
	return Command{Fallback: message.New("command.edit")}
}

func buildTriggerCommand(release *scenario.Release, event *scenario.Event) Command {
	line, dateFlag := commandLine{"airflow dags trigger"}, "--exec-date"
	if release.RunAfterOrdersRuns {
		dateFlag = "--logical-date"
	}
	if event.LogicalDate != nil {
		line.addDateOption(dateFlag, *event.LogicalDate)
	}
	line.addOption("--run-id", event.RunID)
	return line.finishWithDagID(event.DagID)
}

// buildBackfillCommand uses only the flags that release supports.
func buildBackfillCommand(release *scenario.Release, event *scenario.Event) Command {
	options := &event.Backfill
	if !release.SchedulerRunsBackfills {
		line := commandLine{"airflow dags backfill"}
		line.addDateOption("--start-date", options.StartDate)
		line.addDateOption("--end-date", options.EndDate)
		line.addFlag("--reset-dagruns", options.ResetDagruns)
		line.addFlag("--rerun-failed-tasks", options.RerunFailedTasks)
		line.addFlag("--run-backwards", options.RunBackwards)
		return line.finishWithDagID(event.DagID)
	}
	line := commandLine{"airflow backfill create"}
	line.addOption("--dag-id", event.DagID)
	line.addDateOption("--from-date", options.StartDate)
	line.addDateOption("--to-date", options.EndDate)
	line.addOption("--reprocess-behavior", string(options.Reprocess))
	if options.MaxActiveRuns != nil {
		line.addOption("--max-active-runs", strconv.Itoa(*options.MaxActiveRuns))
	}
	line.addFlag("--run-backwards", options.RunBackwards)
	return Command{Text: strings.Join(line, " ")}
}

func buildClearCommand(s *scenario.Scenario, event *scenario.Event) Command {
	if event.RunID != "" && event.TaskID == "" && s.Airflow.HasDagsClear {
		line := commandLine{"airflow dags clear"}
		line.addOption("--run-id", event.RunID)
		return line.finishWithDagID(event.DagID)
	}
	if event.LogicalDate == nil || event.RunID != "" {
		return Command{Fallback: message.New("command.clear_needs_date")}
	}
	pattern := event.TaskID
	switch {
	case pattern == "":
	case !s.Airflow.ClearMatchesSubstring:
		pattern = "^" + strings.ReplaceAll(pattern, ".", `\.`) + "$"
	default:
		if other := findOtherMatchingTask(s, event); other != "" {
			return Command{
				Fallback: message.New("command.clear_matches_more", "version", s.Airflow.Name, "task", pattern,
					"other", other),
			}
		}
	}
	line := commandLine{"airflow tasks clear"}
	line.addOption("--task-regex", pattern)
	line.addFlag("--downstream", pattern != "" && !event.ExcludeDownstream)
	line.addDateOption("--start-date", *event.LogicalDate)
	line.addDateOption("--end-date", *event.LogicalDate)
	return line.finishWithDagID(event.DagID)
}

// findOtherMatchingTask returns the id of another task that contains event.TaskID, in the DAG version at event.At, or
// "".
func findOtherMatchingTask(s *scenario.Scenario, event *scenario.Event) string {
	var tasks []scenario.Task
	for i := range s.DAGs {
		if s.DAGs[i].ID == event.DagID {
			tasks = s.DAGs[i].Tasks
		}
	}
	since := tz.Unset
	for i := range s.Events {
		if edit := &s.Events[i]; edit.EditedDAG != nil && edit.DagID == event.DagID && since <= edit.At &&
			edit.At <= event.At {
			tasks, since = edit.EditedDAG.Tasks, edit.At
		}
	}
	for i := range tasks {
		if id := tasks[i].ID; id != event.TaskID && strings.Contains(id, event.TaskID) {
			return id
		}
	}
	return ""
}

// commandLine is a list of shell-quoted arguments.
type commandLine []string

func (l *commandLine) addFlag(name string, isEnabled bool) {
	if isEnabled {
		*l = append(*l, name)
	}
}

// addOption adds nothing for an empty value. It joins a value that starts with a dash by "=", because argparse would
// parse it as a flag.
func (l *commandLine) addOption(name, value string) {
	separator := " "
	if strings.HasPrefix(value, "-") {
		separator = "="
	}
	l.addFlag(name+separator+quoteShellArgument(value), value != "")
}

func (l *commandLine) addDateOption(name string, t tz.Instant) {
	l.addOption(name, tz.Wall(t).String()+"+00:00")
}

// finishWithDagID appends dagID as the positional argument and returns the command.
func (l *commandLine) finishWithDagID(dagID string) Command {
	l.addFlag("--", strings.HasPrefix(dagID, "-"))
	return Command{Text: strings.Join(append(*l, quoteShellArgument(dagID)), " ")}
}

func quoteShellArgument(text string) string {
	const safeCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.:+-"
	if text != "" && strings.Trim(text, safeCharacters) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
