package project

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// configOption is an option of airflow.cfg, or the environment variable that overrides it.
type configOption struct {
	value, file string
	line        int
}

// config maps "section.key" to its option.
type config map[string]configOption

// argumentOptions are the options of [core] that hold the default of a DAG's or a task's integer argument.
var argumentOptions = []struct {
	key, argument string
	defaultValue  int
}{
	{"max_active_runs_per_dag", "max_active_runs", scenario.DefaultMaxActiveRuns},
	{"max_active_tasks_per_dag", "max_active_tasks", scenario.DefaultMaxActiveTasks},
	{"max_consecutive_failed_dag_runs_per_dag", "max_consecutive_failed_dag_runs", 0},
	{"default_task_retries", "retries", 0},
	{"default_task_retry_delay", "retry_delay", scenario.NewTask("").RetryDelay},
}

func (c config) addOption(section, key, value, file string, line int) {
	name := strings.ToLower(section + "." + strings.TrimSpace(key))
	value = strings.Trim(value, " \t\"'\\")
	if _, substitution, hasDefault := strings.Cut(value, ":-"); hasDefault { // ${NAME:-default}
		value = strings.TrimSuffix(substitution, "}")
	}
	if c[name].file == "" && value != "" && !strings.Contains(value, "$") {
		c[name] = configOption{value, file, line}
	}
}

func (c config) parseConfigFile(name, text string) {
	section := ""
	for i, line := range splitLines(text) {
		line = stripComment(line)
		if strings.HasPrefix(line, "[") {
			section = strings.Trim(line, "[]")
		} else if key, value, isOption := strings.Cut(line, "="); isOption {
			c.addOption(section, key, value, name, i+1)
		}
	}
}

// parseEnvironment finds AIRFLOW__SECTION__KEY with its value, in the notations of a Dockerfile and a Compose file.
func (c config) parseEnvironment(name, text string) {
	if !strings.Contains(text, "AIRFLOW__") {
		return
	}
	assignment := regexp.MustCompile(`AIRFLOW__([A-Z]+)__([A-Z_]+)["']?\s*[=: ]\s*(\S+)`)
	for i, line := range splitLines(text) {
		for _, groups := range assignment.FindAllStringSubmatch(stripComment(line), -1) {
			c.addOption(groups[1], groups[2], groups[3], name, i+1)
		}
	}
}

// readConfig reads the environment before airflow.cfg, which it overrides.
func (t *tree) readConfig(deploymentFiles []string) config {
	c := config{}
	for _, name := range deploymentFiles {
		if kind := classifyDeploymentFile(name); kind == dockerfile || kind == composeFile {
			text, _ := t.readText(name)
			c.parseEnvironment(name, text)
		}
	}
	for _, name := range deploymentFiles {
		if classifyDeploymentFile(name) == airflowConfigFile {
			text, _ := t.readText(name)
			c.parseConfigFile(name, text)
			break
		}
	}
	return c
}

// settings are the options of a deployment, with the defaults of a release. A field of Config is nil at its default.
type settings struct {
	scenario.Config
	usesGlobs, safeMode bool
	defaults            dagimport.ConfigDefaults
}

// optionReader reads the options of a config, and reports each that differs from its default or is invalid.
type optionReader struct {
	*tree
	config config
}

func (r optionReader) reportOption(name string, isValid bool) {
	section, key, _ := strings.Cut(name, ".")
	option := r.config[name]
	arguments := []any{"name", "[" + section + "] " + key, "value", scenario.TruncateText(option.value)}
	level, m := dagimport.LevelInfo, message.New("project_import.config", arguments...)
	if !isValid {
		level, m = dagimport.LevelWarning, message.New("project_import.invalid_config", arguments...)
	}
	r.addNote(level, option.file, option.line, m)
}

// readOption returns nil if the option is absent or invalid, or has defaultValue.
func readOption[T comparable](r optionReader, name string, defaultValue T, parse func(string) (T, error)) *T {
	value, err := parse(strings.ToLower(r.config[name].value))
	if r.config[name].file == "" || err == nil && value == defaultValue {
		return nil
	}
	r.reportOption(name, err == nil)
	if err != nil {
		return nil
	}
	return &value
}

func parseCount(text string) (int, error) {
	count, err := strconv.ParseUint(text, 10, 31)
	return int(count), err
}

func (t *tree) resolveSettings(c config, release *scenario.Release) settings {
	r := optionReader{t, c}
	readBool := func(name string, defaultValue bool) *bool {
		return readOption(r, name, defaultValue, strconv.ParseBool)
	}
	s := settings{
		usesGlobs:               release.IgnoreFileUsesGlobs,
		safeMode:                readBool("core.dag_discovery_safe_mode", true) == nil,
		defaults:                r.readArgumentDefaults(release),
		CreateCronDataIntervals: readBool("scheduler.create_cron_data_intervals", release.DataIntervalsByDefault),
		Parallelism:             readOption(r, "core.parallelism", scenario.DefaultParallelism, parseCount),
	}
	if s.Parallelism != nil && *s.Parallelism == 0 { // It means no limit.
		s.Parallelism = new(math.MaxInt32)
	}
	syntax := c["core.dag_ignore_file_syntax"].value
	if syntax == "glob" && !s.usesGlobs || syntax == "regexp" && s.usesGlobs {
		s.usesGlobs = !s.usesGlobs
		r.reportOption("core.dag_ignore_file_syntax", true)
	}
	if zone := c["core.default_timezone"].value; zone != "" && !strings.EqualFold(zone, "utc") {
		s.DefaultTimezone = tz.Load(zone)
		s.defaults.DefaultTimezone = s.DefaultTimezone
		r.reportOption("core.default_timezone", s.DefaultTimezone != nil)
	}
	return s
}

func (r optionReader) readArgumentDefaults(release *scenario.Release) (defaults dagimport.ConfigDefaults) {
	catchup := readOption(r, "scheduler.catchup_by_default", release.CatchupByDefault, strconv.ParseBool)
	if catchup != nil {
		defaults.DAGArguments = []py.Keyword{{Name: "catchup", Value: *catchup}}
	}
	for _, option := range argumentOptions {
		count, arguments := readOption(r, "core."+option.key, option.defaultValue, parseCount), &defaults.DAGArguments
		if strings.HasPrefix(option.key, "default_task") {
			arguments = &defaults.TaskArguments
		}
		if count != nil {
			*arguments = append(*arguments, py.Keyword{Name: option.argument, Value: *count})
		}
	}
	return defaults
}

// hasConfig compares the values of two configurations. Both are nil where they have the default of one release.
func (s settings) hasConfig(other scenario.Config) bool {
	return s.DefaultTimezone == other.DefaultTimezone &&
		scenario.ValueOr(s.Parallelism, 0) == scenario.ValueOr(other.Parallelism, 0) &&
		(s.CreateCronDataIntervals == nil) == (other.CreateCronDataIntervals == nil)
}
