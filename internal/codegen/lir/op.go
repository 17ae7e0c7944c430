package lir

// Op is the operation of a node.
type Op uint8

// The operations.
const (
	_ Op = iota

	// These make a value from no register.
	Broadcast // Exprs[0], a scalar that is known before the loop, in every lane
	Assemble  // Exprs, one for each lane
	Table     // the constants Imm
	Load      // what lies at At
	LoadSplat // the element at At, of the type of Exprs[0], in every lane

	// These take no time.
	Carry // its argument in the first turn, and afterwards what Next was in the turn before
	Copy
	Cast // the same bits as another type

	// These have an effect, and no value but for Spread.
	Store     // at At
	Spread    // the address of a copy of its argument in memory, as elements of Imm[0] bits
	StoreLane // element Imm[1], of Imm[0] bits, from a Spread to At
	Keep      // has its argument computed, as that can fault
	Exit      // leaves the outer loop unless a scalar bool holds, and the kernel is then not trusted

	// These are scalar work.
	Scalar   // Exprs[0]'s own operation on the arguments
	Lanewise // Exprs[0] for one lane after another; its Later slots, which are Exprs[1:], stand for the arguments
	IsWord   // whether a scalar is the constant Exprs[0]
	Peak     // the larger of the first and the magnitude of the second

	// These treat all lanes alike.
	Add
	Sub
	Mul
	Div
	Min
	Max
	Abs
	Sqrt
	Floor
	MulAdd     // rounded once, to Imm[0] bits if that is given
	MulAddAsGo // the first argument in a build that fuses nothing, and otherwise MulAdd of the rest
	MulHigh    // the upper half of the product
	MulEven    // the whole products of the even elements
	And
	Or
	Xor
	AndNot
	OnesCount
	ShiftLeft
	ShiftRight
	Shift         // left, or right for a negative count
	ShiftAllLeft  // by Imm[0]
	ShiftAllRight // by Imm[0]
	Equal
	Less
	LessEqual
	Greater
	GreaterEqual
	Unordered  // either is NaN
	Select     // the first where the mask, which is the last, holds, and otherwise the second
	Masked     // the first where the mask holds, and otherwise zero
	MaskToInts // 0 or -1
	IntToReal
	RoundToSingle // a real in its wide lane, with the precision of a real32

	// These move or resize lanes.
	Widen    // reals from as many real32
	Narrow   // the reverse
	Extend   // wider integers from the lowest elements
	FromWord // a register that starts with a scalar
	ToWord   // the reverse
	MaskBits // a word with a bit for each lane of a mask
	LowHalf
	Permute       // the first at the places that the second gives
	ConcatPermute // the same from two registers
	Lookup        // Permute for the bytes of each 128 bits, with zero for a negative place
	Halves        // the halves Imm[0] and Imm[1] of the four in the arguments
	Pick32        // in each half, the words Imm of the eight there; two from each argument
	Align         // in each half, the bytes from Imm[0] on of both arguments
	InterleaveLo  // in each half
	InterleaveHi
	InterleaveEven
	InterleaveOdd
	ConcatEven
	ConcatOdd

	// Ops counts them, for tables.
	Ops
)

// anyNumber is the arity of an operation that takes as many arguments as its expression has.
const anyNumber = -1

var ops = [Ops]struct {
	name  string
	arity int
}{
	Broadcast: {"broadcast", 0}, Assemble: {"assemble", 0}, Table: {"table", 0}, Load: {"load", 0},
	LoadSplat: {"loadSplat", 0},

	Carry: {"carry", 1}, Copy: {"copy", 1}, Cast: {"cast", 1},

	Store: {"store", 1}, Spread: {"spread", 1}, StoreLane: {"storeLane", 1}, Keep: {"keep", 1}, Exit: {"exit", 1},

	Scalar: {"scalar", anyNumber}, Lanewise: {"lanewise", anyNumber}, IsWord: {"isWord", 1}, Peak: {"peak", 2},

	Add: {"add", 2}, Sub: {"sub", 2}, Mul: {"mul", 2}, Div: {"div", 2}, Min: {"min", 2}, Max: {"max", 2},
	Abs: {"abs", 1}, Sqrt: {"sqrt", 1}, Floor: {"floor", 1}, MulAdd: {"mulAdd", 3}, MulAddAsGo: {"mulAddAsGo", 4},
	MulHigh: {"mulHigh", 2}, MulEven: {"mulEven", 2}, And: {"and", 2}, Or: {"or", 2}, Xor: {"xor", 2},
	AndNot: {"andNot", 2}, OnesCount: {"onesCount", 1}, ShiftLeft: {"shiftLeft", 2}, ShiftRight: {"shiftRight", 2},
	Shift: {"shift", 2}, ShiftAllLeft: {"shiftAllLeft", 1}, ShiftAllRight: {"shiftAllRight", 1},
	Equal: {"equal", 2}, Less: {"less", 2}, LessEqual: {"lessEqual", 2}, Greater: {"greater", 2},
	GreaterEqual: {"greaterEqual", 2}, Unordered: {"unordered", 2}, Select: {"select", 3}, Masked: {"masked", 2},
	MaskToInts: {"maskToInts", 1}, IntToReal: {"intToReal", 1}, RoundToSingle: {"roundToSingle", 1},

	Widen: {"widen", 1}, Narrow: {"narrow", 1}, Extend: {"extend", 1}, FromWord: {"fromWord", 1},
	ToWord: {"toWord", 1}, MaskBits: {"maskBits", 1},
	LowHalf: {"lowHalf", 1}, Permute: {"permute", 2}, ConcatPermute: {"concatPermute", 3},
	Lookup: {"lookup", 2}, Halves: {"halves", 2}, Pick32: {"pick32", 2}, Align: {"align", 2},
	InterleaveLo: {"interleaveLo", 2}, InterleaveHi: {"interleaveHi", 2}, InterleaveEven: {"interleaveEven", 2},
	InterleaveOdd: {"interleaveOdd", 2}, ConcatEven: {"concatEven", 2}, ConcatOdd: {"concatOdd", 2},
}

func (op Op) String() string { return ops[op].name }

// Loads reports whether it reads the memory at a node's At.
func (op Op) Loads() bool { return op == Load || op == LoadSplat }

// Stores reports whether it writes memory.
func (op Op) Stores() bool { return op == Store || op == Spread || op == StoreLane }

// Moves reports whether it only moves or resizes lanes.
func (op Op) Moves() bool { return op >= Widen }

// Compares reports whether it gives a mask from numbers.
func (op Op) Compares() bool { return Equal <= op && op <= Unordered }
