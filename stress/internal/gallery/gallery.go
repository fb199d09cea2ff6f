// Package gallery has maps with one subtle fault each, to test the checkers.
//
// All are the same small hash table, with lock-free reads, a lock for each
// bucket and a resize that copies, and a Fault switches one mistake on. No
// window is widened with a sleep or a yield: most are a few instructions long.
// Every shared word is atomic, so the race detector sees none of the faults.
package gallery

// A Fault is one mistake in a map.
type Fault int

// The faults.
const (
	None Fault = iota

	// A look and the act that follows it are not one step.
	LoadOrStoreSkipsRecheck
	CompareAndSwapComparesUnlocked
	CompareAndDeleteComparesUnlocked
	LoadAndDeleteLoadsUnlocked
	SwapLoadsUnlocked
	FirstUseRaces

	// A lock-free reader sees a write half done.
	OverwriteUnlinksFirst
	NodeLinkedBeforeValue
	ValueWrittenInHalves
	DeleteCutsChain
	DeleteZeroesValue
	NodeReusedAtOnce
	ReadCacheGoesStale

	// A resize races with something else.
	WriterSkipsTableRecheck
	TablePublishedBeforeCopy
	ResizeRelinksLiveNodes
	LargeResizeLocksPiecemeal
	EmptyTableDroppedUnlocked
	ClearIgnoresResize
	RangeFollowsResize
	SizeReadApartFromTable

	// One goroutine is enough.
	ZeroMeansAbsent
	RangeStopsOnlyItsBucket
	RangeHoldsBucketLock

	// Two locks are taken in both orders.
	ClearLocksBackwards
)

var names = [...]string{
	"None", "LoadOrStoreSkipsRecheck", "CompareAndSwapComparesUnlocked", "CompareAndDeleteComparesUnlocked",
	"LoadAndDeleteLoadsUnlocked", "SwapLoadsUnlocked", "FirstUseRaces", "OverwriteUnlinksFirst",
	"NodeLinkedBeforeValue", "ValueWrittenInHalves", "DeleteCutsChain", "DeleteZeroesValue", "NodeReusedAtOnce",
	"ReadCacheGoesStale", "WriterSkipsTableRecheck", "TablePublishedBeforeCopy", "ResizeRelinksLiveNodes",
	"LargeResizeLocksPiecemeal", "EmptyTableDroppedUnlocked", "ClearIgnoresResize", "RangeFollowsResize",
	"SizeReadApartFromTable", "ZeroMeansAbsent", "RangeStopsOnlyItsBucket", "RangeHoldsBucketLock",
	"ClearLocksBackwards",
}

func (f Fault) String() string { return names[f] }

// Faults returns every fault but None.
func Faults() []Fault {
	var faults []Fault
	for f := None + 1; int(f) < len(names); f++ {
		faults = append(faults, f)
	}
	return faults
}

// New returns an empty map with the fault.
func New(fault Fault) *Map { return &Map{fault: fault} }
