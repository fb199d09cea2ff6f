package history

import (
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// overlapping stretches one call of a history over all the later ones.
func overlapping(i int, h History) History {
	h.Calls[i].End = int64(2*len(h.Calls) + 2)
	return h
}

func TestTheBrokenRuleIsNamed(t *testing.T) {
	store := func(value int) Call { return Call{Method: Store, New: value} }
	found := func(method Method, value int) Call { return Call{Method: method, Got: value, OK: true} }
	insert := func(method Method, value int) Call { return Call{Method: method, New: value, Got: value} }
	for want, h := range map[string]History{
		"key 0 was deleted, and a later Load found it":                               inSequence(store(1), Call{Method: Delete}, found(Load, 1)),
		"the map was cleared, and a later Range found key 0":                         inSequence(store(1), Call{Method: Clear}, found(Range, 1)),
		"key 0 was overwritten with 2, and a later Load found the old value 1":       inSequence(store(1), store(2), found(Load, 1)),
		"key 0 was overwritten with 2, and a later Merge found the old value 1":      inSequence(store(1), store(2), Call{Method: Merge, New: 5, Got: -4}),
		"key 0 was stored and not deleted, but a later Load did not find it":         inSequence(store(1), Call{Method: Load}),
		"key 0 was stored by Swap and not deleted, but a later Load did not find it": inSequence(Call{Method: Swap, New: 1}, Call{Method: Load}),
		"Load found 7 for key 0, a value that had not been stored for it":            inSequence(found(Load, 7), store(7)),
		"key 0 held 1, and a later CompareAndSwap that expected that value failed":   inSequence(store(1), Call{Method: CompareAndSwap, Old: 1}),
		"Load did not find key 0, but returned 4 and not the zero value":             inSequence(Call{Method: Load, Got: 4}),
		"LoadOrStore said that it stored 4 for key 0, but returned 0":                inSequence(Call{Method: LoadOrStore, New: 4}),
		"one Range visited key 0 twice":                                              inSequence(Call{Method: RangeRepeat}),
		"Range went on after its callback returned false":                            inSequence(Call{Method: RangeOverrun}),

		"LoadOrStore and LoadOrCompute both found key 0 absent and stored it, with no delete between them": overlapping(0,
			inSequence(insert(LoadOrStore, 1), insert(LoadOrCompute, 2))),
		"two calls of LoadAndDelete both took the value 1 from key 0, where it was stored only once": overlapping(1,
			inSequence(store(1), found(LoadAndDelete, 1), found(LoadAndDelete, 1))),
		"key 0 went back in time: Load saw a change to it, and a later Load did not": overlapping(1,
			inSequence(store(1), store(2), found(Load, 2), found(Load, 1))),
		"calls of Swap, Store, Load on key 0 overlapped, and did not each take effect at one moment: no order of them gives their results": {Calls: []Call{
			{Method: Swap, New: 1, Start: 1, End: 6}, {Method: Store, New: 2, Start: 3, End: 4}, {Method: Load, Got: 1, OK: true, Start: 7, End: 8},
		}},
	} {
		require.Equal(t, porcupine.Illegal, h.Check(time.Minute), want)
		assert.Equal(t, want, h.Explain())
	}
}

func TestNoRuleIsFoundBrokenInALegalHistory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		require.Contains(t, drawLegal(t).Explain(), "no order of them")
	})
}
