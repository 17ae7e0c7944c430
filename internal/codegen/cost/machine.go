// Package cost estimates the cycles of a kernel from its ports, its chains and its registers.
package cost

// port is the kind of execution unit that a node needs.
type port uint8

const (
	free port = iota
	arithmetic
	shuffling
	loading
	storing
	ports
)

// demand is what a node asks of a core: so many operations on a port, and so many cycles until its result.
type demand struct {
	port    port
	ops     float64
	latency float64
}

// Machine holds the figures that the choice among plans needs, in cycles where they have a unit. The command in the
// folder measure times these and those below again.
var Machine = struct {
	Call     float64 // of entering a kernel and checking its block
	PerByte  float64 // of streaming from memory on one core
	Cached   float64 // the same from the cache
	Crowding float64 // for each byte past three arrays, whose stretches compete for the first-level cache
	Gang     float64 // of entering each loop of a gang
	Row      float64 // of passing through a row's segments
	Edge     float64 // of calling a kernel for the points that a gang leaves at one end of a row
}{Call: 40, PerByte: 0.15, Cached: 1.0 / 32, Crowding: 0.06, Gang: 75, Row: 12, Edge: 30}

// The figures of a core, which are rough ones that suit recent x86 processors.
var (
	vector = struct {
		simple, selection, realSum, product, quotient demand
		near, far                                     demand // shuffles: within 128 bits, and across
		rounding                                      demand // of a real to a real32 and back
		load, straddlingLoad, loadSplat, store        demand
	}{
		simple:         demand{arithmetic, 1, 1},
		selection:      demand{arithmetic, 1.25, 2},
		realSum:        demand{arithmetic, 1.25, 3},
		product:        demand{arithmetic, 1.25, 4},
		quotient:       demand{arithmetic, 14, 14},
		near:           demand{shuffling, 1, 2},
		far:            demand{shuffling, 1.5, 4},
		rounding:       demand{shuffling, 4, 10},
		load:           demand{loading, 1, 5},
		straddlingLoad: demand{loading, 1.5, 5},
		loadSplat:      demand{shuffling, 1.25, 8},
		store:          demand{storing, 1, 0},
	}

	// scalar holds the operations that differ from those on vectors.
	scalar = struct {
		function, quotientByConstant, product, productAndSum, onesCount        demand
		branch, conditionalMove, realExtreme, integerExtreme, conversion, peak demand
	}{
		function:           demand{arithmetic, 90, 80},
		quotientByConstant: demand{arithmetic, 4, 6},
		product:            demand{arithmetic, 1.25, 3},
		productAndSum:      demand{arithmetic, 2.5, 6},
		onesCount:          demand{arithmetic, 4, 1}, // Go first asks whether the processor has it
		branch:             demand{arithmetic, 5, 0}, // it may be guessed wrong, but is not waited for
		conditionalMove:    demand{arithmetic, 2, 1},
		realExtreme:        demand{arithmetic, 5, 5},
		integerExtreme:     demand{arithmetic, 2, 2},
		conversion:         demand{arithmetic, 2, 5},
		peak:               demand{arithmetic, 4.5, 0},
	}

	core = struct {
		// The operations that it can start in a cycle.
		computeRate, shuffleRate, loadRate, storeRate, issueRate float64

		lookAhead float64 // the operations that it can have in flight
		clumsy    float64 // the operations of a loop at which Go's moves and spills about double its time

		// The cycles of a call: of an inner loop, and of one with the vectors that it captures.
		innerCall, sweep float64

		leavingNEON, leavingAVX float64 // the operations that a call of scalar code from vector code is worth
	}{
		computeRate: 3.2, shuffleRate: 1.8, loadRate: 2, storeRate: 1, issueRate: 5,
		lookAhead: 110, clumsy: 800,
		innerCall: 20, sweep: 80, leavingNEON: 60, leavingAVX: 350,
	}
)
