// Package vectorize builds the loops of a segment in the loop IR. One vectoriser, the turn, evaluates expressions over
// a map from lanes to points. Each way of running chooses that map, and supplies what is particular to it.
//
// It knows no algebra: a recurrence's ir.Summary tells it all it needs.
package vectorize

import (
	"maps"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/memory"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// Body is what a loop over one segment of a line computes.
type Body struct {
	Line       *schedule.Line
	Segment    *schedule.Segment
	Statements []*schedule.Statement // those that are needed
	Memory     *memory.Layout
	chain

	owner           map[string]*schedule.Statement
	results         map[string]*ir.Expr // the read that stands for each statement's value at its own point
	varying, pinned map[*ir.Expr]bool
}

// NewBody returns that of a segment.
func NewBody(layout *memory.Layout, line *schedule.Line, segment *schedule.Segment) *Body {
	b := &Body{
		Line: line, Segment: segment, Statements: Needed(line, segment), Memory: layout,
		owner: map[string]*schedule.Statement{}, results: map[string]*ir.Expr{}, varying: map[*ir.Expr]bool{},
	}
	for _, statement := range b.Statements {
		b.owner[statement.Variable.Name], b.results[statement.Variable.Name] = statement, resultOf(statement)
	}
	return b
}

func resultOf(s *schedule.Statement) *ir.Expr {
	return ir.Read(s.Variable.Name, s.Variable.Type, s.Point...)
}

// Clone returns a body that another goroutine may use.
func (b *Body) Clone() *Body {
	own := *b
	own.varying = maps.Clone(b.varying)
	return &own
}

// Needed returns the statements of a segment that are stored, carried or can fault, and those they read.
func Needed(line *schedule.Line, segment *schedule.Segment) []*schedule.Statement {
	var needed []*schedule.Statement
	wanted := map[string]bool{}
	for _, carried := range line.Carry {
		wanted[carried.Variable.Name] = true
	}
	for _, statement := range slices.Backward(segment.Body) {
		if !statement.Store && !wanted[statement.Variable.Name] && !statement.Value.CanFault() {
			continue
		}
		needed = append(needed, statement)
		for _, read := range ir.Reads(statement.Value) {
			if _, ok := segment.Registers[read]; ok {
				wanted[read.Name] = true
			}
		}
	}
	slices.Reverse(needed)
	return needed
}

// Destination returns where a statement stores its value.
func (b *Body) Destination(s *schedule.Statement) memory.Address {
	return b.Memory.Array(s.Variable.Name).At(s.Point)
}

// Varies reports whether an expression has to be computed within the loop.
func (b *Body) Varies(e *ir.Expr) bool {
	if known, ok := b.varying[e]; ok {
		return known
	}
	varies := b.inRegister(e) || e.CanFault() || e.Op == ir.OpSlot
	switch {
	case varies:
	case e.Op == ir.OpIndex:
		varies = e.Affine.Uses(b.Line.Depth)
	case e.Op == ir.OpRead:
		stride, constant := b.Memory.Read(e).Stride(b.Line.Depth)
		varies = stride != 0 || !constant || b.Segment.InOrder && b.owner[e.Name] != nil
	default:
		varies = slices.ContainsFunc(e.Args, b.Varies)
	}
	b.varying[e] = varies
	return varies
}

// inRegister reports whether a turn has a read's value without loading it. It has a statement's result at its own
// point even where the plain loop takes that from memory.
func (b *Body) inRegister(e *ir.Expr) bool {
	_, ok := b.Segment.Registers[e]
	return ok || e == b.results[e.Name]
}

func (b *Body) registerReads(exprs ...*ir.Expr) []*ir.Expr {
	return slices.DeleteFunc(ir.Reads(exprs...), func(read *ir.Expr) bool { return !b.inRegister(read) })
}

// MemoryReads returns the reads that move through memory with the counter.
func (b *Body) MemoryReads(exprs ...*ir.Expr) []*ir.Expr {
	return slices.DeleteFunc(ir.Reads(exprs...), func(read *ir.Expr) bool {
		return b.inRegister(read) || read.Faults() || !b.Varies(read)
	})
}

// Values returns those of the statements.
func (b *Body) Values() []*ir.Expr { return schedule.Values(b.Statements) }

// CanFault reports whether any point can be a run-time error.
func (b *Body) CanFault() bool { return slices.ContainsFunc(b.Values(), (*ir.Expr).CanFault) }

// Overwriting returns the statements that may store into an input.
func (b *Body) Overwriting() []*schedule.Statement {
	return slices.DeleteFunc(slices.Clone(b.Statements), func(s *schedule.Statement) bool {
		return !s.Store || !b.Memory.Array(s.Variable.Name).InPlace
	})
}

// BytesPerPoint counts one element of each array that the loop walks.
func (b *Body) BytesPerPoint() (bytes int) {
	sizes := map[string]int{}
	for _, statement := range b.Statements {
		if statement.Store {
			sizes[statement.Variable.Name] = statement.Variable.Type.Bits() / 8
		}
	}
	for _, read := range ir.Reads(b.Values()...) {
		if !b.inRegister(read) && b.Varies(read) {
			sizes[read.Name] = read.Type.Bits() / 8
		}
	}
	for _, size := range sizes {
		bytes += size
	}
	return bytes
}

// StepSize returns the operations of one point.
func (b *Body) StepSize() int {
	return Operations(slices.DeleteFunc(ir.Nodes(b.Values()...), func(e *ir.Expr) bool { return !b.Varies(e) }))
}

// Operations counts some nodes, roughly by their work.
func Operations(nodes []*ir.Expr) (count int) {
	const elementary = 64
	for _, e := range nodes {
		switch e.Op {
		case ir.OpIndex, ir.OpConst:
		case ir.OpExp, ir.OpLog:
			count += elementary
		default:
			count++
		}
	}
	return count
}

// isRamp reports whether an integer goes up by a constant from point to point.
func (b *Body) isRamp(e *ir.Expr) bool {
	if e.Op == ir.OpConvert && e.Type.IsInteger() {
		e = e.Args[0]
	}
	return e.Op == ir.OpIndex && e.Affine.Linear(b.Line.Depth)
}

// operands returns the arguments of an expression that have to be in vectors.
func (b *Body) operands(e *ir.Expr) (args []*ir.Expr) {
	if !b.Varies(e) || b.isRamp(e) {
		return nil
	}
	for place, arg := range e.Args {
		_, constant := arg.Constant()
		count := constant && place == 1 && (e.Op == ir.OpShl || e.Op == ir.OpShr)
		if !count && (e.Op != ir.OpRead || arg.Op != ir.OpIndex) {
			args = append(args, arg)
		}
	}
	return args
}

// widest returns the bits of the widest value that some expressions need in a vector.
func (b *Body) widest(roots []*ir.Expr) int {
	widest, seen := 8, map[*ir.Expr]bool{}
	for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
		if e := pending[0]; !seen[e] {
			seen[e], widest, pending = true, max(widest, e.Type.Bits()), append(pending, b.operands(e)...)
		}
	}
	return widest
}
