package data

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// Params returns the parameters that were given or that the shapes of the given inputs determine. It may lack some.
func (in *Inputs) Params() (params map[string]int64, err error) {
	defer poly.Catch(&err)
	if params, err = in.givenParams(); err != nil {
		return nil, err
	}
	for _, v := range in.system.WithRole(ir.Input) {
		if given, ok := in.values[v.Name]; ok && !given.shaped(v.Domain.Dims()) && !given.unshaped() {
			hint := ""
			if extension(given.origin) == ".csv" && v.Domain.Dims() == 1 {
				hint = fmt.Sprintf("; choose a column as %s=@%s:COLUMN", v.Name, given.origin)
			}
			return nil, fmt.Errorf("%s (from %s) has %s, but it is declared %s%s",
				v.Name, given.origin, DescribeShape(given.shape), describeRank(v.Domain.Dims()), hint)
		}
	}
	if len(params) == len(in.system.Params) {
		return params, nil
	}

	possible, conflict := in.possibleParams(params)
	witness, _ := possible.Sample()
	for _, name := range in.system.Params {
		param, least := poly.Param(name), poly.Const(witness.Params[name])
		if possible.With(poly.Lt(param, least)).IsEmpty() && possible.With(poly.Gt(param, least)).IsEmpty() {
			params[name] = witness.Params[name]
		} else if conflict != nil {
			return nil, conflict
		}
	}
	return params, nil
}

func describeRank(rank int) string {
	switch rank {
	case 0:
		return "as a scalar"
	case 1:
		return "with one index"
	}
	return fmt.Sprintf("with %d indices", rank)
}

func (in *Inputs) givenParams() (map[string]int64, error) {
	params := map[string]int64{}
	for _, name := range in.system.Params {
		given, ok := in.values[name]
		if !ok {
			continue
		}
		if !given.fits(nil) {
			return nil, fmt.Errorf("the parameter %s (from %s) has %s, but it must be one integer",
				name, given.origin, DescribeShape(given.shape))
		}
		array, err := given.read(ir.Int)
		if err != nil {
			return nil, fmt.Errorf("the parameter %s (from %s): %w", name, given.origin, err)
		}
		if params[name] = array.At(0).Int(); params[name] < 0 {
			return nil, fmt.Errorf("the parameter %s (from %s) is %d, but it must be at least 0",
				name, given.origin, params[name])
		}
	}
	return params, nil
}

// Narrower returns a function that adds a fact to a set unless that would empty it, and reports whether it did.
func Narrower(possible *poly.Set) func(fact poly.Set) bool {
	return func(fact poly.Set) bool {
		narrowed := possible.Intersect(fact)
		if narrowed.IsEmpty() {
			return false
		}
		*possible = narrowed.Simplify()
		return true
	}
}

// possibleParams returns the parameter values that agree with the known ones, the shapes and the system's constraints.
// It passes over a fact that contradicts the earlier ones, as the later checks can then say what was expected.
func (in *Inputs) possibleParams(known map[string]int64) (possible poly.Set, conflict error) {
	possible = poly.Where(0)
	narrow := Narrower(&possible)
	for _, name := range in.system.Params {
		possible = possible.With(poly.Ge(poly.Param(name), poly.Const(0)))
		if n, ok := known[name]; ok {
			possible = possible.With(poly.Eq(poly.Param(name), poly.Const(n)))
		}
	}
	for _, v := range in.system.WithRole(ir.Input) {
		given, ok := in.values[v.Name]
		if !ok || !given.shaped(v.Domain.Dims()) {
			continue
		}
		for k, interval := range v.Domain.Box() {
			if !narrow(WithExtent(interval, int64(given.shape[k]))) {
				conflict = cmp.Or(conflict, fmt.Errorf("%s (from %s) has %s, which fits no values of the parameters",
					v.Name, given.origin, DescribeShape(given.shape)))
			}
		}
	}
	narrow(in.system.Context)
	return possible, conflict
}

// WithExtent returns the parameter values for which an interval holds n integers.
func WithExtent(interval poly.Interval, n int64) poly.Set {
	within := func(bounds [][]poly.Expr, relation func(a, b poly.Expr) poly.Constraint, offset int64) poly.Set {
		set := poly.Empty(1)
		for _, row := range bounds {
			piece := poly.Where(1)
			for _, bound := range row {
				piece = piece.With(relation(poly.Dim(0).Plus(offset), bound))
			}
			set = set.Union(piece)
		}
		return set
	}
	if n == 0 {
		inside := within(interval.Lower, poly.Ge, 0).Intersect(within(interval.Upper, poly.Le, 0))
		return poly.Where(0).Subtract(inside.Project(0))
	}
	startsHere := within(interval.Lower, poly.Ge, 0).Subtract(within(interval.Lower, poly.Ge, -1))
	endsInTime := within(interval.Upper, poly.Le, n-1).Subtract(within(interval.Upper, poly.Le, n))
	return startsHere.Intersect(endsInTime).Project(0)
}

// FormatParams spells parameter values in order of declaration, as "n=4 m=2".
func FormatParams(sys *ir.System, params map[string]int64) string {
	words := make([]string, len(sys.Params))
	for k, name := range sys.Params {
		words[k] = fmt.Sprintf("%s=%d", name, params[name])
	}
	return cmp.Or(strings.Join(words, " "), "no parameters")
}
