package project

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dagtime/dagtime/engine/scenario"
)

func TestMemoryFSIsAFileSystem(t *testing.T) {
	if err := fstest.TestFS(newFS(t, files{"a/b/c": "1", `.\a\d`: "", "e": "2"}), "a/b/c", "a/d", "e"); err != nil {
		t.Error(err)
	}
	for expectedID, texts := range map[string]files{
		"invalid_path": {strings.Repeat("a/", MaxPathDepth) + "b": ""}, "duplicate_path": {"a": "", "a/b": ""},
	} {
		_, fieldError := NewMemoryFS(texts, nil)
		assertError(t, expectedID, fieldError)
	}
}

// deniedFS fails to open one path. Permission bits would not restrict a test that runs as root.
type deniedFS struct {
	fs.FS
	deniedPath string
}

func (d deniedFS) Open(name string) (fs.File, error) {
	if name == d.deniedPath {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return d.FS.Open(name)
}

func TestImportFollowsSymlinksAndReportsUnreadableFiles(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, newFS(t, files{
		"dags/a.py": formatDAG("a"), "dags/denied.py": formatDAG("denied"), "tests/team/b.py": formatDAG("b"),
	}))
	for name, target := range map[string]string{
		"dags/team": "../tests/team", "tests/team/up": "../../dags", "dags/gone.py": "none", "dags/self": "self",
	} {
		if err == nil {
			err = os.Symlink(target, filepath.Join(root, name))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	result := importFS(t, deniedFS{os.DirFS(root), "dags/denied.py"}, Options{})
	assertEqual(t, "ids", "a b", listIDs(result))
	assertEqual(t, "notes",
		"dags/denied.py:unreadable dags/gone.py:unreadable dags/self:unreadable dags/team/up:symlink_cycle",
		listNotes(result))
}

func TestSelectFilesSkipsToolingAndData(t *testing.T) {
	readPaths, unreadPaths, _ := SelectFiles([]FileInfo{
		{"r/dags/a.py", 1}, {"r/dags/a.yaml", 2}, {"r/uv.lock", 3}, {"r/dags/small.csv", 4}, {"r/.env", 5},
		{"r/data.parquet", 6}, {"r/large.csv", 1 << 20}, {"r/large.json", MaxFileBytes + 1},
		{"r/.git/a.py", 1}, {`r\node_modules\a.json`, 1}, {"r/env/pyvenv.cfg", 1}, {"r/env/lib/a.py", 1},
	})
	assertEqual(t, "read", "r/dags/a.py r/dags/a.yaml r/uv.lock r/dags/small.csv", strings.Join(readPaths, " "))
	assertEqual(t, "unread", "r/.env r/data.parquet r/large.csv r/large.json", strings.Join(unreadPaths, " "))
	_, _, fieldError := SelectFiles(slices.Repeat([]FileInfo{{"a", 0}}, MaxFiles+1))
	assertError(t, "limit.files", fieldError)
}

// buildZip returns an archive of texts. If declaredSize is not 0, every entry declares that uncompressed size.
func buildZip(t testing.TB, texts files, declaredSize uint64) []byte {
	t.Helper()
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for name, text := range texts {
		header, create := &zip.FileHeader{Name: name, Method: zip.Deflate}, archive.CreateHeader
		if declaredSize != 0 {
			header = &zip.FileHeader{Name: name, UncompressedSize64: declaredSize, CompressedSize64: uint64(len(text))}
			create = archive.CreateRaw
		}
		entry, err := create(header)
		if err == nil {
			_, err = io.WriteString(entry, text)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

func TestOpenZip(t *testing.T) {
	fsys, fieldError := OpenZip(buildZip(t, files{
		"repo-main/": "", `repo-main\dags\a.py`: formatDAG("a"), "__MACOSX/repo-main/dags/._a.py": "airflow dag",
	}, 0))
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	assertEqual(t, "files", "repo-main/dags/a.py", strings.Join(importFS(t, fsys, Options{}).DAGFiles, " "))
	manyFiles := files{}
	for i := range MaxSourceBytes/MaxFileBytes + 1 {
		manyFiles[strconv.Itoa(i)+".py"] = ""
	}
	for expectedID, data := range map[string][]byte{
		"invalid_zip":       []byte("PK"),
		"invalid_path":      buildZip(t, files{"../a.py": ""}, 0),
		"invalid_zip_entry": buildZip(t, files{"a.py": "longer than declared"}, 1),
		"limit.bytes":       buildZip(t, manyFiles, MaxFileBytes),
	} {
		_, fieldError := OpenZip(data)
		assertError(t, expectedID, fieldError)
	}
}

func FuzzOpenZip(f *testing.F) {
	f.Add(buildZip(f, files{"dags/a.py": formatDAG("a"), "dags/b.bin": ""}, 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		fsys, fieldError := OpenZip(data)
		if fieldError != nil {
			return
		}
		err := fs.WalkDir(fsys, ".", func(name string, _ fs.DirEntry, err error) error {
			assertEqual(t, name+" is valid", true, fs.ValidPath(name))
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
}

// The recorded cases compare the rules with Airflow's. This checks that a later `*` or `!*` overrides any of them.
func FuzzIgnoreFile(f *testing.F) {
	f.Add("a/**/[!b-c]?\\*\r\n!/x/ # y\n[", "a/b/dx*")
	f.Fuzz(func(t *testing.T, text, name string) {
		parseIgnoreFile(text, "dags", "dags", false)
		if !fs.ValidPath(name) || strings.Contains(name, "\n") {
			return
		}
		for lastLine, expected := range map[string]bool{"*": true, "!*": false} {
			rules, _ := parseIgnoreFile(text+"\n"+lastLine, "dags", "dags", true)
			assertEqual(t, lastLine, expected, isIgnored(rules, "dags/"+name, false, scenario.Airflow34))
		}
	})
}
