package fortran

import (
	"slices"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/fortran/internal/parse"
	"github.com/scandetect/scandetect/internal/loops/internal/build"
	"github.com/scandetect/scandetect/lang/ir"
)

// lowering turns one unit, or one loop, into the shared form.
type lowering struct {
	*build.Builder
	file        *file
	root, frame *frame
	shared      map[*parse.Symbol]*entity // the root's variables, and those that outlive a call
	undeclared  map[impliedName]*parse.Symbol
	commons     *parse.Unit     // the one unit whose COMMON blocks are used
	counters    map[string]bool // of a fragment or a part; their last values are not among its results

	isMasked bool // within WHERE
}

// frame is one call of a procedure.
type frame struct {
	unit       *parse.Unit
	caller     *frame
	isScope    bool // it is no call: it only reads the declarations of a module or a host
	entities   map[*parse.Symbol]*entity
	private    map[string]*entity // the counters of DO CONCURRENT, and the arguments of a statement function
	labels     string             // starts each of its labels
	constructs []construct
}

// construct is an open construct that EXIT or CYCLE can name.
type construct struct {
	name, label string
	isLoop      bool
}

func (l *lowering) newFrame(u *parse.Unit, caller *frame) *frame {
	return &frame{unit: u, caller: caller, labels: l.Fresh(),
		entities: map[*parse.Symbol]*entity{}, private: map[string]*entity{}}
}

// of returns the open call of a unit, or nil.
func (f *frame) of(u *parse.Unit) *frame {
	for f != nil && (f.unit != u || f.isScope) {
		f = f.caller
	}
	return f
}

// inside runs work with the names that the declarations of a unit see.
func (l *lowering) inside(u *parse.Unit, work func()) {
	before := l.frame
	defer func() { l.frame = before }()
	l.frame = &frame{unit: u, caller: before, isScope: true}
	work()
}

func (l *lowering) whole(u *parse.Unit) {
	if u.Fault != nil {
		panic(l.Refusal(u.Fault.Pos, build.Syntax, u.Fault.Message))
	}
	if u.Kind < parse.Module {
		l.findCounters(u.Body...)
	}
	for _, name := range u.Dummies { // one that cannot be modelled matters only if it is used
		l.Try(func() { l.entity(name, u.Pos, 0) })
	}
	if u.Result != "" {
		l.entity(u.Result, u.Pos, 0)
	}
	l.block(u.Body)
}

func (l *lowering) findCounters(list ...*parse.Stmt) {
	for _, s := range list {
		if s.Kind == parse.Do {
			l.counters[s.Args[0].Text] = true
		}
		l.findCounters(s.Body...)
		for _, arm := range s.Arms {
			l.findCounters(arm.Body...)
		}
	}
}

func (l *lowering) block(list []*parse.Stmt) {
	for _, s := range list {
		if s.Label != "" {
			l.Land(l.frame.labels + s.Label)
		}
		l.statement(s)
	}
}

func (l *lowering) statement(s *parse.Stmt) {
	defer l.Descend()()
	switch l.Pos = s.Pos; s.Kind {
	case parse.Continue:
	case parse.Assign:
		if !l.isStatementFunction(s) {
			l.assignment(s, nil)
		}
	case parse.Do:
		l.do(s)
	case parse.While:
		l.while(s)
	case parse.If:
		l.choice(s, func(when []*parse.Expr) *ir.Expr { return l.logical(when[0]) })
	case parse.Select:
		subject := number{Re: l.Hold(l.scalar(s.Args[0]).Re)}
		l.choice(s, func(when []*parse.Expr) *ir.Expr { return l.matches(subject, when) })
	case parse.Where:
		l.where(s, nil)
	case parse.Call:
		l.callSubroutine(s.Args[0])
	case parse.Allocate:
		for _, item := range s.Args {
			l.allocate(item)
		}
	case parse.Goto:
		l.Jump(l.frame.labels + s.Target)
	case parse.Exit, parse.Cycle:
		l.leave(s)
	case parse.Return:
		if l.frame == l.root {
			l.Emit(&loops.Return{Pos: s.Pos})
		} else {
			l.Jump(l.frame.labels)
		}
	case parse.Stop:
		if l.frame == l.root && l.frame.unit.Kind < parse.Module {
			l.Emit(&loops.Return{Pos: s.Pos})
			return
		}
		l.Require(ir.Truth(false), "stops the program")
	default:
		panic(l.Refusal(s.Pos, build.Statement, s.Target))
	}
}

// choice runs the first arm whose test holds, or else the one that has none, wherever it stands.
func (l *lowering) choice(s *parse.Stmt, test func(when []*parse.Expr) *ir.Expr) {
	var otherwise []*parse.Stmt
	var chain func(arms []parse.Arm)
	chain = func(arms []parse.Arm) {
		defer l.Descend()()
		switch {
		case len(arms) == 0:
			l.branch(otherwise)
		case arms[0].When == nil:
			otherwise = arms[0].Body
			chain(arms[1:])
		default:
			l.Pos = s.Pos
			l.If(test(arms[0].When), func() { l.branch(arms[0].Body) }, func() { chain(arms[1:]) })
		}
	}
	end := l.Fresh()
	l.open(construct{name: s.Name, label: end}, func() { chain(s.Arms) })
	l.Land(end)
}

// branch takes calls and output that end in RETURN or STOP for a way to fail.
func (l *lowering) branch(list []*parse.Stmt) {
	works := slices.IndexFunc(list, func(s *parse.Stmt) bool {
		return s.Kind != parse.Call && s.Kind != parse.Unmodelled
	})
	if works > 0 && works == len(list)-1 && (list[works].Kind == parse.Return || list[works].Kind == parse.Stop) {
		l.ErrorPath(func() { l.block(list) })
	} else {
		l.block(list)
	}
}

// matches returns whether a subject is among the values and ranges of a CASE.
func (l *lowering) matches(subject number, when []*parse.Expr) (matched *ir.Expr) {
	for _, item := range when {
		var test *ir.Expr
		if item.Kind != parse.Range {
			test = l.operate("==", subject, l.scalar(item), item.Pos).Re
		}
		for k, op := range []string{">=", "<="} {
			if item.Kind == parse.Range && item.Args[k] != nil {
				test = join(ir.OpAnd, test, l.operate(op, subject, l.scalar(item.Args[k]), item.Pos).Re)
			}
		}
		if test == nil {
			panic(l.Refusal(item.Pos, build.Syntax, "this range has no ends"))
		}
		matched = join(ir.OpOr, matched, test)
	}
	return matched
}

// join applies op, unless there is no first operand yet.
func join(op ir.Op, first, second *ir.Expr) *ir.Expr {
	if first == nil {
		return second
	}
	return ir.Binary(op, first, second)
}
