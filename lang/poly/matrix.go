package poly

import "slices"

// matrix is a list of dense rows. A row holds a constant, then a coefficient for each variable.
type matrix struct {
	width int
	cells []int64
}

func (m *matrix) rows() int { return len(m.cells) / m.width }

func (m *matrix) row(k int) []int64 { return m.cells[k*m.width : (k+1)*m.width] }

// grow adds a row of zeros and returns it.
func (m *matrix) grow() []int64 {
	end := len(m.cells)
	m.cells = append(m.cells, make([]int64, m.width)...)
	return m.cells[end:]
}

// remove moves the last row into the place of row k.
func (m *matrix) remove(k int) {
	end := len(m.cells) - m.width
	copy(m.row(k), m.cells[end:])
	m.cells = m.cells[:end]
}

// substitute eliminates variable v by an equality in which its coefficient is 1 or -1.
func (m *matrix) substitute(v int, equality []int64) {
	for row := range slices.Chunk(m.cells, m.width) {
		if factor := -row[v] * equality[v]; factor != 0 {
			addRow(row, factor, equality)
		}
	}
}

// addColumn adds a multiple of one column to another, which is a change of variables that keeps them integers.
func (m *matrix) addColumn(to int, factor int64, from int) {
	for row := range slices.Chunk(m.cells, m.width) {
		row[to] = add(row[to], mul(factor, row[from]))
	}
}

func addRow(to []int64, factor int64, from []int64) {
	for k, c := range from {
		if c != 0 {
			to[k] = add(to[k], mul(factor, c))
		}
	}
}

// reduce divides a row by the common factor of its coefficients, rounding the constant down. It returns that factor,
// which is 0 if all are zero, and whether the constant was a multiple of it.
func reduce(row []int64) (content int64, exact bool) {
	for _, c := range row[1:] {
		if c == 1 || c == -1 {
			return 1, true
		} else if c != 0 {
			content = gcd(c, content)
		}
	}
	if content == 0 {
		return 0, row[0] == 0
	}
	exact = row[0]%content == 0
	for k, c := range row {
		row[k], _ = floorDiv(c, content)
	}
	return content, exact
}

// problem asks for integers that make every equality 0 and every inequality at least 0.
type problem struct{ equalities, inequalities matrix }

func (p *problem) clone() *problem {
	clone := *p
	clone.equalities.cells = slices.Clone(p.equalities.cells)
	clone.inequalities.cells = slices.Clone(p.inequalities.cells)
	return &clone
}

// newProblem writes the conjunction of the pieces as rows, in order, after the two that define each quotient.
func newProblem(pieces ...Piece) problem {
	variables := make(atoms, 0, 16)
	constraints, equalities := 0, 0
	for _, p := range pieces {
		constraints += len(p)
		for _, c := range p {
			variables = variables.collect(c.Expr)
			if c.Equality {
				equalities++
			}
		}
	}
	const spareRows = 4
	width := 1 + len(variables)
	cells := make([]int64, (constraints+spareRows)*width)
	split := (equalities + 1) * width
	dense := problem{matrix{width, cells[:0:split]}, matrix{width, cells[split:split]}}
	for k, t := range variables {
		if t.Kind == FloorTerm {
			remainder := dense.inequalities.grow()
			variables.write(remainder, t.Numerator)
			remainder[1+k] = -t.Divisor
			room := dense.inequalities.grow()
			room[0] = t.Divisor - 1
			addRow(room, -1, remainder)
		}
	}
	for _, p := range pieces {
		for _, c := range p {
			if c.Equality {
				variables.write(dense.equalities.grow(), c.Expr)
			} else {
				variables.write(dense.inequalities.grow(), c.Expr)
			}
		}
	}
	return dense
}

// atoms lists distinct indices, parameters and quotients; a quotient follows the atoms within it.
type atoms []*Term

func (list atoms) index(t *Term) int {
	for k, known := range list {
		if known.Kind == t.Kind && known.Dim == t.Dim && compareAtoms(known, t) == 0 {
			return k
		}
	}
	return -1
}

// collect adds the atoms of e.
func (list atoms) collect(e Expr) atoms {
	for k := range e.terms {
		if t := &e.terms[k]; list.index(t) < 0 {
			list = append(list.collect(t.Numerator), t)
		}
	}
	return list
}

func (list atoms) write(row []int64, e Expr) {
	row[0] = e.constant
	for k := range e.terms {
		row[1+list.index(&e.terms[k])] = e.terms[k].Coeff
	}
}

// atomsOf returns the atoms of the pieces.
func atomsOf(pieces ...Piece) atoms {
	var list atoms
	for _, p := range pieces {
		for _, c := range p {
			list = list.collect(c.Expr)
		}
	}
	return list
}
