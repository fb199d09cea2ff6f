//go:build chm_sched

package scenarios

import (
	"fmt"
	"strings"
)

type kind string

// These concern one key.
const (
	kindLoad             kind = "Load"
	kindStore            kind = "Store"  // by Swap, which waits for a load
	kindInsert           kind = "Insert" // detaches a load
	kindFlag             kind = "Flag"   // an Insert that always stores the same value
	kindLoadOrStore      kind = "LoadOrStore"
	kindDelete           kind = "Delete"           // by LoadAndDelete, which waits for a load
	kindInvalidate       kind = "Invalidate"       // by Delete, which detaches it
	kindCompareAndSwap   kind = "CompareAndSwap"   // expects the value at the start
	kindCompareAndDelete kind = "CompareAndDelete" // likewise
	kindMerge            kind = "Merge"
	kindToggle           kind = "Toggle" // a Compute that removes the key, or else stores it
	kindComputePanics    kind = "ComputePanics"
	kindLoader           kind = "Loader"
	kindLoaderPanics     kind = "LoaderPanics"
	kindLoaderFails      kind = "LoaderFails"
	kindLoaderContext    kind = "LoaderContext" // leaves after kindCancel
	kindLoaderHangs      kind = "LoaderHangs"   // likewise, and its loader fails once it is cancelled
)

// These concern the whole map, or nothing in it.
const (
	kindClear      kind = "Clear"
	kindRange      kind = "Range"
	kindClone      kind = "Clone"
	kindLoadMany   kind = "LoadMany"
	kindStats      kind = "Stats"
	kindUpdateAll  kind = "UpdateAll"
	kindDeleteFunc kind = "DeleteFunc" // removes its key and updates nothing
	kindDeleteAll  kind = "DeleteAll"
	kindPop        kind = "Pop"
	kindRandom     kind = "Random"
	kindCancel     kind = "Cancel"
	kindStall      kind = "Stall" // waits until every other actor has finished
)

// op is one call of the map.
type op struct {
	kind   kind
	key    int
	inside []op // what its callback does first
}

const noKey = -1

func (k kind) of(key int, inside ...op) op { return op{k, key, inside} }
func (k kind) all(inside ...op) op         { return op{k, noKey, inside} }

// The commonest operations have short names.
var (
	load   = kindLoad.of
	store  = kindStore.of
	del    = kindDelete.of
	toggle = kindToggle.of
	loader = kindLoader.of

	invalidate = kindInvalidate.of
	failing    = kindLoaderFails.of
	impatient  = kindLoaderContext.of
	cancel     = kindCancel.all()

	clearAll  = kindClear.all()
	rangeAll  = kindRange.all()
	updateAll = kindUpdateAll.all()
	deleteAll = kindDeleteAll.all()
	pop       = kindPop.all()
	random    = kindRandom.all()
	stall     = kindStall.all()
)

func each(makeOp func(int, ...op) op, keys ...int) (ops []op) {
	for _, key := range keys {
		ops = append(ops, makeOp(key))
	}
	return ops
}

// nameOf keeps to characters that mean nothing in a -run pattern.
func nameOf(ops []op) string {
	var names []string
	for _, o := range ops {
		name := string(o.kind)
		if o.key != noKey {
			name += fmt.Sprintf("%02x", o.key)
		}
		if o.inside != nil {
			name += "<" + nameOf(o.inside) + ">"
		}
		names = append(names, name)
	}
	return strings.Join(names, ",")
}

// actor is what one thread does.
type actor struct {
	name     string
	ops      []op
	lockFree bool
}

func writer(ops ...op) actor { return actor{name: nameOf(ops), ops: ops} }

// reader must finish however the other actors are frozen.
func reader(ops ...op) actor { return actor{name: nameOf(ops), ops: ops, lockFree: true} }

func castName(actors []actor) string {
	var names []string
	for _, a := range actors {
		names = append(names, a.name)
	}
	return strings.Join(names, "~")
}
