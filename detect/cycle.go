package detect

// This file takes one cycle of the dependence graph through detection.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect/internal/algebra"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
)

// examine records the findings of a cyclic component, and rewrites the branches of its scans.
func (d *detector) examine(component *depend.Graph) {
	findings := d.descend(component, nil)
	named := map[*ir.Variable]bool{}
	for _, f := range findings {
		for _, v := range f.members {
			named[v] = true
		}
	}
	findings[0].include(slices.DeleteFunc(variablesOf(component.Nodes), func(v *ir.Variable) bool { return named[v] }))
	d.findings = append(d.findings, findings...)
}

// descend takes outer indices in order until what is left of a cycle lies along one direction.
func (d *detector) descend(cycle *depend.Graph, outer depend.Times) []*Finding {
	l, stray := straighten(cycle)
	if l != nil {
		return d.follow(l, outer)
	}
	var findings []*Finding
	times, ordered := cycle.FindTime(outer)
	if ordered {
		for _, inner := range cycle.Within(times).Components() {
			if len(inner.Dependences) > 0 {
				findings = append(findings, d.descend(inner, times)...)
			}
		}
	}
	if len(findings) > 0 {
		return findings
	}
	f := newFinding(variablesOf(cycle.Nodes))
	f.Reason = d.reason(algebra.NoDirection, stray.Read, stray.Reader.Variable)
	names := timeNames(stray.Reader, times[stray.Reader])
	if len(names) > 0 && len(names) < stray.Reader.Domain.Dims() {
		f.Reason.Message += fmt.Sprintf("; points with the same %s are independent", strings.Join(names, " and "))
	}
	return []*Finding{f}
}

// follow finds the recurrences of a line. Unless one is a scan, it leaves the branches as they are.
func (d *detector) follow(l *line, outer depend.Times) []*Finding {
	members, state := variablesOf(l.Nodes), d.chooseState(l)
	refuse := func(code algebra.Code, node *depend.Node) []*Finding {
		f := newFinding(members)
		f.setDirections(l.unit)
		f.Carried, f.Reason = len(state), d.reason(code, node.Value(), node.Variable)
		return []*Finding{f}
	}
	if len(state) > maxState {
		return refuse(algebra.LargeState, l.Nodes[0])
	}

	s := d.newSubstitution(l, state)
	m := &merger{detector: d, unit: l.unit, state: state, outer: outer[l.Widest()], widest: l.Widest()}
	replaced := map[*depend.Node][]*ir.Branch{}
	for _, node := range l.Nodes {
		replaced[node] = nil
		if s.state[node.Variable.Name] {
			for _, piece := range s.expand(node) {
				m.add(node, piece)
			}
		} else {
			for _, piece := range s.consume(node) {
				replaced[node] = append(replaced[node], &piece)
			}
		}
		if s.failed != nil || len(m.cells) > maxPieces {
			return refuse(algebra.Misaligned, node)
		}
	}
	scans := len(d.scans)
	findings := m.merge(replaced)
	if len(findings) == 0 {
		return refuse(algebra.Misaligned, l.Nodes[0])
	}
	findings[0].include(slices.DeleteFunc(members, func(v *ir.Variable) bool { return s.state[v.Name] }))
	if len(d.scans) > scans {
		for node, branches := range replaced {
			d.replaced[node] = branches
		}
	}
	return findings
}

// failedAccumulations returns the written accumulations, by first part, that have a part which fits no algebra.
func (d *detector) failedAccumulations() map[string]bool {
	failed := map[string]bool{}
	for _, f := range d.findings {
		for _, v := range f.members {
			if f.Kind == Sequential && v.Written != nil && len(v.Written.Parts) > 1 {
				failed[v.Written.Parts[0]] = true
			}
		}
	}
	return failed
}
