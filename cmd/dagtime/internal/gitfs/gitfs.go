// Package gitfs presents a git commit as a read-only file system, without a checkout. It reads each tree and file on
// demand, follows symbolic links inside the commit, and enters the submodules that are cloned.
package gitfs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// ErrUnknownRef is returned by Open for a ref that names no commit.
var ErrUnknownRef = errors.New("unknown ref")

// maxLinkCount is the number of symbolic links that one path can contain, as on Linux.
const maxLinkCount = 40

// FS is the tree of a commit. It is safe for concurrent use.
type FS struct {
	root *node

	mutex        sync.Mutex
	repositories []*repository
}

// Open returns the merge base of ref and HEAD in the repository whose work tree is directory, or ref's own commit if
// there is none, as in a shallow clone. Close it after use.
func Open(ctx context.Context, directory, ref string) (*FS, error) {
	fsys := &FS{}
	repository := fsys.addRepository(ctx, directory)
	id, err := repository.runCommand("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if _, isExitError := errors.AsType[*exec.ExitError](err); isExitError || strings.HasPrefix(id, "^") {
		return nil, ErrUnknownRef
	}
	if err != nil {
		return nil, err
	}
	mergeBase, err := repository.runCommand("merge-base", strings.TrimSpace(id), "HEAD")
	if err == nil {
		id = mergeBase
	}
	fsys.root = &node{repository: repository, name: ".", path: ".", id: strings.TrimSpace(id), mode: fs.ModeDir}
	return fsys, nil
}

func (f *FS) addRepository(ctx context.Context, directory string) *repository {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.repositories = append(f.repositories, &repository{ctx: ctx, directory: directory})
	return f.repositories[len(f.repositories)-1]
}

// Close stops the git processes.
func (f *FS) Close() (err error) {
	for _, repository := range f.repositories {
		err = errors.Join(err, repository.stopBatch())
	}
	return err
}

// node is a tree entry. It implements fs.FileInfo.
type node struct {
	repository *repository
	parent     *node
	// path is relative to the root of repository.
	name, path, id string
	mode           fs.FileMode
	size           int64

	once          sync.Once
	children      []*node
	childrenError error
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.size }
func (n *node) Mode() fs.FileMode  { return n.mode | 0o555 }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }

func compareName(n *node, name string) int { return strings.Compare(n.name, name) }

// listChildren returns the entries of the directory n, sorted by name.
func (f *FS) listChildren(n *node) ([]*node, error) {
	n.once.Do(func() {
		var listing string
		listing, n.childrenError = n.repository.runCommand("ls-tree", "-z", "--long", "--full-tree", n.id)
		for entry := range strings.SplitSeq(listing, "\x00") {
			attributes, name, _ := strings.Cut(entry, "\t")
			if fields := strings.Fields(attributes); len(fields) == 4 && fs.ValidPath(name) {
				n.children = append(n.children, f.newChild(n, name, fields[0], fields[2], fields[3]))
			}
		}
		slices.SortFunc(n.children, func(a, b *node) int { return compareName(a, b.name) })
	})
	return n.children, n.childrenError
}

func (f *FS) newChild(parent *node, name, mode, id, size string) *node {
	child := &node{
		repository: parent.repository, parent: parent, name: name, path: path.Join(parent.path, name), id: id,
	}
	child.size, _ = strconv.ParseInt(size, 10, 64) // It is "-" for a directory.
	switch mode {
	case "040000":
		child.mode = fs.ModeDir
	case "120000":
		child.mode = fs.ModeSymlink
	case "160000":
		directory := filepath.Join(parent.repository.directory, filepath.FromSlash(child.path))
		child.mode, child.path, child.repository = fs.ModeDir, ".", f.addRepository(parent.repository.ctx, directory)
	}
	return child
}

// findNode returns the entry at name, after following every symbolic link. A link to a directory that name has already
// passed through is an error, because a walk would never end.
func (f *FS) findNode(name string) (*node, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	visited, linkCount := []*node{f.root}, 0
	for segment := range strings.SplitSeq(name, "/") {
		next, err := f.resolvePath(visited[len(visited)-1], segment, &linkCount)
		if err != nil {
			return nil, err
		}
		if name != "." && slices.Contains(visited, next) {
			return nil, syscall.ELOOP
		}
		visited = append(visited, next)
	}
	return visited[len(visited)-1], nil
}

// resolvePath returns the entry at relativePath from current, and adds the links that it follows to linkCount.
func (f *FS) resolvePath(current *node, relativePath string, linkCount *int) (*node, error) {
	if path.IsAbs(relativePath) {
		return nil, fs.ErrNotExist
	}
	for segment := range strings.SplitSeq(relativePath, "/") {
		next, err := f.findChild(current, segment)
		if err == nil && next.mode == fs.ModeSymlink {
			next, err = f.followLink(next, linkCount)
		}
		if err != nil {
			return nil, err
		}
		current = next
	}
	return current, nil
}

func (f *FS) followLink(link *node, linkCount *int) (*node, error) {
	*linkCount++
	if *linkCount > maxLinkCount {
		return nil, syscall.ELOOP
	}
	target, err := link.repository.readBlob(link.id)
	if err != nil {
		return nil, err
	}
	return f.resolvePath(link.parent, string(target), linkCount)
}

func (f *FS) findChild(parent *node, name string) (*node, error) {
	switch {
	case !parent.IsDir(), name == ".." && parent.parent == nil:
		return nil, fs.ErrNotExist
	case name == "..":
		return parent.parent, nil
	case name == "." || name == "":
		return parent, nil
	}
	children, err := f.listChildren(parent)
	if err != nil {
		return nil, err
	}
	index, isFound := slices.BinarySearchFunc(children, name, compareName)
	if !isFound {
		return nil, fs.ErrNotExist
	}
	return children[index], nil
}

// Stat implements fs.StatFS.
func (f *FS) Stat(name string) (fs.FileInfo, error) {
	n, err := f.findNode(name)
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return n, nil
}

// Open implements fs.FS.
func (f *FS) Open(name string) (fs.File, error) {
	n, err := f.findNode(name)
	opened := &file{node: n}
	switch {
	case err != nil:
	case n.IsDir():
		opened.entries, err = f.listChildren(n)
	default:
		var content []byte
		content, err = n.repository.readBlob(n.id)
		opened.Reset(content)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return opened, nil
}

// file is an open file or directory.
type file struct {
	bytes.Reader
	node    *node
	entries []*node
}

func (f *file) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *file) Close() error               { return nil }

// ReadDir implements fs.ReadDirFile.
func (f *file) ReadDir(count int) (entries []fs.DirEntry, err error) {
	if count > 0 && len(f.entries) == 0 {
		return nil, io.EOF
	}
	for len(f.entries) > 0 && (count <= 0 || len(entries) < count) {
		entries, f.entries = append(entries, fs.FileInfoToDirEntry(f.entries[0])), f.entries[1:]
	}
	return entries, nil
}
