package chm

import (
	"context"
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/internal/keylock"
	"github.com/concurrent/concurrent/internal/monitor"
)

// Locks is a lock for each key. A key that nobody holds or waits for takes no
// memory. The zero value is ready to use, and must not be copied after first use.
//
// Like sync.Mutex, a key's lock has no owner and is not reentrant: any goroutine
// may unlock it, and an Unlock happens before the next Lock of that key. No
// waiter starves, and monitorcore.Dump lists the keys that are waited for.
//
// Every method panics if the key holds a value that is not comparable, or is not
// equal to itself, as a NaN is not: such a key could never be unlocked.
type Locks[K comparable] struct{ table keylock.Table }

// Lock takes the key's lock, waiting while it is held.
func (l *Locks[K]) Lock(key K) {
	if s, e := l.lockIdle(key); e != nil {
		_ = s.Lock(context.Background(), e) // the context never ends
	}
}

// LockContext is Lock, but returns ctx.Err() without the lock if ctx ends first
// or has already ended.
func (l *Locks[K]) LockContext(ctx context.Context, key K) error {
	if ctx == nil {
		panic("chm: Locks.LockContext with a nil context")
	}
	if err := ctx.Err(); err != nil {
		s, _, _ := l.find(&key) // a bad key panics whatever the timing
		s.Close()
		return err
	}
	if s, e := l.lockIdle(key); e != nil {
		return s.Lock(ctx, e)
	}
	return nil
}

// TryLock takes the key's lock if it can without waiting, and reports whether
// it did.
func (l *Locks[K]) TryLock(key K) bool {
	s, e := l.lockIdle(key)
	return e == nil || s.TryLock(e)
}

// Unlock releases the key's lock. If that is not locked, Unlock panics and
// changes nothing.
func (l *Locks[K]) Unlock(key K) {
	if s, _, e := l.find(&key); !s.Unlock(e) {
		panic("chm: Locks.Unlock of key " + monitor.FormatKey(key) + ", which is not locked")
	}
}

// Do runs f with the key's lock held, and unlocks even if f panics or calls
// runtime.Goexit.
func (l *Locks[K]) Do(key K, f func()) {
	if f == nil {
		panic("chm: Locks.Do with a nil function")
	}
	l.Lock(key)
	defer l.Unlock(key)
	f()
}

// lockIdle locks a key that has no entry, and returns a nil one. Otherwise it
// returns the entry, with its shard open.
func (l *Locks[K]) lockIdle(key K) (*keylock.Shard, *keylock.Entry) {
	s, hash, e := l.find(&key)
	if e == nil {
		s.Add(hash, newLockedKey[K]).Key.(*lockedKey[K]).key = key
		s.Close()
	}
	return s, e
}

// find opens the key's shard, and returns its hash, and its entry or nil.
func (l *Locks[K]) find(key *K) (*keylock.Shard, uint64, *keylock.Entry) {
	s, hash, e := l.table.Open(reflect.TypeFor[K](), unsafe.Pointer(key))
	for e != nil && e.Key.(*lockedKey[K]).key != *key {
		e = e.Next()
	}
	return s, hash, e
}

// lockedKey is an entry and its [keylock.Key], in one allocation.
type lockedKey[K comparable] struct {
	entry keylock.Entry
	key   K
}

func newLockedKey[K comparable]() *keylock.Entry {
	k := new(lockedKey[K])
	k.entry.Key = k
	return &k.entry
}

func (k *lockedKey[K]) Copy() any { return k.key }
func (k *lockedKey[K]) Clear()    { k.key = *new(K) }
