package stress

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/concurrent/concurrent/stress/internal/history"
	"github.com/concurrent/concurrent/stress/internal/watch"
)

// Kind is the way in which a map failed.
type Kind string

// The kinds of failure.
const (
	WrongAnswer  Kind = "wrong answer"
	Hang         Kind = "hang"
	Panic        Kind = "panic" // or runtime.Goexit
	Inconclusive Kind = "inconclusive"
)

// A Failure is the error that [Run] returns for a map that did not pass.
type Failure struct {
	Kind Kind
	// Seed is the seed whose first scenario is the one that failed.
	Seed uint64

	scenario string
	methods  methodSet
	detail   string
	history  history.History
}

func (f *Failure) Error() string {
	return fmt.Sprintf("stress: %s\n%v\nscenario: %s\nseed: %d (STRESS_REPLAY=%[4]d repeats this scenario)",
		f.detail, f.methods, f.scenario, f.Seed)
}

// Calls returns the length of the failure's history. A hang, a panic or a
// wrong Len has none.
func (f *Failure) Calls() int { return len(f.history.Calls) }

// WriteTimeline writes the failure's history as porcupine's interactive HTML page.
func (f *Failure) WriteTimeline(w io.Writer) error {
	if f.Calls() == 0 {
		return fmt.Errorf("stress: this %s has no timeline", f.Kind)
	}
	return f.history.WriteTimeline(w, shrinkTime)
}

func (f *Failure) isDirtyMiss() bool {
	return f.Kind == WrongAnswer && slices.ContainsFunc(f.history.Calls, func(c history.Call) bool { return c.IsDirtyMiss() })
}

func wrongAnswer(s *scenario, h history.History) *Failure {
	start := "is absent"
	if h.Initial.Present {
		start = fmt.Sprintf("holds %d", h.Initial.Value)
	}
	detail := fmt.Sprintf("wrong answer: %s.\n"+
		"So no atomic map could produce this history of key %d, which %s at the start.\n"+
		"Time runs to the right. Calls that do not bear on the fault are left out.\n\n%v", h.Explain(), h.Calls[0].Key, start, h)
	return &Failure{WrongAnswer, s.seed, s.String(), s.methods, detail, h}
}

func wrongLength(s *scenario, length, present int) *Failure {
	detail := fmt.Sprintf("wrong answer: after all other calls had returned, Len was %d, but Load found %d of the keys.", length, present)
	return &Failure{WrongAnswer, s.seed, s.String(), s.methods, detail, history.History{}}
}

func inconclusive(s *scenario, h history.History, limit time.Duration) *Failure {
	detail := fmt.Sprintf("inconclusive: porcupine did not decide the %d calls on key %d in %v; raise Config.CheckTimeout",
		len(h.Calls), h.Calls[0].Key, limit)
	return &Failure{Inconclusive, s.seed, s.String(), s.methods, detail, h}
}

// interrupted makes a Failure of a hang or a crash. Other errors pass through.
func interrupted(s *scenario, err error) error {
	failure := &Failure{Seed: s.seed, scenario: s.String(), methods: s.methods, detail: err.Error()}
	if _, ok := errors.AsType[*watch.Crash](err); ok {
		failure.Kind = Panic
		return failure
	}
	if _, ok := errors.AsType[*watch.Hang](err); ok {
		failure.Kind = Hang
		if s.callsInRange() {
			failure.detail += "\n\nRange callbacks call the map here, as sync.Map allows. If your map forbids that, set Config.NoCallsInRange."
		}
		return failure
	}
	return err
}
