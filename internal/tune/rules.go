package tune

// The run layer. A call cannot afford to evaluate the cost polynomials, so the places where their winner changes are
// found beforehand, as a small tree of comparisons.

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
)

const (
	mostVariants = 6 // each is a whole copy of the code
	treeDepth    = 6
	branchCost   = 0.001 // the mean regret that one more comparison must save
)

// forecast is the predicted regret of each choice at one size.
type forecast struct {
	features []float64
	regrets  []float64
}

// features returns the quantities that rules may compare: each free parameter, and the product of several.
func (s shaper) features(size Size) (names []string, values []float64) {
	for _, name := range s.free {
		names, values = append(names, name), append(values, float64(size.Params[name]))
	}
	if len(s.free) > 1 {
		names, values = append(names, strings.Join(s.free, " * ")), append(values, floats.Prod(values))
	}
	return names, values
}

// rules returns the choices that a model of regrets favours, each for its sizes.
func (s shaper) rules(choices []Choice, regret model) (rules []Rule) {
	grid := s.spread(200*min(len(s.free), 3)+1, gridSeed)
	regrets := make([][]float64, len(grid))
	for k, size := range grid {
		regrets[k] = slices.Clone(regret.predict(s.place(size)))
	}
	columns := cover(favourDefault(choices, regrets), mostVariants)
	forecasts := make([]forecast, len(grid))
	for k, size := range grid {
		_, forecasts[k].features = s.features(size)
		for _, column := range columns {
			forecasts[k].regrets = append(forecasts[k].regrets, regrets[k][column])
		}
	}
	names, _ := s.features(grid[0])
	leaves, _ := grow(forecasts, treeDepth, branchCost*float64(len(grid)))
	for k, l := range leaves {
		if k+1 < len(leaves) && leaves[k+1].column == l.column && l.within(leaves[k+1]) {
			continue
		}
		var tests []string
		for _, feature := range slices.Sorted(maps.Keys(l.below)) {
			tests = append(tests, names[feature]+" < "+strconv.FormatFloat(l.below[feature], 'f', -1, 64))
		}
		rules = append(rules, Rule{strings.Join(tests, " and "), choices[columns[l.column]]})
	}
	return rules
}

// leaf is a choice for the sizes that no earlier leaf takes, and whose features are below some bounds.
type leaf struct {
	below  map[int]float64
	column int
}

func (l leaf) within(other leaf) bool {
	for feature, bound := range other.below {
		if own, bounded := l.below[feature]; !bounded || own > bound {
			return false
		}
	}
	return true
}

// grow returns the leaves of a tree over some forecasts, and their total regret with a price for each comparison.
func grow(forecasts []forecast, depth int, price float64) ([]leaf, float64) {
	totals := totalRegrets(forecasts)
	alone, regret := []leaf{{map[int]float64{}, floats.MinIdx(totals)}}, floats.Min(totals)
	feature, bound, found := bestCut(forecasts)
	if depth == 0 || !found {
		return alone, regret
	}
	isLow := func(f forecast) bool { return f.features[feature] < bound }
	isHigh := func(f forecast) bool { return !isLow(f) }
	low, lowRegret := grow(slices.DeleteFunc(slices.Clone(forecasts), isHigh), depth-1, price)
	high, highRegret := grow(slices.DeleteFunc(slices.Clone(forecasts), isLow), depth-1, price)
	if lowRegret+highRegret+price >= regret {
		return alone, regret
	}
	for _, l := range low {
		l.below[feature] = cmp.Or(l.below[feature], bound)
	}
	return append(low, high...), lowRegret + highRegret + price
}

func totalRegrets(forecasts []forecast) []float64 {
	totals := make([]float64, len(forecasts[0].regrets))
	for _, f := range forecasts {
		floats.Add(totals, f.regrets)
	}
	return totals
}

// bestCut returns the comparison that leaves the least regret if each side has one choice. Where none gains, as when
// a choice wins only in the middle, it takes the one whose sides differ most, so that a later cut can.
func bestCut(forecasts []forecast) (feature int, bound float64, found bool) {
	totals, least := totalRegrets(forecasts), math.Inf(1)
	for f := range forecasts[0].features {
		slices.SortStableFunc(forecasts, func(a, b forecast) int { return cmp.Compare(a.features[f], b.features[f]) })
		low, high := make([]float64, len(totals)), slices.Clone(totals)
		for k := 1; k < len(forecasts); k++ {
			floats.Add(low, forecasts[k-1].regrets)
			floats.Sub(high, forecasts[k-1].regrets)
			likeness := floats.Dot(low, low)/float64(k) + floats.Dot(high, high)/float64(len(forecasts)-k)
			score := floats.Min(low) + floats.Min(high) - 1e-6*likeness
			if before, after := forecasts[k-1].features[f], forecasts[k].features[f]; before < after && score < least {
				feature, bound, found, least = f, roundBetween(before, after), true, score
			}
		}
	}
	return feature, bound, found
}

// roundBetween returns the roundest whole number that is above one and not above another.
func roundBetween(low, high float64) float64 {
	for unit := math.Pow(10, math.Floor(math.Log10(high))); unit > 1; unit /= 10 {
		if round := math.Floor(high/unit) * unit; round > low {
			return round
		}
	}
	return high
}
