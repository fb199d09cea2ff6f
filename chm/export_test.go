package chm

// CheckInvariants checks a Map or HashedMap that nobody is writing.
func CheckInvariants(m interface{ verify() error }) error { return m.verify() }
