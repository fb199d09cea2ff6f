package park

// Hint is a number that steers a policy or fills a report, and on which no
// protocol depends. It costs no atomic write, so a load may be stale and an
// update lost. Go's memory model still gives a load some value that was stored.
type Hint struct{ value int32 }

// Load returns a recent value.
//
//go:norace
func (h *Hint) Load() int32 { return h.value }

// Store sets the value.
//
//go:norace
func (h *Hint) Store(value int32) { h.value = value }
