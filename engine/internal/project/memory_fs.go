package project

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// errNotRead is the error for opening a file that is listed without its content.
var errNotRead = errors.New("the file's content was not provided")

// memoryFS maps each path to its node. Unlike fstest.MapFS, it lists a directory without scanning every path.
type memoryFS map[string]*node

// node is a file or directory of a memoryFS. It is its own fs.FileInfo and fs.DirEntry.
type node struct {
	name, text      string
	isDir, isUnread bool
	children        []fs.DirEntry
}

// NewMemoryFS returns a file system of files, which maps paths to text. unreadPaths exist but cannot be opened.
func NewMemoryFS(files map[string]string, unreadPaths []string) (fs.FS, *message.FieldError) {
	if len(files)+len(unreadPaths) > MaxFiles {
		return nil, newFileLimitError()
	}
	fsys := memoryFS{".": {name: ".", isDir: true}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fieldError := fsys.addFile(name, &node{text: files[name]})
		if fieldError != nil {
			return nil, fieldError
		}
	}
	for _, name := range unreadPaths {
		fieldError := fsys.addFile(name, &node{isUnread: true})
		if fieldError != nil {
			return nil, fieldError
		}
	}
	return fsys, nil
}

// cleanPath converts a path with backslashes, a leading slash or `./` to the form of fs.ValidPath, if there is one.
func cleanPath(name string) (cleaned string, isValid bool) {
	name = strings.ReplaceAll(strings.ToValidUTF8(name, "\ufffd"), `\`, "/") // Old zip tools write local encodings.
	cleaned = path.Clean(strings.TrimLeft(name, "/"))
	if strings.Count(cleaned, "/") >= MaxPathDepth {
		return "", false
	}
	return cleaned, fs.ValidPath(cleaned)
}

func (m memoryFS) addFile(name string, file *node) *message.FieldError {
	cleaned, isValid := cleanPath(name)
	if !isValid {
		return message.NewFieldError(
			"project_import.invalid_path", "path", scenario.TruncateText(name), "limit", MaxPathDepth,
		)
	}
	isAdded := m[cleaned] == nil && m.addNode(cleaned, file)
	if !isAdded && !file.isUnread {
		return message.NewFieldError("project_import.duplicate_path", "path", scenario.TruncateText(name))
	}
	return nil
}

// addNode creates the missing parent directories. It returns false if one of them is a file.
func (m memoryFS) addNode(name string, child *node) bool {
	directory := path.Dir(name)
	hasParent := m[directory] != nil || m.addNode(directory, &node{isDir: true})
	if !hasParent || !m[directory].isDir {
		return false
	}
	child.name, m[name] = path.Base(name), child
	m[directory].children = append(m[directory].children, child)
	return true
}

func (m memoryFS) Open(name string) (fs.File, error) {
	switch n := m[name]; {
	case n == nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	case n.isUnread:
		return nil, &fs.PathError{Op: "open", Path: name, Err: errNotRead}
	default:
		return &openNode{Reader: strings.NewReader(n.text), node: n, remaining: n.children}, nil
	}
}

func (n *node) Name() string               { return n.name }
func (n *node) Size() int64                { return int64(len(n.text)) }
func (n *node) Mode() fs.FileMode          { return n.Type() | 0o444 }
func (n *node) ModTime() time.Time         { return time.Time{} }
func (n *node) IsDir() bool                { return n.isDir }
func (n *node) Sys() any                   { return nil }
func (n *node) Info() (fs.FileInfo, error) { return n, nil }

func (n *node) Type() fs.FileMode {
	if n.isDir {
		return fs.ModeDir
	}
	return 0
}

// openNode is an fs.ReadDirFile.
type openNode struct {
	io.Reader
	node      *node
	remaining []fs.DirEntry
}

func (f *openNode) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *openNode) Close() error               { return nil }

func (f *openNode) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.remaining) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.remaining) {
		count = len(f.remaining)
	}
	entries := slices.Clone(f.remaining[:count])
	f.remaining = f.remaining[count:]
	return entries, nil
}
