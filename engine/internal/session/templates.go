package session

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxTaskColumns is the maximum number of task date expressions that become columns of the run table.
const maxTaskColumns = 3

// TemplateCache maps each source to its compiled template.
type TemplateCache map[string]*template.Template

func (c TemplateCache) Compile(source string) *template.Template {
	if c[source] == nil {
		c[source] = template.Compile(source)
	}
	return c[source]
}

// CompileTemplate returns the cached template for source.
func (s *Session) CompileTemplate(source string) *template.Template {
	return s.templates.Compile(source)
}

// IsCompiled reports whether CompileTemplate has cached source.
func (s *Session) IsCompiled(source string) bool { return s.templates[source] != nil }

// IndexDateTags parses the tasks' templates ahead of ListColumns, and reports the size of each. It reuses the results
// of previous.
func (s *Session) IndexDateTags(previous *Session, reportWork func(byteCount int)) {
	dags := s.Simulation.Scenario.DAGs
	for i := range dags {
		for _, source := range template.ListSources(&scenario.Scenario{}, &dags[i]) {
			if tags, isCached := previous.dateTags[source.Text]; isCached {
				s.dateTags[source.Text] = tags
				continue
			}
			reportWork(len(source.Text))
			s.dateTags.ListTags(source.Text)
		}
	}
}

// Column is a template column of the run table. Task is nil for a scenario-level template.
type Column struct {
	Source string
	Task   *scenario.Task
}

// ListColumns returns the template columns of the run table: ListAllColumns without a scenario-level {{ ds }}, for
// which the table has a fixed column.
func (s *Session) ListColumns(history *scheduler.History) []Column {
	columns, found := s.columns[history]
	if !found {
		isPlainDS := func(column Column) bool { return column.Task == nil && template.IsPlainDS(column.Source) }
		columns = slices.DeleteFunc(s.ListAllColumns(history), isPlainDS)
		s.columns[history] = columns
	}
	return columns
}

// ListAllColumns returns every scenario-level template, then the most frequent date expressions of the DAG's tasks.
func (s *Session) ListAllColumns(history *scheduler.History) (columns []Column) {
	sources := s.Simulation.Scenario.Templates
	for _, source := range sources {
		columns = append(columns, Column{Source: source})
	}
	for _, source := range s.dateTags.ListMostUsed(history.Versions[0].DAG, maxTaskColumns) {
		if !slices.Contains(sources, source.Text) {
			columns = append(columns, Column{source.Text, source.Task})
		}
	}
	return columns
}
