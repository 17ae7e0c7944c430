package tune

// Cost polynomials, by least squares.

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// model predicts several values from samples of them. Caches and thresholds put steps in a cost that no one polynomial
// follows, so it fits a polynomial around each place that it is asked about, to the nearest samples.
type model struct {
	places, values [][]float64 // for each sample
	degree         int
	neighbours     int
}

const maxDegree = 3

// fit returns the model whose degree and neighbourhood best predict each sample from the others.
func fit(places, values [][]float64) model {
	best, least := model{places, values, 0, 1}, math.Inf(1)
	for degree := 0; degree <= maxDegree; degree++ {
		terms := len(monomials(places[0], degree))
		for neighbours := 2*terms - 1; neighbours < len(places); neighbours += 1 + neighbours/2 {
			m, misses := model{places, values, degree, neighbours}, 0.0
			for k := range places {
				misses += floats.Distance(m.heldOut(k), values[k], 1)
			}
			if misses < least*(1-1e-3)-1e-9 { // a tie goes to the simpler
				best, least = m, misses
			}
		}
	}
	return best
}

// heldOut predicts a sample from the others, if there are any.
func (m model) heldOut(k int) []float64 {
	place := m.places[k]
	if len(m.places) > 1 {
		m.places, m.values = slices.Concat(m.places[:k], m.places[k+1:]), slices.Concat(m.values[:k], m.values[k+1:])
	}
	return m.predict(place)
}

func (m model) predict(place []float64) []float64 {
	distances, nearest := make([]float64, len(m.places)), make([]int, len(m.places))
	for k := range m.places {
		distances[k], nearest[k] = floats.Distance(m.places[k], place, 2), k
	}
	slices.SortStableFunc(nearest, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	nearest = nearest[:min(m.neighbours, len(nearest))]
	reach := 1.25*distances[nearest[len(nearest)-1]] + 1e-9

	terms := len(monomials(place, m.degree))
	design := mat.NewDense(len(nearest)+terms, terms, nil)
	observed := mat.NewDense(len(nearest)+terms, len(m.values[0]), nil)
	for row, k := range nearest {
		offset := floats.SubTo(make([]float64, len(place)), m.places[k], place)
		floats.Scale(1/reach, offset)
		weight := math.Pow(1-math.Pow(distances[k]/reach, 3), 1.5) // the root of the tricube
		floats.ScaleTo(design.RawRowView(row), weight, monomials(offset, m.degree))
		floats.ScaleTo(observed.RawRowView(row), weight, m.values[k])
	}
	// A slight ridge keeps the problem solvable where the samples do not spread in every direction.
	for term := 1; term < terms; term++ {
		design.Set(len(nearest)+term, term, 1e-4)
	}
	var coefficients mat.Dense
	if err := coefficients.Solve(design, observed); err != nil {
		return m.values[nearest[0]]
	}
	return coefficients.RawRowView(0)
}

// monomials returns the products of up to degree coordinates, starting with 1.
func monomials(x []float64, degree int) []float64 {
	products := []float64{1}
	for k := 0; k < len(x) && degree > 0; k++ {
		for _, product := range monomials(x[k:], degree-1) {
			products = append(products, x[k]*product)
		}
	}
	return products
}

// Fit returns what the tuner's model of some samples predicts at any place.
func Fit(places, values [][]float64) func(place []float64) []float64 {
	return fit(places, values).predict
}
