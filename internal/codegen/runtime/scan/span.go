package scan

// Span is the iterations of a loop from Lo up to Hi.
type Span struct {
	Lo, Hi   int
	Backward bool

	// It may be cut only a multiple of Grain iterations from the one that is Skip after its first. Its gangs then hold
	// the same rows however it is cut. A Grain of 0 counts as 1.
	Skip, Grain int
}

func (s Span) length() int { return s.Hi - s.Lo }

// roundUp returns the least size of a part that is at least the given one.
func (s Span) roundUp(size int) int {
	grain := max(s.Grain, 1)
	return (max(size, 1) + grain - 1) / grain * grain
}

// shortfall is how much shorter than the others the first part is.
func (s Span) shortfall(size int) int { return (size - max(s.Skip, 0)%size) % size }

// Parts returns how many parts there are of a size, which is a multiple of the grain.
func (s Span) Parts(size int) int { return (s.length() + s.shortfall(size) + size - 1) / size }

// steps returns the k-th part, counted in iterations from the first.
func (s Span) steps(k, size int) (from, to int) {
	from = k*size - s.shortfall(size)
	return max(from, 0), min(from+size, s.length())
}

// Part returns the k-th part in the order of running.
func (s Span) Part(k, size int) (lo, hi int) {
	from, to := s.steps(k, size)
	if s.Backward {
		return s.Hi - to, s.Hi - from
	}
	return s.Lo + from, s.Lo + to
}
