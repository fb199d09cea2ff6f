// Package cache wraps chm in generic types, as a library would. A program that
// uses them does not import chm itself.
package cache

import "github.com/concurrent/concurrent/chm"

// A Cache is a chm.Map. The zero value is empty.
type Cache[K comparable, V any] struct{ entries chm.Map[K, V] }

func (c *Cache[K, V]) Load(key K) (V, bool)    { return c.entries.Load(key) }
func (c *Cache[K, V]) Store(key K, value V)    { c.entries.Store(key, value) }
func (c *Cache[K, V]) Delete(key K)            { c.entries.Delete(key) }
func (c *Cache[K, V]) Range(f func(K, V) bool) { c.entries.Range(f) }

// Increment adds one to the key's value.
func Increment[K comparable](c *Cache[K, int], key K) { chm.Add(&c.entries, key, 1) }
