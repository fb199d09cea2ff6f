package seam

// Touch brings *p into the cache, where a writer may be changing it. It is not
// inlined, because the compiler would drop a load whose result is unused.
//
//go:norace
//go:noinline
func Touch(p *byte) byte { return *p }
