// Package cache wraps the map in a generic type, as a user's library would.
package cache

import (
	"iter"

	"github.com/concurrent/concurrent/chm"
)

type Cache[K comparable, V any] struct{ m chm.Map[K, V] }

func (c *Cache[K, V]) Load(key K) (V, bool) { return c.m.Load(key) }
func (c *Cache[K, V]) Store(key K, value V) { c.m.Store(key, value) }
func (c *Cache[K, V]) Delete(key K)         { c.m.Delete(key) }
func (c *Cache[K, V]) All() iter.Seq2[K, V] { return c.m.All() }
