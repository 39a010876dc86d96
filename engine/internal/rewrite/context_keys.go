package rewrite

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ListContextGroups returns the groups that stand for a Python callable's reads of the context keys in names.
func ListContextGroups(names []string) []Group {
	task := new(scenario.NewTask("callable"))
	group := make(Group, len(names))
	for i, name := range names {
		source := "{{ " + name + " }}"
		group[i] = Template{template.Source{Text: source, Task: task}, listUses(source)}
	}
	return []Group{group}
}

// ConvertToPython returns a replacement of a removed variable as an expression on a Python callable's context.
func ConvertToPython(expression string) string {
	source := "{{ " + TrimParentheses(expression) + " }}"
	source = Template{template.Source{Text: source}, listUses(source)}.replaceUses(func(name string) string {
		return `context["` + name + `"]`
	})
	source = strings.TrimSuffix(strings.TrimPrefix(source, "{{ "), " }}")
	return strings.NewReplacer(" | ds_nodash", `.strftime("%Y%m%d")`, " | ds", `.strftime("%Y-%m-%d")`).Replace(source)
}
