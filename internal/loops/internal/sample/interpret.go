package sample

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// Data holds the arguments and results of a function by name. A scalar is an array with no shape.
type Data map[string]eval.Array

// Arguments returns random arguments for p, with the given sizes. The values are small integers and quarters.
func (p *Program) Arguments(n, m int64, seed uint64) Data {
	random := rand.New(rand.NewPCG(seed, 2))
	data, machine := Data{}, machine{}
	for k, v := range p.Variables {
		if !v.IsArgument() {
			continue
		}
		array := machine.allocate(v)
		for cell := range array.Len() {
			if value := random.Int64N(19) - 9; v.Type.IsReal() {
				array.Set(cell, v.Type.Round(float64(value)/4))
			} else if array.Set(cell, v.Type.Wrap(value)); k < 2 {
				array.Set(cell, ir.Value([]int64{n, m}[k]))
			}
		}
		data[v.Name] = *array
	}
	return data
}

// ErrFault is the error of a function that divides by zero or has a subscript out of range.
var ErrFault = errors.New("the function faults")

// Interpret runs p, and returns the final values of its References and Results.
func (p *Program) Interpret(arguments Data) (results Data, err error) {
	defer func() {
		if cause := recover(); cause == ErrFault {
			err = ErrFault
		} else if cause != nil {
			panic(cause)
		}
	}()
	machine, results := machine{}, Data{}
	for _, v := range p.Variables {
		copy(machine.allocate(v).Data, arguments[v.Name].Data)
	}
	machine.run(p.Body)
	for _, v := range p.Variables {
		if v.Kind == loops.Reference || v.Kind == loops.Result {
			results[v.Name] = *machine[v.Read().Name]
		}
	}
	return results, nil
}

// machine is the storage of a run, by the names in reads.
type machine map[string]*eval.Array

func (m machine) allocate(v *loops.Variable) *eval.Array {
	shape := make([]int, len(v.Bounds))
	for k, bound := range v.Bounds {
		if !bound.Sized {
			shape[k] = int(m.value(bound.Upper)) + 1
		}
	}
	m[v.Read().Name] = new(eval.NewArray(v.Type, shape))
	return m[v.Read().Name]
}

// run returns the jump that ended the statements, or nil.
func (m machine) run(statements []loops.Statement) (jump loops.Statement) {
	for _, s := range statements {
		switch s := s.(type) {
		case *loops.Assign:
			target := s.Target.Read(s.Subscripts...)
			m[target.Name].Set(m.cell(target), m.value(s.Value))
		case *loops.Append:
			array := m[s.Target.Read().Name]
			longer := eval.NewArray(array.Type, []int{array.Len() + 1})
			copy(longer.Data, array.Data)
			longer.Set(array.Len(), m.value(s.Value))
			*array = longer
		case *loops.If:
			if m.value(s.Condition).Bool() {
				jump = m.run(s.Then)
			} else {
				jump = m.run(s.Else)
			}
		case *loops.Loop:
			jump = m.loop(s)
		default:
			jump = s
		}
		if jump != nil {
			break
		}
	}
	return jump
}

func (m machine) loop(l *loops.Loop) loops.Statement {
	own := []string{"", l.Label}
	for ; m.value(l.Condition).Bool(); m.run(l.Post) {
		jump := m.run(l.Body)
		if s, ok := jump.(*loops.Break); ok && slices.Contains(own, s.Label) {
			break
		}
		if s, ok := jump.(*loops.Continue); jump != nil && !(ok && slices.Contains(own, s.Label)) {
			return jump
		}
	}
	return nil
}

func (m machine) cell(read *ir.Expr) int {
	cell := 0
	for k, extent := range m[read.Name].Shape {
		subscript := int(m.value(read.Args[k]))
		if subscript < 0 || subscript >= extent {
			panic(ErrFault)
		}
		cell = cell*extent + subscript
	}
	return cell
}

func (m machine) value(e *ir.Expr) ir.Value {
	if e.Op == ir.OpRead {
		return m[e.Name].At(m.cell(e))
	}
	value, err := compute(e, m.value)
	if err != nil {
		panic(ErrFault)
	}
	return value
}

// compute applies the operation of e, and evaluates only the operands that it needs.
func compute(e *ir.Expr, value func(*ir.Expr) ir.Value) (ir.Value, error) {
	var args []ir.Value
	for _, arg := range e.Args {
		switch args = append(args, value(arg)); {
		case e.Op == ir.OpSelect:
			return value(e.Args[2-args[0]]), nil
		case e.Op == ir.OpAnd && !args[0].Bool(), e.Op == ir.OpOr && args[0].Bool():
			return args[0], nil
		}
	}
	return ir.Compute(e, args...)
}
