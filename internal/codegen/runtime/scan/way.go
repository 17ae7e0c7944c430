package scan

// Way is how one back end runs a kernel.
type Way struct {
	Lanes int
	Least int // the shortest stretch worth starting it for
	Group int // points for each turn of its loop for short stretches, a power of two
	Chunk int // points for each turn of its loop for long ones, or 0
	Size  int // points in a block

	// Threads is the least number of threads among which blocks are worth sharing, or 0 for none. If OnlyShared is
	// set, the kernel gives the plain loop's bits but gains nothing on one thread.
	Threads    int
	OnlyShared bool
	Shared     int // the fewest points that repay waking a thread, if that adds no work
	Work       int // of threads, which also summarise, as a percentage of that of one

	// Scattered says that its lanes walk many short stretches, along which a processor does not fetch ahead.
	Scattered bool

	// Bursts says that it stores in bursts, which stall on memory. Threads then do better to fetch each block first,
	// since one can compute while another fetches.
	Bursts bool

	// Up to Cached points are taken to be in a cache. Near, if set, serves for those instead.
	Cached int
	Near   *Way
}

// For returns the way to run that many points.
func (w *Way) For(points int) *Way {
	if points <= w.Cached && w.Near != nil {
		return w.Near
	}
	return w
}

// repays reports whether threads would be quicker than one. Until memory holds them up, they save only so much of
// each point's time.
func (w *Way) repays(points, threads int) bool {
	const inMemory = 16 // times what fits a cache
	saved := 100 - w.Work/threads
	return w.Threads > 0 && threads >= w.Threads && points >= w.Shared &&
		(points/inMemory > w.Cached || points/100*saved >= w.Shared)
}

// Groups returns the whole chunks within the points from lo up to hi or, if there is none, the whole groups. If there
// are many, they start where a vector of the main array does, given the offset there of the point lo. That depends on
// sizes and never on addresses, so it cannot change a result from run to run.
func (w *Way) Groups(lo, hi, offset int) (from, to int) {
	head := -offset & (w.Lanes - 1)
	if w.Chunk > 0 && hi-lo-head >= w.Chunk {
		return lo + head, hi - (hi-lo-head)%w.Chunk
	}
	if spare := (hi - lo) & (w.Group - 1); head > spare && hi-lo < 32*w.Group && (w.Chunk == 0 || hi-lo < w.Chunk) {
		head = 0
	}
	return lo + head, lo + head + (hi-lo-head)&^(w.Group-1)
}
