package stress_test

import (
	"fmt"
	"sync"
	"time"

	"github.com/concurrent/concurrent/stress"
)

func ExampleRun() {
	newMap := func() stress.Map { return stress.Adapt(new(sync.Map)) }
	_, err := stress.Run(newMap, stress.Config{Duration: 100 * time.Millisecond})
	fmt.Println(err)
	// Output: <nil>
}
