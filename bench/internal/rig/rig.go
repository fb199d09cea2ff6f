// Package rig is the part of a contender's program that makes the inputs, times
// the loops of package subject and checks their results. It imports no map.
package rig

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"time"

	"github.com/concurrent/concurrent/bench/internal/measure"
)

// A Request asks a program for one turn in a cell.
type Request struct {
	Cell measure.Cell
	Span time.Duration
}

// A Reply answers a Request.
type Reply struct {
	Reading measure.Reading
	Error   string
}

// A turn measures the cell that it was prepared for, once.
type turn func() (measure.Reading, error)

// Main answers requests from standard input until it ends. It takes an
// input.Subject for each shape's name. The program's argument, if it has one,
// is the file for a CPU profile.
func Main(subjects map[string]any) {
	log.SetFlags(0)
	var profile string
	if len(os.Args) > 1 {
		profile = os.Args[1]
	}
	if err := measure.WithProfile(profile, func() error { return serve(subjects, os.Stdin, os.Stdout) }); err != nil {
		log.Fatal(err)
	}
}

func serve(subjects map[string]any, in io.Reader, out io.Writer) error {
	requests, replies := gob.NewDecoder(in), gob.NewEncoder(out)
	var prepared Request
	var next turn
	for {
		var request Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		subject, ok := subjects[request.Cell.Shape]
		if !ok {
			return fmt.Errorf("%s was not built for the shape %s", os.Args[0], request.Cell.Shape)
		}
		if request != prepared {
			debug.FreeOSMemory() // or the scavenger would return the last cell's during this one
			prepared, next = request, ShapeNamed(request.Cell.Shape).prepare(subject, request)
		}
		reading, err := next()
		measure.Settle()
		reply := Reply{Reading: reading}
		if err != nil {
			reply.Error = err.Error()
		}
		if err := replies.Encode(reply); err != nil {
			return err
		}
	}
}
