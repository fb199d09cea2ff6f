//go:build !chm_checks && !chm_sched

package testmode

// Path names a rare branch, so that a test can assert that it ran.
type Path struct{}

// NewPath registers a rare branch. Call it from a package-level declaration.
func NewPath(string) Path { return Path{} }

// Hit records that the branch ran.
func (Path) Hit() {}

// PathCounts returns how often each branch has run, or nil in a build that
// does not count.
func PathCounts() map[string]uint64 { return nil }
