//go:build chm_checks || chm_sched

package chm

// CheckInvariants checks a map that nobody is writing. It exists only in test
// builds.
func (m *Map[K, V]) CheckInvariants() error { return m.core.Check() }

// CheckInvariants is [Map.CheckInvariants].
func (m *HashedMap[K, V]) CheckInvariants() error { return m.core.Check() }
