//go:build chm_checks || chm_sched

package testmode

import "sync/atomic"

// Path names a rare branch, so that a test can assert that it ran.
type Path struct{ hits *atomic.Uint64 }

var paths = map[string]Path{}

// NewPath registers a rare branch. Call it from a package-level declaration.
func NewPath(name string) Path {
	paths[name] = Path{new(atomic.Uint64)}
	return paths[name]
}

// Hit records that the branch ran.
func (p Path) Hit() { p.hits.Add(1) }

// PathCounts returns how often each branch has run.
func PathCounts() map[string]uint64 {
	counts := make(map[string]uint64, len(paths))
	for name, p := range paths {
		counts[name] = p.hits.Load()
	}
	return counts
}
