package vectorize

import (
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// rim is a gang's prologue and epilogue: it runs the points around the segment too, so that short rows never leave the
// lanes.
type rim struct {
	*gang
	outside *turn
	held    map[offset]registers
}

// registers holds the latest values of each carried variable in one vector of rows, the newest first.
type registers map[string][]vector.Value

// runsWholeRows reports whether the gang has a rim, all of which fits its lanes.
func (g *gang) runsWholeRows() bool {
	if g.of.Rim == nil {
		return false
	}
	statements := slices.Clone(g.of.Rim.After)
	for _, point := range slices.Concat(g.of.Rim.Opening, g.of.Rim.Closing) {
		statements = append(statements, point.Body...)
	}
	tooWide := func(e *ir.Expr) bool { return e.Type.Bits() > g.k.b.LaneBits }
	values := schedule.Values(statements)
	return !slices.ContainsFunc(values, tooWide) && !slices.ContainsFunc(ir.Nodes(values...), func(e *ir.Expr) bool {
		return e.Op != ir.OpRead && !isIndex(e) && slices.ContainsFunc(e.Args, tooWide)
	})
}

func isIndex(e *ir.Expr) bool {
	return e.Op == ir.OpIndex || e.Op == ir.OpConvert && e.Args[0].Op == ir.OpIndex
}

// open runs the points before the segment.
func (g *gang) open() *rim {
	r := &rim{g, g.k.newTurn(g.single()), map[offset]registers{}}
	g.each(0, func(at offset) {
		r.held[at] = registers{}
		for _, carried := range g.body.Line.Carry {
			none := g.k.b.Splat(ir.Const(carried.Variable.Type, 0))
			r.held[at][carried.Variable.Name] = slices.Repeat([]vector.Value{none}, carried.Depth)
		}
	})
	r.points(g.of.Rim.Opening)
	g.remembered(func(read *ir.Expr, at offset) { g.latest[located{read, at}] = *r.register(read, at) })
	return r
}

func (r *rim) register(read *ir.Expr, at offset) *vector.Value {
	return &r.held[offset{at.copy, at.row, 0}][read.Name][-at.step-1]
}

// close runs the points after the segment, and the statements after the line.
func (r *rim) close() {
	r.remembered(func(read *ir.Expr, at offset) { *r.register(read, at) = r.latest[located{read, at}] })
	rim := r.of.Rim
	r.points(rim.Closing)
	var writes []write
	r.each(0, func(at offset) {
		held := r.held[at]
		for _, statement := range rim.Last {
			writes = append(writes, r.outside.writes(resultOf(statement), at, held[statement.Variable.Name][:1])...)
		}
		for _, statement := range rim.After {
			name := statement.Variable.Name
			held[name] = []vector.Value{r.once(statement.Value, at, func(leaf *ir.Expr) vector.Value {
				if rim.Direct[leaf] {
					return held[leaf.Name][0]
				}
				return r.leaf(leaf, at)
			})}
			if statement.Store && !rim.Transient[name] {
				writes = append(writes, r.outside.writes(resultOf(statement), at, held[name])...)
			}
		}
	})
	store(writes)
}

func (r *rim) points(points []schedule.Point) {
	for _, point := range points {
		fix := ir.Mover(append(poly.Identity(r.body.Line.Depth), point.Counter))
		var writes []write
		r.each(0, func(at offset) {
			held, now := r.held[at], map[string]vector.Value{}
			for _, statement := range Needed(r.body.Line, point.Segment) {
				value := r.once(statement.Value, at, func(leaf *ir.Expr) vector.Value {
					if lag, inRegister := point.Registers[leaf]; lag > 0 {
						return held[leaf.Name][lag-1]
					} else if inRegister {
						return now[leaf.Name]
					}
					return r.leaf(fix(leaf), at)
				})
				if now[statement.Variable.Name] = value; statement.Store {
					writes = append(writes, r.outside.writes(fix(resultOf(statement)), at, []vector.Value{value})...)
				}
			}
			for name, values := range held {
				copy(values[1:], values)
				if value, computed := now[name]; computed {
					values[0] = value
				}
			}
		})
		store(writes)
	}
}

// once builds an expression outside the loops, given its reads and indices.
func (r *rim) once(e *ir.Expr, at offset, leaf func(*ir.Expr) vector.Value) vector.Value {
	var leaves []vector.Value
	holes := map[*ir.Expr]*ir.Expr{}
	for _, part := range ir.Nodes(e) {
		if part.Op == ir.OpRead || isIndex(part) {
			holes[part], leaves = ir.Hole(ir.Later, len(leaves), part.Type), append(leaves, leaf(part))
		}
	}
	return r.outside.eval([]*ir.Expr{ir.Replacer(holes)(e)}, at, slots{ir.Later: leaves})[0]
}

// leaf loads a read when it is wanted, since the gang may have stored there.
func (r *rim) leaf(e *ir.Expr, at offset) vector.Value {
	if e.Op == ir.OpRead {
		return r.outside.load(e, at)
	}
	return r.outside.fixed(e, at)
}
