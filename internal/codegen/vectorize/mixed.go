package vectorize

import (
	"maps"
	"math"
	"slices"

	"github.com/scandetect/scandetect/internal/codegen/lir"
	"github.com/scandetect/scandetect/internal/codegen/vector"
	"github.com/scandetect/scandetect/internal/schedule"
	"github.com/scandetect/scandetect/lang/ir"
)

// mixing is inLanes in two widths. Whatever needs only narrow values has narrow lanes, and so fewer vectors for the same
// points. The wide part takes those values through scratch memory, since a load widens them for nothing.
type mixing struct{}

func init() { Ways = append(Ways, mixing{}) }

func (mixing) Traits() Traits { return Traits{Method: "lanes", Mixes: true} }

func (mixing) Sizes(b *Body, target lir.Target) []int {
	if target == lir.Portable || b.minLanes > 1 || b.maxLanes < math.MaxInt {
		return nil
	}
	part := b.bestNarrowPart()
	if part == nil {
		return nil
	}
	ratio := b.LaneBits / part.bits
	return slices.DeleteFunc([]int{ratio, 2 * ratio}, func(vectors int) bool { return vectors > 8 })
}

// narrowPart is what of a body needs no value wider than some bits.
type narrowPart struct {
	body  *Body
	bits  int
	wide  map[string]bool // the variables outside it
	known map[*ir.Expr]bool
}

// bestNarrowPart returns the one that saves the most operations, if any does.
func (b *Body) bestNarrowPart() (best *narrowPart) {
	most := 0
	for bits := 8; bits < b.LaneBits; bits *= 2 {
		p := b.narrowPart(bits)
		if saved := Operations(slices.DeleteFunc(ir.Nodes(b.Values()...), p.computesNothing)) * (b.LaneBits - bits); saved > most {
			best, most = p, saved
		}
	}
	return best
}

func (b *Body) narrowPart(bits int) *narrowPart {
	p := &narrowPart{body: b, bits: bits, wide: map[string]bool{}}
	for found := -1; found < len(p.wide); {
		found, p.known = len(p.wide), map[*ir.Expr]bool{}
		for _, statement := range b.Statements {
			name := statement.Variable.Name
			s := b.stageOf[name]
			if !p.holds(statement.Value) || s != nil && (b.widest(s.exprs()) > bits ||
				slices.ContainsFunc(s.Variables(), func(other string) bool { return p.wide[other] })) {
				p.wide[name] = true
			}
		}
	}
	return p
}

func (p *narrowPart) holds(e *ir.Expr) bool {
	if _, ok := p.known[e]; !ok {
		p.known[e] = e.Type.Bits() <= p.bits && e.Op != ir.OpSlot && !e.CanFault() && !(p.body.inRegister(e) && p.wide[e.Name]) &&
			!slices.ContainsFunc(p.body.operands(e), func(arg *ir.Expr) bool { return !p.holds(arg) })
	}
	return p.known[e]
}

// computesNothing reports whether an expression is outside the part, or as quickly had in wide lanes.
func (p *narrowPart) computesNothing(e *ir.Expr) bool {
	return !p.holds(e) || !p.body.inRegister(e) && len(p.body.operands(e)) == 0
}

// side returns the body of the statements within the part, or of the others.
func (p *narrowPart) side(wide bool) *Body {
	other := func(name string) bool { return p.wide[name] != wide }
	side := *p.body
	side.pinned, side.owner, side.stageOf = p.body.findPinned(), maps.Clone(side.owner), maps.Clone(side.stageOf)
	side.Statements = slices.DeleteFunc(slices.Clone(side.Statements), func(s *schedule.Statement) bool { return other(s.Variable.Name) })
	side.Stages = slices.DeleteFunc(slices.Clone(side.Stages), func(s *Stage) bool { return other(s.Name()) })
	maps.DeleteFunc(side.owner, func(name string, _ *schedule.Statement) bool { return other(name) })
	maps.DeleteFunc(side.stageOf, func(name string, _ *Stage) bool { return other(name) })
	return &side
}

func (mixing) begin(k *kernel, p Plan) runner {
	m := &mixed{part: k.body.bestNarrowPart(), scratch: &lir.Cursor{Name: "narrow"}, stored: map[*ir.Expr]lir.Address{}}
	ratio := k.b.LaneBits / m.part.bits
	m.wide = k.outerLine(consecutive(p.Vectors, k.b.Lanes), p.Eager)
	m.narrow = k.outerLine(consecutive(p.Vectors/ratio, ratio*k.b.Lanes), p.Eager)
	m.wide.body, m.narrow.body = m.part.side(true), m.part.side(false)
	m.wide.summaries, m.narrow.summaries, m.wide.supply = algebra.lifts, algebra.lifts, m.widen
	return m
}

type mixed struct {
	part         *narrowPart
	narrow, wide *line
	scratch      *lir.Cursor
	stored       map[*ir.Expr]lir.Address // where a turn's values of each are
}

func (m *mixed) name() string { return "mixed widths" }

func (m *mixed) narrowly(build func()) { m.wide.b.InLanes(m.part.bits, build) }

// each does a step for the narrow part and then for the wide one, which may ask more of the first.
func (m *mixed) each(step func(*line)) {
	m.narrowly(func() { step(m.narrow) })
	step(m.wide)
	m.narrowly(m.narrow.complete)
}

func (m *mixed) finish() {
	m.each((*line).compute)
	m.each((*line).storeAll)
	m.each((*line).checkSeams)
}

func (m *mixed) summarise(level int) { m.each(func(l *line) { l.summarise(level) }) }

// widen supplies the wide part with what the narrow one computes.
func (m *mixed) widen(e *ir.Expr, at offset) (vector.Value, bool) {
	if m.part.computesNothing(e) {
		return m.wide.fromStage(e, at)
	}
	b, size := m.wide.b, e.Type.Bits()/8
	place := func(l *line, at offset) lir.Address {
		if b.Backward {
			at.step = l.lanes.advance - l.lanes.pitch - at.step
		}
		return m.stored[e].Plus(at.step * size)
	}
	if _, ok := m.stored[e]; !ok {
		m.stored[e], b.Scratch = lir.Address{Cursor: m.scratch, Elements: b.Scratch}, b.Scratch+b.Step*size
		m.narrowly(func() {
			for v := range m.narrow.lanes.vectors {
				own := m.narrow.lanes.at(v)
				b.Store(m.narrow.value(e, own), place(m.narrow, own))
			}
		})
	}
	return b.Load(e.Type, place(m.wide, at)), true
}
