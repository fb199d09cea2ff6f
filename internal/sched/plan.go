package sched

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// plan is a schedule in a form that survives editing. A turn ends early if its
// thread cannot run, and after the last turn nobody is preempted.
type plan struct {
	seed  uint64
	turns []turn
}

type turn struct{ thread, steps int }

// String gives the seed, then a letter and a count for each turn: "7:a12b3".
func (p plan) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d:", p.seed)
	for _, t := range p.turns {
		fmt.Fprintf(&b, "%c%d", 'a'+t.thread, t.steps)
	}
	return b.String()
}

func parsePlan(text string) (p plan, err error) {
	const turnSyntax = `[a-z]\d{1,9}`
	parts := regexp.MustCompile(`^(\d+):((?:` + turnSyntax + `)*)$`).FindStringSubmatch(text)
	if parts == nil {
		return p, fmt.Errorf("sched: %q is not a schedule such as 7:a12b3", text)
	}
	if p.seed, err = strconv.ParseUint(parts[1], 10, 64); err != nil {
		return p, fmt.Errorf("sched: the seed of a schedule: %w", err)
	}
	for _, t := range regexp.MustCompile(turnSyntax).FindAllString(parts[2], -1) {
		steps, _ := strconv.Atoi(t[1:]) // nine digits always fit
		p.turns = append(p.turns, turn{int(t[0] - 'a'), steps})
	}
	return p, nil
}

// lastPlan returns the schedule that has just run.
func (r *run) lastPlan() plan {
	p := plan{seed: r.seed}
	for i, index := range r.schedule {
		if i == 0 || index != r.schedule[i-1] {
			p.turns = append(p.turns, turn{thread: int(index)})
		}
		p.turns[len(p.turns)-1].steps++
	}
	return p
}

// follower is the strategy that uses up a plan's turns.
type follower []turn

func (r *run) follow(p plan) *Failure {
	f := follower(slices.Clone(p.turns))
	return r.execute(&f, p.seed)
}

func (f *follower) choose(r *run, enabled threadSet) int {
	for ; len(*f) > 0; *f = (*f)[1:] {
		if t := &(*f)[0]; t.steps > 0 && enabled.has(t.thread) {
			t.steps--
			return t.thread
		}
	}
	return r.undisturbed(enabled)
}
