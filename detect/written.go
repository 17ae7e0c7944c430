package detect

// This file keeps the parts of a written Scan or reduce in one cycle, so that its own operator can be the summary.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
)

// writtenState returns the reads of a written accumulation's parts at the point before, along its last direction.
func writtenState(w *ir.Written) []*ir.Expr {
	before := expr.StepsBack(w.Directions[len(w.Directions)-1], 1)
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
	if value != expr.Combine(w.Operator.Combine, state, w.Data)[slices.Index(w.Parts, v.Name)] {
		return nil
	}
	return state
}

// tie adds the dependences that ties asks for.
func (d *detector) tie(graph *depend.Graph) {
	steps := map[string][]*depend.Node{}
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
						&depend.Dependence{Reader: reader, Writer: writer, Read: read, Where: where, Point: point})
				}
			}
		}
	}
}
