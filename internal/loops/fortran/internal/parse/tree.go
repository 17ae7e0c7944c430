// Package parse reads Fortran, in fixed or free form, into a syntax tree.
//
// Fortran reserves no words and its fixed form ignores blanks, so no lexer can find the tokens ahead of the parser.
// Each statement is therefore stripped of its blanks and read by recursive descent on its characters.
package parse

import "github.com/scandetect/scandetect/lang/ir"

// The limits on a file, beside that on its size.
const (
	MaxNesting   = 100    // of brackets, of constructs, and of program units
	MaxStatement = 20_000 // characters other than blanks, with all continuation lines
)

// Fault says why some text cannot be read.
type Fault struct {
	Pos     ir.Pos
	Message string
}

func (f *Fault) Error() string { return f.Message }

// UnitKind tells the program units apart.
type UnitKind uint8

// The kinds of unit.
const (
	Fragment UnitKind = iota // statements with no heading
	Program
	Module
	Subroutine
	Function
)

// Unit is a program unit. All names in the tree are in lower case.
type Unit struct {
	Kind     UnitKind
	Pos      ir.Pos
	Name     string
	Dummies  []string
	Result   string
	Host     *Unit
	Contains []*Unit
	Uses     []Use
	Implicit map[byte]*Type // a nil type stands for IMPLICIT NONE
	Symbols  map[string]*Symbol
	Private  bool      // whether names are private by default
	SavesAll bool      // whether it has a bare SAVE
	Overlaid [][]*Expr // the lists of EQUIVALENCE
	Body     []*Stmt
	Skipped  []ir.Pos // the lines that hold only "..."
	Loops    []ir.Pos // its DO statements, which are found even if there is a Fault
	Fault    *Fault   // if set, the declarations and the body are incomplete

	text []statement
}

// Use is a USE statement.
type Use struct {
	Module  string
	Only    bool
	Renames map[string]string // from the local name to the module's
}

// Type is a type as it is written.
type Type struct {
	Base  string // integer, real, complex, logical, character or type
	Kind  *Expr
	Bytes int // as in REAL*8, or 0
}

// Symbol is what the declarations say of a name.
type Symbol struct {
	Name   string
	Pos    ir.Pos
	Type   *Type
	Bounds []*Expr         // a Range for each dimension, whose upper end is missing unless it is explicit
	Value  *Expr           // of a constant, or the first value of a variable
	Is     map[string]bool // its attributes, such as parameter, save, common, intent(in) and external
}

// ExprKind tells expressions apart.
type ExprKind uint8

// The kinds of expression.
const (
	Name    ExprKind = iota
	Integer          // Text, with its kind in Args if it has one
	Real             // likewise
	Logical          // .true. or .false.
	String
	Apply  // Text(Args): an element, a section or a call
	Unary  // the operator Text
	Binary // the operator Text; comparisons are spelled in symbols
	Paren
	Pair       // a complex literal
	Range      // three Args, any of them nil
	Keyword    // the argument Text=Args[0]
	List       // an array constructor
	Selected   // a component or a substring
	Unreadable // Text says why
)

// Expr is an expression.
type Expr struct {
	Kind ExprKind
	Pos  ir.Pos
	Text string
	Args []*Expr
}

// StmtKind tells statements apart.
type StmtKind uint8

// The kinds of statement.
const (
	Continue StmtKind = iota
	Assign            // Args[0] = Args[1]
	Do                // Args are the counter, its first and last values and perhaps a step
	While             // Args is the condition, or empty for an endless loop
	If                // each of Arms has a condition, but for ELSE
	Select            // on Args[0]; each of Arms has values and ranges, but for the default
	Where             // like If
	Call              // Args[0]
	Goto              // to Target
	Exit              // from the construct Target, or the innermost loop
	Cycle
	Return
	Stop
	Allocate   // Args
	Unmodelled // Target says what it is
)

// Stmt is an executable statement or construct.
type Stmt struct {
	Kind   StmtKind
	Pos    ir.Pos
	Label  string // its number, without leading zeros
	Name   string // of a construct, or the name that a paper gives to an assignment
	Target string
	Args   []*Expr
	Body   []*Stmt
	Arms   []Arm

	Concurrent bool // the counter of this Do is its own, whatever else has the name
	endLabel   string
}

// Arm is one block of a choice.
type Arm struct {
	When []*Expr
	Body []*Stmt
}
