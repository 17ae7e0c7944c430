package fortran

import (
	"maps"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// open runs the body of a construct.
func (l *lowering) open(c construct, body func()) {
	f := l.frame
	f.constructs = append(f.constructs, c)
	defer func() { f.constructs = f.constructs[:len(f.constructs)-1] }()
	body()
}

func (l *lowering) leave(s *parse.Stmt) {
	for k := len(l.frame.constructs) - 1; k >= 0; k-- {
		switch c := l.frame.constructs[k]; {
		case s.Target == "" && !c.isLoop, s.Target != "" && s.Target != c.name:
			continue
		case !c.isLoop:
			l.Jump(c.label)
		case s.Kind == parse.Exit:
			l.Emit(&loops.Break{Pos: s.Pos, Label: c.label})
		default:
			l.Emit(&loops.Continue{Pos: s.Pos, Label: c.label})
		}
		return
	}
	if !l.IsPart || l.frame != l.root {
		panic(l.Refusal(s.Pos, build.Goto, "this is in no such construct"))
	}
	l.Emit(&loops.Return{Pos: s.Pos})
}

func (l *lowering) loopBody(s *parse.Stmt, loop *loops.Loop) {
	l.open(construct{s.Name, loop.Label, true}, func() { l.block(s.Body) })
}

func (l *lowering) do(s *parse.Stmt) {
	name, loop := s.Args[0], &loops.Loop{Pos: s.Pos, Label: l.Fresh()}
	limits := []*ir.Expr{l.integer(s.Args[1]), l.integer(s.Args[2]), build.Int(1)}
	if len(s.Args) > 3 {
		limits[2] = l.integer(s.Args[3])
	}
	counter := l.entity(name.Text, name.Pos, 0)
	if counter.constant != nil || len(counter.axes) > 0 || !counter.kind().part.IsInteger() {
		panic(l.Refusal(name.Pos, build.Type, "the counter "+name.Text+" is not an integer variable"))
	}
	if f := l.frame; s.Concurrent {
		defer func(before map[string]*entity) { f.private = before }(maps.Clone(f.private))
		counter = l.newEntity(loops.Variable{Name: name.Text, Pos: name.Pos}, counter.kind())
		f.private[name.Text] = counter
	}
	t, now := counter.kind().part, counter.read(nil).Re
	first := build.Convert(t, limits[0])
	last, step := l.Hold(build.Convert(t, limits[1])), l.Hold(build.Convert(t, limits[2]))
	l.write(counter, nil, number{Re: first}, "")
	loop.Condition = ir.Binary(ir.OpLe, now, last)
	var trips *loops.Variable
	switch size, constant := step.Constant(); {
	case !constant || size == 0:
		l.Require(build.Against(ir.OpNe, step, 0), "has a DO with no step")
		trips = l.Local("k", ir.Int)
		l.Set(trips, build.Int(0))
		loop.Condition = ir.Binary(ir.OpLt, trips.Read(), l.Hold(tripCount(now, last, step)))
	case size.Int() < 0:
		loop.Condition = ir.Binary(ir.OpGe, now, last)
	}
	loop.Post = l.Nested(func() {
		if l.write(counter, nil, number{Re: ir.Binary(ir.OpAdd, now, step)}, ""); trips != nil {
			l.Set(trips, build.Add(trips.Read(), build.Int(1)))
		}
	})
	loop.Body = l.Nested(func() { l.loopBody(s, loop) })
	l.Emit(loop)
}

// tripCount is negative or zero for a range that is empty.
func tripCount(first, last, step *ir.Expr) *ir.Expr {
	return build.Div(build.Add(build.Sub(last, first), step), step)
}

func (l *lowering) while(s *parse.Stmt) {
	loop := &loops.Loop{Pos: s.Pos, Label: l.Fresh()}
	loop.Body = l.Nested(func() {
		if len(s.Args) > 0 {
			l.Test(loop, func() *ir.Expr { return l.logical(s.Args[0]) })
		}
		l.loopBody(s, loop)
	})
	l.Emit(loop)
}
