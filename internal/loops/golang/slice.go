package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// slice is a variable that holds a view. Which array that is must be known at each point of the code, so the variable
// takes a new view freely only in its own region. In one that is nested there it can only move along its array.
type slice struct {
	view
	name     string
	frame    *frame // nil if the caller would see an assignment
	region   *region
	inStruct bool

	// The variables that hold the ends of the view, once nested code moves them.
	movingOffset, movingLength *loops.Variable
}

func (l *lowering) newSlice(name string, v view) *slice {
	s := &slice{name: name, frame: l.frame, region: l.region}
	s.bind(v)
	l.holders = append(l.holders, s)
	return s
}

// bind gives a variable a kept view. An array is named after the first variable that holds it.
func (s *slice) bind(v view) {
	s.view, s.movingOffset, s.movingLength = v, nil, nil
	if s.inStruct {
		v.pin()
	}
	if v.array != nil && v.array.parts[0].Name == "" {
		for k, part := range v.array.parts {
			part.Name = partName(s.name, k, len(v.array.parts))
		}
	}
}

// owns reports whether nothing but the given variable, which may be nil, can see the array of a view. The array can
// then grow or change its contents unnoticed.
func (l *lowering) owns(owner *slice, v view) bool {
	if !v.isMade() || len(v.array.extents) > 1 || v.array.extents[0] != anyLength || v.array.pinned {
		return false
	}
	return !slices.ContainsFunc(l.holders, func(s *slice) bool { return s != owner && s.array == v.array })
}

func (l *lowering) checkAssignable(s *slice) {
	if s.frame != l.frame {
		l.refuse(nil, codeSlice, "this assigns a slice that lives outside the function; only its elements may change")
	}
}

func (l *lowering) storeSlice(s *slice, v view) {
	l.checkAssignable(s)
	switch {
	case s.region == l.region:
		s.bind(l.keepView(v))
	case s.isWhole() && v.isWhole() && s.array == v.array:
	case s.movingLength != nil && s.array == v.array && slices.Equal(s.row, v.row):
		length := l.keep(v.len())
		l.assign(s.movingOffset, v.start())
		l.assign(s.movingLength, length)
	case l.owns(s, s.view) && l.canMove(v):
		l.require(sameSize(s.view, v), "replaces a slice by one of another size")
		l.move(s.view, v)
	case s.array != nil && s.array.place != "" && v.isMade() && len(l.nest) == 0:
		l.abandon("replaces " + s.array.place + " by a new slice")
	default:
		l.refuse(nil, codeSlice, "which array this slice refers to would depend on the path taken")
	}
}

// sameSize returns whether two made slices have one length and, where that matters, one capacity. It notes if
// they have come by those in different ways.
func sameSize(a, b view) *ir.Expr {
	same := binary(ir.OpEq, a.len(), b.len())
	if a.array.growth != b.array.growth {
		a.array.growth.unknown, b.array.growth.unknown = true, true
	}
	if a.array.capacity != nil && b.array.capacity != nil {
		return allOf(same, binary(ir.OpEq, a.array.capacity.Read(), b.array.capacity.Read()))
	}
	return same
}

// canMove reports whether v was made in this region, so that any later use of it is yet to be lowered.
func (l *lowering) canMove(v view) bool {
	return v.isMade() && v.array.region == l.region && !v.array.pinned && len(v.array.extents) == 1
}

// move stands for sharing an array with a view of the same length, by copying it and forbidding its further use.
func (l *lowering) move(to, from view) {
	l.use(from)
	l.copyElements(to, from, from.len())
	from.array.moved = true
}

// swap lowers `a, b = b, a` on two buffers, in a loop, by exchanging their contents. It reports whether it could.
func (l *lowering) swap(targets, values []operand) bool {
	if len(targets) != 2 {
		return false
	}
	a, isSlice := targets[0].(*slice)
	b, alsoSlice := targets[1].(*slice)
	if !isSlice || !alsoSlice || a.region == l.region && b.region == l.region {
		return false
	}
	toA, toB := l.asView(values[0]), l.asView(values[1])
	exchanged := toA.isWhole() && toB.isWhole() && toA.array == b.array && toB.array == a.array
	if !exchanged || !l.owns(a, a.view) || !l.owns(b, b.view) {
		return false
	}
	l.use(toA)
	l.use(toB)
	l.require(sameSize(toA, toB), "swaps slices of different sizes")
	l.count(a.len(), func(k *ir.Expr) {
		first := l.hold(load(a.at(k)))
		l.store(a.at(k), load(b.at(k)))
		l.store(b.at(k), first)
	})
	return true
}

// prepareSlices readies the slice variables that a compound statement assigns, before any of it is lowered.
func (l *lowering) prepareSlices(compound ast.Stmt) {
	for n := range ast.Preorder(compound) {
		assignment, ok := n.(*ast.AssignStmt)
		if !ok || assignment.Tok != token.ASSIGN || len(assignment.Lhs) != len(assignment.Rhs) {
			continue
		}
		for k, target := range assignment.Lhs {
			s := l.sliceFromOutside(target, compound)
			if s == nil {
				continue
			}
			switch value := ast.Unparen(assignment.Rhs[k]).(type) {
			case *ast.SliceExpr:
				l.letMove(s)
			case *ast.CallExpr:
				if l.builtinName(value) == "append" {
					l.letGrow(s, target)
				}
			}
		}
	}
}

// sliceFromOutside returns the slice variable that e names, if it belongs to this region and lies outside a statement.
func (l *lowering) sliceFromOutside(e ast.Expr, s ast.Stmt) *slice {
	name, ok := ast.Unparen(e).(*ast.Ident)
	if !ok {
		return nil
	}
	object, ok := l.pkg.Info.Uses[name].(*types.Var)
	if !ok || contains(s, object.Pos()) && l.frame.variables[object] == nil {
		return nil
	}
	if found, ok := l.variable(name, object).(*slice); ok && found.region == l.region {
		return found
	}
	return nil
}

func (l *lowering) letMove(s *slice) {
	if s.array == nil || s.movingLength != nil {
		return
	}
	s.movingOffset, s.movingLength = l.temporary(ir.Int), l.temporary(ir.Int)
	l.assign(s.movingOffset, s.start())
	l.assign(s.movingLength, s.len())
	s.offset, s.length, s.open = s.movingOffset.Read(), s.movingLength.Read(), false
}

// letGrow gives a nil slice an array to append to. A lone loop takes a slice from around it to be its own.
func (l *lowering) letGrow(s *slice, name ast.Expr) {
	switch {
	case s.array == nil:
		s.bind(l.newArray(s.name, l.layoutFor(name), integer(0)))
	case l.source.Loop != nil && s.array.place != "" && s.frame == l.frame.outermost():
		s.bind(l.clone("", s.view))
		l.publish(s.array.parts, l.publicName(excerpt(name), excerpt(name)+".grown"))
	}
}
