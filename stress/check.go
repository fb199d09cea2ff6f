package stress

import (
	"errors"
	"os"
	"testing"
)

// Check tests maps from newMap for a few seconds, and fails t if one of them
// breaks the contract of sync.Map, hangs or panics. newMap is called thousands
// of times, never concurrently, and must return a new empty map each time.
//
// It tests Load, Store and Delete, and those of the optional methods (see
// [Basic]) that the map has. The test's log says which they were.
//
// A wrong answer is reported as the rule that was broken, and then a small
// history that no atomic map could produce, the seed, and the path of an HTML
// timeline. Three environment variables override the fields of [Config]:
//
//	STRESS_DURATION=1m    search for this long
//	STRESS_SEED=12345     draw the scenarios of this seed
//	STRESS_REPLAY=12345   repeat the scenario that failed with this seed
func Check[M Basic](t *testing.T, newMap func() M) {
	t.Helper()
	CheckWith(t, newMap, Config{})
}

// CheckWith is [Check] with settings.
func CheckWith[M Basic](t testing.TB, newMap func() M, config Config) {
	t.Helper()
	config, err := config.withEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	summary, err := Run(newMap, config)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Calls() > 0 {
		path, err := saveTimeline(failure)
		if err != nil {
			t.Fatalf("%v\nno timeline: %v", failure, err)
		}
		t.Fatalf("%v\ntimeline: %s", failure, path)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Log(summary)
}

// saveTimeline writes to the system's temporary directory, since the test's
// own is deleted before anyone could open the page.
func saveTimeline(failure *Failure) (path string, err error) {
	file, err := os.CreateTemp("", "stress-*.html")
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(failure.WriteTimeline(file), file.Close())
}
