package chm

// CheckInvariants checks a map that nobody is writing.
func CheckInvariants[K, V any](m AnyMap[K, V]) error { return m.engine(nil, nil).Check() }
