package dagimport

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// A Loader executes a module once and reuses its objects for later DAG files, if the result cannot depend on the
// importer. After each DAG file it reverts whatever that file changed in them. Any other module is executed once for
// each DAG file, as in Airflow.

// moduleKey identifies a module in Loader.cache. roots is sys.path at the time of the import.
type moduleKey struct{ name, path, roots string }

// cacheState is the part of a module that Loader.cache needs.
type cacheState struct {
	// dependencies are the modules that its execution imported, except for its own parent packages.
	dependencies []*module
	// assets are those that its execution constructed.
	assets        []assetID
	isUncacheable bool
	// snapshot is nil unless the module is cached.
	snapshot *snapshot
}

// markUncacheable records that the code being executed depends on, or changes, the state of this DAG file's process.
func (r *interpreter) markUncacheable() { r.importer.isUncacheable = true }

// addDependency records that the module being executed can access m.
func (r *interpreter) addDependency(m *module) {
	if m != r.importer && !slices.Contains(r.importer.dependencies, m) {
		r.importer.dependencies = append(r.importer.dependencies, m)
	}
}

// loadModule adds the module to r.modules, by executing it or by reusing the cached one.
func (r *interpreter) loadModule(name string, spec moduleSpec, span syntax.Span) *module {
	key := moduleKey{name, spec.path, strings.Join(r.listImportRoots(), "\x00")}
	cached := r.loader.cache[key]
	if cached != nil && r.isPristine(cached, map[*module]bool{}) {
		r.reuseModule(cached)
		return cached
	}
	m := r.newModule(name, spec)
	r.modules[name] = m
	wasClockRead, objectCount := r.clock.wasRead, len(r.dags)+len(r.tasks)
	r.clock.wasRead = false
	r.execModule(m, span)
	isCacheable := !m.isUncacheable && !r.clock.wasRead && len(r.dags)+len(r.tasks) == objectCount
	r.clock.wasRead = r.clock.wasRead || wasClockRead
	if isCacheable && r.arePristine(m.dependencies, map[*module]bool{m: true}) {
		m.snapshot = r.takeSnapshot(m)
	}
	if m.snapshot != nil {
		r.loader.cache[key] = m
	}
	return m
}

// isPristine reports whether m and its dependencies are cached, and are either unchanged or not imported yet.
func (r *interpreter) isPristine(m *module, visited map[*module]bool) bool {
	if visited[m] {
		return true
	}
	visited[m] = true
	loaded := r.modules[m.name]
	if m.snapshot == nil || loaded != nil && (loaded != m || !m.snapshot.isCurrent(r)) {
		return false
	}
	return r.arePristine(m.dependencies, visited)
}

func (r *interpreter) arePristine(modules []*module, visited map[*module]bool) bool {
	return !slices.ContainsFunc(modules, func(m *module) bool { return !r.isPristine(m, visited) })
}

// reuseModule adds the cached module m and its dependencies to r.
func (r *interpreter) reuseModule(m *module) {
	if r.modules[m.name] != nil {
		return
	}
	r.modules[m.name], r.modulesByScope[m.scope] = m, m
	for _, dependency := range m.dependencies {
		r.reuseModule(dependency)
	}
	m.snapshot.addSideTables(r)
	for _, id := range m.assets {
		r.registerAsset(id)
	}
	if m.source != nil {
		r.executedModules = append(r.executedModules, m)
	}
}

// restoreModules reverts the changes to the cached modules that r has imported.
func (r *interpreter) restoreModules() {
	for _, m := range r.modules {
		if m.snapshot != nil && !m.snapshot.isCurrent(r) {
			m.snapshot.restore()
		}
	}
}
