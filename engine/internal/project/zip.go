package project

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// OpenZip expands the files of a zip archive that SelectFiles selects, and lists the others.
func OpenZip(data []byte) (fs.FS, *message.FieldError) {
	if len(data) > MaxZipBytes {
		return nil, message.NewFieldError("project_import.limit.zip", "limit", MaxZipBytes>>20)
	}
	archive, _ := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if archive == nil {
		return nil, message.NewFieldError("project_import.invalid_zip")
	}
	var listing []FileInfo
	entries := map[string]*zip.File{}
	for _, entry := range archive.File {
		if entry.Mode().IsRegular() && !strings.HasSuffix(entry.Name, `\`) && entries[entry.Name] == nil {
			listing = append(listing, FileInfo{entry.Name, int64(min(entry.UncompressedSize64, MaxFileBytes+1))})
			entries[entry.Name] = entry
		}
	}
	readPaths, unreadPaths, fieldError := SelectFiles(listing)
	if fieldError != nil {
		return nil, fieldError
	}
	files := map[string]string{}
	for _, name := range readPaths {
		text, err := expandEntry(entries[name])
		if err != nil {
			return nil, message.NewFieldError("project_import.invalid_zip_entry", "path", scenario.TruncateText(name))
		}
		files[name] = text
	}
	return NewMemoryFS(files, unreadPaths)
}

// expandEntry relies on package zip, which fails as soon as an entry exceeds its declared size.
func expandEntry(entry *zip.File) (string, error) {
	reader, err := entry.Open()
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(reader)
	return string(data), err
}
