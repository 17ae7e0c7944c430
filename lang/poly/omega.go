package poly

import (
	"math"
	"slices"
)

// This file decides whether constraints have an integer solution, by Pugh's Omega test: Fourier-Motzkin elimination,
// which is exact over the integers when a coefficient is 1, and otherwise is bracketed by two shadows.

// rapidGrowth is the number of added rows from which trying each value of a remainder, or of another narrow range, is
// better than elimination, whose rows are squared at each step.
const rapidGrowth = 12

// feasible reports whether the pieces have an integer point in common, for some values of the parameters.
func (sv *solver) feasible(pieces ...Piece) bool {
	p := newProblem(pieces...)
	sv.spend(1, constraintSteps+(len(p.equalities.cells)+len(p.inequalities.cells))*2*cellSteps)
	return sv.solve(&p)
}

// solve reports whether p has a solution, and destroys it.
func (sv *solver) solve(p *problem) bool {
	for {
		if !sv.eliminateEqualities(p) || !sv.tidy(p) {
			return false
		}
		if len(p.equalities.cells) > 0 {
			continue
		}
		sv.dropUnbounded(&p.inequalities)
		if len(p.inequalities.cells) == 0 {
			return true
		}
		v, exact, growth := p.inequalities.cheapestVariable()
		if growth >= rapidGrowth {
			sv.spend(p.inequalities.rows(), p.inequalities.rows())
			if narrow, ok := p.inequalities.narrowestSlab(); ok && narrow.thickness <= growth {
				return sv.solveWithin(p, narrow)
			}
		}
		if !exact {
			return sv.solveInexact(p, v)
		}
		sv.shadow(&p.inequalities, v, false)
	}
}

// eliminateEqualities solves each equality for one variable. It reports false if one has no integer solution.
func (sv *solver) eliminateEqualities(p *problem) bool {
	for m := &p.equalities; len(m.cells) > 0; {
		sv.spend(len(m.cells)+len(p.inequalities.cells), cellSteps)
		rest := m.cells[:len(m.cells)-m.width]
		equality := m.cells[len(rest):]
		content, exact := reduce(equality)
		if !exact {
			return false
		}
		if content == 0 {
			m.cells = rest
			continue
		}
		v := smallestCoefficient(equality)
		if abs(equality[v]) == 1 {
			m.cells = rest
			m.substitute(v, equality)
			p.inequalities.substitute(v, equality)
			continue
		}
		// A step of Euclid's algorithm, which ends with a coefficient of 1.
		for w := 1; w < m.width; w++ {
			if times, _ := roundDiv(equality[w], abs(equality[v])); w != v && times != 0 {
				factor := -times * sign(equality[v])
				m.addColumn(w, factor, v)
				p.inequalities.addColumn(w, factor, v)
			}
		}
	}
	return true
}

func smallestCoefficient(row []int64) int {
	best := 0
	for v := 1; v < len(row); v++ {
		if row[v] != 0 && (best == 0 || abs(row[v]) < abs(row[best])) {
			best = v
		}
	}
	return best
}

// tidy reduces the inequalities, keeps the tightest of those that are parallel, and notes an equality where two
// opposite ones meet. It reports false on a contradiction.
func (sv *solver) tidy(p *problem) bool {
	m := &p.inequalities
	sv.spend(len(m.cells), 2*cellSteps)
	hashes := make([]int64, 0, 32) // of the rows kept so far
	for len(hashes)*m.width < len(m.cells) {
		k := len(hashes)
		row := m.row(k)
		if content, _ := reduce(row); content == 0 {
			if row[0] < 0 {
				return false
			}
			m.remove(k)
			continue
		}
		sv.spend(k, 1)
		hash, twin, facing := hashRow(row), -1, -1
		for j, known := range hashes {
			if known == hash && slices.Equal(m.row(j)[1:], row[1:]) {
				twin = j
			} else if known == -hash && opposite(m.row(j), row) {
				facing = j
			}
		}
		if facing >= 0 {
			if gap := add(row[0], m.row(facing)[0]); gap < 0 {
				return false
			} else if gap == 0 {
				copy(p.equalities.grow(), row)
			}
		}
		if twin < 0 {
			hashes = append(hashes, hash)
			continue
		}
		m.row(twin)[0] = min(m.row(twin)[0], row[0])
		m.remove(k)
	}
	return true
}

// hashRow is linear in the coefficients, so that opposite rows have opposite hashes.
func hashRow(row []int64) int64 {
	var hash int64
	for _, c := range row[1:] {
		hash = hash*1_000_003 + c
	}
	return hash
}

func opposite(a, b []int64) bool {
	return slices.EqualFunc(a[1:], b[1:], func(x, y int64) bool { return x == -y })
}

// side counts the lower or the upper bounds of a variable, and holds the magnitude of their largest coefficient.
type side struct{ count, largest int64 }

func (m *matrix) sides(v int) (lower, upper side) {
	for k := v; k < len(m.cells); k += m.width {
		if c := m.cells[k]; c > 0 {
			lower = side{lower.count + 1, max(lower.largest, c)}
		} else if c < 0 {
			upper = side{upper.count + 1, max(upper.largest, -c)}
		}
	}
	return lower, upper
}

// dropUnbounded removes the rows of variables that are bounded on one side only, since those can always be met.
func (sv *solver) dropUnbounded(m *matrix) {
	for v := 1; v < m.width; v++ {
		if lower, upper := m.sides(v); (lower.count == 0) != (upper.count == 0) {
			sv.spend(v*m.rows(), cellSteps)
			m.dropVariable(v)
			v = 0
		}
	}
}

func (m *matrix) dropVariable(v int) {
	for k := m.rows() - 1; k >= 0; k-- {
		if m.row(k)[v] != 0 {
			m.remove(k)
		}
	}
}

// cheapestVariable chooses the variable to eliminate: one whose shadow is exact and small, or else one with small
// coefficients. It also returns about how many rows the shadow adds.
func (m *matrix) cheapestVariable() (best int, exact bool, growth int64) {
	leastFactor, leastGrowth := int64(math.MaxInt64), int64(math.MaxInt64)
	for v := 1; v < m.width; v++ {
		lower, upper := m.sides(v)
		factor, growth := min(lower.largest, upper.largest), (lower.count-1)*(upper.count-1)
		if factor > 0 && (factor < leastFactor || factor == leastFactor && growth < leastGrowth) {
			best, leastFactor, leastGrowth = v, factor, growth
		}
	}
	return best, leastFactor == 1, leastGrowth
}

// shadow eliminates v by pairing each lower bound with each upper one. The real shadow holds wherever a rational v
// fits between them; the dark one only where they are so far apart that an integer must.
func (sv *solver) shadow(m *matrix, v int, dark bool) {
	lowers, uppers := m.sides(v)
	const allocation = 4 // keeps the memory that the budget allows to a few hundred megabytes
	sv.spend(int(lowers.count*uppers.count), allocation*m.width*cellSteps)
	sv.spend(int(lowers.count)*m.rows(), cellSteps)
	old := m.cells
	for lower := range slices.Chunk(old, m.width) {
		if lower[v] <= 0 {
			continue
		}
		for upper := range slices.Chunk(old, m.width) {
			if upper[v] >= 0 {
				continue
			}
			a, b, row := lower[v], -upper[v], m.grow()
			addRow(row, b, lower)
			addRow(row, a, upper)
			if dark {
				row[0] = add(row[0], -mul(a-1, b-1))
			}
		}
	}
	m.dropVariable(v)
}
