//go:build !chm_sched

package seam

import (
	"math/rand/v2"
	"runtime"
)

// Rand returns 64 random bits.
func Rand() uint64 { return rand.Uint64() }

// Yield lets other goroutines run.
func Yield() { runtime.Gosched() }

// Procs returns how many goroutines can run at once.
func Procs() int { return runtime.GOMAXPROCS(0) }
