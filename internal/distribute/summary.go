package distribute

// The kernels that summarise a block and that apply a summary. A summary is ordinary IR, so summarising is itself a
// reduction, and gets vectors and threads as any other does.

import (
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/block"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// summariser writes the kernels of a phase whose carry can be predicted.
type summariser struct {
	*planner
	phase *Phase
	knife *knife
	named map[string]*ir.Variable // in the kernel that finishes a block
}

func (p *planner) writeLevels(phase *Phase, blocks *knife) {
	s := summariser{p, phase, blocks, phase.Finish.ByName()}
	levels := phase.group.levels
	phase.Reduces = s.wantsOnlyEnd() &&
		!slices.ContainsFunc(levels[len(levels)-1], func(r *ir.Recurrence) bool {
			return r.Summary.Guarded() && !isOwnSummary(r.Summary)
		})
	var earlier []string
	for k, scans := range levels {
		level := &Level{Summarise: s.newSummarise(), Apply: s.newApply()}
		if phase.Reduces && k == len(levels)-1 {
			for _, name := range earlier {
				level.Summarise.Variables = append(level.Summarise.Variables, s.named[name+carry+next])
			}
		}
		safe := ir.Truth(true)
		for _, whole := range scans {
			r := s.inBlock(whole)
			safe, earlier = ir.Binary(ir.OpAnd, safe, s.addScan(level, r)), append(earlier, r.Variables()...)
		}
		level.Safe = s.result(level.Apply, "summary.safe", safe)
		phase.Levels = append(phase.Levels, level)
		phase.addLooseSlots(level.Summarise)
	}
}

// inBlock returns a recurrence of the whole system as the kernel has it.
func (s summariser) inBlock(whole *ir.Recurrence) *ir.Recurrence {
	all := recurrences(s.named[whole.State[0].Variable])
	return all[slices.IndexFunc(all, func(r *ir.Recurrence) bool {
		return !s.phase.Finish.Allowed(r.Domain).Intersect(whole.Domain).IsEmpty()
	})]
}

// wantsOnlyEnd reports whether nothing would be lost by finishing only the last points.
func (s summariser) wantsOnlyEnd() bool {
	return !slices.ContainsFunc(s.phase.group.members, func(v *ir.Variable) bool {
		return slices.ContainsFunc(v.Values(), (*ir.Expr).CanFault) || s.keptBeforeEnd(v.Name)
	})
}

func (s summariser) keptBeforeEnd(name string) bool {
	k := s.array(name)
	if k == Loose {
		return false
	}
	position := s.knife.positions[name]
	low, high := position, position.Plus(s.Margin)
	if s.knife.Backward {
		low, high = position.Plus(-s.Margin), position
	}
	early := block.Between(1, s.Layouts[s.phase.Layout].Positions, low, high)
	return !s.System.Allowed(s.Arrays[k].Domain).Intersect(early).IsEmpty()
}

// newSummarise returns the kernel that finishes a block, with no outputs, for blocks clear of the margins.
func (s summariser) newSummarise() *ir.System {
	sys, layout := s.phase.Finish.Clone(), s.Layouts[s.phase.Layout]
	sys.Variables = filter(sys.Variables, func(v *ir.Variable) bool { return v.Role != ir.Output })
	inside := block.Between(0, layout.Positions, s.knife.Lo.Plus(-s.Margin), s.knife.Hi.Plus(s.Margin-1))
	sys.Context = sys.Context.Intersect(inside).Simplify()
	return sys
}

func (s summariser) newApply() *ir.System {
	return &ir.System{Name: s.System.Name, File: s.System.File, Params: s.System.Params, Context: s.System.Context}
}

// scalar adds an input to a kernel, and returns a read of it.
func (s summariser) scalar(kernel *ir.System, name string, t ir.Type) *ir.Expr {
	v := &ir.Variable{Name: name, Source: name, Role: ir.Input, Type: t, Domain: poly.Where(0)}
	kernel.Variables = append(kernel.Variables, v)
	s.phase.slot(v, Loose)
	return ir.Read(name, t)
}

// result adds an output to a kernel, and returns its slot.
func (s summariser) result(kernel *ir.System, name string, value *ir.Expr) int {
	v := &ir.Variable{Name: name + next, Source: name, Role: ir.Output, Type: value.Type, Domain: poly.Where(0)}
	kernel.Variables = append(kernel.Variables, define(v, value))
	return s.phase.slot(v, Loose)
}

// addScan adds a recurrence to both kernels of a level, and returns the test that it is safe.
func (s summariser) addScan(level *Level, r *ir.Recurrence) *ir.Expr {
	v, summary := s.named[r.State[0].Variable], r.Summary
	slots := map[ir.SlotKind][]*ir.Expr{}
	for k, total := range s.reduce(level.Summarise, r) {
		name := fmt.Sprintf("%s.summary%d", v.Name, k)
		level.Summary = append(level.Summary, s.result(level.Summarise, name, total))
		slots[ir.Earlier] = append(slots[ir.Earlier], s.scalar(level.Apply, name, total.Type))
	}
	scan := Scan{Exact: summary.Exact, Rough: s.servesVerdict(v), First: s.addFirst(r),
		State: s.applyToState(level.Apply, r, slots)}
	level.Scans = append(level.Scans, scan)

	safe := []*ir.Expr{ir.Truth(true)}
	if !summary.Seams && summary.Safe != nil {
		// The kernel has guarded the terms of a block, so what remains is to guard their total as one term.
		slots[ir.Peak] = []*ir.Expr{largest(v.Type, slots[ir.Earlier])}
		safe = ir.Fill([]*ir.Expr{summary.Safe}, slots)
	}
	s.addInvariants(level.Apply, safe)
	return safe[0]
}

// largest returns the largest magnitude among the values of a type.
func largest(t ir.Type, values []*ir.Expr) *ir.Expr {
	peak := ir.Number(t, 0)
	for _, value := range values {
		if value.Type == t {
			peak = ir.Binary(ir.OpMax, peak, ir.Unary(ir.OpAbs, value))
		}
	}
	return peak
}

// addInvariants gives the kernel that applies summaries the inputs that it reads, which are the same at every point.
func (s summariser) addInvariants(kernel *ir.System, more []*ir.Expr) {
	for _, v := range kernel.Variables {
		more = slices.Concat(more, v.Values())
	}
	for _, read := range ir.Reads(more...) {
		if kernel.ByName()[read.Name] == nil {
			kernel.Variables = append(kernel.Variables, s.named[read.Name])
		}
	}
}

// applyToState adds an input and an output for each variable of a state, in the order of its carry, and notes the
// reads of the inputs among the slots.
func (s summariser) applyToState(kernel *ir.System, r *ir.Recurrence, slots map[ir.SlotKind][]*ir.Expr) (state []int) {
	cell := func(c ir.Carried) poly.Expr {
		if s.knife.Backward {
			return poly.Const(int64(c.Lag) - 1)
		}
		return poly.Const(lag(r, c.Variable) - int64(c.Lag))
	}
	for k, c := range r.State {
		slots[ir.State] = append(slots[ir.State], ir.Read(c.Variable+carry, r.Step[k].Type, cell(c)))
	}
	after := ir.Fill(r.Summary.Apply, slots)
	for _, name := range r.Variables() {
		cells := poly.Where(1, poly.Ge(poly.Dim(0), poly.Const(0)), poly.Lt(poly.Dim(0), poly.Const(lag(r, name))))
		in, out := block.Like(s.named[name], name+carry, ir.Input, cells), block.Like(s.named[name], name+carry+next, ir.Output, cells)
		for k, c := range r.State {
			if c.Variable == name {
				at := cells.With(poly.Eq(poly.Dim(0), cell(c)))
				out.Branches = append(out.Branches, &ir.Branch{Domain: at, Value: after[k]})
			}
		}
		kernel.Variables, state = append(kernel.Variables, in, out), append(state, s.phase.slot(in, Loose))
	}
	return state
}

// blockEnds returns the indices of a variable at the first and the last point of a block, and the step between points.
func (s summariser) blockEnds(name string) (first, last poly.Expr, step int64) {
	shift := s.knife.positions[name].Sub(poly.Dim(0))
	first, last = s.knife.Lo.Sub(shift), s.knife.Hi.Sub(shift).Plus(-1)
	if s.knife.Backward {
		return last, first, -1
	}
	return first, last, 1
}

// addFirst has the kernel that finishes a block give the first value of a running sum, and returns its slot.
func (s summariser) addFirst(r *ir.Recurrence) int {
	v := s.named[r.State[0].Variable]
	isRead := slices.ContainsFunc(s.among(s.phase.group.members), func(u *use) bool {
		return u.of.Name == v.Name && u.reader != u.of
	})
	if r.Summary.Exact || r.Summary.Seams || s.phase.Reduces || !isRead && !s.keptBeforeEnd(v.Name) {
		return Loose
	}
	first, _, _ := s.blockEnds(v.Name)
	out := block.Like(v, v.Name+".first", ir.Output, r.Domain.With(poly.Eq(poly.Dim(0), first)))
	s.phase.Finish.Variables = append(s.phase.Finish.Variables, define(out, ir.Read(v.Name, v.Type, poly.Dim(0))))
	return s.phase.slot(out, Loose)
}

// reduce adds the recurrence whose state is the summary of another so far, and returns its value after the block.
func (s summariser) reduce(kernel *ir.System, of *ir.Recurrence) (totals []*ir.Expr) {
	v := s.named[of.State[0].Variable]
	first, last, step := s.blockEnds(v.Name)
	r := summarising(of)
	r.Domain, r.State = s.knife.Slice(v, s.knife.positions[v.Name]).Own(), nil
	var before []*ir.Expr
	for k, part := range of.Summary.Lift {
		name := fmt.Sprintf("%s.part%d", v.Name, k)
		r.State = append(r.State, ir.Carried{Variable: name, Lag: 1})
		before = append(before, ir.Read(name, part.Type, poly.Dim(0).Plus(-step)))
		totals = append(totals, ir.Read(name, part.Type, last))
	}
	here := poly.Dim(0)
	start := poly.Where(1, poly.Eq(here, first.Plus(-step)))
	all := poly.Where(1, poly.Ge(here.Scale(step), first.Scale(step).Plus(-1)),
		poly.Le(here.Scale(step), last.Scale(step)))
	for k, value := range ir.Fill(r.Step, map[ir.SlotKind][]*ir.Expr{ir.State: before}) {
		part := block.Like(v, r.State[k].Variable, ir.Local, all)
		if part.Type = value.Type; len(before) > 1 {
			value = ir.Tie(value, before[(k+1)%len(before)]) // only parts in one loop can be regrouped together
		}
		part.Branches = []*ir.Branch{
			{Domain: start, Value: of.Summary.Identity[k], Pos: v.Pos},
			{Domain: r.Domain, Value: value, Pos: v.Pos, Recurrence: r},
		}
		kernel.Variables = append(kernel.Variables, part)
	}
	return totals
}

// extended returns the summary in the State slots, followed by another.
func extended(summary *ir.Summary, later []*ir.Expr) []*ir.Expr {
	state := ir.Holes(ir.State, summary.Lift)
	both := ir.Fill(summary.Combine, map[ir.SlotKind][]*ir.Expr{ir.Earlier: state, ir.Later: later})
	if summary.Normalise == nil {
		return both
	}
	return ir.Fill(summary.Normalise, map[ir.SlotKind][]*ir.Expr{ir.Earlier: both})
}

// isOwnSummary reports whether the state that is reached from the identity is the summary, as it is for a sum.
func isOwnSummary(summary *ir.Summary) bool {
	return !summary.Seams && slices.Equal(extended(summary, ir.Holes(ir.Earlier, summary.Lift)), summary.Apply)
}

// summarising returns the step and the summary of the recurrence that summarises another.
func summarising(of *ir.Recurrence) *ir.Recurrence {
	r, summary := *of, of.Summary
	if isOwnSummary(summary) {
		return &r // with its guards, and its quicker ways to reduce
	}
	// Any other needs no guard: it is exact, or the seams between ranks will test what it predicts.
	r.Step, r.Unordered = extended(summary, summary.Lift), nil
	r.Summary = &ir.Summary{
		Lift: summary.Lift, Identity: summary.Identity, Combine: summary.Combine, Advance: summary.Advance,
		Apply: extended(summary, ir.Holes(ir.Earlier, summary.Lift)), Normalise: summary.Normalise,
		Rescale: summary.Rescale, Exact: summary.Exact, Rough: summary.Seams,
	}
	return &r
}
