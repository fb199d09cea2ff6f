package plainmap

// Typed gives types to a map of interface values, such as a sync.Map.
type Typed[K comparable, V any] struct{ Untyped Map[any, any] }

// unbox turns the nil of a miss into the zero value. Any other value of the
// wrong type is the map's fault, and panics.
func unbox[V any](value any, ok bool) (V, bool) {
	if value == nil && !ok {
		var zero V
		return zero, false
	}
	return value.(V), ok
}

func (m Typed[K, V]) Load(key K) (V, bool) { return unbox[V](m.Untyped.Load(key)) }

func (m Typed[K, V]) Store(key K, value V) { m.Untyped.Store(key, value) }

func (m Typed[K, V]) LoadOrStore(key K, value V) (V, bool) {
	return unbox[V](m.Untyped.LoadOrStore(key, value))
}

func (m Typed[K, V]) LoadAndDelete(key K) (V, bool) { return unbox[V](m.Untyped.LoadAndDelete(key)) }

func (m Typed[K, V]) Delete(key K) { m.Untyped.Delete(key) }

func (m Typed[K, V]) Swap(key K, value V) (V, bool) { return unbox[V](m.Untyped.Swap(key, value)) }

func (m Typed[K, V]) CompareAndSwap(key K, old, new V) bool {
	return m.Untyped.CompareAndSwap(key, old, new)
}

func (m Typed[K, V]) CompareAndDelete(key K, old V) bool { return m.Untyped.CompareAndDelete(key, old) }

func (m Typed[K, V]) Range(f func(K, V) bool) {
	m.Untyped.Range(func(key, value any) bool { return f(key.(K), value.(V)) })
}

func (m Typed[K, V]) Clear() { m.Untyped.Clear() }
