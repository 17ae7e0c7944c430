package dropin

// No drop-in takes more than a constant times the original's time or memory. Where it would, it calls the original.

import (
	"errors"
	"fmt"
	"strings"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// futility is the reason why a function that can be modelled gets no generated code.
type futility struct{ error }

func futile(format string, args ...any) error { return futility{fmt.Errorf(format, args...)} }

func isFutile(err error) bool {
	_, is := errors.AsType[futility](err)
	return is
}

// checkExits fails if data can spare the original most of its work.
func (in *instance) checkExits() error {
	if at := in.Rejects; at != nil {
		return futile("it can return an error at line %d, and generated code would still go through all the data", at.Line)
	}
	switch at, leavesEarly, found := in.Model.Skipped(); {
	case leavesEarly:
		return futile("the loop at line %d can end early, and generated code would run it to its end", at.Line)
	case found:
		return futile("data decides whether the loop at line %d runs, and generated code would always run it", at.Line)
	}
	return nil
}

// checkMemory fails if the generated code needs far larger arrays than the original, or copies far more than that touches.
func (in *instance) checkMemory(program *compiler.Program) error {
	for _, s := range program.Schedules() {
		for _, v := range s.System.WithRole(ir.Local) {
			storage := s.Storage[v.Name]
			if storage != nil && !in.Model.AffordsStorage(v.Domain, func(dim int) bool { return storage.Fold[dim] == 0 }) {
				return futile("generated code would keep the values of %s from every iteration, "+
					"which takes far more memory than the loop does", v.Source)
			}
		}
	}
	for k, value := range in.adapter.Arguments {
		b := in.binding(value.Parts[0])
		box := boxOf(b)
		if box == nil {
			continue
		}
		isCopied := len(value.Parts) > 1 || in.adapter.Staged[b.Variable] || !isInPlace(program.Schedules(), b)
		always, ever := in.Model.AffordsVisit(box.Domain)
		if isCopied && !ever {
			name := strings.TrimSuffix(b.Variable.Name, ".1")
			return futile("generated code would copy all of %s, of which the loop touches little", name)
		}
		isMatrix := len(b.Variable.Bounds) == 2 && value.Stride == 0
		in.adapter.Arguments[k].Weighed = !always && (isCopied || isMatrix && in.adapter.CopiesRows)
	}
	return nil
}

func (in *instance) binding(v *loops.Variable) loops.Binding {
	for _, b := range in.Model.Bindings {
		if b.Variable == v {
			return b
		}
	}
	panic("dropin: no binding for " + v.Name)
}

// boxOf returns the input or else the output of an array, or nil.
func boxOf(b loops.Binding) *ir.Variable {
	for _, v := range []*ir.Variable{b.Input, b.Output} {
		if v != nil && len(v.Indices) > 0 {
			return v
		}
	}
	return nil
}

// isInPlace reports whether an argument needs no copy of its first values.
func isInPlace(schedules []*schedule.Schedule, b loops.Binding) bool {
	for _, s := range schedules {
		if b.Input != nil && b.Output != nil && s.Storage[b.Input.Name] != nil &&
			!s.InPlace[schedule.Alias{Output: b.Output.Name, Input: b.Input.Name}] {
			return false
		}
	}
	return true
}
