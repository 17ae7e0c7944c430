package poly

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Format returns e in the syntax of a subscript, where / and % round down. An index beyond the names is i0, i1, ….
func (e Expr) Format(indices []string) string { return spell(e, indices).String() }

// Format returns s in the syntax of a domain. Reading it back gives the same pieces, and so the same Box.
func (s Set) Format(indices []string) string {
	words := []string{"{", "|", s.formatConstraints(indices), "}"}
	names := make([]string, s.dims)
	for k := range names {
		names[k] = indexName(indices, k)
	}
	if s.dims > 0 {
		words = slices.Insert(words, 1, strings.Join(names, ", "))
	}
	return strings.Join(words, " ")
}

// formatConstraints writes what all pieces share, then what is left of each.
func (s Set) formatConstraints(indices []string) string {
	if len(s.pieces) == 0 {
		return "0 = 1"
	}
	const always = "0 = 0"
	shared := s.pieces[0].filter(func(c Constraint) bool {
		return !slices.ContainsFunc(s.pieces, func(p Piece) bool { return !p.has(c) })
	})
	parts := shared.comparisons(indices)
	if len(s.pieces) > 1 {
		alternatives := make([]string, len(s.pieces))
		for k, p := range s.pieces {
			own := p.filter(func(c Constraint) bool { return !shared.has(c) })
			alternatives[k] = cmp.Or(strings.Join(own.comparisons(indices), " and "), always)
		}
		parts = append(parts, strings.Join(alternatives, " or "))
	}
	return cmp.Or(strings.Join(parts, ", "), always)
}

func indexName(indices []string, k int) string {
	if k < len(indices) {
		return indices[k]
	}
	return "i" + strconv.Itoa(k)
}

// sum is an expression as it is written.
type sum struct {
	summands []summand
	constant int64
}

type summand struct {
	coeff    int64
	text     string
	compound bool // a quotient or a remainder
	depth    int
}

// rank orders the subjects of comparisons: each index, then its quotients, and parameters last.
func (s summand) rank() int {
	switch {
	case s.depth == 0:
		return math.MaxInt
	case s.compound:
		return 2*s.depth + 1
	}
	return 2 * s.depth
}

// spell finds the remainders in e, and names its atoms.
func spell(e Expr, indices []string) sum {
	division := func(coeff int64, t Term, operator string) summand {
		numerator := t.Numerator.Format(indices)
		if !t.Numerator.Equal(t.Numerator.terms[0].Atom()) || t.Numerator.terms[0].Kind == FloorTerm {
			numerator = "(" + numerator + ")"
		}
		return summand{coeff, numerator + operator + strconv.FormatInt(t.Divisor, 10), true, t.Numerator.Depth()}
	}
	for _, t := range e.quotients() {
		if t.Coeff%t.Divisor == 0 {
			times := -t.Coeff / t.Divisor
			others := e.addScaled(-t.Coeff, t.Atom())
			if rest := others.addScaled(-times, t.Numerator); rest.size() < others.size() {
				written := spell(rest, indices)
				written.summands = append(written.summands, division(times, t, " % "))
				return written
			}
		}
	}
	written := sum{constant: e.constant}
	for _, t := range e.terms {
		next := summand{coeff: t.Coeff, text: t.Param}
		switch t.Kind {
		case DimTerm:
			next.text, next.depth = indexName(indices, t.Dim), t.Dim+1
		case FloorTerm:
			next = division(t.Coeff, t, " / ")
		}
		written.summands = append(written.summands, next)
	}
	return written
}

// String puts what is added before what is subtracted, and writes a plain offset such as i-1 without spaces.
func (s sum) String() string {
	parts := slices.Clone(s.summands)
	if s.constant != 0 || len(parts) == 0 {
		parts = append(parts, summand{coeff: s.constant})
	}
	if lead := slices.IndexFunc(parts, func(p summand) bool { return p.coeff > 0 }); lead > 0 {
		parts = slices.Concat(parts[lead:lead+1], parts[:lead], parts[lead+1:])
	}
	plus, minus := " + ", " - "
	if len(s.summands) == 1 && s.summands[0].coeff == 1 && !s.summands[0].compound {
		plus, minus = "+", "-"
	}
	var text strings.Builder
	for k, p := range parts {
		magnitude := strconv.FormatUint(uint64(abs(p.coeff)), 10)
		switch {
		case k == 0 && p.coeff < 0:
			text.WriteString("-")
		case p.coeff < 0:
			text.WriteString(minus)
		case k > 0:
			text.WriteString(plus)
		}
		if p.compound && (magnitude != "1" || k == 0 && p.coeff < 0) {
			p.text = "(" + p.text + ")"
		}
		switch {
		case p.text == "":
			text.WriteString(magnitude)
		case magnitude == "1":
			text.WriteString(p.text)
		default:
			text.WriteString(magnitude + "*" + p.text)
		}
	}
	return text.String()
}

// comparison is a constraint solved for its subject, the summand with the last index.
type comparison struct {
	subject summand
	side    int64 // 1 if other is a lower bound, -1 if it is an upper one, and 0 for an equality
	other   sum
}

func (c Constraint) comparison(indices []string) comparison {
	written := spell(c.Expr, indices)
	at := 0
	for k, s := range written.summands {
		best := written.summands[at]
		if s.depth > best.depth || s.depth == best.depth && best.coeff < 0 && s.coeff > 0 {
			at = k
		}
	}
	subject := written.summands[at]
	side := sign(subject.coeff)
	subject.coeff *= side
	other := sum{slices.Delete(written.summands, at, at+1), mul(-side, written.constant)}
	for k := range other.summands {
		other.summands[k].coeff *= -side
	}
	if c.Equality {
		side = 0
	}
	return comparison{subject, side, other}
}

// faces reports whether c and d bound one subject from opposite sides.
func (c comparison) faces(d comparison) bool { return c.subject == d.subject && c.side*d.side < 0 }

// bound returns the other side, and "=" unless the comparison reads better as a strict one, as i < n does.
func (c comparison) bound(strictConstant bool) (text, orEqual string) {
	other := c.other
	if len(other.summands) > 0 && other.constant*c.side > 0 || strictConstant && len(other.summands) == 0 {
		other.constant -= c.side
		return other.String(), ""
	}
	return other.String(), "="
}

// comparisons writes the constraints of p, index by index, chaining a lower bound to an upper one.
func (p Piece) comparisons(indices []string) []string {
	pending := make([]comparison, len(p))
	for k, c := range p {
		pending[k] = c.comparison(indices)
	}
	slices.SortStableFunc(pending, func(a, b comparison) int {
		return cmp.Compare(a.subject.rank(), b.subject.rank())
	})
	var texts []string
	for len(pending) > 0 {
		c := pending[0]
		pending = pending[1:]
		subject := sum{summands: []summand{c.subject}}.String()
		partner := slices.IndexFunc(pending, c.faces)
		if partner < 0 {
			other, orEqual := c.bound(false)
			texts = append(texts, subject+" "+[]string{"<", "", ">"}[c.side+1]+orEqual+" "+other)
			continue
		}
		lower, upper := c, pending[partner]
		if c.side < 0 {
			lower, upper = upper, lower
		}
		pending = slices.Delete(pending, partner, partner+1)
		from, fromEqual := lower.bound(false)
		to, toEqual := upper.bound(from == "0" && upper.other.constant < math.MaxInt64)
		texts = append(texts, from+" <"+fromEqual+" "+subject+" <"+toEqual+" "+to)
	}
	return texts
}
