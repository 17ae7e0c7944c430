package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/lang/ir"
)

// The codes of this front end's refusals, which docs/loops.md lists.
const (
	codeSyntax    = "go-syntax"
	codeType      = "go-type"
	codeCall      = "go-call"
	codeStatement = "go-statement"
	codeSlice     = "go-slice"
	codeOrder     = "go-order"
	codeSize      = "go-size"
)

// maxStatements bounds what inlining may make of one function.
const maxStatements = 4000

// mode says how a function is to be lowered.
type mode struct {
	exactly  bool     // as TranslateExactly describes
	faulting []ir.Pos // the statements whose failure is a run-time error
}

// lowering is the state of the walk over one function and all that it calls.
type lowering struct {
	pkg         *Package
	source      *Function
	function    *loops.Function
	translation *Translation
	mode
	fusing fusing

	typeArgs map[*types.TypeParam]types.Type
	outside  map[types.Object]operand // the package's variables, and those around a lone loop
	modified map[types.Object]bool    // the variables that may change after their declaration
	frame    *frame

	code    []loops.Statement // the list being built
	ended   bool              // no path reaches the end of code
	at      token.Pos
	region  *region
	nest    []*enclosingLoop
	holders []*slice // the slice variables in scope

	written   []*loops.Variable // the target of each write so far
	disturbed []*loops.Variable // those that calls within the present statement have written

	unnamed map[*ir.Expr][]assigned // by the read of each temporary
	texts   map[string]view         // the constant strings
	opening []loops.Statement       // which make those strings

	statements, labels int
}

// region is a list of statements that may be skipped or repeated as a whole. Within one, what is known of a variable
// that it declares can change from statement to statement.
type region struct{ outer *region }

// lower returns the imperative form of f, and its Translation but for the Model.
func lower(f *Function, how mode) (function *loops.Function, translation *Translation, refusal *loops.Refusal) {
	l := &lowering{
		pkg: f.pkg, source: f, translation: &Translation{}, at: f.start(), region: &region{}, mode: how,
		typeArgs: map[*types.TypeParam]types.Type{},
		outside:  map[types.Object]operand{},
		modified: map[types.Object]bool{},
		unnamed:  map[*ir.Expr][]assigned{},
		texts:    map[string]view{},
		fusing:   newFusing(),
	}
	name, _, _ := strings.Cut(f.Name, "[")
	l.function = &loops.Function{
		Name: strings.ReplaceAll(name, ".", "_"), File: l.pkg.Fset.File(l.at).Name(), Pos: l.pkg.position(l.at),
		StandsIn: how.exactly,
	}
	defer func() {
		if thrown := recover(); thrown != nil {
			var refused bool
			if refusal, refused = thrown.(*loops.Refusal); !refused {
				panic(thrown)
			}
		}
	}()
	declared := l.pkg.Info.Defs[f.Decl.Name].(*types.Func).Signature()
	l.frame = &frame{body: f.Decl.Body, signature: declared, region: l.region, variables: map[types.Object]operand{}}
	l.enter(f.Decl)
	if typeParameters(declared).Len() != len(f.TypeArgs) {
		l.refuse(f.Decl.Name, codeType, "the type parameters of %s allow no numeric type", f.Name)
	}
	l.bindTypes(declared, f.TypeArgs)
	if f.Loop != nil {
		l.statement(f.Loop)
	} else {
		l.wholeFunction()
	}
	l.function.Body = append(l.opening, l.code...)
	if l.exactly {
		l.findFusions()
	}
	return l.function, l.translation, nil
}

// refuse ends the lowering. A fault within a call is laid at the call, where the user's own function makes it.
func (l *lowering) refuse(n ast.Node, code, format string, args ...any) {
	at, message := l.at, fmt.Sprintf(format, args...)
	if n != nil {
		at = n.Pos()
	}
	if call := l.frame.outermostCall(); call != nil && !contains(l.source.Decl, at) {
		at, message = call.Pos(), fmt.Sprintf("in the call of %s: %s", excerpt(call.Fun), message)
	}
	panic(&loops.Refusal{File: l.function.File, Pos: l.pkg.position(at), Code: code, Message: message})
}

// excerpt spells an expression for a message.
func excerpt(e ast.Expr) string {
	const limit = 40
	text := []rune(types.ExprString(e))
	if len(text) > limit {
		return string(text[:limit]) + "…"
	}
	return string(text)
}

// pos returns the position of the present statement or, if that is in another file, of the call that led there.
func (l *lowering) pos() ir.Pos {
	if l.pkg.Fset.File(l.at) != l.pkg.Fset.File(l.source.start()) {
		return l.pkg.position(l.frame.outermostCall().Pos())
	}
	return l.pkg.position(l.at)
}

func (l *lowering) newLabel() string {
	l.labels++
	return strconv.Itoa(l.labels)
}

func (l *lowering) countStatement() {
	if l.statements++; l.statements > maxStatements {
		l.refuse(nil, codeSize, "with its calls inlined, the function has more than %d statements", maxStatements)
	}
}

// emit adds a statement that evaluates some expressions.
func (l *lowering) emit(s loops.Statement, evaluated ...*ir.Expr) {
	l.countStatement()
	if v := firstRead(l.disturbed, evaluated...); v != nil {
		l.refuse(nil, codeOrder, "this statement both reads %s and calls a function that changes it", v.Name)
	}
	if !l.ended {
		l.code = append(l.code, s)
	}
}

// firstRead returns the first of some variables that any of the expressions reads, or nil.
func firstRead(variables []*loops.Variable, exprs ...*ir.Expr) *loops.Variable {
	if len(variables) == 0 {
		return nil
	}
	reads := ir.Reads(exprs...)
	for _, v := range variables {
		key := v.Read().Name
		if slices.ContainsFunc(reads, func(read *ir.Expr) bool { return read.Name == key }) {
			return v
		}
	}
	return nil
}

func (l *lowering) assign(target *loops.Variable, value *ir.Expr, subscripts ...*ir.Expr) {
	l.emit(&loops.Assign{Pos: l.pos(), Target: target, Subscripts: subscripts, Value: value},
		append([]*ir.Expr{value}, subscripts...)...)
	l.written = append(l.written, target)
	if len(subscripts) == 0 && target.Name == "" {
		l.unnamed[target.Read()] = append(l.unnamed[target.Read()], assigned{target, value})
	}
	l.lendName(target.Name, value)
}

// assigned is a value that a temporary takes.
type assigned struct {
	temporary *loops.Variable
	value     *ir.Expr
}

// lendName names the temporaries through which a value comes to a variable, so that reports speak of that variable.
func (l *lowering) lendName(name string, value *ir.Expr) {
	for _, a := range l.unnamed[value] {
		if name != "" && (a.temporary.Name == "" || a.temporary.Name == name) {
			a.temporary.Name = name
			delete(l.unnamed, value)
			l.lendName(name, a.value)
		}
	}
}

func (l *lowering) temporary(t ir.Type) *loops.Variable {
	v := l.function.Declare(loops.Variable{Type: t, Pos: l.pos()})
	l.fusing.inRegister[v.Read().Name] = true
	return v
}

// keep returns the present value of e in a form that later writes cannot change. It keeps nil as nil.
func (l *lowering) keep(e *ir.Expr) *ir.Expr {
	if e == nil || e.Op == ir.OpConst {
		return e
	}
	kept := l.temporary(e.Type)
	l.assign(kept, e)
	return kept.Read()
}

func (l *lowering) keepAll(exprs []*ir.Expr) []*ir.Expr { return ir.Map(exprs, l.keep) }

// apart returns the statements that build emits, as a region of their own, and whether no path leaves their end.
func (l *lowering) apart(build func()) (code []loops.Statement, ended bool) {
	outerCode, outerEnded, holders := l.code, l.ended, len(l.holders)
	l.code, l.ended, l.region = nil, false, &region{l.region}
	build()
	code, ended = l.code, l.ended
	l.code, l.ended, l.region, l.holders = outerCode, outerEnded, l.region.outer, l.holders[:holders]
	return code, ended
}

// enter checks that a function compiles, and notes the variables that it assigns or whose address it may take.
func (l *lowering) enter(decl *ast.FuncDecl) {
	k := slices.IndexFunc(l.pkg.faults, func(fault types.Error) bool { return contains(decl, fault.Pos) })
	if k >= 0 && decl == l.source.Decl {
		l.at = l.pkg.faults[k].Pos
		l.refuse(nil, codeSyntax, "%s", l.pkg.faults[k].Msg)
	} else if k >= 0 {
		l.refuse(nil, codeSyntax, "%s does not compile: %s", decl.Name.Name, l.pkg.faults[k].Msg)
	}
	l.translation.entered = append(l.translation.entered, decl)
	l.noteAddressed(decl.Body)
	eachModified(l.pkg.Info, decl.Body, func(object types.Object) { l.modified[object] = true })
}

func eachModified(info *types.Info, within ast.Node, visit func(types.Object)) {
	for n := range ast.Preorder(within) {
		var targets []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			targets = n.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{n.X}
		case *ast.RangeStmt:
			targets = []ast.Expr{n.Key, n.Value}
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				targets = []ast.Expr{n.X}
			}
		case *ast.SelectorExpr:
			if selection := info.Selections[n]; selection != nil && selection.Kind() == types.MethodVal {
				targets = []ast.Expr{n.X}
			}
		}
		for _, target := range targets {
			if name, ok := ast.Unparen(target).(*ast.Ident); ok && info.Uses[name] != nil {
				visit(info.Uses[name])
			}
		}
	}
}
