package stress

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/concurrent/concurrent/stress/internal/history"
)

// The optional methods.
type (
	loadOrStorer interface {
		LoadOrStore(key, value int) (int, bool)
	}
	loadAndDeleter interface{ LoadAndDelete(key int) (int, bool) }
	swapper        interface {
		Swap(key, value int) (int, bool)
	}
	compareAndSwapper interface{ CompareAndSwap(key, old, new int) bool }
	compareAndDeleter interface{ CompareAndDelete(key, old int) bool }
	ranger            interface {
		Range(func(key, value int) bool)
	}
	clearer        interface{ Clear() }
	loadOrComputer interface {
		LoadOrCompute(int, func() int) (int, bool)
	}
	merger interface {
		Merge(key, value int, f func(old, value int) int) int
	}
	counter interface{ Len() int }
)

// interfaces has, for each method, an interface that declares it.
var interfaces = [...]reflect.Type{
	history.Load:             reflect.TypeFor[Basic](),
	history.Store:            reflect.TypeFor[Basic](),
	history.Delete:           reflect.TypeFor[Basic](),
	history.LoadOrStore:      reflect.TypeFor[loadOrStorer](),
	history.LoadAndDelete:    reflect.TypeFor[loadAndDeleter](),
	history.Swap:             reflect.TypeFor[swapper](),
	history.CompareAndSwap:   reflect.TypeFor[compareAndSwapper](),
	history.CompareAndDelete: reflect.TypeFor[compareAndDeleter](),
	history.LoadOrCompute:    reflect.TypeFor[loadOrComputer](),
	history.Merge:            reflect.TypeFor[merger](),
	history.Range:            reflect.TypeFor[ranger](),
	history.Clear:            reflect.TypeFor[clearer](),
	history.Len:              reflect.TypeFor[counter](),
}

// A methodSet is the methods that a type of map offers for testing.
type methodSet struct {
	of  reflect.Type
	has [len(interfaces)]bool
}

func methodsOf(m Basic) methodSet {
	set := methodSet{of: reflect.TypeOf(m)}
	for method, declares := range interfaces {
		set.has[method] = set.of.Implements(declares)
	}
	return set
}

// among returns those of the methods that the map has.
func (s methodSet) among(methods []history.Method) []history.Method {
	return slices.DeleteFunc(slices.Clone(methods), func(m history.Method) bool { return !s.has[m] })
}

func (s methodSet) names() (names []string) {
	for method, has := range s.has {
		if has {
			names = append(names, history.Method(method).String())
		}
	}
	return names
}

// String also names the methods that their author may believe to be tested.
func (s methodSet) String() string {
	if s.of == nil {
		return "tested: nothing"
	}
	text := "tested: " + strings.Join(s.names(), ", ")
	for method, declares := range interfaces {
		if s.has[method] {
			continue
		}
		want, _ := declares.MethodByName(history.Method(method).String())
		if _, named := s.of.MethodByName(want.Name); named {
			text += fmt.Sprintf("\nnot tested: %s, which is not a %v", want.Name, want.Type)
		} else if reflect.PointerTo(s.of).Implements(declares) {
			text += fmt.Sprintf("\nnot tested: %s, which needs newMap to return a pointer", want.Name)
		}
	}
	return text
}
