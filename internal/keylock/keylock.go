// Package keylock is chm.Locks without its type of key: a hash table with an
// entry for each key that is locked or waited for. An entry's lock is a mark
// word with no owner, like a bin's, and its waiters park in package monitor.
//
// A caller opens the key's shard, which locks it, and looks for the key's entry.
// Then it calls one method of the shard, which closes it again.
package keylock

import (
	"context"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/concurrent/concurrent/internal/escape"
	"github.com/concurrent/concurrent/internal/keyhash"
	"github.com/concurrent/concurrent/internal/monitor"
	"github.com/concurrent/concurrent/internal/seam"
	"github.com/concurrent/concurrent/internal/testmode"
)

const (
	// A table has shardsPerProcessor shards for each processor, up to maxShards.
	shardsPerProcessor, maxShards = 8, 256
	// A shard has one chain until that is longer than maxChain, and from then on at
	// least minBuckets chains.
	maxChain, minBuckets = 4, 16
	// maxSpares is how many entries a shard keeps for reuse, so that a program
	// that holds some dozens of keys at a time allocates nothing.
	maxSpares = 8
)

var (
	pathPoll       = testmode.NewPath("keys: a contender polls the latch")
	pathWait       = testmode.NewPath("keys: a contender waits")
	pathLastLeaves = testmode.NewPath("keys: a cancelled waiter removes the entry")
)

// Table is a set of locks. The zero value has none.
type Table struct{ made seam.Pointer[shardSet] }

// shardSet is what a table makes on its first use. Its fields never change.
type shardSet struct {
	keys   *keyhash.Keys
	seed   uint64
	shards []Shard
}

// Shard is the part of a table that one latch guards.
type Shard struct {
	buckets         []*Entry // chains; the length is a power of two
	chain           *Entry   // in use while buckets is nil; it shares a cache line with the latch
	spare           *Entry
	entries, spares int32
	latch           latch
	_               [shardPadding]byte
}

// shardPadding brings a shard to two cache lines, on 64-bit machines.
const shardPadding = 128 - 88

// Key is where an entry keeps its key.
type Key interface {
	monitor.Key
	// Clear lets go of the key.
	Clear()
}

// Entry is the lock of one key. It is in the table while it is locked or has
// waiters. Its shard's latch guards all but the word.
//
// The word of a spare entry stays held, so that a key that nobody else wants is
// locked and unlocked with no write to it.
type Entry struct {
	// Key is set with the entry, and holds one key after another.
	Key Key

	word    seam.Uint64
	hash    uint64
	next    *Entry
	waiters int32 // goroutines that are taking the word, or have only just taken it
	locked  bool  // a call has taken the word, and has no more to do with the entry
}

// Open hashes the key that key points to, whose type is keyType, and locks its
// shard. It returns the first entry with that hash, or nil, and keeps no pointer
// to the key. It panics first, unless the key can be locked and unlocked.
func (t *Table) Open(keyType reflect.Type, key unsafe.Pointer) (s *Shard, hash uint64, first *Entry) {
	set := t.made.Load()
	if set == nil {
		set = t.make(keyType)
	}
	hidden := escape.Hide(key)
	if set.keys.Class == keyhash.ClassString { // the usual key is spared a call
		hash = keyhash.String(*(*string)(hidden), set.seed)
	} else {
		hash = set.keys.Hash(hidden, set.seed)
	}
	if set.keys.Inexact && !set.keys.Equal(hidden, hidden) {
		panic("chm: Locks cannot have a key that is not equal to itself, such as NaN")
	}
	s = &set.shards[int(hash>>48)&(len(set.shards)-1)]
	if !s.latch.tryLock() {
		s.latch.lockSlow()
	}
	return s, hash, (*s.bucket(hash)).orNext(hash)
}

func (t *Table) make(keyType reflect.Type) *shardSet {
	shards := min(1<<bits.Len(uint(shardsPerProcessor*seam.Procs()-1)), maxShards)
	if testmode.Tiny {
		shards = 1
	}
	t.made.CompareAndSwap(nil, &shardSet{keyhash.For(keyType), seam.Rand(), make([]Shard, shards)})
	return t.made.Load()
}

// Close unlocks the shard.
func (s *Shard) Close() { s.latch.unlock() }

// Next returns the next entry with the same hash, or nil.
func (e *Entry) Next() *Entry { return e.next.orNext(e.hash) }

// orNext returns the first entry with the hash in the chain from e, which may be nil.
func (e *Entry) orNext(hash uint64) *Entry {
	for e != nil && e.hash != hash {
		e = e.next
	}
	return e
}

func (s *Shard) bucket(hash uint64) **Entry {
	if s.buckets == nil {
		return &s.chain
	}
	return &s.buckets[hash&uint64(len(s.buckets)-1)]
}

// Add makes a locked entry, from a spare one or else from newEntry. The caller
// sets its key, and closes the shard.
func (s *Shard) Add(hash uint64, newEntry func() *Entry) *Entry {
	e := s.spare
	if e != nil {
		s.spare = e.next
		s.spares--
	} else {
		e = newEntry()
		e.word.Store(monitor.MarkHeld)
	}
	if s.entries++; int(s.entries) > max(len(s.buckets), maxChain) {
		s.resize(max(2*len(s.buckets), minBuckets))
	}
	e.hash, e.locked = hash, true
	s.link(e)
	return e
}

func (s *Shard) link(e *Entry) {
	first := s.bucket(e.hash)
	e.next, *first = *first, e
}

// remove takes out an entry that has no waiters, and whose word is held.
func (s *Shard) remove(e *Entry) {
	link := s.bucket(e.hash)
	for *link != e {
		link = &(*link).next
	}
	*link = e.next
	e.Key.Clear()
	if s.spares < maxSpares {
		e.next, s.spare = s.spare, e
		s.spares++
	}
	if s.entries--; len(s.buckets) > minBuckets && int(s.entries) < len(s.buckets)/8 {
		s.resize(len(s.buckets) / 2)
	}
}

func (s *Shard) resize(buckets int) {
	old := s.buckets
	if old == nil {
		old, s.chain = []*Entry{s.chain}, nil
	}
	s.buckets = make([]*Entry, buckets)
	for _, e := range old {
		for e != nil {
			next := e.next
			s.link(e)
			e = next
		}
	}
}

// TryLock takes the entry's lock if it can without waiting, and closes the shard.
func (s *Shard) TryLock(e *Entry) bool {
	defer s.Close()
	return e.tryLock()
}

func (e *Entry) tryLock() bool {
	if e.locked || !monitor.TryClaim(&e.word, monitor.MarkHeld) {
		return false
	}
	e.locked = true
	return true
}

// Lock closes the shard, and takes the entry's lock unless ctx ends first.
func (s *Shard) Lock(ctx context.Context, e *Entry) error {
	if e.tryLock() {
		s.Close()
		return nil
	}
	pathWait.Hit()
	e.waiters++
	s.Close()
	err := monitor.Acquire(ctx, &e.word, monitor.MarkHeld, monitor.Subject{Kind: monitor.KindKey, Key: e.Key}, nil)

	if !s.latch.tryLock() {
		s.latch.lockSlow()
	}
	defer s.Close()
	e.waiters--
	if err == nil {
		e.locked = true
	} else if e.waiters == 0 && !e.locked {
		pathLastLeaves.Hit()
		e.word.Or(monitor.MarkHeld)
		s.remove(e)
	}
	return err
}

// Unlock releases the entry's lock and closes the shard. It reports false, and
// changes nothing, if the entry is nil or not locked.
func (s *Shard) Unlock(e *Entry) (wasLocked bool) {
	if e == nil || !e.locked {
		s.Close()
		return false
	}
	e.locked = false
	if e.waiters == 0 {
		s.remove(e)
		s.Close()
		return true
	}
	// Release and find the monitor, then close: the waiters might all give up, and
	// the word be another key's by then. Its waiters get a new monitor, so a late
	// wake-up cannot reach them, perhaps in another synctest bubble.
	var waiting *monitor.Monitor
	if e.word.And(^(monitor.MarkHeld|monitor.MarkWake))&monitor.MarkWake != 0 {
		waiting = monitor.Find(&e.word)
	}
	s.Close()
	if waiting != nil {
		waiting.WakeFirst()
	}
	return true
}
