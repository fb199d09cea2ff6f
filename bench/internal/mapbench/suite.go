// Package mapbench measures chm beside other concurrent maps. It plans the
// cells, builds a program for each contender, gives them turns and reports.
//
// The contenders must not share a binary. Generic code is compiled in the
// package that names the concrete types, with a result that depends on what that
// package imports, and the linker then keeps only one copy.
package mapbench

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/concurrent/concurrent/bench/internal/measure"
	"github.com/concurrent/concurrent/bench/internal/report"
	"github.com/concurrent/concurrent/bench/internal/rig"
)

// The contenders that the code refers to. The README describes them all.
const (
	direct   = "chm"
	adapter  = "adapter"
	wrapper  = "wrapper"
	plain    = "chm-plain" // chm without the feature that is measured
	against  = "against"   // the first contender, built on another checkout
	baseline = "xsync"
	syncMap  = "syncmap"
)

var (
	ways       = []string{direct, adapter, wrapper}
	peers      = []string{baseline, syncMap, "cmap", "rwmutex"}
	contenders = slices.Concat(ways, peers)
	pair       = []string{direct, baseline}
	withPeers  = slices.Concat([]string{direct}, peers)
)

// A series is a workload, with the defaults of the cells that it runs in.
type series struct {
	workload          string
	sizes, goroutines []int
	// fixedSize says that the workload has no other size than its own.
	fixedSize bool
	// more are contenders that only this workload has.
	more []string
}

func seriesOf(sizes, goroutines []int, workloads ...string) (all []series) {
	for _, workload := range workloads {
		all = append(all, series{workload: workload, sizes: sizes, goroutines: goroutines})
	}
	return all
}

func workloadsOf(all []series) (names []string) {
	for _, s := range all {
		names = append(names, s.workload)
	}
	return names
}

// A spec describes a suite whose contenders are programs.
type spec struct {
	name, about string
	tags        []string // that choose the files of package subject
	series      []series
	// Those that the user may choose, and those that run otherwise.
	contenders, defaultContenders []string
	shapes, defaultShapes         []string
	rounds                        int // 0 leaves it to roundsFor
	// adjust, if set, turns the user's options into those to plan by.
	adjust func(measure.Options) measure.Options
	report func(io.Writer, *measure.Results, measure.Options)
	charts func(dir string, results *measure.Results) error
}

func (s spec) suite() measure.Suite {
	r := &runner{spec: s, running: map[string]*program{}}
	r.contenders, r.shapes = measure.Or(s.contenders, s.defaultContenders...), measure.Or(s.shapes, s.defaultShapes...)
	names := slices.Clone(r.contenders)
	for _, series := range s.series {
		names = append(names, series.more...)
	}
	return measure.Suite{
		Name: s.name, About: s.about, Workloads: workloadsOf(s.series), Shapes: r.shapes, Contenders: slices.Compact(names),
		Plan: r.plan, Build: r.build, Stop: r.stop, Report: s.report, Charts: s.charts,
	}
}

// A runner is a spec with its programs.
type runner struct {
	spec
	running map[string]*program // by contender
}

func (r *runner) plan(o measure.Options) (trials []measure.Trial) {
	if o.HeldOut && len(o.Shapes) == 0 && slices.Equal(r.shapes, anyShape) {
		o.Shapes = shapeNames(rig.HeldOut...)
	}
	if r.adjust != nil {
		o = r.adjust(o)
	}
	for _, shape := range measure.Among(o.Shapes, r.shapes, r.defaultShapes...) {
		for _, s := range r.series {
			if !measure.Allows(o.Workloads, s.workload) {
				continue
			}
			entrants := choose(o, slices.Concat(r.contenders, s.more), slices.Concat(r.defaultContenders, s.more))
			for _, cell := range s.cells(shape, o) {
				trials = append(trials, measure.Single(cell, entrants, cmp.Or(o.Rounds, r.rounds, roundsFor(cell)), func() func(string) (measure.Reading, error) {
					return func(contender string) (measure.Reading, error) { return r.turn(contender, cell, o) }
				}))
			}
		}
	}
	return trials
}

// roundsFor is fewer where each round builds a large map.
func roundsFor(cell measure.Cell) int {
	if cell.Size >= rig.LargeSize && !rig.KeepsMap(cell.Workload) {
		return 3
	}
	return 7
}

// choose returns the contenders in the user's order, whose first is the subject of the report.
func choose(o measure.Options, known, defaults []string) []string {
	chosen := slices.DeleteFunc(slices.Clone(measure.Or(o.Contenders, defaults...)), func(name string) bool { return !slices.Contains(known, name) })
	if o.Against != "" && len(chosen) > 0 {
		chosen = append(chosen, against)
	}
	return chosen
}

func (s series) cells(shape string, o measure.Options) (cells []measure.Cell) {
	sizes, goroutines := s.sizes, []int{0}
	if !s.fixedSize {
		sizes = measure.Or(o.Sizes, s.sizes...)
	}
	if s.goroutines != nil {
		goroutines = measure.Or(o.Goroutines, s.goroutines...)
	}
	for _, size := range sizes {
		for _, n := range goroutines {
			if max(size, n) <= rig.ShapeNamed(shape).MaxSize {
				cells = append(cells, measure.Cell{Workload: s.workload, Shape: shape, Size: size, Goroutines: n})
			}
		}
	}
	return cells
}

func (r *runner) binary(contender string, o measure.Options) string {
	name := r.name + "-" + contender
	if o.Interface {
		name += "-interface"
	}
	return filepath.Join(o.Programs, name+".exe") // Windows needs the suffix, and others ignore it
}

func (r *runner) build(o measure.Options, trials []measure.Trial) error {
	var shapes, entrants []string
	for _, trial := range trials {
		shapes, entrants = append(shapes, trial.Cell.Shape), append(entrants, trial.Contenders...)
	}
	for _, contender := range slices.Compact(slices.Sorted(slices.Values(entrants))) {
		tags := append(slices.Clone(r.tags), wayOf(contender, entrants[0]))
		if err := buildProgram(r.binary(contender, o), contender, tags, slices.Compact(slices.Clone(shapes)), o); err != nil {
			return fmt.Errorf("building %s for the %s suite: %w", contender, r.name, err)
		}
	}
	return nil
}

// wayOf returns the contender whose source this one is built from.
func wayOf(contender, first string) string {
	if contender == against {
		contender = first
	}
	if contender == plain {
		return direct
	}
	return contender
}

func (r *runner) turn(contender string, cell measure.Cell, o measure.Options) (measure.Reading, error) {
	if r.running[contender] == nil {
		profile := ""
		if len(r.running) == 0 {
			profile = o.Profile
		}
		p, err := startProgram(r.binary(contender, o), profile)
		if err != nil {
			return measure.Reading{}, err
		}
		r.running[contender] = p
	}
	return r.running[contender].turn(rig.Request{Cell: cell, Span: cmp.Or(o.Span, 10*time.Millisecond)})
}

func (r *runner) stop() (err error) {
	for contender, p := range r.running {
		err = errors.Join(err, p.stop())
		delete(r.running, contender)
	}
	return err
}

// anyShape names the shapes that every map can take.
var anyShape = shapeNames(slices.Concat(rig.Tuned, []rig.Shape{rig.Wide}, rig.HeldOut)...)

func shapeNames(shapes ...rig.Shape) (names []string) {
	for _, s := range shapes {
		names = append(names, s.Name)
	}
	return names
}

// printCells shows each contender's median, and each one's cost over the first's.
func printCells(w io.Writer, title string, r *measure.Results, cells []measure.Cell, unit string) {
	entrants := r.In(cells)
	if len(entrants) == 0 {
		return
	}
	header := append([]string{"cell"}, entrants...)
	for _, peer := range entrants[1:] {
		header = append(header, peer+"/"+entrants[0])
	}
	table := report.NewTable(title, header...)
	for _, cell := range cells {
		row := []string{cell.String()}
		for _, contender := range entrants {
			row = append(row, report.Number(r.Median(cell, contender, unit)))
		}
		for _, peer := range entrants[1:] {
			row = append(row, report.Ratio(r.Ratio(cell, entrants[0], peer, unit)))
		}
		table.Add(row...)
	}
	table.Print(w)
}

// everyCell is the report of a suite that has few cells.
func everyCell(title, unit string) func(io.Writer, *measure.Results, measure.Options) {
	return func(w io.Writer, r *measure.Results, _ measure.Options) { printCells(w, title, r, r.Cells, unit) }
}
