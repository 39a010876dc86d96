package dagimport

import (
	"path"
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// purePath is a pathlib.PosixPath. Unlike path.Clean, its normal form keeps "..".
type purePath string

var pathClass = &py.Class{Name: "PosixPath"}

func newPurePath(text string) purePath {
	normalized := ""
	for _, part := range purePath(text).listParts() {
		normalized = joinPath(normalized, part)
	}
	if normalized == "" {
		return "."
	}
	return purePath(normalized)
}

func (p purePath) listParts() []string {
	isRedundant := func(part string) bool { return part == "" || part == "." }
	parts := slices.DeleteFunc(strings.Split(string(p), "/"), isRedundant)
	if path.IsAbs(string(p)) {
		return slices.Insert(parts, 0, "/")
	}
	return parts
}

func (p purePath) getParent() purePath {
	directory, _ := path.Split(string(p))
	return newPurePath(directory)
}

func (p purePath) getName() string {
	if _, name := path.Split(string(p)); name != "." {
		return name
	}
	return ""
}

func (p purePath) getSuffix() string {
	if name := p.getName(); path.Ext(name) != name && path.Ext(name) != "." {
		return path.Ext(name)
	}
	return ""
}

func (p purePath) joinName(name string) purePath { return newPurePath(joinPath(string(p), name)) }

func (purePath) isImmutable()                          {}
func (purePath) Class() *py.Class                      { return pathClass }
func (purePath) EvalMember(*py.Thread, *py.Args) value { return nil }
func (p purePath) HashKey(*py.Thread) any              { return p }

func (p purePath) FormatText(thread *py.Thread, repr bool) string {
	if repr {
		return "PosixPath(" + py.Repr(thread, string(p)) + ")"
	}
	return string(p)
}

func (p purePath) Compare(_ *py.Thread, other value, _ bool) (sign int, ok bool) {
	otherPath, ok := other.(purePath)
	return slices.Compare(p.listParts(), otherPath.listParts()), ok
}

func (p purePath) ApplyOperator(thread *py.Thread, operator string, other value, reflected bool) value {
	if operator != "/" {
		return nil
	}
	text := convertToPath(other)
	thread.CheckTextSize(len(p) + len(text))
	if reflected {
		return purePath(text).joinName(string(p))
	}
	return p.joinName(text)
}

func (p purePath) getAttribute(r *interpreter, name string, _ syntax.Span) value {
	r.thread.AddSteps(len(p) / bytesPerStep)
	switch name {
	case "parent":
		return p.getParent()
	case "parents":
		var parents py.Tuple
		for ; p.getParent() != p; p = p.getParent() {
			r.thread.AddSteps(len(p))
			parents = append(parents, p.getParent())
		}
		return parents
	case "parts":
		return py.Tuple(py.NewStringList(r.thread, p.listParts()).Items)
	case "name":
		return p.getName()
	case "suffix":
		return p.getSuffix()
	case "stem":
		return strings.TrimSuffix(p.getName(), p.getSuffix())
	}
	return r.newFileMethod(func(f fileCall) value {
		return firstNonNil(p.callPureMethod(f, name), p.callFileMethod(f, name))
	})
}

func (p purePath) callPureMethod(f fileCall, name string) value {
	switch name {
	case "as_posix", "__str__", "__fspath__":
		return string(p)
	case "joinpath":
		return p.joinName(f.joinPaths(f.values))
	case "with_name":
		return p.getParent().joinName(f.getPath(0, "name"))
	case "with_stem":
		return p.getParent().joinName(f.getPath(0, "stem") + p.getSuffix())
	case "with_suffix":
		return purePath(strings.TrimSuffix(string(p), p.getSuffix()) + f.getPath(0, "suffix"))
	case "is_absolute":
		return path.IsAbs(string(p))
	case "relative_to", "is_relative_to":
		rest, isWithin := cutDirectory(string(p), string(newPurePath(f.joinPaths(f.values))))
		if name == "is_relative_to" {
			return isWithin
		} else if isWithin {
			return newPurePath(rest)
		}
	}
	return nil
}

func (p purePath) callFileMethod(f fileCall, name string) value {
	switch name {
	case "resolve":
		return purePath(f.toAbsolute(string(p)))
	case "absolute":
		if path.IsAbs(string(p)) {
			return p
		}
		return purePath(f.toAbsolute(".")).joinName(string(p))
	case "expanduser":
		if !strings.HasPrefix(string(p), "~") {
			return p
		}
	case "exists", "is_file", "is_dir":
		return f.testPath(strings.ReplaceAll(name, "_", ""), string(p))
	case "open":
		return f.openFile(string(p), f.getArgument(0, "mode"))
	case "read_text", "read_bytes":
		text := f.openFile(string(p), nil).readAll()
		f.thread.CheckTextSize(len(text))
		return text
	case "iterdir":
		return p.joinNames(f.thread, f.listNames(string(p)))
	case "glob", "rglob":
		pattern := f.getPath(0, "pattern")
		if name == "rglob" {
			pattern = "**/" + pattern
		}
		return p.joinNames(f.thread, globber{f, string(p), true, true}.findPaths(pattern))
	}
	return nil
}

func (p purePath) joinNames(thread *py.Thread, names []string) value {
	paths := make([]value, len(names))
	for i, name := range names {
		paths[i] = p.joinName(name)
	}
	return py.NewList(thread, paths)
}
