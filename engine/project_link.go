package engine

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/scenario"
)

// OverviewLinkOptions configures FormatOverviewLink.
type OverviewLinkOptions struct {
	// Tab is "dags", "load", "calendar", "dependencies", "findings" or "upgrade". The default is "dags".
	Tab string
	// Zone is the display zone. If it is nil, the page uses the reader's.
	Zone *scenario.Zone
	// Unanswered is the same project, imported without ProjectOptions.Answers. If it is not nil, the link omits
	// everything that an answer changes.
	Unanswered *scenario.Scenario
	// HasImportErrors makes the opened link report that the DAGs of broken files are missing.
	HasImportErrors bool
}

// FormatOverviewLink returns the URL fragment, with its "#", that opens the overview of the DAGs of s at the reader's
// current time. The link has no source code and no owner's address. omissions describes what else it lacks.
func (e *Engine) FormatOverviewLink(
	s *scenario.Scenario, options OverviewLinkOptions,
) (fragment string, omissions []Message, err error) {
	if err := scenario.Validate(s); err != nil {
		return "", nil, e.localizeError(err)
	}
	if options.Tab != "" && !slices.Contains(link.OverviewTabs, options.Tab) {
		return "", nil, e.localizeError(scenario.NewInvalidChoiceError(options.Tab, link.OverviewTabs).WithField("tab"))
	}
	content := export.ProjectLink{Scenario: s, Unanswered: options.Unanswered}
	if options.HasImportErrors {
		content.Omissions = []link.Omission{link.OmitsFiles}
	}
	pairs, omitted, fieldError := content.FormatPairs(job.NoYield)
	if fieldError != nil {
		return "", nil, e.localizeError(fieldError)
	}
	viewPairs := []link.Pair{{Key: "tab", Value: options.Tab}}
	if options.Zone != nil {
		viewPairs = append(viewPairs, link.Pair{Key: link.DisplayZoneKey, Value: options.Zone.Name()})
	}
	for _, omission := range omitted {
		omissions = append(omissions, e.localizeMessage(omission.Describe()))
	}
	fragment, fieldError = link.Join(append(viewPairs, pairs...))
	return "#" + fragment, omissions, e.localizeError(fieldError.ToError())
}

// FormatDAGLink returns the URL fragment, with its "#", that opens the DAG dagID of s at the reader's current time,
// together with the nearest of the DAGs that it waits for. It is redacted as by FormatLink.
func (e *Engine) FormatDAGLink(s *scenario.Scenario, dagID string) (string, error) {
	pairs, _, err := export.FormatDAGPairs(s, dagID)
	if err != nil {
		return "", e.localizeError(err)
	}
	fragment, fieldError := link.Join(export.RedactPairs(pairs))
	return "#" + fragment, e.localizeError(fieldError.ToError())
}
