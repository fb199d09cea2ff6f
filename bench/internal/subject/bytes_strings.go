//go:build bench_bytes && !bench_chm

package subject

// table keeps []byte keys in a map of strings.
type table struct{ m stringMap }

func newTable() table                { return table{newStringMap()} }
func (t table) Store(key K, value V) { t.m.Store(string(key), value) }
func (t table) Delete(key K)         { t.m.Delete(string(key)) }

func (t table) Range(f func(K, V) bool) {
	t.m.Range(func(key string, value V) bool { return f(K(key), value) })
}
