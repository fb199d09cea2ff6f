// Package chm is a concurrent hash map: a typed drop-in for [sync.Map], built in
// the shape of Java's ConcurrentHashMap.
//
//	var hits chm.Map[string, int]
//	chm.Add(&hits, "/index", 1)
//	n, ok := hits.Load("/index")
//
// Its goals, in order:
//
//   - Every operation on a single key is atomic.
//   - Reads and iteration take no lock, write nothing shared, and never wait for
//     a writer.
//   - A write locks one bin of a few entries, allocates nothing when it overwrites,
//     and does only a small share of a resize, unless a slow callback has held
//     that up.
//   - Memory follows the contents: a deleted entry can be collected at once, and
//     the table shrinks.
//
// Use [Map.Compute], [Map.Merge] or [Add] to update a value atomically, and
// [Map.LoadOrCompute] to fill a cache, since it blocks only its own key. [ForEach],
// [Search] and [Reduce] work through a map in parallel.
//
// [HashedMap] takes keys with your own hash and equality, such as byte slices, and
// [Locks] is a lock for each key.
//
// There is no expiry or size bound: use a cache such as otter for those.
// A Map has no String or MarshalJSON method, which would change how a struct that
// embeds it is printed. To print or encode one, use maps.Collect(m.All()).
//
// docs/design.md in the repository explains how it works.
package chm
