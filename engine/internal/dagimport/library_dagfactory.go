package dagimport

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// yamlFactory implements the package dag-factory, which builds DAGs from YAML files. Its methods raise if the DAGs
// cannot be determined.
type yamlFactory struct {
	fileCall
	// isLegacy is set for the class DagFactory, which exists only before version 1.0.
	isLegacy bool
}

// legacyFactory is an instance of DagFactory.
type legacyFactory struct {
	object
	constructor *call
}

func (l *legacyFactory) getAttribute(r *interpreter, name string, _ syntax.Span) value {
	return &nativeFunction{call: func(c *call) value {
		if name == "generate_dags" {
			r.loadYAMLDAGs(yamlFactory{fileCall{r, l.constructor}, true}, c)
		} else if name != "clean_dags" {
			return nil
		}
		return py.None
	}}
}

// callYAMLFactory evaluates load_yaml_dags and DagFactory. It returns nil for any other function.
func (r *interpreter) callYAMLFactory(function string, c *call) value {
	switch name := getLastName(function); {
	case r.loader == nil || getRootName(function) != "dagfactory":
	case name == "DagFactory":
		return &legacyFactory{constructor: c}
	case name == "load_yaml_dags":
		r.loadYAMLDAGs(yamlFactory{fileCall{r, c}, false}, c)
		return py.None
	}
	return nil
}

// loadYAMLDAGs adds the DAGs of f to the globals that are the first argument of c.
func (r *interpreter) loadYAMLDAGs(f yamlFactory, c *call) {
	// dag-factory catches the error of one DAG, and the arguments that it accepts depend on its version.
	defer func(outer bool) { r.suppressesErrors = outer }(r.suppressesErrors)
	r.suppressesErrors = true
	names := firstNonNil(c.getArgument(0, "globals_dict"), c.getArgument(0, "globals"))
	tryLoad := func(load func(fileCall) value) {
		if isUnknown(r.evalFileCall(f.call, load)) {
			r.externalCalls = append(r.externalCalls, externalCall{c.span, true})
		}
	}
	tryLoad(func(fileCall) value {
		for _, source := range f.listSources() {
			tryLoad(func(fileCall) value { f.buildDAGs(source, names); return py.None })
		}
		return py.None
	})
}

// listSources returns the paths of the YAML files, or the dict that replaces one.
func (f yamlFactory) listSources() (sources []value) {
	f.requireKeywords(`globals_dict dags_folder config_filepath config config_dict suffix defaults_config_path
		defaults_config_dict`)
	source := firstNonNil(
		omitNone(f.getArgument(-1, "config_filepath")), f.getArgument(-1, "config_dict"), f.getArgument(-1, "config"),
	)
	if source != nil || f.isLegacy {
		return []value{firstNonNil(source, f.getArgument(0, ""), py.None)}
	} else if len(f.values) > 2 { // The later positions differ between versions.
		py.NotImplemented.Raise()
	}
	directory := convertToPath(firstNonNil(f.getArgument(1, "dags_folder"), f.loader.getAbsoluteDAGDirectory()))
	suffixes := f.requireItems(firstNonNil(omitNone(f.getArgument(-1, "suffix")), py.Tuple{".yaml", ".yml"}), f.span)
	for _, name := range (globber{f.fileCall, ".", true, true}).findPaths(joinPath(directory, "**")) {
		hasSuffix := func(suffix value) bool { return strings.HasSuffix(name, py.AsStr(suffix)) }
		projectPath, _ := f.loader.toProjectPath(name)
		if slices.ContainsFunc(suffixes, hasSuffix) && !f.loader.options.IsAirflowIgnored(projectPath) {
			sources = append(sources, name)
		}
	}
	return sources
}

func (f yamlFactory) requireDict(v value) *py.Dict {
	if v == nil || v == py.None {
		return &py.Dict{}
	}
	py.RequireKnown(f.findUnknown(v))
	return py.AsDict(v)
}

func (f yamlFactory) readConfig(name string) *py.Dict {
	return f.requireDict(f.convertValue(f.loadYAMLFile(f.openFile(name, nil))))
}

// convertValue applies `__type__`, `__and__` and `__or__`. Environment variables in a string are unknown.
func (f yamlFactory) convertValue(v value) value {
	if text, isText := v.(string); isText && strings.Contains(text, "$") {
		partialText := regexp.MustCompile(`\$(\w+|\{[^}]*\})`).ReplaceAllLiteralString(text, unknownPlaceholder)
		if partialText != text {
			reason := message.New("dagfile.unknown.environment")
			return f.newUnknown(&origin{reason: reason, span: f.span, sideEffectFree: true, partialText: partialText})
		}
	}
	v = f.mapContainer(v, f.span, f.convertValue)
	dict, isDict := v.(*py.Dict)
	switch {
	case !isDict:
	case dict.GetByName("__type__") == value("builtins.list"):
		return firstNonNil(dict.GetByName("items"), v)
	case dict.GetByName("__type__") != nil:
		c := f.newCall(dict, "__type__ __args__")
		c.values = f.requireItems(firstNonNil(dict.GetByName("__args__"), py.Tuple{}), f.span)
		return f.callValue(f.importObject(dict.GetByName("__type__")), c)
	case dict.GetByName("__and__") != nil:
		return f.combineAssets(dict.GetByName("__and__"), false, f.span)
	case dict.GetByName("__or__") != nil:
		return f.combineAssets(dict.GetByName("__or__"), true, f.span)
	case dict.GetByName("__join__") != nil:
		return f.newPureUnknown(f.span)
	}
	return v
}

// newCall returns a call whose keywords are the entries of dict, except for omittedKeys.
func (f yamlFactory) newCall(dict *py.Dict, omittedKeys string) *call {
	c := &call{span: f.span}
	f.unpackKeywords(c, dict, f.span)
	c.keywords = slices.DeleteFunc(c.keywords, func(k py.Keyword) bool { return words.Contains(omittedKeys, k.Name) })
	return c
}

// importObject returns the object at a dotted import path. It returns any other value unchanged.
func (f yamlFactory) importObject(v value) value {
	name, isText := v.(string)
	if !isText {
		return v
	}
	if m := f.importModule(getParentPath(name), f.span); m != nil {
		return f.importFromModule(m, getLastName(name), f.span)
	}
	return f.resolvePath(name, f.span)
}

// mergeDefaults returns config with the entries of defaults that it lacks, at every depth.
func (f yamlFactory) mergeDefaults(config, defaults *py.Dict) *py.Dict {
	f.thread.Enter()
	defer f.thread.Leave()
	merged := f.mergeDicts(f.span, defaults, config)
	for _, key := range config.ListKnownKeys() {
		own, isDict := config.Get(f.thread, key).(*py.Dict)
		if inherited, bothDicts := defaults.Get(f.thread, key).(*py.Dict); isDict && bothDicts {
			merged.Set(f.thread, key, f.mergeDefaults(own, inherited))
		}
	}
	return merged
}

// readSharedDefaults merges the defaults.yml files that apply to the files of directory, which is empty for a dict.
func (f yamlFactory) readSharedDefaults(directory string) *py.Dict {
	if explicit := omitNone(f.getArgument(-1, "defaults_config_dict")); explicit != nil {
		return f.requireDict(explicit)
	}
	top := f.toAbsolute(
		convertToPath(firstNonNil(f.getArgument(-1, "defaults_config_path"), f.loader.getAbsoluteDAGDirectory())),
	)
	var directories []string
	for isWithin := directory != ""; isWithin && directory != top; _, isWithin = cutDirectory(directory, top) {
		directories, directory = append(directories, directory), path.Dir(directory)
	}
	merged := &py.Dict{}
	for _, directory := range append(directories, top) {
		for _, name := range []string{directory + "/defaults.yml", directory + "/defaults.yaml"} {
			if _, kind := f.loader.findFile(name); kind == regularFile {
				merged = f.overrideArguments(f.readConfig(name), merged)
				break
			}
		}
	}
	return merged
}

// buildDAGs stores each DAG of source, a path or a dict, in names.
func (f yamlFactory) buildDAGs(source, names value) {
	file, isDict := source.(*py.Dict)
	directory := ""
	if !isDict {
		// The paths of all homeAliases must compare equal.
		projectPath, _ := f.getFileKind(convertToPath(source))
		file, directory = f.readConfig(convertToPath(source)), path.Dir(f.loader.toAbsolutePath(projectPath))
	}
	shared := f.readSharedDefaults(directory)
	defaults := f.requireDict(f.requireDict(file).GetByName("default"))
	defaults = f.mergeDicts(f.span, defaults)
	defaults.Set(f.thread, "default_args", f.overrideArguments(shared, defaults).GetByName("default_args"))
	shared = f.mergeDicts(f.span, shared)
	py.CallMethod(f.thread, shared, "pop", "default_args", py.None)
	for _, id := range file.ListKnownKeys() {
		config, isDict := file.Get(f.thread, id).(*py.Dict)
		if !isDict || id == value("default") || id == value("task_groups") {
			continue
		}
		// A directory may also contain YAML files for other tools.
		if config = f.mergeDefaults(f.mergeDicts(f.span, shared, config), defaults); config.GetByName("tasks") != nil {
			f.setItem(names, id, f.buildDAG(id, config), f.span)
		}
	}
}

func (f yamlFactory) buildDAG(id value, config *py.Dict) *dag {
	defaultArgs := f.mergeDicts(f.span, config.GetByName("default_args"))
	for _, dict := range []*py.Dict{config, defaultArgs} {
		f.convertDurations(dict)
		for _, key := range []string{"start_date", "end_date"} {
			f.updateEntry(dict, key, func(v value) value {
				return f.convertDate(v, firstNonNil(dict.GetByName("timezone"), "UTC"))
			})
		}
	}
	if config.GetByName("schedule") == py.None { // Unlike the text "None", it selects the default.
		py.CallMethod(f.thread, config, "pop", "schedule")
	}
	f.updateEntry(config, "schedule", f.convertSchedule)
	f.updateEntry(config, "schedule_interval", f.convertSchedule)
	f.updateEntry(config, "user_defined_macros", func(v value) value {
		return f.mapContainer(v, f.span, f.importObject)
	})
	config.Set(f.thread, "default_args", defaultArgs)
	c := f.newCall(config, "")
	c.values, c.keywords = []value{id}, slices.DeleteFunc(c.keywords, func(k py.Keyword) bool {
		return !words.Contains(`schedule schedule_interval timetable start_date end_date catchup concurrency
			max_active_tasks max_active_runs dagrun_timeout default_args params tags template_searchpath
			render_template_as_native_obj user_defined_macros`, k.Name)
	})
	d := f.newDAG(c)
	if isUnknown(f.tryCompute(f.span, func() value { f.buildGraph(d, config); return py.None })) {
		d.markIncomplete(f.span)
	}
	return d
}

// updateEntry replaces the entry key of dict with the result of convert, unless it is absent or None.
func (f yamlFactory) updateEntry(dict *py.Dict, key string, convert func(value) value) {
	if v := omitNone(dict.GetByName(key)); v != nil {
		dict.Set(f.thread, key, f.tryCompute(f.span, func() value { return convert(v) }))
	}
}

// convertDurations converts keys such as retry_delay_sec, which version 1.0 ignores or rejects.
func (f yamlFactory) convertDurations(dict *py.Dict) {
	const keys = "dagrun_timeout_sec retry_delay_sec execution_timeout_secs execution_delta_secs"
	for key := range strings.FieldsSeq(keys) {
		if seconds := dict.GetByName(key); seconds != nil {
			duration := f.newPureUnknown(f.span)
			if f.isLegacy {
				duration = f.callValue(dates.TimedeltaType, &call{values: []value{0, seconds}, span: f.span})
			}
			dict.Set(f.thread, key[:strings.LastIndexByte(key, '_')], duration)
		}
	}
}

// parseDuration converts a text such as "2 days" to a timedelta. It returns nil for any other value.
func (f yamlFactory) parseDuration(v value) value {
	text, _ := v.(string)
	number, unit, _ := strings.Cut(text, " ")
	count, err := strconv.ParseUint(number, 10, 31)
	unit = strings.TrimSuffix(unit, "s") + "s"
	if err != nil || !words.Contains("days hours minutes seconds", unit) {
		return nil
	}
	return py.Call(f.thread, dates.TimedeltaType, nil, []py.Keyword{{Name: unit, Value: int(count)}})
}

func (f yamlFactory) convertDate(v, zoneName value) value {
	callPendulum := func(name string) value {
		return f.callValue(f.resolvePath("pendulum."+name, f.span), &call{values: []value{zoneName}, span: f.span})
	}
	if duration := f.parseDuration(v); duration != nil {
		return py.ApplyBinary(f.thread, "-", callPendulum("today"), duration)
	}
	return f.replaceZone(f.parseDate(py.Str(f.thread, v), py.None, f.span), callPendulum("timezone"), f.span)
}

func (f yamlFactory) convertSchedule(v value) value {
	if text, _ := v.(string); strings.EqualFold(strings.TrimSpace(text), "none") {
		return py.None
	}
	return f.convertAssets(v)
}

// convertAssets replaces each string in a list with an asset. A dict, which names a file of assets, is unknown.
func (f yamlFactory) convertAssets(v value) value {
	if _, isDict := v.(*py.Dict); isDict {
		return nil
	}
	return f.mapContainer(v, f.span, func(item value) value {
		if _, isText := item.(string); isText {
			return f.newAsset(&call{values: []value{item}, span: f.span})
		}
		return item
	})
}
