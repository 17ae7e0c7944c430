package tune

// Measured costs, and what can be chosen from them.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// noise is the gain, as a logarithm, that a choice must show over leaving things to the cost model.
	noise = 0.015

	// hopeless caps a regret, so that a fit spends no effort on how bad a bad choice is.
	hopeless = 0.7
)

// table holds the nanoseconds of a call at each size, for each choice.
type table struct {
	sizes   []Size
	choices []Choice
	costs   [][]float64
}

// regrets returns for each size how much slower each choice is than the best, as a logarithm.
func (t table) regrets() [][]float64 {
	regrets := make([][]float64, len(t.costs))
	for row, costs := range t.costs {
		for _, cost := range costs {
			regrets[row] = append(regrets[row], min(math.Log(cost/slices.Min(costs)), hopeless))
		}
	}
	return regrets
}

// keep returns the table of some choices.
func (t table) keep(wanted func(Choice) bool) table {
	kept := table{sizes: t.sizes, costs: make([][]float64, len(t.costs))}
	for k, choice := range t.choices {
		if wanted(choice) {
			kept.choices = append(kept.choices, choice)
			for row, costs := range t.costs {
				kept.costs[row] = append(kept.costs[row], costs[k])
			}
		}
	}
	return kept
}

// from returns the table of the sizes from a row on.
func (t table) from(row int) table { return table{t.sizes[row:], t.choices, t.costs[row:]} }

// favourDefault gives the cost model's own choice a start, as only a clear gain is worth more code.
func favourDefault(choices []Choice, regrets [][]float64) [][]float64 {
	if k := slices.Index(choices, Choice{}); k >= 0 {
		for _, row := range regrets {
			row[k] -= noise
		}
	}
	return regrets
}

// cover returns up to most columns that between them leave little regret in any row.
func cover(regrets [][]float64, most int) (columns []int) {
	const worthwhile = 0.0005 // on average over the rows
	left := slices.Repeat([]float64{2 * hopeless}, len(regrets))
	for len(columns) < most {
		gains := make([]float64, len(regrets[0]))
		for row := range regrets {
			for k, regret := range regrets[row] {
				gains[k] += max(left[row]-regret, 0)
			}
		}
		best := floats.MaxIdx(gains)
		if gains[best] < worthwhile*float64(len(regrets)) {
			break
		}
		for row := range regrets {
			left[row] = min(left[row], regrets[row][best])
		}
		columns = append(columns, best)
	}
	return columns
}

// shortlist returns up to most choices that between them suit all the sizes.
func (t table) shortlist(most int) (choices []Choice) {
	for _, k := range cover(favourDefault(t.choices, t.regrets()), most) {
		choices = append(choices, t.choices[k])
	}
	return choices
}
