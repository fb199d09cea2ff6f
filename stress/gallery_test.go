package stress_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/concurrent/concurrent/internal/testmode"
	"github.com/concurrent/concurrent/stress"
	"github.com/concurrent/concurrent/stress/internal/gallery"
)

// symptom returns how a fault shows, and the settings to look for it with.
func symptom(fault gallery.Fault) (stress.Kind, stress.Config) {
	switch fault {
	case gallery.RangeHoldsBucketLock, gallery.ClearLocksBackwards:
		return stress.Hang, stress.Config{HangTimeout: 200 * time.Millisecond}
	case gallery.SizeReadApartFromTable:
		return stress.Panic, stress.Config{}
	default:
		return stress.WrongAnswer, stress.Config{}
	}
}

func TestGalleryIsCaught(t *testing.T) {
	if runtime.GOMAXPROCS(0) < 2 || runtime.NumCPU() < 2 {
		t.Skip("most of the faults need two cores")
	}
	faults := gallery.Faults()
	if testmode.Race || testing.Short() {
		// The narrowest windows can take minutes in a slow build.
		faults = []gallery.Fault{gallery.SwapLoadsUnlocked, gallery.TablePublishedBeforeCopy, gallery.RangeFollowsResize}
	}
	for _, fault := range faults {
		t.Run(fault.String(), func(t *testing.T) {
			kind, config := symptom(fault)
			config.Duration = 2 * time.Minute // for a busy machine; the search ends at the first failure
			_, err := stress.Run(faulty(fault), config)
			var failure *stress.Failure
			require.ErrorAs(t, err, &failure)
			if kind == stress.Panic && failure.Kind == stress.WrongAnswer {
				return // a wrong size can also pick the wrong bucket
			}
			assert.Equal(t, kind, failure.Kind, err)
			assert.LessOrEqual(t, failure.Calls(), 30, err)
		})
	}
}

// BenchmarkGallery measures how often, and how soon, a check of the default
// length catches each fault.
func BenchmarkGallery(b *testing.B) {
	for _, fault := range gallery.Faults() {
		b.Run(fault.String(), func(b *testing.B) {
			_, config := symptom(fault)
			var times []time.Duration
			caught, longest := 0, 0
			for b.Loop() {
				summary, err := stress.Run(faulty(fault), config)
				times = append(times, summary.Elapsed)
				if failure, ok := errors.AsType[*stress.Failure](err); ok {
					caught++
					longest = max(longest, failure.Calls())
				}
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(100*float64(caught)/float64(len(times)), "%caught")
			b.ReportMetric(float64(times[len(times)/2].Milliseconds()), "median-ms")
			b.ReportMetric(float64(times[len(times)-1].Milliseconds()), "worst-ms")
			b.ReportMetric(float64(longest), "longest-history")
		})
	}
}
