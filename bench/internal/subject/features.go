//go:build bench_features

package subject

// manyKeys is how many keys a caller of LoadMany asks for at once.
const manyKeys = 100

// loadEach does what LoadMany does, with a Load for each key.
func loadEach(subject any, b batch) (hits int, _ V) {
	m := subject.(table)
	var values [manyKeys]V
	var found [manyKeys]bool
	for keys := b.Keys; len(keys) > 0; keys = keys[manyKeys:] {
		for i, key := range keys[:manyKeys] {
			values[i], found[i] = m.Load(key)
			hits += one(found[i])
		}
	}
	return hits, values[0]
}

func entries(b batch) func(yield func(K, V) bool) {
	return func(yield func(K, V) bool) {
		for _, key := range b.Keys {
			if !yield(key, b.Values[0]) {
				return
			}
		}
	}
}
