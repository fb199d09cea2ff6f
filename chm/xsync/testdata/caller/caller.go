// Package caller is compiled by TestPlainMethodsInline.
package caller

import "github.com/concurrent/concurrent/chm/xsync"

func Call(m *xsync.Map[string, *int], key string, visit func(string, *int) bool) int {
	value, _ := m.Load(key)
	m.Store(key, value)
	m.LoadOrStore(key, value)
	m.LoadAndStore(key, value)
	m.LoadAndDelete(key)
	m.Delete(key)
	m.Range(visit)
	return m.Size()
}
