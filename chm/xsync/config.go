package xsync

import (
	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/engine"
	"github.com/concurrent/concurrent/chm/internal/typed"
)

// minPresize is xsync's own floor. A chm map with a smaller capacity would keep
// its few bins, and so its few locks.
const minPresize = 160

// MapConfig collects the options of [NewMap].
type MapConfig struct {
	capacity int
	growOnly bool
}

// WithPresize makes room for sizeHint entries, and stops the map from shrinking
// below that. A sizeHint of zero or less asks for no room.
func WithPresize(sizeHint int) func(*MapConfig) {
	return func(c *MapConfig) { c.capacity = sizeHint }
}

// WithGrowOnly stops deletes from shrinking the map. Clear still does.
func WithGrowOnly() func(*MapConfig) {
	return func(c *MapConfig) { c.growOnly = true }
}

// NewMap returns an empty map.
func NewMap[K comparable, V any](options ...func(*MapConfig)) *Map[K, V] {
	m := new(Map[K, V])
	if len(options) > 0 {
		configure(m.core(), typed.Types[K, V](nil), options)
	}
	return m
}

func configure(m *engine.Map, types bin.Types, options []func(*MapConfig)) {
	var config MapConfig
	for _, apply := range options {
		apply(&config)
	}
	if config.capacity > 0 {
		config.capacity = max(config.capacity, minPresize)
		chm.WithCapacity(config.capacity) // refuses one that is too large
	}
	m.Configure(types, nil, config.capacity, config.growOnly)
}

// NewMapOf is the older name of [NewMap].
func NewMapOf[K comparable, V any](options ...func(*MapConfig)) *Map[K, V] {
	return NewMap[K, V](options...)
}
