package compiler

// Which variables of a system lose their bits to regrouping. Findings cannot say: they give the names of the source,
// which several variables may share.

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang/ir"
)

// Regrouped has a key for each real of a system that lies on a regrouped recurrence, by its Name. The value is false if
// detection has split the variable, and a part of it keeps its bits.
type Regrouped map[string]bool

// Touches reports whether any part of a variable is regrouped.
func (r Regrouped) Touches(v *ir.Variable) bool {
	_, touched := r[v.Name]
	return touched
}

// RegroupedIn returns what the detection of a system has regrouped, or nil.
func RegroupedIn(sys *ir.System, detected *detect.Result) Regrouped {
	var state []string
	for _, v := range detected.System.Variables {
		if v.Type.IsReal() && slices.ContainsFunc(v.Branches, isRegrouped) {
			state = append(state, v.Name)
		}
	}
	if state == nil {
		return nil
	}
	origin, inexact := origins(sys), downstream(detected.System, state)
	regrouped := Regrouped{}
	for _, name := range state {
		regrouped[origin(name)] = true
	}
	// Substitution leaves some variables of a cycle out of its state.
	onCycle := map[string]bool{}
	carries := func(node *depend.Node) bool { return regrouped[origin(node.Variable.Name)] }
	for _, component := range depend.NewGraph(expand.Reduces(sys)).Components() {
		if slices.ContainsFunc(component.Nodes, carries) {
			for _, node := range component.Nodes {
				onCycle[origin(node.Variable.Name)] = true
			}
		}
	}
	keepsBits := map[string]bool{}
	for _, v := range detected.System.Variables {
		if name := origin(v.Name); v.Type.IsReal() && !inexact[v.Name] {
			keepsBits[name] = true
		} else if inexact[v.Name] && onCycle[name] {
			regrouped[name] = true
		}
	}
	for name := range regrouped {
		regrouped[name] = !keepsBits[name]
	}
	return regrouped
}

func isRegrouped(b *ir.Branch) bool {
	return b.Recurrence != nil && b.Recurrence.Summary != nil && !b.Recurrence.Summary.Exact
}

// origins returns the variable of a system for which one of its detection was made. Accumulators, the elements of a
// small array and shifted copies all add to its name after a dot.
func origins(sys *ir.System) func(made string) string {
	variables := sys.ByName()
	return func(name string) string {
		for variables[name] == nil && strings.Contains(name, ".") {
			name = name[:strings.LastIndexByte(name, '.')]
		}
		return name
	}
}

// downstream returns some reals, and those that their rounding reaches.
func downstream(sys *ir.System, pending []string) map[string]bool {
	readers := map[string][]string{}
	for _, v := range sys.Variables {
		for _, read := range ir.Reads(v.Values()...) {
			if v.Type.IsReal() {
				readers[read.Name] = append(readers[read.Name], v.Name)
			}
		}
	}
	reached := map[string]bool{}
	for pending = slices.Clone(pending); len(pending) > 0; pending = pending[1:] {
		if name := pending[0]; !reached[name] {
			reached[name], pending = true, append(pending, readers[name]...)
		}
	}
	return reached
}
