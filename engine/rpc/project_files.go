package rpc

import (
	"io/fs"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/internal/project"
)

const (
	// yieldsPerFile is the cost of importing one file, in the units of job.YieldFunc.
	yieldsPerFile = 400
	// maxListedNotes limits each list of projectFiles.
	maxListedNotes = 100
)

type directoryRequest struct {
	Name string `json:"name"`
}

type directoryResponse struct {
	IsSkipped bool `json:"isSkipped"`
}

func (*Server) checkDirectory(request directoryRequest) (directoryResponse, error) {
	return directoryResponse{project.IsSkippedDirectory(request.Name)}, nil
}

type listedFile struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// openProjectRequest describes Server.Attachment: a zip archive, or the concatenated content of Files.
type openProjectRequest struct {
	IsZip bool         `json:"isZip"`
	Files []listedFile `json:"files"`
	// UnreadPaths are the files whose content is not attached.
	UnreadPaths []string `json:"unreadPaths"`
}

type selectProjectFilesResponse struct {
	ReadPaths   []string `json:"readPaths,omitzero"`
	UnreadPaths []string `json:"unreadPaths,omitzero"`
}

// selectProjectFiles returns those of request.Files that an import needs, or the error for a limit that they exceed.
// With IsZip, it checks the size of the archive in Files.
func (*Server) selectProjectFiles(request openProjectRequest) (selectProjectFilesResponse, error) {
	files := make([]project.FileInfo, len(request.Files))
	for i, file := range request.Files {
		if request.IsZip && file.Size > project.MaxZipBytes {
			fieldError := message.NewFieldError("project_import.limit.zip", "limit", project.MaxZipBytes>>20)
			return selectProjectFilesResponse{}, fieldError
		}
		files[i] = project.FileInfo(file)
	}
	readPaths, unreadPaths, fieldError := project.SelectFiles(files)
	return selectProjectFilesResponse{readPaths, unreadPaths}, fieldError.ToError()
}

// openProjectFiles opens the files in e.Attachment. Their errors are those of every later request.
func (e *Server) openProjectFiles(request openProjectRequest) (struct{}, error) {
	fsys, err := e.openAttachment(request)
	e.Attachment = nil
	if err == nil {
		fsys, err = enterTopDirectory(fsys)
	}
	load := func(task *projectTask, settings projectSettings) (*loadedProject, error) {
		if err != nil {
			return nil, err
		}
		return e.importFiles(task, fsys, settings)
	}
	e.project = &projectState{load: load, tasks: map[string]*projectTask{}}
	return struct{}{}, nil
}

func (e *Server) openAttachment(request openProjectRequest) (fs.FS, error) {
	if request.IsZip {
		return e.newEngine().OpenProjectZip(e.Attachment)
	}
	remaining, files := string(e.Attachment), make(map[string]string, len(request.Files))
	for _, file := range request.Files {
		if file.Size < 0 || file.Size > int64(len(remaining)) {
			return nil, newBadRequestError("files")
		}
		files[file.Path], remaining = remaining[:file.Size], remaining[file.Size:]
	}
	return e.newEngine().NewProjectFS(files, request.UnreadPaths)
}

// enterTopDirectory returns the only entry of fsys, such as the dropped directory, so that paths do not start with its
// name. It returns fsys if that name has a meaning: that of a DAGs directory or of a Python package.
func enterTopDirectory(fsys fs.FS) (fs.FS, error) {
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil || len(entries) != 1 || !entries[0].IsDir() {
		return fsys, err
	}
	name := entries[0].Name()
	if _, err := fs.Stat(fsys, name+"/__init__.py"); err == nil || name == "dags" {
		return fsys, nil
	}
	return fs.Sub(fsys, name)
}

func (e *Server) importFiles(task *projectTask, fsys fs.FS, settings projectSettings) (*loadedProject, error) {
	ctx := task.newContext()
	imported, err := e.newEngine().ImportProject(ctx, fsys, engine.ProjectOptions{
		Airflow: settings.Airflow, Answers: settings.Answers, UnsetVariables: settings.Unset,
		DAGDirectories: splitPaths(settings.Directories), ImportRoots: splitPaths(settings.Roots),
		OnProgress: func(doneCount, totalCount int) {
			task.progress = &projectProgress{"importing", doneCount, totalCount}
			for range yieldsPerFile {
				_ = ctx.Err() // It ends the step. ImportProject checks for cancellation itself.
			}
		},
	})
	if err != nil {
		return nil, err
	}
	loaded := &loadedProject{
		scenario: imported.NewDeployment(time.Unix(0, 0)).Scenario, imported: imported, files: describeFiles(imported),
	}
	if len(imported.Project.ImportErrors) > 0 {
		loaded.omissions = []link.Omission{link.OmitsFiles}
	}
	return loaded, nil
}

func splitPaths(text string) (paths []string) {
	for _, item := range input.SplitList(text, ",;\n") {
		if name := input.ParseText(item); name != "" {
			paths = append(paths, name)
		}
	}
	return paths
}

// projectFiles describes how files were imported.
type projectFiles struct {
	// Directories and Roots have the format of projectSettings.
	Directories   string `json:"directories"`
	Roots         string `json:"roots"`
	ReleaseReason string `json:"releaseReason"`
	DAGFileCount  int    `json:"dagFileCount"`
	// ImportErrors are Airflow's. Warnings report files or DAGs that the overview may lack.
	ImportErrors fileNoteList      `json:"importErrors"`
	Warnings     fileNoteList      `json:"warnings"`
	Variables    []projectVariable `json:"variables"`
}

// fileNoteList contains the first maxListedNotes of Count notes.
type fileNoteList struct {
	Count int        `json:"count"`
	Notes []fileNote `json:"notes,omitzero"`
}

type fileNote struct {
	Location string `json:"location"`
	Message  string `json:"message"`
	// DAGs lists the ids of the DAGs that Airflow does not load.
	DAGs string `json:"dags,omitzero"`
}

func (l *fileNoteList) addNote(note fileNote) {
	l.Count++
	if l.Count <= maxListedNotes {
		l.Notes = append(l.Notes, note)
	}
}

type projectVariable struct {
	Key               string   `json:"key"`
	Name              string   `json:"name"`
	IsAirflowVariable bool     `json:"isAirflowVariable"`
	Defaults          []string `json:"defaults,omitzero"`
	// Location is that of the first read.
	Location string `json:"location"`
	// DAGCount is the number of DAGs that are unknown for lack of an answer.
	DAGCount int `json:"dagCount"`
}

func describeFiles(imported *engine.ImportResult) *projectFiles {
	p := imported.Project
	files := &projectFiles{
		Directories: strings.Join(p.DAGDirectories, ", "), Roots: strings.Join(p.ImportRoots, ", "),
		ReleaseReason: p.ReleaseReason.Text, DAGFileCount: len(p.DAGFiles), Variables: []projectVariable{},
	}
	for _, importError := range p.ImportErrors {
		var ids []string
		for _, dag := range importError.DAGs {
			ids = append(ids, dag.ID)
		}
		location := overview.FormatLocation(importError.File, importError.Line)
		files.ImportErrors.addNote(fileNote{location, importError.Message, strings.Join(ids, ", ")})
	}
	for _, note := range imported.Notes {
		if strings.HasPrefix(note.ID, "project_import.") && note.Level == string(dagimport.LevelWarning) {
			location := overview.FormatLocation(note.File, note.Line)
			files.Warnings.addNote(fileNote{Location: location, Message: note.Message})
		}
	}
	for _, v := range p.Variables {
		variable := projectVariable{
			Key: v.Key, Name: v.Name, IsAirflowVariable: v.IsAirflowVariable, Defaults: v.Defaults,
			DAGCount: len(v.DagIDs),
		}
		if len(v.Locations) > 0 {
			variable.Location = overview.FormatLocation(v.Locations[0].File, v.Locations[0].Line)
		}
		files.Variables = append(files.Variables, variable)
	}
	return files
}
