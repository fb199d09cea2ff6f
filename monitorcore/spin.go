package monitorcore

import "github.com/concurrent/concurrent/internal/seam"

const (
	// firstPause is long beside a short critical section, on purpose. Every
	// look at the word takes its cache line from the holder, and a holder left
	// alone runs several times faster than two cores that take turns.
	firstPause = 2048
	// maxDoublings caps a pause at a few microseconds.
	maxDoublings = 3
	// maxProbes keeps a failed spin near the cost of parking and waking a
	// thread.
	maxProbes = 6
)

// spinFor tries to take the lock without parking. Each failure shortens the
// next spin on the word's shard, down to one probe, and a success restores it:
// long holds and single processors soon cost next to nothing.
func spinFor(word *seam.Uint64, claim uint64) bool {
	s := shardOf(word)
	failures := s.spinFailures.Load()
	for probe := range probesAfter(failures) {
		seam.Spin(firstPause << min(probe, maxDoublings))
		if tryClaim(word, claim) {
			pathSpinWon.Hit()
			s.spinsWon.Add(1)
			if failures != 0 {
				s.spinFailures.Store(0)
			}
			return true
		}
	}
	if failures < maxProbes-1 {
		s.spinFailures.Store(failures + 1)
	}
	return false
}

func probesAfter(failures int32) int32 {
	if seam.Tiny {
		return 1
	}
	return maxProbes - failures
}
