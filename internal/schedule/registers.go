package schedule

import (
	"slices"

	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// maxLag is the most values of one variable that a line keeps in registers.
const maxLag = 16

// assignRegisters decides which reads of a line take their value from a register, if any may.
func (f *flow) assignRegisters(line *Line, allowed bool) {
	for _, segment := range line.Segments {
		segment.Registers = map[*ir.Expr]int{}
		var reads []*ir.Expr
		sources := map[*ir.Expr][]*dependence{}
		for _, s := range segment.Body {
			for _, d := range f.reads[s] {
				here := *d
				here.where = d.where.Intersect(segment.Domain.Extend(d.where.Dims()))
				if here.where.IsEmpty() {
					continue
				}
				if sources[d.read] == nil {
					reads = append(reads, d.read)
				}
				sources[d.read] = append(sources[d.read], &here)
			}
		}
		for _, read := range reads {
			if !allowed || !f.inRegister(line, segment, sources[read]) {
				f.inMemory(line, segment, sources[read])
			}
		}
		segment.findScans(line)
	}
}

// inRegister tries to serve one read from a register, given its dependences within a segment.
func (f *flow) inRegister(line *Line, segment *Segment, sources []*dependence) bool {
	var own, foreign []*dependence
	for _, d := range sources {
		if d.writer.line == line {
			own = append(own, d)
		} else {
			foreign = append(foreign, d)
		}
	}
	if len(own) == 0 || segment.Guards != nil || sources[0].read.Faults() {
		return false
	}
	lag, _ := own[0].always(line.Depth)
	for _, d := range own {
		if distance, constant := d.always(line.Depth); !constant || distance != lag || lag > maxLag {
			return false
		}
		for depth := range line.Depth {
			if !d.level(depth) {
				return false
			}
		}
	}
	writer := own[0].writer
	if !line.onePointOf(writer) {
		return false
	}
	if !line.covers(segment, int(lag), len(foreign) > 0) ||
		len(foreign) > 0 && !line.preloads(segment, writer, own[0].read, lag) {
		return false
	}
	segment.Registers[own[0].read] = int(lag)
	if lag > 0 {
		carried := line.carry(writer.Variable, int(lag))
		for _, d := range foreign {
			carried.Preload, carried.Preloaded = writer, max(carried.Preloaded, int(lag))
			f.throughMemory(d)
		}
	}
	return true
}

// onePointOf reports whether each point of the line computes at most one point of a statement's variable, in the same
// way. That fails only where its branches had to be given different counters.
func (l *Line) onePointOf(s *Statement) bool {
	return !slices.ContainsFunc(l.statements, func(other *Statement) bool {
		return other.Variable == s.Variable && !slices.EqualFunc(other.Point, s.Point, poly.Expr.Equal)
	})
}

// covers reports whether the registers have moved on at every point between a write and its read.
func (l *Line) covers(segment *Segment, lag int, preloaded bool) bool {
	if lag < 2 || preloaded {
		return true
	}
	visited := poly.Empty(l.Depth + 1)
	for _, other := range l.Segments {
		visited = visited.Union(other.Domain)
	}
	for back := 1; back < lag; back++ {
		if !segment.Domain.SubsetOf(visited.Preimage(l.Depth+1, l.Back(back))) {
			return false
		}
	}
	return true
}

// Back returns the counters of the point that many steps earlier on the line.
func (l *Line) Back(steps int) []poly.Expr {
	point := poly.Identity(l.Depth + 1)
	point[l.Depth] = point[l.Depth].Plus(-int64(steps) * l.Sign())
	return point
}

// preloads reports whether the registers can be filled from memory before the segment: the line computes the variable
// nowhere else, and the read looks straight back along it.
func (l *Line) preloads(segment *Segment, writer *Statement, read *ir.Expr, lag int64) bool {
	for _, other := range l.Segments {
		for _, s := range other.Body {
			if s.Variable == writer.Variable && (other != segment || s != writer) {
				return false
			}
		}
	}
	point, _ := read.Point()
	return lag > 0 && slices.EqualFunc(point, poly.SubstAll(writer.Point, l.Back(int(lag))), poly.Expr.Equal)
}

func (l *Line) carry(v *ir.Variable, depth int) *Carried {
	carried := l.Carried(v.Name)
	if carried == nil {
		carried = &Carried{Variable: v}
		l.Carry = append(l.Carry, carried)
	}
	carried.Depth = max(carried.Depth, depth)
	return carried
}

// inMemory serves one read from memory, and notes what that demands of the segment.
func (f *flow) inMemory(line *Line, segment *Segment, sources []*dependence) {
	for _, d := range sources {
		f.throughMemory(d)
		if d.writer.line != line || d.within(line.Depth).IsEmpty() {
			continue
		}
		f.fromOwn[d.writer.Variable] = true
		if !d.within(line.Depth + 1).IsEmpty() {
			line.Interleaved = true
		}
		if !slices.Contains(segment.Body, d.writer) {
			continue
		}
		if distance := d.distance(line.Depth); distance.Depth() <= line.Depth {
			segment.Reach = append(segment.Reach, distance)
		} else {
			segment.InOrder = true
		}
	}
}

// findScans lists the recurrences whose whole state moves through the segment's registers.
func (s *Segment) findScans(line *Line) {
	seen := map[*ir.Recurrence]bool{}
	for _, statement := range s.Body {
		r := statement.Recurrence()
		if r == nil || seen[r] || s.Guards != nil {
			continue
		}
		seen[r] = true
		if lines, ok := s.interleaving(line, r, statement.Point); ok {
			s.Scans = append(s.Scans, &Scan{Recurrence: r.Rewrite(placer(statement.Point)), Lines: lines})
			for _, member := range s.Body {
				if member.Recurrence() == r && line.Carried(member.Variable.Name) == nil {
					line.carry(member.Variable, lines)
				}
			}
		}
	}
}

// interleaving returns how many points of the line make one step of the recurrence.
func (s *Segment) interleaving(line *Line, r *ir.Recurrence, point []poly.Expr) (int, bool) {
	for _, name := range r.Variables() {
		if !slices.ContainsFunc(s.Body, func(member *Statement) bool {
			return member.Variable.Name == name && member.Recurrence() == r &&
				slices.EqualFunc(member.Point, point, poly.Expr.Equal)
		}) {
			return 0, false
		}
	}
	before := make([]poly.Expr, len(point))
	for k, step := range r.Directions[len(r.Directions)-1] {
		before[k] = point[k].Sub(step)
	}
	for lines := 1; lines <= maxLag; lines++ {
		if slices.EqualFunc(before, poly.SubstAll(point, line.Back(lines)), poly.Expr.Equal) {
			return lines, !slices.ContainsFunc(r.State, func(c ir.Carried) bool {
				carried := line.Carried(c.Variable)
				if carried == nil {
					return !slices.Contains(r.Unread(), c)
				}
				return carried.Depth < c.Lag*lines ||
					s.loads(ir.Read(c.Variable, carried.Variable.Type, poly.SubstAll(point, line.Back(c.Lag*lines))...))
			})
		}
	}
	return 0, false
}

// loads reports whether the segment makes a read, and serves it from memory.
func (s *Segment) loads(read *ir.Expr) bool {
	_, inRegister := s.Registers[read]
	return !inRegister && slices.ContainsFunc(s.Body, func(statement *Statement) bool {
		return slices.Contains(ir.Reads(statement.Value), read)
	})
}
