package lockbench

// The timed loop of a read-write lock. readloops_gen.go has the copies that call
// each type of lock directly.

//go:generate go run ../specialize readloops.go readWrite rwMutex rbMutex

type boxedReadLoops struct{ boxedReadLock }

func (l boxedReadLoops) mix(p *pair, reads, writes int) (torn bool) {
	for range reads {
		l.RLock()
		torn = torn || p.a != p.b
		l.RUnlock()
	}
	for range writes {
		l.Lock()
		p.a++
		p.b++
		l.Unlock()
	}
	return torn
}
