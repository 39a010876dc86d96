package dagimport

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxDocumentDepth limits nesting and indentation, because the parser is recursive.
const maxDocumentDepth = 200

var errInvalidYAML = errors.New("invalid YAML")

// parseYAML returns an error for text that is invalid or nested too deeply.
func parseYAML(text string) (file *ast.File, err error) {
	defer func() {
		if recover() != nil { // The library panics on some invalid documents.
			file, err = nil, errInvalidYAML
		}
	}()
	tokens := lexer.Tokenize(text)
	flowDepth, lineDepth, line := 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line && flowDepth == 0 {
			line, lineDepth = t.Position.Line, t.Position.IndentNum
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flowDepth++
		case token.SequenceEndType, token.MappingEndType:
			flowDepth = max(flowDepth-1, 0)
		case token.CollectEntryType:
			lineDepth = 0
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType, token.AnchorType, token.TagType:
			lineDepth++
		}
		if flowDepth+lineDepth > maxDocumentDepth {
			return nil, errInvalidYAML
		}
	}
	return parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
}

// getYAMLFile caches the syntax tree of the last text, which many DAG files of a project may load.
func (f fileCall) getYAMLFile(text string) (*ast.File, error) {
	f.thread.CheckTextSize(len(text))
	f.thread.AddSteps(len(text)) // Parsing YAML is much slower than reading it.
	if f.loader == nil {
		return parseYAML(text)
	}
	if cached := f.loader.lastYAML; cached.file != nil && cached.text == text {
		return cached.file, nil
	}
	file, err := parseYAML(text)
	f.loader.lastYAML = cachedYAML{text, file}
	return file, err
}

type cachedYAML struct {
	text string
	file *ast.File
}

// yamlConverter builds Python values as PyYAML's constructors do. An alias shares the value of its anchor, so aliases
// cannot multiply the size of a document.
type yamlConverter struct {
	fileCall
	projectPath string
	anchors     map[string]value
	// isUntyped is set for BaseLoader, which leaves every scalar a string.
	isUntyped bool
}

// loadYAML implements yaml.load or, if isMultiple, yaml.load_all.
func (f fileCall) loadYAML(isMultiple bool) value {
	c := yamlConverter{fileCall: f}
	if loader := f.getArgument(1, "Loader"); loader != nil {
		o := f.getOrigin(loader)
		if o == nil || getRootName(o.path) != "yaml" {
			return nil
		}
		c.isUntyped = strings.HasSuffix(o.path, "BaseLoader")
	}
	text, projectPath := f.readSource("stream")
	c.projectPath = cmp.Or(projectPath, "<string>")
	file, err := f.getYAMLFile(text)
	if err != nil {
		c.raiseSyntaxError(err)
	}
	var documents []value
	for _, document := range file.Docs {
		_, isDirective := document.Body.(*ast.DirectiveNode)
		if !isDirective && (document.Body != nil || document.Start != nil) {
			c.anchors = map[string]value{}
			documents = append(documents, c.convertNode(document.Body))
		}
	}
	if isMultiple {
		return &listIterator{rows: documents}
	}
	if len(documents) > 1 {
		c.raiseInvalid(1)
	}
	return append(documents, py.None)[0]
}

func (f fileCall) loadYAMLFile(file *textFile) value {
	return fileCall{f.interpreter, &call{values: []value{file}, span: f.span}}.loadYAML(false)
}

type yamlSyntaxError interface {
	error
	GetToken() *token.Token
}

func (c yamlConverter) raiseSyntaxError(err error) {
	located, isLocated := errors.AsType[yamlSyntaxError](err)
	if !isLocated || located.GetToken() == nil {
		c.raiseInvalid(1)
	}
	line := located.GetToken().Position.Line
	for t := located.GetToken(); t != nil && t.Position.Line == line; t = t.Prev {
		if t.Type == token.AliasType && t.Next != nil && strings.ContainsAny(t.Next.Value, "*/") {
			c.raiseUndefinedAlias(line)
		}
	}
	c.raiseInvalid(line)
}

// raiseUndefinedAlias reports an import error. The usual cause is an unquoted cron expression that starts with `*`.
func (c yamlConverter) raiseUndefinedAlias(line int) {
	reason := message.New("project_import.unknown.yaml_alias", "path", c.projectPath, "line", line)
	c.reportImportError(c.span, message.New("dagfile.raises", "why", reason))
	c.raiseUnknown(reason)
}

// raiseInvalid reports a warning and not an import error, because PyYAML's grammar differs slightly from the library's.
func (c yamlConverter) raiseInvalid(line int) {
	reason := message.New("project_import.unknown.invalid_yaml", "path", c.projectPath, "line", line)
	c.addFileNote(LevelWarning, c.span, reason)
	c.raiseUnknown(reason)
}

func (c yamlConverter) convertNode(node ast.Node) value {
	c.thread.Enter()
	defer c.thread.Leave()
	switch node := node.(type) {
	case nil:
		return py.None
	case *ast.MappingNode:
		return c.convertMapping(node.Values)
	case *ast.MappingValueNode:
		return c.convertMapping([]*ast.MappingValueNode{node})
	case *ast.MappingKeyNode:
		return c.convertNode(node.Value)
	case *ast.SequenceNode:
		items := make([]value, len(node.Values))
		for i, item := range node.Values {
			items[i] = c.convertNode(item)
		}
		return py.NewList(c.thread, items)
	case *ast.AnchorNode:
		name := node.Name.GetToken().Value
		c.anchors[name] = c.newUnknownAt("dagfile.unknown.not_computed", c.span) // For a recursive alias.
		v := c.convertNode(node.Value)
		c.anchors[name] = v
		return v
	case *ast.AliasNode:
		v := c.anchors[node.Value.GetToken().Value]
		if v == nil {
			c.raiseUndefinedAlias(node.Start.Position.Line)
		}
		return v
	case *ast.TagNode:
		return c.convertTagged(node)
	case *ast.LiteralNode:
		return node.Value.Value
	}
	switch t := node.GetToken(); {
	case t.Type == token.ImplicitNullType && c.isUntyped:
		return ""
	case t.Type == token.SingleQuoteType, t.Type == token.DoubleQuoteType, c.isUntyped:
		return t.Value
	default:
		return c.resolveScalar(t.Value)
	}
}

// convertTagged supports the tags that assert a standard type. Any other tag makes its value unknown.
func (c yamlConverter) convertTagged(node *ast.TagNode) value {
	tag := node.Start.Value
	typeNames := map[string]string{
		"!!str": "str", "!!int": "int", "!!float": "float", "!!bool": "bool", "!!seq": "list", "!!map": "dict",
	}
	c.isUntyped = c.isUntyped || tag == "!!str"
	v := c.convertNode(node.Value)
	if !isUnknown(v) && py.GetTypeName(v) == typeNames[tag] {
		return v
	}
	reason := message.New("project_import.unknown.yaml_tag", "name", scenario.TruncateText(tag))
	return c.newUnknown(&origin{reason: reason, span: c.span, sideEffectFree: true})
}

// convertMapping inserts merged entries first, so that the mapping's own override them wherever `<<` is. Of several
// merged mappings, the earlier one takes precedence.
func (c yamlConverter) convertMapping(entries []*ast.MappingValueNode) value {
	var merged, explicit []value
	for _, entry := range entries {
		if _, isMerge := entry.Key.(*ast.MergeKeyNode); !isMerge || c.isUntyped {
			explicit = append(explicit, py.Tuple{c.convertNode(entry.Key), c.convertNode(entry.Value)})
			continue
		}
		sources := []value{c.convertNode(entry.Value)}
		if list, isList := sources[0].(*py.List); isList {
			sources = list.Items
		}
		for _, source := range slices.Backward(sources) {
			py.RequireKnown(source)
			dict, isDict := source.(*py.Dict)
			if !isDict {
				c.raiseInvalid(entry.Key.GetToken().Position.Line)
			}
			c.thread.AddSteps(len(dict.ListKnownKeys()))
			merged = append(merged, dict.ListPairs(c.thread)...)
		}
	}
	dict := &py.Dict{}
	for _, item := range append(merged, explicit...) {
		pair := py.Unpack(c.thread, item, 2)
		dict.Set(c.thread, pair[0], pair[1])
	}
	return dict
}
