package mapbench

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/rig"
)

// A program is a contender's running process. It sleeps between its turns.
type program struct {
	command  *exec.Cmd
	stderr   strings.Builder
	input    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
}

func startProgram(binary string, args ...string) (*program, error) {
	if _, err := os.Stat(binary); err != nil {
		return nil, fmt.Errorf("its program was not built (see -build): %w", err)
	}
	p := &program{command: exec.Command(binary, args...)}
	p.command.Stderr = &p.stderr
	input, inputErr := p.command.StdinPipe()
	output, outputErr := p.command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	p.input, p.requests, p.replies = input, gob.NewEncoder(input), gob.NewDecoder(output)
	return p, p.command.Start()
}

func (p *program) turn(request rig.Request) (measure.Reading, error) {
	var reply rig.Reply
	if p.requests.Encode(request) != nil || p.replies.Decode(&reply) != nil {
		return reply.Reading, errors.New("its program ended") // stop says why
	}
	if reply.Error != "" {
		return reply.Reading, errors.New(reply.Error)
	}
	return reply.Reading, nil
}

func (p *program) stop() error {
	p.input.Close()
	if err := p.command.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(p.stderr.String()))
	}
	return nil
}
