package detect

// This file is the last resort for a written Scan or reduce that fits no algebra: its own operator is the summary.

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
)

// writtenState returns the reads of a written accumulation's parts at the point before, along its last direction.
func writtenState(w *ir.Written) []*ir.Expr {
	before := stepsBack(w.Directions[len(w.Directions)-1], 1)
	reads := make([]*ir.Expr, len(w.Parts))
	for k, name := range w.Parts {
		reads[k] = ir.Read(name, w.Data[k].Type, before...)
	}
	return reads
}

// ties returns the reads that hold all parts of a tied accumulation in one cycle, if value is the step of one.
func (d *detector) ties(v *ir.Variable, value *ir.Expr) []*ir.Expr {
	w := v.Written
	if w == nil || !d.tied[w.Parts[0]] {
		return nil
	}
	state := writtenState(w)
	if value != combine(w.Operator.Combine, state, w.Data)[slices.Index(w.Parts, v.Name)] {
		return nil
	}
	return state
}

// tie adds the dependences that ties asks for.
func (d *detector) tie(graph *ir.Graph) {
	steps := map[string][]*ir.Node{}
	for _, node := range graph.Nodes {
		if d.ties(node.Variable, node.Value()) != nil {
			steps[node.Variable.Name] = append(steps[node.Variable.Name], node)
		}
	}
	for _, reader := range graph.Nodes {
		for _, read := range d.ties(reader.Variable, reader.Value()) {
			point, _ := read.Point()
			for _, writer := range steps[read.Name] {
				where := reader.Domain.Intersect(writer.Domain.Preimage(len(point), point))
				if !where.IsEmpty() {
					graph.Dependences = append(graph.Dependences,
						&ir.Dependence{Reader: reader, Writer: writer, Read: read, Where: where, Point: point})
				}
			}
		}
	}
}

// fitWritten returns nil unless the step is just the accumulation w, with data that does not read its state.
func fitWritten(step *Step, w *ir.Written) *Fit {
	if w == nil || len(step.Next) != len(w.Parts) || slices.ContainsFunc(w.Operator.Combine, (*ir.Expr).CanFault) {
		return nil
	}
	for k, name := range w.Parts {
		if step.Recurrence.State[k] != (ir.Carried{Variable: name, Lag: 1}) {
			return nil
		}
	}
	operator := w.Operator.Combine
	if !slices.Equal(step.Next, combine(operator, step.State, w.Data)) {
		return nil
	}
	// The operator may have no identity, so a last part says whether the run holds any point.
	lift := append(slices.Clone(w.Data), ir.Truth(true))
	earlier, later, last := ir.Holes(ir.Earlier, lift), ir.Holes(ir.Later, lift), len(w.Data)
	summary := &ir.Summary{Lift: lift, Exact: !slices.ContainsFunc(ir.Nodes(operator...), rounds)}
	summary.Seams = w.Operator.Declared || !summary.Exact
	for k, applied := range combine(operator, step.State, earlier) {
		summary.Identity = append(summary.Identity, zero(applied.Type))
		extended := choose(earlier[last], operator[k], later[k])
		summary.Combine = append(summary.Combine, choose(later[last], extended, earlier[k]))
		summary.Advance = append(summary.Advance, fill(exprs(extended), ir.Later, lift)...)
		summary.Apply = append(summary.Apply, choose(earlier[last], applied, step.State[k]))
	}
	summary.Identity = append(summary.Identity, ir.Truth(false))
	summary.Combine = append(summary.Combine, or(earlier[last], later[last]))
	summary.Advance = append(summary.Advance, ir.Truth(true))
	return &Fit{Operator: w.Operator.Name, Summary: summary, Scan: &ScanForm{Name: w.Operator.Name,
		Builtin: !w.Operator.Declared, Combine: operator, Data: w.Data, Init: step.State, Result: earlier[:last]}}
}

// rounds reports whether e's own operation can round a real.
func rounds(e *ir.Expr) bool {
	exact := []ir.Op{ir.OpSelect, ir.OpMin, ir.OpMax, ir.OpNeg, ir.OpAbs, ir.OpRead}
	return e.Type.IsReal() && len(e.Args) > 0 && !slices.Contains(exact, e.Op)
}
