package template

// pathTree is a set of lookup paths. A nil tree is empty.
type pathTree struct {
	// isWhole is set where a path ends: the whole value is read.
	isWhole  bool
	children map[string]*pathTree
}

func (t *pathTree) addPath(path []string) {
	for _, key := range path {
		if t.children == nil {
			t.children = map[string]*pathTree{}
		}
		if t.children[key] == nil {
			t.children[key] = &pathTree{}
		}
		t = t.children[key]
	}
	t.isWhole = true
}

func (t *pathTree) findChild(key string) *pathTree {
	if t == nil || t.isWhole {
		return t
	}
	return t.children[key]
}
