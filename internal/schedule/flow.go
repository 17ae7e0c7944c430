package schedule

import (
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// dependence is an depend.Dependence in the coordinates of the loops. Its expressions are over the dimensions of where:
// the reader's counters, then one for each computed subscript.
type dependence struct {
	reader, writer *Statement
	read           *ir.Expr
	where          poly.Set
	point          []poly.Expr // the indices read
	at             []poly.Expr // the writer's counters
}

func placeDependences(graph *depend.Graph, statements map[*depend.Node]*Statement) []*dependence {
	placed := make([]*dependence, len(graph.Dependences))
	for k, d := range graph.Dependences {
		reader, writer := statements[d.Reader], statements[d.Writer]
		read := placer(reader.Point)(d.Read)
		point, dims := depend.Reach(read, reader.Domain.Dims())
		written := writer.Variable.Branches[writer.Branch].Domain.Preimage(dims, point)
		placed[k] = &dependence{
			reader: reader, writer: writer, read: read, point: point,
			where: reader.Domain.Extend(dims).Intersect(written), at: poly.SubstAll(writer.counters, point),
		}
	}
	return placed
}

// distance returns how many iterations of a loop that both statements are in lie between the write and the read.
func (d *dependence) distance(depth int) poly.Expr {
	return poly.Dim(depth).Sub(d.at[depth]).Scale(d.reader.loops[depth].Sign())
}

// always reports whether the distance in a common loop is the same constant everywhere, and which.
func (d *dependence) always(depth int) (int64, bool) {
	lo, hi, bounded := extent(d.where, d.distance(depth))
	return lo, bounded && lo == hi
}

// level reports whether the write and the read are always in the same iteration of a common loop.
func (d *dependence) level(depth int) bool {
	distance, constant := d.always(depth)
	return constant && distance == 0
}

// within returns the reading points whose writer is in the same iteration of the outermost loops.
func (d *dependence) within(loops int) poly.Set {
	where := d.where
	for depth := range loops {
		where = where.With(poly.Eq(d.distance(depth), poly.Const(0)))
	}
	return where
}

// commonLoops returns how many loops hold both statements.
func commonLoops(a, b *Statement) int {
	count := 0
	for count < len(a.loops) && count < len(b.loops) && a.loops[count] == b.loops[count] {
		count++
	}
	return count
}

// flow indexes the dependences, and learns which of them pass through memory.
type flow struct {
	reads   map[*Statement][]*dependence
	memory  map[*ir.Variable][]*dependence // by the variable read
	fromOwn map[*ir.Variable]bool          // it is read from memory in the same run of the line that wrote it
}

func newFlow(dependences []*dependence) *flow {
	f := &flow{
		reads:  map[*Statement][]*dependence{},
		memory: map[*ir.Variable][]*dependence{}, fromOwn: map[*ir.Variable]bool{},
	}
	for _, d := range dependences {
		f.reads[d.reader] = append(f.reads[d.reader], d)
		if d.reader.line == nil {
			f.throughMemory(d)
		}
	}
	return f
}

func (f *flow) throughMemory(d *dependence) {
	f.memory[d.writer.Variable] = append(f.memory[d.writer.Variable], d)
	d.writer.Store = true
}
