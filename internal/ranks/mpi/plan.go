package mpi

// Plan is a system as a series of phases, each of which every rank runs on its own block.
//
// Its functions take the parameters of the system, then the ends of a block and the ends of a strip.
type Plan struct {
	Check    func(p []int) error // of the parameters
	Layouts  []Layout
	Arrays   []Array // the inputs, the outputs, and then what one phase leaves for another
	Inputs   int
	Outputs  int
	Phases   []Phase
	Replayed func() int64 // counts the blocks that kernels have redone in order

	// Checked says that the array after the outputs is a bool, without which regrouped reals cannot be trusted.
	Checked bool
}

// Whole is the layout of an array or a phase that every rank has all of.
const Whole = -1

// Layout is a range of positions, counted from the index Origin, that is cut into blocks or strips.
type Layout func(p []int) (origin, lo, hi int)

// Array is an input, an output, or a variable that outlives its phase.
type Array struct {
	Name   string
	Size   int // of a cell
	Box    func(p []int) Box
	Layout int
	Axis   int // the index that is cut
	Shift  int // added to that index, gives its place in the layout
}

// Phase is the variables that a rank computes together.
type Phase struct {
	Layout   int
	Backward bool // the carry goes from the last rank to the first
	Slots    []Slot
	Carry    []int // the slots that go from rank to rank

	Strips         Layout // of a pipeline
	StripsBackward bool

	Finish  *Kernel
	InOrder *Kernel // regroups no reals; nil if Finish serves

	Levels  []Level // of a phase whose carry can be predicted
	Reduces bool    // only the last Margin points are wanted, and the summaries of the last level need no seams
}

// Margin is the points at each end of a layout that no summary covers, as they may have equations of their own.
const Margin = 32

// Loose is the array of a slot that only passes values from one kernel to the next. It starts as zeros.
const Loose = -1

// Slot is what the kernels of a phase read or write.
type Slot struct {
	Array  int
	Size   int               // of a cell
	Real   bool              // its cells are reals
	Wanted func(p []int) Box // by a whole block; nil if the phase does not read it from an array
	Held   bool              // the caller's part of an input includes what is wanted
}

// Kernel is a generated function. Call takes a slice for each of Inputs, then for each of Outputs.
type Kernel struct {
	Inputs, Outputs []Argument
	Call            func(p []int, a [][]byte) error
}

// Argument is the cells of a slot that a kernel takes.
type Argument struct {
	Slot int
	Box  func(p []int) Box
}

// Level is the scans whose data depends only on those of earlier levels.
type Level struct {
	Summarise *Kernel // gives the Summary of a block, and the carries of earlier levels if the phase Reduces
	Apply     *Kernel // moves the Scans' states on by one Summary
	Summary   []int
	Scans     []Scan
	Safe      int // the slot of a bool from Apply: a summary that needs no seams can be trusted
}

// Scan is the carry of one recurrence.
type Scan struct {
	State []int // slots
	Exact bool
	Rough bool // it serves only the verdict, for which the prediction is good enough
	First int  // for a running sum, the slot of its value after a block's first point; otherwise Loose
}
