package stress

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"time"
)

// Config tunes a check. The zero value is what [Check] uses.
type Config struct {
	// Duration is how long to search; the default is 3 s. Every kind of
	// scenario runs at least once. The search goes on for up to four times as
	// long while a busy machine keeps the calls from overlapping.
	Duration time.Duration
	// Seed chooses the scenarios. Zero picks one at random.
	Seed uint64
	// Replay plays only the first scenario of Seed, over and over. A failure
	// gives the seed whose first scenario is the one that failed.
	Replay bool
	// HangTimeout is how long all calls may be stuck before that counts as a
	// hang; the default is 5 s.
	HangTimeout time.Duration
	// CheckTimeout is how long porcupine may take over the history of one key;
	// the default is a minute. Running out of it is a failure.
	CheckTimeout time.Duration
	// NoCallsInRange keeps Range callbacks from calling the map, for a map
	// that holds a lock while they run.
	NoCallsInRange bool
}

// withDefaults fills in the zero fields, and refuses values that make no sense.
func (c Config) withDefaults() (Config, error) {
	switch {
	case c.Duration < 0:
		return c, fmt.Errorf("stress: Duration is negative: %v", c.Duration)
	case c.HangTimeout < 0:
		return c, fmt.Errorf("stress: HangTimeout is negative: %v", c.HangTimeout)
	case c.CheckTimeout < 0:
		return c, fmt.Errorf("stress: CheckTimeout is negative: %v", c.CheckTimeout)
	case c.Replay && c.Seed == 0:
		return c, errors.New("stress: Replay needs the Seed of a failure")
	}
	c.Duration = cmp.Or(c.Duration, 3*time.Second)
	c.Seed = cmp.Or(c.Seed, 1+rand.Uint64N(1e9))
	c.HangTimeout = cmp.Or(c.HangTimeout, 5*time.Second)
	c.CheckTimeout = cmp.Or(c.CheckTimeout, time.Minute)
	return c, nil
}

// withEnvironment lets the command line override the test's own settings.
func (c Config) withEnvironment() (Config, error) {
	if text := os.Getenv("STRESS_DURATION"); text != "" {
		duration, err := time.ParseDuration(text)
		if err != nil || duration <= 0 {
			return c, fmt.Errorf("stress: STRESS_DURATION is %q; want a positive duration such as 30s", text)
		}
		c.Duration = duration
	}
	for _, name := range []string{"STRESS_SEED", "STRESS_REPLAY"} {
		if text := os.Getenv(name); text != "" {
			seed, err := strconv.ParseUint(text, 10, 64)
			if err != nil || seed == 0 {
				return c, fmt.Errorf("stress: %s is %q; want a positive integer", name, text)
			}
			c.Seed, c.Replay = seed, name == "STRESS_REPLAY"
		}
	}
	return c, nil
}
