package schedule

import "slices"

// reorder finds, from the outermost loop in, those that threads can share and those that can be tiled. The blocks of
// a line are the code generator's to share, since that depends on the summaries.
func (s *Schedule) reorder(f *flow, body []Node, threaded bool) {
	for _, node := range body {
		loop, ok := node.(*Loop)
		if !ok {
			continue
		}
		r := s.newRows(f, loop)
		if proves(func() bool { r.findConflicts(); return true }) {
			independent := proves(r.independent)
			proves(func() bool { return r.tile(independent) })
			if threaded {
				proves(func() bool { return r.share(independent) })
			}
			if independent && !s.Options.NoJam {
				loop.Jammed = proves(r.canJam)
			}
		}
		s.reorder(f, loop.Body, threaded && loop.Threading != Parallel)
	}
}

// independent reports whether the rows share nothing but cells that each has finished with when it ends.
func (r *rows) independent() bool {
	return !slices.ContainsFunc(r.conflicts, func(c conflict) bool {
		return c.flows || !r.livesWithin(c.variable, r.Depth)
	})
}

// share gives a loop to threads: by rows if those are independent, or else as a wavefront of its tiles.
func (r *rows) share(independent bool) bool {
	if !independent && r.Tiling == nil {
		return false
	}
	var private []string
	for _, v := range r.stored {
		// A task has its own copy of every scalar, so none may outlive one.
		scalar := r.schedule.Storage[v.Name].IsScalar()
		reused := slices.ContainsFunc(r.conflicts, func(c conflict) bool { return c.variable == v && !c.flows })
		own := r.livesWithin(v, r.Depth)
		if r.Tiling != nil {
			own = r.livesInOneTile(v)
		}
		switch {
		case own && reused && !scalar:
			private = append(private, v.Name)
		case !own && (scalar || reused && independent):
			return false
		}
	}
	if r.Threading, r.Private = Wavefront, private; independent {
		r.Threading = Parallel
	}
	return true
}
