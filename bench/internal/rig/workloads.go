package rig

import "github.com/concurrent/concurrent/bench/internal/input"

// A method is a way to run a loop.
type method int

const (
	// These repeat the loop on one map, with keys in some order.
	presentKeys method = iota
	skewedKeys
	absentKeys
	oneKey
	wholeMap // the loop takes no keys, and visits every entry
	recurringChurn
	freshChurn

	// These run it once on each of many maps, which it uses up.
	onFull
	onEmpty
	flights // on empty maps, by a loop that starts the goroutines itself

	// These know their loops.
	filling
	tinyMaps
	doubling
	footprint
	growth
	scale
	collection
)

// A kind is a kind of map: its maker, the loop that fills it, and the loop that
// checks it by counting what it holds.
type kind struct{ maker, fill, census string }

var (
	maps     = kind{"map", "store", "range"}
	counters = kind{"counters", "count", "sum"}
	sets     = kind{"set", "set-add", ""}
)

// A portion says what a count must be, for some number of keys.
type portion func(keys int) int

func all(keys int) int  { return keys }
func half(keys int) int { return keys / 2 }
func rest(keys int) int { return keys - half(keys) }
func none(int) int      { return 0 }

type workload struct {
	method method
	kind   kind
	loop   string
	counts portion // what the loop returns, by its keys
	leaves portion // what is in the map afterwards, by the cell's size
	// storeStride, if set, says that the loop overwrites every so-manyth key.
	storeStride int
}

var workloads = map[string]workload{
	"hit":         {presentKeys, maps, "load", all, all, 0},
	"zipf":        {skewedKeys, maps, "load", all, all, 0},
	"miss":        {absentKeys, maps, "load", none, all, 0},
	"read90":      {presentKeys, maps, "mix", all, all, input.MixPeriod},
	"overwrite":   {presentKeys, maps, "store", all, all, 1},
	"counter":     {presentKeys, counters, "count", all, all, 0},
	"hot-read90":  {oneKey, maps, "mix", all, all, input.MixPeriod},
	"hot-counter": {oneKey, counters, "count", all, all, 0},
	"range":       {wholeMap, maps, "range", all, all, 0},
	"churn":       {recurringChurn, maps, "replace", all, all, 0},
	"churn-new":   {freshChurn, maps, "replace", all, all, 0},
	"fill":        {filling, maps, "store", all, all, 0},
	"tiny":        {tinyMaps, maps, "tiny", half, all, 0},

	"memory":    {doubling, maps, "store", all, all, 0},
	"footprint": {footprint, maps, "store", all, all, 0},
	"growth":    {growth, maps, "store", all, all, 0},
	"scale":     {scale, maps, "store", all, all, 0},
	"gc":        {collection, maps, "store", all, all, 0},

	"store-new":                {onEmpty, maps, "store", all, all, 0},
	"swap":                     {presentKeys, maps, "swap", all, all, 1},
	"loadorstore-hit":          {presentKeys, maps, "loadorstore", all, all, 0},
	"loadorstore-miss":         {onEmpty, maps, "loadorstore", none, all, 0},
	"delete":                   {onFull, maps, "delete", none, none, 0},
	"delete-miss":              {absentKeys, maps, "delete", none, all, 0},
	"loadanddelete":            {onFull, maps, "loadanddelete", all, none, 0},
	"loadanddelete-miss":       {absentKeys, maps, "loadanddelete", none, all, 0},
	"compareandswap":           {onFull, maps, "compareandswap", all, all, 0},
	"compareandswap-unequal":   {presentKeys, maps, "compareandswap", none, all, 0},
	"compareandswap-miss":      {absentKeys, maps, "compareandswap", none, all, 0},
	"compareanddelete":         {onFull, maps, "compareanddelete", all, none, 0},
	"compareanddelete-unequal": {presentKeys, maps, "compareanddelete", none, all, 0},
	"compareanddelete-miss":    {absentKeys, maps, "compareanddelete", none, all, 0},
	"clear":                    {presentKeys, maps, "clear", none, none, 0},
	"store-clear":              {presentKeys, maps, "store-clear", none, none, 0},

	"loadmany":     {presentKeys, maps, "loadmany", all, all, 0},
	"reduce":       {wholeMap, maps, "reduce", all, all, 0},
	"insert":       {onEmpty, maps, "insert", all, all, 0},
	"clone":        {onFull, maps, "clone", all, all, 0},
	"deletefunc":   {onFull, maps, "deletefunc", half, rest, 0},
	"updateall":    {onFull, maps, "updateall", all, all, 0},
	"set-add":      {onEmpty, sets, "set-add", all, all, 0},
	"set-contains": {presentKeys, sets, "set-contains", all, all, 0},
	"random":       {presentKeys, maps, "random", all, all, 0},
	"pop":          {onFull, maps, "pop", all, none, 0},

	"loadorcompute-hit":  {presentKeys, maps, "loadorcompute", all, all, 0},
	"loadorcompute-miss": {onEmpty, maps, "loadorcompute", none, all, 0},
	"flight":             {flights, maps, "flight", all, all, 0},
	"flight-cancellable": {flights, maps, "flight-cancellable", all, all, 0},
}

// KeepsMap reports whether one map of LargeSize serves all of a workload's turns.
func KeepsMap(workload string) bool { return workloads[workload].method < onFull }
