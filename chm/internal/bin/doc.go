// Package bin owns the inside of a bin. It offers whole steps (find, insert,
// replace, remove, sweep, split, merge, copy out), so that no other package orders
// tags, slots and versions. It knows nothing of tables, and is compiled once: it
// reaches the map's types through [Types].
//
// docs/design.md has the glossary. In short, a bin is a head, which has the lock
// and a few slots, and perhaps an overflow: a chain of smaller nodes, or a tree.
//
// # Writers
//
// Only the holder of the head's lock changes anything in the bin. It fills a slot
// before it publishes the slot's tag, and withdraws the tag before it clears the
// slot. It advances the lock's version when it unlocks, and between any two steps
// of a longer critical section. One step needs no advance: the overwrite of a
// one-word value, which moves nothing and cannot be torn.
//
// # Readers
//
// A reader copies a slot without the lock, and takes a second look before it uses
// the copy. There are two kinds:
//
//   - The quick one loads the mark again. If the head was unlocked and the mark is
//     the same, no step overlapped the copy.
//   - The full one, [Head.intact], ignores the lock, so that a stalled writer
//     holds up no reader.
//
// # The label
//
// The mark's label says which size of table the head serves, and summarises the
// tags in the overflow. It changes only in an unlock, so it is believed only while
// the head is unlocked. A head serves ever larger tables, and once it is retired it
// serves none again. So an unlocked head with a table's level is that table's bin,
// however it was reached, and nobody need load the bin to know it.
package bin
