package project

import (
	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/message"
)

// The limits on a project, in addition to scenario.MaxDAGs and scenario.MaxTotalTasks.
const (
	// MaxFiles counts the files outside skipped directories.
	MaxFiles     = 100_000
	MaxPathDepth = 64
	// MaxFileBytes limits each file that is read.
	MaxFileBytes = dagimport.MaxDataFileBytes
	// MaxSourceBytes limits the total size of Python and deployment files.
	MaxSourceBytes = 128 << 20
	// MaxDataBytes limits the total size of the other files that SelectFiles selects.
	MaxDataBytes = 64 << 20
	MaxZipBytes  = 256 << 20
	// MaxIgnoreBytes limits each .airflowignore file.
	MaxIgnoreBytes = 32 << 10
)

func newFileLimitError() *message.FieldError {
	return message.NewFieldError("project_import.limit.files", "limit", MaxFiles)
}

func newByteLimitError() *message.FieldError {
	return message.NewFieldError("project_import.limit.bytes", "limit", MaxSourceBytes>>20)
}
