package ir

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"sync"
	"weak"

	"github.com/scandetect/scandetect/lang/poly"
)

// Expr is a typed scalar expression. Expressions are immutable and shared: two that are built alike are the same
// pointer, so an expression is a graph, and whatever walks one must visit each node once.
type Expr struct {
	Op     Op
	Type   Type
	Args   []*Expr
	Value  Value     // of an OpConst
	Affine poly.Expr // of an OpIndex
	Name   string    // the variable of an OpRead
	Slot   Slot      // of an OpSlot
	Site   string    // the equation that a run-time error here names
	Reason string    // of an OpCheck: what its error says

	id       uint64
	canFault bool
	constant bool
	folded   Value
}

// Const returns the constant v of type t.
func Const(t Type, v Value) *Expr { return share(Expr{Op: OpConst, Type: t, Value: v}) }

// Truth returns the constant true or false.
func Truth(b bool) *Expr { return Const(Bool, BoolValue(b)) }

// Number returns the whole number n as a constant of the numeric type t.
func Number(t Type, n int64) *Expr {
	if t.IsReal() {
		return Const(t, t.Round(float64(n)))
	}
	return Const(t, t.Wrap(n))
}

// Index returns the value of an affine expression of the indices and parameters, as an int.
func Index(a poly.Expr) *Expr { return share(Expr{Op: OpIndex, Type: Int, Affine: a}) }

// Read returns the value of a variable at an affine point.
func Read(name string, t Type, point ...poly.Expr) *Expr {
	subscripts := make([]*Expr, len(point))
	for k, a := range point {
		subscripts[k] = Index(a)
	}
	return Lookup(name, t, subscripts...)
}

// ReadAll returns the value of each variable at one point.
func ReadAll(variables []*Variable, point []poly.Expr) []*Expr {
	reads := make([]*Expr, len(variables))
	for k, v := range variables {
		reads[k] = Read(v.Name, v.Type, point...)
	}
	return reads
}

// Lookup returns the value of a variable at subscripts that may be computed from data.
func Lookup(name string, t Type, subscripts ...*Expr) *Expr {
	return share(Expr{Op: OpRead, Type: t, Name: name, Args: subscripts})
}

// Convert returns x as a value of type t.
func Convert(t Type, x *Expr) *Expr {
	if x.Type == t {
		return x
	}
	return share(Expr{Op: OpConvert, Type: t, Args: []*Expr{x}})
}

// Unary returns op applied to x. Like the other constructors, it simplifies nothing.
func Unary(op Op, x *Expr) *Expr {
	t := x.Type
	if op == OpIsNaN {
		t = Bool
	}
	return share(Expr{Op: op, Type: t, Args: []*Expr{x}})
}

// Binary returns op applied to x and y, which have one type unless op is a shift.
func Binary(op Op, x, y *Expr) *Expr {
	if x.Type != y.Type && op != OpShl && op != OpShr {
		panic(fmt.Sprintf("ir: %v %v %v", x.Type, op, y.Type))
	}
	t := x.Type
	if op.IsComparison() {
		t = Bool
	}
	return share(Expr{Op: op, Type: t, Args: []*Expr{x, y}})
}

// Select returns `if test then yes else no`.
func Select(test, yes, no *Expr) *Expr {
	if test.Type != Bool || yes.Type != no.Type {
		panic(fmt.Sprintf("ir: if %v then %v else %v", test.Type, yes.Type, no.Type))
	}
	return share(Expr{Op: OpSelect, Type: yes.Type, Args: []*Expr{test, yes, no}})
}

// Check returns the integer x where a condition holds, and is a run-time error that gives a reason elsewhere.
func Check(x, holds *Expr, reason string) *Expr {
	if !x.Type.IsInteger() || holds.Type != Bool {
		panic(fmt.Sprintf("ir: check(%v, %v)", x.Type, holds.Type))
	}
	return share(Expr{Op: OpCheck, Type: x.Type, Args: []*Expr{x, holds}, Reason: reason})
}

// WithArgs returns e's operation on other arguments of the same types.
func (e *Expr) WithArgs(args ...*Expr) *Expr {
	changed := *e
	changed.Args = args
	return share(changed)
}

// At returns e with the name of the equation to blame if its own operation faults. The name stays with the operation
// when a pass moves it to another equation.
func (e *Expr) At(equation string) *Expr {
	if !e.Faults() {
		return e
	}
	changed := *e
	changed.Site = equation
	return share(changed)
}

// Faults reports whether e's own operation can be a run-time error: an integer division by zero, a negative shift, a
// computed subscript outside its domain, or a check.
func (e *Expr) Faults() bool {
	switch e.Op {
	case OpDiv, OpRem:
		return e.Type.IsInteger() && (e.Args[1].Op != OpConst || e.Args[1].Value == 0)
	case OpShl, OpShr:
		count := e.Args[1]
		return count.Type.IsSigned() && (count.Op != OpConst || count.Value.Int() < 0)
	case OpRead:
		_, affine := e.Point()
		return !affine
	case OpCheck:
		return true
	}
	return false
}

// CanFault reports whether any operation within e faults.
func (e *Expr) CanFault() bool { return e.canFault }

// Constant returns the value of e, if it is made of constants alone and is no error.
func (e *Expr) Constant() (Value, bool) { return e.folded, e.constant }

func (e *Expr) fold() (Value, bool) {
	switch e.Op {
	case OpConst:
		return e.Value, true
	case OpIndex:
		c, ok := e.Affine.AsConst()
		return Value(c), ok
	case OpRead, OpSlot, OpMulAdd, OpMulSub, OpSubMul:
		return 0, false
	}
	var args [3]Value
	for k, arg := range e.Args {
		if args[k] = arg.folded; !arg.constant {
			return 0, false
		}
	}
	value, err := Compute(e, args[:len(e.Args)]...)
	return value, err == nil
}

// Point returns the subscripts of a read, if all are affine.
func (e *Expr) Point() ([]poly.Expr, bool) {
	point := make([]poly.Expr, len(e.Args))
	for k, subscript := range e.Args {
		if subscript.Op != OpIndex {
			return nil, false
		}
		point[k] = subscript.Affine
	}
	return point, true
}

type exprKey struct {
	op                               Op
	typ                              Type
	value                            Value
	slot                             Slot
	name, site, reason, affine, args string
}

// shared holds every live expression. Its pointers are weak, so that a long-running program keeps only what it uses.
var shared = struct {
	sync.Mutex
	exprs  map[exprKey]weak.Pointer[Expr]
	lastID uint64
}{exprs: map[exprKey]weak.Pointer[Expr]{}}

func share(e Expr) *Expr {
	key := exprKey{op: e.Op, typ: e.Type, value: e.Value, slot: e.Slot, name: e.Name, site: e.Site, reason: e.Reason}
	if e.Op == OpIndex {
		key.affine = e.Affine.Key()
	}
	e.canFault = e.Faults()
	e.folded, e.constant = e.fold()
	ids := make([]byte, 0, 32)
	for _, arg := range e.Args {
		ids = binary.AppendUvarint(ids, arg.id)
		e.canFault = e.canFault || arg.canFault
	}
	key.args = string(ids)

	shared.Lock()
	defer shared.Unlock()
	if known := shared.exprs[key].Value(); known != nil {
		return known
	}
	shared.lastID++
	e.id = shared.lastID
	made := new(e)
	shared.exprs[key] = weak.Make(made)
	runtime.AddCleanup(made, forget, key)
	return made
}

func forget(key exprKey) {
	shared.Lock()
	defer shared.Unlock()
	if shared.exprs[key].Value() == nil {
		delete(shared.exprs, key)
	}
}
