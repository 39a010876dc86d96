package dagimport

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// isTemplateField reports whether Airflow renders an argument. isCertain is false if the operator's class is unknown.
func (r *interpreter) isTemplateField(t *task, name string) (isRendered, isCertain bool) {
	if fields := t.getArgument(r.thread, "template_fields"); fields != nil {
		items, _ := asSequence(r.thread, fields)
		isListed := slices.ContainsFunc(items, func(item value) bool { return item == value(name) })
		if isListed || r.findUnknown(fields) == nil {
			return isListed, true
		}
	} else if t.spec != nil {
		isTaskFlowArgument := t.callable != nil && words.Contains(callableFields, name)
		return isTaskFlowArgument || t.spec.hasTemplateField(r.release, t.class, name), true
	}
	return true, false
}

func hasJinja(text string) bool {
	return strings.Contains(text, "{{") && strings.Contains(text, "}}") ||
		strings.Contains(text, "{%") && strings.Contains(text, "%}")
}

// findTemplateExtension returns the item of t's template_ext that text ends with, or "".
func (r *interpreter) findTemplateExtension(t *task, text string) string {
	var extensions []string
	if explicitExtensions := t.getArgument(r.thread, "template_ext"); explicitExtensions != nil {
		items, _ := asSequence(r.thread, explicitExtensions)
		for _, item := range items {
			if extension, isText := item.(string); isText {
				extensions = append(extensions, extension)
			}
		}
	} else if t.spec != nil {
		extensions = strings.Fields(t.spec.templateExtensions)
	}
	for _, extension := range extensions {
		if strings.HasSuffix(text, extension) {
			return extension
		}
	}
	return ""
}

// readTemplates fills a task's Templates, Params, Attributes and ContextKeys.
func (d dagConverter) readTemplates(t *task, task *scenario.Task) {
	var fileExtensions []value
	for i := range t.operatorArguments {
		d.refreshTexts(&t.operatorArguments[i])
		argument := t.operatorArguments[i]
		if d.loader == nil {
			d.checkTemplateFile(argument)
		} else {
			argument.texts = d.resolveTemplateFiles(t, argument)
		}
		if len(argument.texts) == 0 {
			continue
		}
		isRendered, isCertain := d.isTemplateField(t, argument.name)
		for _, text := range argument.texts {
			source, isComplete := completePartialText(text)
			extension := d.findTemplateExtension(t, text)
			if extension != "" && isCertain && isRendered && hasJinja(text) {
				d.addNote(LevelWarning, argument.span, message.New("dagfile.template_file", "name", argument.name))
				fileExtensions = append(fileExtensions, extension)
			}
			switch {
			case !hasJinja(text):
				d.checkSingleBraces(text, argument.span)
			case !isRendered && !t.isSubclass:
				d.addNote(LevelWarning, argument.span, message.New("dagfile.not_template_field", "name", argument.name))
			case !isRendered, slices.Contains(task.Templates, source):
			case !isComplete, len(source) > scenario.MaxTemplateBytes, len(task.Templates) == scenario.MaxTemplates:
				d.addNote(LevelInfo, argument.span, message.New("dagfile.template_unknown", "name", argument.name))
			default:
				d.thread.AddSteps(len(task.Templates) / 8)
				task.Templates = append(task.Templates, source)
			}
		}
	}
	d.checkJinjaInParams(t, task.Templates)
	task.Params = d.encodeObject(t.getArgument(d.thread, "params"))
	task.Attributes = d.encodeObject(d.collectAttributes(t, task.Templates, fileExtensions))
	d.readContextKeys(t, task)
}

// refreshTexts reads a list or a dict again, because an operator keeps a reference to it and so sees later changes.
// One that imported code may have changed keeps its earlier texts.
func (r *interpreter) refreshTexts(argument *operatorArgument) {
	_, isText := argument.value.(string)
	if isText || r.findUnknown(argument.value) != nil || r.signatures["BaseOperator"][argument.name] != 0 {
		return
	}
	argument.texts = nil
	r.walkArgument(argument.value, func(part value) {
		if text, isText := part.(string); isText && strings.Contains(text, "{") {
			argument.texts = append(argument.texts, text)
		}
	})
}

// checkTemplateFile reports the DAG's first argument that is the path of a SQL or shell template.
func (d dagConverter) checkTemplateFile(argument operatorArgument) {
	const messageID = "dagfile.template_file_not_read"
	path, _ := argument.value.(string)
	isFile := words.Contains("sql hql bash_command", argument.name) &&
		words.Contains("sql hql sh bash", getLastName(path)) && strings.Contains(path, ".") &&
		!hasJinja(path)
	if isFile && !slices.ContainsFunc(d.result.Notes, func(note Note) bool { return note.Message.ID == messageID }) {
		d.addNote(LevelInfo, argument.span, message.New(messageID, "name", argument.name))
	}
}

// checkJinjaInParams reports a param that contains Jinja and that one of templates inserts.
func (d dagConverter) checkJinjaInParams(t *task, templates []string) {
	if t.spec == nil || t.isSubclass { // Other operators may render their fields twice.
		return
	}
	for _, source := range templates {
		for _, rest := range strings.Split(source, "params.")[1:] {
			name := cutIdentifier(rest)
			var v value
			dagParams := d.source.arguments.Get(d.thread, "params")
			for _, params := range []value{dagParams, t.getArgument(d.thread, "params")} {
				if dict, isDict := params.(*py.Dict); isDict {
					v = firstNonNil(dict.Get(d.thread, name), v)
				}
			}
			if p, isParam := v.(*param); isParam {
				v = p.defaultValue
			}
			if text, isText := v.(string); isText && hasJinja(text) {
				d.addNote(LevelWarning, t.span, message.New("dagfile.jinja_in_param", "name", name))
			}
		}
	}
}

// collectAttributes returns the arguments that templates read as task.NAME, or nil. It includes fileExtensions as
// template_ext, so that the renderer recognizes the templates that are file paths.
func (d dagConverter) collectAttributes(t *task, templates []string, fileExtensions []value) value {
	var attributes *py.Dict
	if len(fileExtensions) > 0 {
		attributes = &py.Dict{}
		attributes.Set(d.thread, "template_ext", &py.List{Items: fileExtensions})
	}
	for _, source := range templates {
		for _, rest := range strings.Split(source, "task.")[1:] {
			name := cutIdentifier(rest)
			v, effect := t.getArgument(d.thread, name), d.signatures["BaseOperator"][name]
			if v == nil || effect == simulatedEffect || name == "template_ext" && fileExtensions != nil {
				continue
			}
			// A template field changes when it is rendered, so its value depends on the order of rendering.
			isRendered, _ := d.isTemplateField(t, name)
			index := t.findArgument(d.thread, name)
			if isRendered && index >= 0 && slices.ContainsFunc(t.operatorArguments[index].texts, hasJinja) {
				v = py.NotImplemented
			}
			if attributes == nil {
				attributes = &py.Dict{}
			}
			attributes.Set(d.thread, name, v)
		}
	}
	if attributes == nil {
		return nil
	}
	return attributes
}

// checkSingleBraces reports `{ ds }`, which is what an f-string or str.format makes of `{{ ds }}`.
func (d dagConverter) checkSingleBraces(text string, span syntax.Span) {
	for _, rest := range strings.Split(text, "{")[1:] {
		expression, _, isClosed := strings.Cut(rest, "}")
		name := cutIdentifier(strings.TrimLeft(expression, " "))
		// Without spaces it can be a field for a later str.format, unless this argument's source doubles the braces.
		isSpaced := strings.HasPrefix(expression, " ") && slices.ContainsFunc(d.listModules(), func(m *module) bool {
			return strings.Contains(m.source.Text, "{{"+expression)
		})
		if isClosed && isContextKey[name] && (isSpaced || strings.Contains(d.getText(span), "{{"+expression)) {
			expression = scenario.TruncateText(strings.ReplaceAll(expression, unknownPlaceholder, "…"))
			d.addNote(LevelWarning, span, message.New("dagfile.single_braces",
				"found", "{"+expression+"}", "fix", "{{{{"+expression+"}}}}"))
			return
		}
	}
}

// readJinjaSettings reads the DAG arguments that configure its Jinja environment.
func (d dagConverter) readJinjaSettings() {
	arguments := d.source.arguments
	d.result.UserDefinedMacros = d.encodeMacros(d.lookupEntry(arguments, "user_defined_macros"))
	d.result.UserDefinedFilters = d.encodeMacros(d.lookupEntry(arguments, "user_defined_filters"))
	d.result.JinjaEnvironmentKwargs = d.encodeObject(arguments.Get(d.thread, "jinja_environment_kwargs"))
	if class := d.findEntry(arguments, "template_undefined"); arguments.Get(d.thread, "template_undefined") != nil {
		o := d.getOrigin(class.value)
		if o != nil && getRootName(o.path) == "jinja2" &&
			slices.Contains(scenario.UndefinedClasses, getLastName(o.path)) {
			class.value = getLastName(o.path)
		}
		d.addSetting("template_undefined", class, "", func(v value) string {
			if !slices.Contains(scenario.UndefinedClasses, py.AsStr(v)) {
				py.NotImplemented.Raise()
			}
			d.result.TemplateUndefined = py.AsStr(v)
			return d.result.TemplateUndefined
		})
	}
	d.addOptionalSetting("render_template_as_native_obj", func(v value) string {
		d.result.RenderTemplateAsNativeObj = py.IsTruthy(v)
		return py.Repr(d.thread, d.result.RenderTemplateAsNativeObj)
	})
}
