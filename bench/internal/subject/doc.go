// Package subject is the code that is timed: what a user of each map would write.
//
// It is never built as it stands. For each contender and shape, mapbench builds
// a copy in which it has rewritten shape.go, and chooses among the other files
// with build tags: bench, one for the contender, such as bench_xsync, and those
// of the suite, such as bench_map. So each copy calls concrete types directly,
// and imports no map but its own.
//
// Each build has one file that declares table, the type of the map, and newTable.
// The files add their loops to Subject, where the rig finds them by name.
package subject
