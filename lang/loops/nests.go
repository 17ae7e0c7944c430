package loops

// This file finds the loops that can be modelled inside a function that, as a whole, cannot.

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

// Nests translates each outermost loop of f as a function of its own, whose arguments are the variables that it shares
// with the rest. Where that is refused it goes on to the loops within. An outcome has f's name and the loop's position.
//
// Such a model is for reports: it takes for granted that the loop's arrays do not overlap.
func Nests(f *Function) []Outcome { return nestsIn(f, f.Body) }

func nestsIn(f *Function, statements []Statement) []Outcome {
	var outcomes []Outcome
	for k, s := range statements {
		if loop, ok := s.(*Loop); ok {
			model, refusal := Translate(alone(f, statements[:k], loop))
			if outcomes = append(outcomes, Outcome{Name: f.Name, Pos: loop.Pos, Model: model, Refusal: refusal}); model != nil {
				continue
			}
		}
		for _, list := range children(s) {
			outcomes = append(outcomes, nestsIn(f, list)...)
		}
	}
	return outcomes
}

// alone returns a loop as a function, with the assignments just before it that set up its counters and bounds.
func alone(f *Function, before []Statement, loop *Loop) *Function {
	first := len(before)
	for first > 0 && isSetUp(before[first-1]) {
		first--
	}
	body := append(slices.Clone(before[first:]), loop)
	mentioned, resized, counters := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for s := range within(body...) {
		for _, read := range ir.Reads(operands(s)...) {
			mentioned[strings.TrimRight(read.Name, "#")] = true
		}
		if v := written(s); v != nil {
			_, assigns := s.(*Assign)
			mentioned[v.key], resized[v.key] = true, resized[v.key] || !assigns
		}
		if inner, ok := s.(*Loop); ok {
			for _, step := range inner.Post {
				if v := written(step); v != nil && v.Type.IsInteger() {
					counters[v.key] = true
				}
			}
		}
	}
	nest := &Function{Name: f.Name, File: f.File, Pos: loop.Pos, Body: body}
	for _, v := range f.Variables {
		if !mentioned[v.key] {
			continue
		}
		shared := *v
		shared.Bounds = make([]Bound, len(v.Bounds))
		for k, bound := range v.Bounds {
			shared.Bounds[k].Sized = bound.Sized
		}
		switch outlives := v.Kind != Local || v.Name != "" && v.Pos.Line < loop.Pos.Line; {
		case resized[v.key]:
			shared.Kind = Result
		case len(v.Bounds) > 0 || outlives && !counters[v.key]:
			shared.Kind = Reference
		default:
			shared.Kind = Value
		}
		nest.Variables = append(nest.Variables, &shared)
	}
	return nest
}

func isSetUp(s Statement) bool {
	a, ok := s.(*Assign)
	return ok && len(a.Subscripts) == 0 && a.Target.Type.IsInteger() && !slices.ContainsFunc(ir.Reads(a.Value), isElement)
}
