package mapbench

// The timed loops. As written here they call a map through an interface;
// loops_gen.go has a copy for each contender that calls its concrete type.

//go:generate go run ../specialize loops.go chm xsync syncmap cmap rwmutex adapter

type boxedLoops[K, V comparable] struct {
	maker boxedMaker[K, V]
	m     boxedMap[K, V]
}

func (l *boxedLoops[K, V]) reset() { l.m = l.maker.newMap() }

func (l *boxedLoops[K, V]) table() table[K, V] { return l.m }

func (l *boxedLoops[K, V]) load(keys []K) (found int, last V) {
	m := l.m
	for _, key := range keys {
		if value, ok := m.Load(key); ok {
			found++
			last = value
		}
	}
	return found, last
}

func (l *boxedLoops[K, V]) store(keys []K, values *valuePool[V]) {
	m := l.m
	for i, key := range keys {
		m.Store(key, values[uint(i)%poolSize])
	}
}

func (l *boxedLoops[K, V]) mix(keys []K, values *valuePool[V]) (found int, last V) {
	m := l.m
	for ; len(keys) >= mixPeriod; keys = keys[mixPeriod:] {
		m.Store(keys[0], values[uint(found)%poolSize])
		for _, key := range keys[1:mixPeriod] {
			if value, ok := m.Load(key); ok {
				found++
				last = value
			}
		}
	}
	return found, last
}

func (l *boxedLoops[K, V]) replace(leaving, entering []K, values *valuePool[V]) {
	m := l.m
	for i, key := range leaving {
		m.Delete(key)
		m.Store(entering[i], values[uint(i)%poolSize])
	}
}

func (l *boxedLoops[K, V]) scan(passes int) (seen int, lastKey K, last V) {
	for range passes {
		l.m.Range(func(key K, value V) bool {
			seen++
			lastKey, last = key, value
			return true
		})
	}
	return seen, lastKey, last
}

func (l *boxedLoops[K, V]) build(size int, keys, probes []K, values *valuePool[V]) (found int) {
	m := l.m
	for ; len(keys) >= size; keys = keys[size:] {
		m = l.maker.newMap()
		for i, key := range keys[:size] {
			m.Store(key, values[uint(i)%poolSize])
		}
		if len(probes) == 0 {
			continue
		}
		for _, key := range probes[:size] {
			if _, ok := m.Load(key); ok {
				found++
			}
		}
		probes = probes[size:]
	}
	l.m = m
	return found
}
