package lang

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

// symbol is what a name means: an index, a parameter, a *variable or an operand.
type symbol interface{ isSymbol() }

type (
	index     int // its position
	parameter struct{ *syntax.Name }

	// operand is a name that a declared operator gives to one of its sides, or to a part of one.
	operand struct {
		side ir.SlotKind
		part int // or wholeSide
	}

	// shutOut is an index around a Scan, which the Scan may not use.
	shutOut struct{ instead string }
)

const wholeSide = -1

func (index) isSymbol()     {}
func (parameter) isSymbol() {}
func (*variable) isSymbol() {}
func (operand) isSymbol()   {}
func (shutOut) isSymbol()   {}

// locals are the names that hide the global ones within part of a statement.
type locals struct {
	symbols  map[string]symbol
	dims     int
	inDomain bool
}

// use is an occurrence of a name that is neither local nor declared.
type use struct {
	*syntax.Ref
	locals
}

// resolver finds the meaning of each name.
type resolver struct {
	*checker
	undeclared []use
}

func (c *checker) resolve(statements []syntax.Statement) {
	r := resolver{checker: c}
	for _, statement := range statements {
		c.guard(fileStart, func() { r.statement(statement) })
	}
	slices.SortStableFunc(r.undeclared, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	if c.isListing {
		c.declareImplied(r.undeclared)
	}
	for _, u := range r.undeclared {
		if c.isListing {
			c.meanings[u.Ref] = c.globals[u.Text]
		} else {
			c.report(u, "unknown name %s%s", u.Text, c.suggest(u.Text, maps.Keys(u.symbols), c.globalNames()))
		}
	}
}

func (c *checker) globalNames() iter.Seq[string] { return maps.Keys(c.globals) }

func (r *resolver) statement(statement syntax.Statement) {
	switch s := statement.(type) {
	case *syntax.Params:
		r.constraints(s.Constraints, locals{})
	case *syntax.Variables:
		if s.Domain != nil {
			r.constraints(s.Domain.Constraints, locals{}.with(s.Domain.Indices, 0))
		}
	case *syntax.Op:
		r.expr(s.Body, operands(s))
	case *syntax.Equation:
		outer := locals{}.with(s.Indices, 0)
		for _, branch := range s.Branches {
			inner := outer
			if branch.Domain != nil {
				inner = outer.with(branch.Domain.Indices, 0)
				r.constraints(branch.Domain.Constraints, inner)
			}
			r.expr(branch.Value, inner)
		}
	}
}

func (r *resolver) constraints(exprs []syntax.Expr, l locals) {
	l.inDomain = true
	for _, e := range exprs {
		r.expr(e, l)
	}
}

func (r *resolver) expr(e syntax.Expr, l locals) {
	switch e := e.(type) {
	case *syntax.Ref:
		r.name(e, l)
	case *syntax.Reduce:
		l = l.with(e.Range.Indices, l.dims)
		r.constraints(e.Range.Constraints, l)
	case *syntax.Scan:
		l = l.shutOut(e.Domain.Indices).with(e.Domain.Indices, 0)
		r.constraints(e.Domain.Constraints, l)
		for _, direction := range e.Directions {
			r.constraints(direction.Steps, l)
		}
	}
	for _, operand := range e.Operands() {
		r.expr(operand, l)
	}
}

func (r *resolver) name(ref *syntax.Ref, l locals) {
	meaning, global := l.symbols[ref.Text], r.globals[ref.Text]
	if meaning == nil || len(ref.Subscripts) > 0 && global != nil { // only a variable can have subscripts
		meaning = global
	}
	switch meaning := meaning.(type) {
	case nil:
		r.undeclared = append(r.undeclared, use{ref, l})
	case shutOut:
		r.report(ref, "%s is an index from outside this Scan, which can use only its own%s", ref.Text, meaning.instead)
	default:
		r.meanings[ref] = meaning
	}
}

// with returns l and names for the indices from position first on.
func (l locals) with(indices []*syntax.Name, first int) locals {
	if first+len(indices) > MaxDimensions {
		panic(refuse(indices[0], "there are more indices here than the limit of %d", MaxDimensions))
	}
	checkDistinct(indices)
	symbols := map[string]symbol{}
	maps.Copy(symbols, l.symbols)
	for k, name := range indices {
		symbols[name.Text] = index(first + k)
	}
	return locals{symbols: symbols, dims: max(l.dims, first+len(indices))}
}

// shutOut returns l as it looks from within a Scan that has these indices.
func (l locals) shutOut(own []*syntax.Name) locals {
	symbols := maps.Clone(l.symbols)
	for name, meaning := range symbols {
		if k, ok := meaning.(index); ok && int(k) < len(own) {
			symbols[name] = shutOut{"; did you mean " + own[k].Text + "?"}
		} else if ok {
			symbols[name] = shutOut{}
		}
	}
	return locals{symbols: symbols}
}

func operands(op *syntax.Op) locals {
	checkDistinct(slices.Concat(op.Earlier, op.Later))
	symbols := map[string]symbol{}
	for side, names := range map[ir.SlotKind][]*syntax.Name{ir.Earlier: op.Earlier, ir.Later: op.Later} {
		for part, name := range names {
			if len(names) == 1 {
				part = wholeSide
			}
			symbols[name.Text] = operand{side, part}
		}
	}
	return locals{symbols: symbols}
}

func checkDistinct(names []*syntax.Name) {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name.Text] {
			panic(refuse(name, "the name %s is given twice", name.Text))
		}
		seen[name.Text] = true
	}
}

// meaning returns what a name means, or abandons the branch if that is unknown.
func (c *checker) meaning(ref *syntax.Ref) symbol {
	meaning := c.meanings[ref]
	if meaning == nil {
		panic(refusal{})
	}
	if _, isVariable := meaning.(*variable); !isVariable && len(ref.Subscripts) > 0 {
		panic(refuse(ref, "%s is not a variable, so it takes no subscripts", ref.Text))
	}
	return meaning
}
