package vectorize

// offset is how far a point is from the one at the loops' counters, in the order of running. A vector is named by the
// offset of its first lane.
type offset struct {
	copy int // iterations of the loop around the rows
	row  int
	step int // along the line, apart from any skew
}

func (o offset) plus(other offset, times int) offset {
	return offset{o.copy + times*other.copy, o.row + times*other.row, o.step + times*other.step}
}

func (o offset) later(steps int) offset { return o.plus(offset{step: 1}, steps) }

// shape maps the lanes of a turn to points. It is all that the vectoriser knows of a way of running.
type shape struct {
	lane offset // from each lane to the next

	// Along the line, a turn has so many vectors, from a first step on and a pitch apart.
	vectors, first, pitch int

	advance int // the steps from one turn to the next
}

// consecutive returns the shape in which consecutive points lie in consecutive lanes.
func consecutive(vectors, lanes int) shape {
	return shape{lane: offset{step: 1}, vectors: vectors, pitch: lanes, advance: vectors * lanes}
}

// at returns one of the vectors of the first row.
func (s shape) at(v int) offset { return offset{step: s.first + v*s.pitch} }

// locate returns the vector and the lane that hold a point, in this turn or an earlier one.
func (s shape) locate(point offset) (home offset, lane int) {
	within := ((point.step-s.first)%s.advance + s.advance) % s.advance
	switch {
	case s.lane.step > s.pitch:
		lane = within / s.lane.step
	case s.lane.step > 0:
		lane = within % s.pitch / s.lane.step
	}
	return point.plus(s.lane, -lane), lane
}

// index returns which of this turn's vectors starts at an offset, if any does.
func (s shape) index(at offset) (v int, ok bool) {
	_, lane := s.locate(at)
	return (at.step - s.first) / s.pitch, lane == 0 && at.step >= s.first
}
