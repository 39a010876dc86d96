package engine

import (
	"context"

	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/impact"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// UpgradeReport is what a change of Airflow's release does to a project.
type UpgradeReport struct {
	From, To *scenario.Release
	Summary  Text
	// Groups is sorted worst first.
	Groups []DiagnosticGroup
	// Config contains the lines of airflow.cfg that restore the defaults of From. It is empty if they prevent nothing.
	Config string
}

// AnalyzeUpgrade compares one project as imported with two releases. The upgrade happens at the From of newer.
// The only error is that of ctx.
func (e *Engine) AnalyzeUpgrade(
	ctx context.Context, older, newer Deployment, options AnalysisOptions,
) (*UpgradeReport, error) {
	var report *impact.UpgradeReport
	err := job.Run(ctx, func(yield job.YieldFunc) {
		report = impact.AnalyzeUpgrade(older.convert(), newer.convert(), e.convertOptions(options, yield))
	})
	if err != nil {
		return nil, err
	}
	return &UpgradeReport{
		From: report.From, To: report.To, Summary: e.localizeText(report.Summary...),
		Groups: e.convertGroups(report.Groups), Config: report.Config,
	}, nil
}

// DeploymentDiff is what deploying new DAG files over running ones does.
type DeploymentDiff struct {
	Summary Text
	// DAGs is sorted by the highest severity, then by id. It omits each DAG on whose runs the deployment has no effect.
	DAGs []DAGChange
}

// DAGChange is the effect of a deployment on one DAG or, if DagID is empty, on one file that does not load.
type DAGChange struct {
	// PreviousID is set for a renamed DAG.
	DagID, PreviousID string
	// Kind is "added", "removed", "renamed", "changed", or "affected" for an unchanged DAG that depends on another.
	Kind, File string
	Line       int
	// Diagnostics is not empty, and sorted by severity.
	Diagnostics []Diagnostic
}

// DiffDeployments reports the effect of deploying newer, at its From, over older. The only error is that of ctx.
func (e *Engine) DiffDeployments(
	ctx context.Context, older, newer Deployment, options AnalysisOptions,
) (*DeploymentDiff, error) {
	var diff *impact.DeploymentDiff
	err := job.Run(ctx, func(yield job.YieldFunc) {
		diff = impact.DiffDeployments(older.convert(), newer.convert(), e.convertOptions(options, yield))
	})
	if err != nil {
		return nil, err
	}
	converted := &DeploymentDiff{Summary: e.localizeText(diff.Summary...)}
	for _, change := range diff.DAGs {
		converted.DAGs = append(converted.DAGs, DAGChange{
			DagID: change.DagID, PreviousID: change.PreviousID, Kind: string(change.Kind), File: change.File,
			Line: change.Line, Diagnostics: e.convertDiagnostics(change.Diagnostics),
		})
	}
	return converted, nil
}

func (e *Engine) convertOptions(o AnalysisOptions, yield job.YieldFunc) impact.Options {
	converted := impact.Options{Workers: o.newWorkers(yield), Zone: o.Zone, IsSelected: o.IsSelected}
	if o.IsIgnored != nil {
		converted.IsIgnored = func(d findings.Diagnostic) bool {
			return o.IsIgnored(e.convertDiagnostics([]findings.Diagnostic{d})[0])
		}
	}
	return converted
}

func (d Deployment) convert() impact.Deployment {
	converted := impact.Deployment{Scenario: d.Scenario, IsComplete: d.IsComplete, PartialFiles: d.PartialFiles}
	for _, importError := range d.ImportErrors {
		converted.ImportErrors = append(converted.ImportErrors, impact.ImportError{
			File:    importError.File,
			Line:    importError.Line,
			Message: message.New("impact.text", "text", importError.Message),
		})
	}
	return converted
}
