// This program is copied out of the checkout, to use the module as others do.
package main

import (
	"fmt"

	"github.com/concurrent/concurrent/chm"
	"github.com/concurrent/concurrent/chm/xsync"
	"github.com/concurrent/concurrent/monitorcore"
)

func main() {
	var counts chm.Map[string, int]
	var monitor monitorcore.Monitor
	monitor.Do(func() { chm.Add(&counts, "answer", 42) })
	answer, _ := counts.Load("answer")
	fmt.Println(xsync.NewMap[string, int]().LoadOrStore("answer", answer))
}
