package project

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// dagBag collects the DAGs of imported files into a Result. Of two files with one dag_id, the first keeps it.
type dagBag struct {
	*Result
	filesByID map[string]*dagFile
	// isNoted contains the notes so far, because every DAG file repeats those of the modules that it imports.
	isNoted   map[noteKey]bool
	variables variableSet
	// unnamed are the DAGs whose id is unknown.
	unnamed []*scenario.DAG
}

type noteKey struct {
	id, file string
	line     int
	dag      *scenario.DAG
}

func (r *Result) collectFiles(files []*dagFile, answeredReads []dagimport.VariableRead) {
	bag := &dagBag{Result: r, filesByID: map[string]*dagFile{}, isNoted: map[noteKey]bool{}}
	// Airflow's order is undefined. A file that defines a DAG precedes those that import it.
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b *dagFile) int {
		return cmp.Or(a.bundleIndex-b.bundleIndex, a.countImportedDAGs()-b.countImportedDAGs())
	})
	for _, file := range files {
		if file.limitError != nil {
			m := message.New("project_import.not_imported", "why", file.limitError.Message)
			bag.addNote(dagimport.Note{Level: dagimport.LevelWarning, File: file.path, Message: m}, nil)
		} else {
			bag.addFile(file)
		}
	}
	for _, dag := range bag.unnamed {
		bag.assignID(dag)
	}
	r.Variables = bag.variables.listVariables(answeredReads)
	slices.SortFunc(r.DAGs, func(a, b *scenario.DAG) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortStableFunc(r.ImportErrors, func(a, b ImportError) int { return cmp.Compare(a.File, b.File) })
}

func (b *dagBag) addNote(note dagimport.Note, dag *scenario.DAG) {
	key := noteKey{note.Message.ID, note.File, note.Line, dag}
	if !b.isNoted[key] {
		b.isNoted[key], b.Notes = true, append(b.Notes, Note{note, dag})
	}
}

func (b *dagBag) addFile(file *dagFile) {
	importError := ImportError{File: file.path}
	addNotes := func(notes []dagimport.Note, dag *scenario.DAG) {
		for _, note := range notes {
			note.File = cmp.Or(note.File, file.path)
			b.addNote(note, dag)
			if note.Level == dagimport.LevelError && importError.Message.IsZero() {
				importError.Level, importError.Line, importError.Message = note.Level, note.Line, note.Message
				if note.File != file.path {
					importError.Line = 0
					importError.Message = message.New(
						"project_import.error_in_module", "path", note.File, "line", note.Line, "why", note.Message,
					)
				}
			}
		}
	}
	addNotes(file.Notes, nil)
	for _, dag := range file.DAGs {
		if !dag.Found {
			isNotError := func(note dagimport.Note) bool { return note.Level != dagimport.LevelError }
			addNotes(slices.DeleteFunc(dag.Notes, isNotError), nil)
			continue
		}
		addNotes(dag.Notes, &dag.DAG)
		switch first := b.filesByID[dag.ID]; {
		case slices.Contains(dag.Caveats, scenario.Caveat{Kind: scenario.CaveatNotLoaded}):
			importError.DAGs = append(importError.DAGs, dag.DAG)
		case first == nil:
			b.addDAG(file, dag)
		case first.bundleIndex == file.bundleIndex:
			m := message.New("project_import.duplicate_dag", "id", dag.ID, "path", first.path)
			addNotes([]dagimport.Note{{Level: dagimport.LevelError, Line: dag.Line, Message: m}}, &dag.DAG)
			importError.DAGs = append(importError.DAGs, dag.DAG)
		default:
			m := message.New("project_import.duplicate_in_other_directory", "id", dag.ID, "path", first.path)
			addNotes([]dagimport.Note{{Level: dagimport.LevelWarning, Line: dag.Line, Message: m}}, &dag.DAG)
		}
	}
	if !importError.Message.IsZero() {
		b.ImportErrors = append(b.ImportErrors, importError)
	}
}

func (b *dagBag) addDAG(file *dagFile, dag *dagimport.DAG) {
	b.DAGs = append(b.DAGs, &dag.DAG)
	b.variables.addDAG(dag)
	for _, s := range dag.ListUnknownScheduleSettings() {
		if s.Line > 0 {
			m := message.New("project_import.unknown_setting", "name", s.Key, "source", s.Source, "why", s.Reason)
			b.addNote(dagimport.Note{Level: dagimport.LevelInfo, File: s.File, Line: s.Line, Message: m}, &dag.DAG)
		}
	}
	if dag.ID == "" {
		b.unnamed = append(b.unnamed, &dag.DAG)
	} else {
		b.filesByID[dag.ID] = file
	}
}

// assignID assigns dag an unused id that is derived from its file name.
func (b *dagBag) assignID(dag *scenario.DAG) {
	const maxStemLength = 100
	stem := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.TrimSuffix(path.Base(dag.File), ".py"))
	prefix := stem[:min(len(stem), maxStemLength)] + ".unknown_id"
	dag.ID = prefix
	for number := 2; b.filesByID[dag.ID] != nil; number++ {
		dag.ID = prefix + "_" + strconv.Itoa(number)
	}
	b.filesByID[dag.ID] = &dagFile{path: dag.File}
}
