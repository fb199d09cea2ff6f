package measure

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

// Results holds a suite's readings. The zero value is empty. A figure that was
// not measured is NaN.
type Results struct {
	Cells      []Cell   // in the order first measured
	Contenders []string // likewise
	rounds     map[Cell]map[string][]Reading
}

// Add records the contender's next round in the cell.
func (r *Results) Add(cell Cell, contender string, reading Reading) {
	if r.rounds == nil {
		r.rounds = map[Cell]map[string][]Reading{}
	}
	if r.rounds[cell] == nil {
		r.rounds[cell] = map[string][]Reading{}
		r.Cells = append(r.Cells, cell)
	}
	if !slices.Contains(r.Contenders, contender) {
		r.Contenders = append(r.Contenders, contender)
	}
	r.rounds[cell][contender] = append(r.rounds[cell][contender], reading)
}

// Rounds returns the contender's readings in the cell.
func (r *Results) Rounds(cell Cell, contender string) []Reading { return r.rounds[cell][contender] }

// Where returns the cells that match.
func (r *Results) Where(match func(Cell) bool) []Cell {
	return slices.DeleteFunc(slices.Clone(r.Cells), func(c Cell) bool { return !match(c) })
}

// Of returns the cells of a workload.
func (r *Results) Of(workload string) []Cell {
	return r.Where(func(c Cell) bool { return c.Workload == workload })
}

// Median is the contender's median over the rounds.
func (r *Results) Median(cell Cell, contender, unit string) float64 {
	var values []float64
	for _, reading := range r.Rounds(cell, contender) {
		if value, ok := reading.Values[unit]; ok {
			values = append(values, value)
		}
	}
	return median(values)
}

// Ratio is the median of the peer's cost over the subject's in the same round,
// so above 1 the subject is better.
func (r *Results) Ratio(cell Cell, subject, peer, unit string) float64 {
	ours, theirs := r.Rounds(cell, subject), r.Rounds(cell, peer)
	ratios := make([]float64, min(len(ours), len(theirs)))
	for i := range ratios {
		ratios[i] = theirs[i].Values[unit] / ours[i].Values[unit]
	}
	return median(ratios)
}

func median(values []float64) float64 { return stats.Sample{Xs: values}.Quantile(0.5) }

// GeoMean is the geometric mean of figure over the items that have one.
func GeoMean[T any](items []T, figure func(T) float64) float64 {
	var values []float64
	for _, item := range items {
		if value := figure(item); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return stats.GeoMean(values)
}

// Distinct returns the values of a field among the cells, in order of first use.
func Distinct[T comparable](cells []Cell, field func(Cell) T) []T {
	var values []T
	for _, cell := range cells {
		if value := field(cell); !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// In returns the contenders that ran in any of the cells.
func (r *Results) In(cells []Cell) []string {
	return slices.DeleteFunc(slices.Clone(r.Contenders), func(contender string) bool {
		return !slices.ContainsFunc(cells, func(c Cell) bool { return len(r.Rounds(c, contender)) > 0 })
	})
}
