package dagimport

import (
	"cmp"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Request is a DAG file with the options that select its Airflow release.
type Request struct {
	Source string
	// Airflow is a release name. If it is empty, the release is the one that Source suggests, or else Fallback, or
	// else scenario.DefaultRelease.
	Airflow, Fallback string
	// File is copied to each DAG.
	File string
}

// ImportFile imports request.Source and returns the release that it used.
func ImportFile(request Request) (*File, *scenario.Release, *message.FieldError) {
	release, fieldError := scenario.ParseRelease(
		cmp.Or(request.Airflow, request.Fallback, scenario.DefaultRelease.Name),
	)
	if fieldError != nil {
		return nil, nil, fieldError.WithField("airflow")
	}
	file, fieldError := ReadFile(request.Source, release)
	if fieldError == nil && request.Airflow == "" && file.SelectRelease(release) != release {
		release = file.SelectRelease(release)
		file, fieldError = ReadFile(request.Source, release)
	}
	if fieldError != nil {
		return nil, nil, fieldError.WithField("source")
	}
	for _, dag := range file.DAGs {
		dag.File = request.File
	}
	return file, release, nil
}

// SelectRelease returns fallback, unless the file was written for another release or cannot load in fallback.
func (file *File) SelectRelease(fallback *scenario.Release) *scenario.Release {
	switch suggested := file.SuggestedRelease; {
	case suggested == nil:
		return fallback
	case file.IsReleaseExplicit:
		return suggested
	case suggested.Major == fallback.Major && !fallback.GetSeries().Precedes(suggested):
		return fallback
	case suggested == scenario.Airflow30: // A link or API call that names only Airflow 3 means 3.1 too.
		return scenario.Airflow31
	}
	return file.SuggestedRelease
}
