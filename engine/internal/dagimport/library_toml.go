package dagimport

import (
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// loadTOML implements tomllib.load and loads. It walks the parser's nodes, because a Go map would lose the order of
// keys. The result is unknown for invalid TOML.
func (f fileCall) loadTOML() value {
	f.requireKeywords("")
	text, _ := f.readSource("")
	f.thread.AddSteps(len(text))
	if countMaxNesting(text) > maxDocumentDepth {
		return nil
	}
	parser, root := unstable.Parser{}, &py.Dict{}
	parser.Reset([]byte(text))
	for table := root; parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			f.setTOMLEntry(table, node)
			continue
		}
		parent, name := f.findTOMLParent(root, node)
		if node.Kind == unstable.ArrayTable {
			list, isList := parent.Get(f.thread, name).(*py.List)
			if !isList {
				list = &py.List{}
				parent.Set(f.thread, name, list)
			}
			list.Items = append(list.Items, &py.Dict{})
		}
		table = f.enterTOMLTable(parent, name)
	}
	if parser.Error() != nil {
		return nil
	}
	return root
}

// countMaxNesting returns the greatest depth of brackets and braces in text, including those in strings.
func countMaxNesting(text string) (maxDepth int) {
	depth := 0
	for _, character := range text {
		switch character {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
		maxDepth = max(maxDepth, depth)
	}
	return maxDepth
}

// findTOMLParent returns the table that contains the last part of the dotted key of node, and that part.
func (f fileCall) findTOMLParent(table *py.Dict, node *unstable.Node) (parent *py.Dict, name string) {
	for parts := node.Key(); parts.Next(); {
		name = string(parts.Node().Data)
		if !parts.IsLast() {
			table = f.enterTOMLTable(table, name)
		}
	}
	return table, name
}

// enterTOMLTable returns the table called name, which it creates if necessary, or the last one of an array.
func (f fileCall) enterTOMLTable(parent *py.Dict, name string) *py.Dict {
	child := parent.Get(f.thread, name)
	if list, isList := child.(*py.List); isList && len(list.Items) > 0 {
		child = list.Items[len(list.Items)-1]
	} else if child == nil {
		child = &py.Dict{}
		parent.Set(f.thread, name, child)
	}
	table, isTable := child.(*py.Dict)
	if !isTable {
		py.NotImplemented.Raise()
	}
	return table
}

func (f fileCall) setTOMLEntry(table *py.Dict, node *unstable.Node) {
	parent, name := f.findTOMLParent(table, node)
	if parent.Get(f.thread, name) != nil {
		py.NotImplemented.Raise()
	}
	parent.Set(f.thread, name, f.convertTOMLValue(node.Value()))
}

func (f fileCall) convertTOMLValue(node *unstable.Node) value {
	f.thread.Enter()
	defer f.thread.Leave()
	text := string(node.Data)
	switch node.Kind {
	case unstable.String:
		return text
	case unstable.Bool:
		return text == "true"
	case unstable.Integer:
		if number, err := strconv.ParseInt(text, 0, 63); err == nil {
			return int(number)
		}
	case unstable.Float:
		if number, isValid := py.ParseFloat(strings.ReplaceAll(text, "_", "")); isValid {
			return number
		}
	case unstable.Array:
		list := &py.List{}
		for items := node.Children(); items.Next(); {
			list.Items = append(list.Items, f.convertTOMLValue(items.Node()))
		}
		return list
	case unstable.InlineTable:
		table := &py.Dict{}
		for entries := node.Children(); entries.Next(); {
			f.setTOMLEntry(table, entries.Node())
		}
		return table
	default:
		if date := f.parseTimestamp(strings.ToUpper(text)); date != nil {
			return date
		}
	}
	return f.newUnknownAt("dagfile.unknown.not_computed", f.span)
}
