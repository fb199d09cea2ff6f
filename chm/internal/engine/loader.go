package engine

import (
	"context"
	"unsafe"

	"github.com/concurrent/concurrent/chm/internal/bin"
	"github.com/concurrent/concurrent/chm/internal/loads"
)

// ErrDeclined is the error of a loader that has no value, and no error to share.
var ErrDeclined = loads.ErrAbandoned

// TryBegin begins a load of entry's key, if Locate found it absent and nothing is in
// the way. Otherwise it returns nil.
func (m *Map) TryBegin(t *Table, hash uint64, at bin.Place, entry unsafe.Pointer) (l *loads.Load) {
	if at.Head == nil || at.Node != nil {
		return nil
	}
	if table := t.Shared.gen.loads.Load(); table != nil && table.Idle(hash) && bin.TryLock(at) {
		if m.isIdle(table, hash) {
			l = begin(t.Shared.Layout, table, hash, entry, new(loads.Turn))
		}
		at.Head.Lock().Unlock(0)
	}
	return l
}

// begin enters a load of entry's key, whose bin is locked, in the table.
func begin(layout *bin.Layout, table *loads.Table, hash uint64, entry unsafe.Pointer, turn *loads.Turn) *loads.Load {
	l := loads.New((*loadEntries)(layout), hash)
	layout.Entries.Copy(l.Entry, entry)
	table.Begin(l, turn)
	return l
}

// LoadOrCompute follows a miss of key, which is the key of entry. It sets entry
// to the map's, or to the result of a load, which is f's unless it reports loaded.
// f runs on the calling goroutine, and does not escape. l is what TryBegin gave.
func (m *Map) LoadOrCompute(l *loads.Load, types bin.Types, key, entry unsafe.Pointer, f func(entry unsafe.Pointer) error) (loaded bool) {
	if l == nil {
		l, _ = m.joinOrBegin(nil, types, key, entry) //nolint:staticcheck // nil marks a caller that cannot fail
	}
	if l != nil {
		_ = m.runHere(l, types, entry, f)
	}
	return l == nil
}

// LoadOrComputeContext is LoadOrCompute for a caller that shares a load's error,
// and leaves when ctx ends. With an error, entry is unchanged.
func (m *Map) LoadOrComputeContext(ctx context.Context, types bin.Types, key, entry unsafe.Pointer, f loads.Loader) (loaded bool, err error) {
	if ctx == nil {
		panic("chm: LoadOrComputeContext: the context is nil")
	}
	l, err := m.joinOrBegin(ctx, types, key, entry)
	switch {
	case l == nil:
		return err == nil, err
	case ctx.Done() == nil:
		return false, m.runHere(l, types, entry, func(entry unsafe.Pointer) error { return f.Load(ctx, entry) })
	}
	result := l.Go(ctx, f, m)
	if result.Err == nil {
		types.Copy(entry, result.Entry)
	}
	return false, result.Err
}

// joinOrBegin returns a load that the caller has begun and must run. Failing that
// it has set entry, or returns an error. ctx is nil for a caller that cannot fail.
func (m *Map) joinOrBegin(ctx context.Context, types bin.Types, key, entry unsafe.Pointer) (*loads.Load, error) {
	var turn loads.Turn
	defer turn.Abandon()
	for ctx == nil || ctx.Err() == nil {
		t := m.root.Load()
		if t == nil {
			t = m.rootOrNew(types)
		}
		layout, table, hash := t.Shared.Layout, t.Shared.gen.ensureLoads(), t.Shared.Hash(key)
		if table.Idle(hash) || layout.Keys.Custom || !turn.JoinRunning(table, hash, key, ctx != nil) {
			c := Cursor{m: m, ctx: ctx}
			c.Hash = hash
			if c.aim(t); !c.lockBin() {
				continue
			}
			if c.Search(key); c.Entry != nil {
				types.Copy(entry, c.Entry)
				c.Release()
				return nil, nil
			}
			// From here the bin is unlocked without helping a resize, which could
			// panic with this goroutine in the table. The end of the load will help.
			joined := turn.Join(c.findLoad(table, key), ctx != nil)
			if !joined && m.currentLoads() == table { // see awaitLoad
				l := begin(layout, table, hash, entry, &turn)
				c.Unlock()
				return l, nil
			}
			if c.Unlock(); !joined {
				continue
			}
		}
		result := turn.Sleep(ctx)
		if result.Entry != nil {
			types.Copy(entry, result.Entry)
		}
		if result.Entry != nil || result.Err != nil {
			return nil, result.Err
		}
	}
	return nil, ctx.Err()
}

// runHere runs l on the calling goroutine.
func (m *Map) runHere(l *loads.Load, types bin.Types, entry unsafe.Pointer, f func(entry unsafe.Pointer) error) error {
	ended := false
	defer func() {
		if !ended {
			l.End(loads.ErrAbandoned).Wake()
		}
	}()
	err := f(l.Entry)
	m.EndLoad(l, err)
	if ended = true; err == nil {
		types.Copy(entry, l.Entry)
	}
	l.Recycle()
	return err
}

// EndLoad stores l's value, if the map is to keep it, and ends l.
func (m *Map) EndLoad(l *loads.Load, err error) {
	c := Cursor{m: m}
	if err != nil || !c.relock(l) {
		l.End(err).Wake()
		return
	}
	// The load takes effect here. It leaves the table only afterwards, or a Delete
	// that takes no lock could miss both the load and its value.
	c.Insert(l.Entry)
	// Its callers wake last, so that the write is over when they return.
	defer l.End(nil).Wake()
	c.commit(1)
}

// relock locks the bin for l's value, unless l has been detached. Its key has been
// absent all along, so there is nothing to search. It starts from the root, since
// a loader that held on to a table would keep that alive.
func (c *Cursor) relock(l *loads.Load) bool {
	c.Hash = l.Hash()
	for {
		t := c.m.root.Load()
		if t == nil || t.Shared.gen.loads.Load() != l.Table() {
			return false
		}
		c.aim(t)
		if h := guess(t, c.Hash); h != nil && c.TryLock(h) || c.lockBin() {
			break
		}
	}
	if l.Detached() {
		c.Release()
		return false
	}
	if layout := c.Scheme.Layout; layout.Keys.Inexact {
		c.divertNaN(layout.Key(l.Entry))
	}
	return true
}
