package golang

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// wholeFunction lowers the function that is being modelled.
func (l *lowering) wholeFunction() {
	instantiated := parameters(l.source.Signature)
	for k, declared := range parameters(l.frame.signature) {
		if sourceName(declared) != "" {
			l.frame.variables[declared] = l.parameter(instantiated[k])
		}
	}
	values := l.functionBody()
	if len(l.frame.exits) == 0 {
		l.refuse(nil, codeStatement, "the function never returns normally")
	}
	for k, value := range values {
		l.translation.Results = append(l.translation.Results, l.result(k, value))
	}
}

// result makes the value of result k a result of the model.
func (l *lowering) result(k int, value operand) Result {
	declared := l.source.Signature.Results().At(k)
	r, name := Result{Type: declared.Type(), Expr: "nil"}, l.resultName(k)
	if c, ok := l.frame.results[k].(cell); ok {
		return Result{Type: r.Type, Variables: l.publish(c.parts, name)}
	}
	if _, ok := value.(noError); ok {
		return r
	}
	v, ok := viewOf(value)
	_, isArray := value.(fixed)
	switch {
	case !ok:
		l.refuse(l.source.Decl.Type.Results, codeType, "a result of the type %s is not modelled", l.pkg.spell(r.Type))
	case v.array == nil && l.isString(r.Type):
		r.Expr = `""`
	case v.array == nil:
	case len(v.row) == 0 && !isArray && l.callerHolds(v.array, r.Type):
		r.Expr = v.array.place
		r.Low, r.High = l.resultEnds(v, name)
	case v.array.place != "" && !isArray || v.array.returned:
		l.refuse(l.source.Decl.Type.Results, codeSlice, "the result %s shares its elements with another slice", name)
	case l.exactly && !isArray && !l.isString(r.Type) && !v.array.hasKnownCapacity():
		l.refuse(l.source.Decl.Type.Results, codeSlice, "the capacity of %s is not modelled", name)
	case v.array.capacity != nil && !l.isString(r.Type):
		r = Result{Type: r.Type, Variables: l.publish(l.resultArray(view{array: v.array}).parts, name)}
		r.Growth = v.array.growth
		r.Low, r.High = l.resultEnds(v, name)
		r.Capacity = l.publish([]*loops.Variable{v.array.capacity}, l.publicName(name+"_cap", name+"_cap"))[0]
	case l.exactly && !isArray && !l.isString(r.Type) && !v.isWhole():
		l.refuse(l.source.Decl.Type.Results, codeSlice, "what lies in the capacity of %s is not modelled", name)
	default:
		return Result{Type: r.Type, Variables: l.publish(l.resultArray(v).parts, name)}
	}
	return r
}

// resultEnds declares results for the ends of a view, unless it is the whole of its array.
func (l *lowering) resultEnds(v view, name string) (low, high *loops.Variable) {
	if v.length == nil {
		return nil, nil
	}
	if l.exactly && v.array.capped {
		l.refuse(l.source.Decl.Type.Results, codeSlice, "the capacity of %s is not modelled", name)
	}
	declare := func(name string) *loops.Variable {
		return l.declareParts(l.publicName(name, name), loops.Result, layout{part: ir.Int})[0]
	}
	low, high = declare(name+"_low"), declare(name+"_high")
	l.atExits(func() {
		l.assign(low, v.start())
		l.assign(high, plus(v.start(), v.length))
	})
	return low, high
}

// callerHolds reports whether the caller has the final elements of an array, which it has not of one that it passes by
// value.
func (l *lowering) callerHolds(a *array, t types.Type) bool {
	return a.place != "" && (a.parts[0].Kind == loops.Reference || l.isString(t))
}

// resultArray returns an array that holds just the elements of a view when the function returns.
func (l *lowering) resultArray(v view) *array {
	v.array.returned = true
	if rows := v.array.rows; rows != nil {
		l.atExits(func() { l.require(binary(ir.OpEq, rows.made.Read(), rows.count), "leaves some rows nil") })
	}
	if v.isMade() {
		return v.array
	}
	if len(l.frame.exits) > 1 {
		l.refuse(l.source.Decl.Type.Results, codeSlice, "a part of a new slice can be returned from only one place")
	}
	l.atExits(func() { v = l.clone("", v) })
	return v.array
}

func (l *lowering) atExits(build func()) {
	for _, e := range l.frame.exits {
		l.before(e, build)
	}
}

// resultName returns the name of result k: its own, or "result", with a number if there are several but an error.
func (l *lowering) resultName(k int) string {
	results := l.source.Signature.Results()
	name := sourceName(results.At(k))
	if name == "" {
		name = "result"
		if len(slices.DeleteFunc(typesOf(results), isError)) > 1 {
			name += strconv.Itoa(k + 1)
		}
	}
	return l.publicName(name, name)
}

// publish turns local variables into a result, which comes after those that are already there.
func (l *lowering) publish(parts []*loops.Variable, name string) []*loops.Variable {
	for k, part := range parts {
		part.Kind, part.Name = loops.Result, partName(name, k, len(parts))
	}
	others := slices.DeleteFunc(l.function.Variables, func(v *loops.Variable) bool { return slices.Contains(parts, v) })
	l.function.Variables = append(others, parts...)
	return parts
}
