// Package golang is the front end for loops written in Go. It lowers type-checked functions to [loops.Function].
//
// Everything but numbers is resolved while lowering: a slice is a window on a known array, a pointer or a function
// value is known exactly, a struct is its fields, and a call is its callee's body. Code for which that cannot be done
// is refused. The models take int and uint to have 64 bits.
package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/origin/stamp"
	"github.com/scandetect/scandetect/lang/ir"
)

// Package is a type-checked package. Its Info needs Types, Defs, Uses, Selections and Instances. It is not safe for
// concurrent use.
type Package struct {
	Fset  *token.FileSet
	Files []*ast.File
	Types *types.Package
	Info  *types.Info

	IsStandard bool // it is part of Go's library

	faults       []types.Error // of syntax, and then of types
	imported     *reader       // nil if the source of its imports is not at hand
	declarations map[*types.Func]*ast.FuncDecl
}

// Function is a function or method, at one choice of its type arguments, or one loop of it.
type Function struct {
	Name      string // Ema, Filter.Run, Sum[float64]
	Decl      *ast.FuncDecl
	TypeArgs  []types.Type     // for the type parameters of the function or of its receiver
	Signature *types.Signature // with TypeArgs in place
	Loop      ast.Stmt         // nil for the whole function

	pkg         *Package
	translation *Translation
	refusal     *loops.Refusal
}

// Translation is the model of a Function, and the Go behind its arguments and results. Beside what the Model assumes,
// it needs each NotNil to hold and the rows of each [][]T to have one length. It does not tell nil from empty results.
type Translation struct {
	Model   *loops.Model
	Places  []Place
	Results []Result
	NotNil  []string // pointers, as Go expressions; each comes after those that it goes through

	// These come only from TranslateExactly.
	Fusion  Fusion
	Rejects *ir.Pos // a place where it returns an error on a condition on data, if there is one

	entered []*ast.FuncDecl // the function, and all that was inlined in it
}

// Place is storage that exists before the call: a parameter, a field of one, or a variable of the package.
type Place struct {
	Variables []*loops.Variable // one, or the two parts of a complex number
	Expr      string            // in Go, at the start of the function: x, f.state, (*p)
	Type      types.Type
	Shared    bool // Expr itself is no copy made for the call, so even a scalar can overlap another place
}

// Result is one of the function's results.
type Result struct {
	Type      types.Type
	Variables []*loops.Variable // a number, or the elements of a new slice, string or array

	Expr string // without Variables: nil, or a place that is handed back

	// The rest are int results of the model, or nil. With Low and High the result is that part of the above.
	Low, High *loops.Variable
	Capacity  *loops.Variable // that a new slice was made with, before any append; only from TranslateExactly
	Growth    Growth
}

// Read models each function of a file that holds loops.
func Read(path string, text []byte) ([]loops.Outcome, error) {
	pkg, file, err := Load(path, text)
	if err != nil {
		return nil, err
	}
	var outcomes []loops.Outcome
	for _, f := range pkg.Functions(file) {
		outcomes = append(outcomes, f.Outcome())
	}
	return outcomes, nil
}

// Functions lists the functions of a file that hold loops, a generic one once for each numeric type that it allows.
func (p *Package) Functions(file *ast.File) []*Function {
	return p.functions(file, func(decl *ast.FuncDecl) bool { return len(outermostLoops(decl.Body)) > 0 })
}

// Named returns the instances of a function or method, such as Ema or Filter.Run, even if all its loops are in what
// it calls.
func (p *Package) Named(file *ast.File, name string) []*Function {
	return p.functions(file, func(decl *ast.FuncDecl) bool { return stamp.FuncName(decl) == name })
}

func (p *Package) functions(file *ast.File, wanted func(*ast.FuncDecl) bool) []*Function {
	var list []*Function
	for _, d := range file.Decls {
		decl, ok := d.(*ast.FuncDecl)
		if !ok || decl.Body == nil || !wanted(decl) {
			continue
		}
		if object, ok := p.Info.Defs[decl.Name].(*types.Func); ok {
			for _, instance := range instances(object) {
				name := stamp.FuncName(decl) + p.spellTypeArgs(instance.args)
				list = append(list, &Function{Name: name, Decl: decl, TypeArgs: instance.args,
					Signature: instance.signature, pkg: p})
			}
		}
	}
	return list
}

func (p *Package) spellTypeArgs(args []types.Type) string {
	if len(args) == 0 {
		return ""
	}
	names := make([]string, len(args))
	for k, t := range args {
		names[k] = p.spell(t)
	}
	return "[" + strings.Join(names, ",") + "]"
}

// spell returns a type as the package's own code would write it.
func (p *Package) spell(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == p.Types {
			return ""
		}
		return other.Name()
	})
}

// Translate models f, or says why it cannot. It remembers the answer.
func (f *Function) Translate() (*Translation, *loops.Refusal) {
	if f.translation == nil && f.refusal == nil {
		f.translation, f.refusal = f.translate(mode{})
	}
	return f.translation, f.refusal
}

// TranslateExactly is Translate for code that takes the function's place. Its model has further results, for the
// capacity of each new slice and for the part of it that is returned, and it faults where Go's result would depend on
// the platform. It has the operations that [ir.Op.MayFuse] where Go fuses.
func (f *Function) TranslateExactly() (*Translation, *loops.Refusal) {
	return f.translate(mode{exactly: true})
}

// translate first lowers each check as an assumption. Only the dataflow knows which of them depend on data, so where
// it refuses one, that becomes a run-time error.
func (f *Function) translate(how mode) (*Translation, *loops.Refusal) {
	const maxFaulting = 6
	function, translation, refusal := lower(f, how)
	if refusal != nil {
		return nil, refusal
	}
	if translation.Model, refusal = loops.Translate(function); refusal == nil {
		return translation, nil
	}
	if refusal.Code != "fails-on-data" || !mentionsFailure(refusal.Message) || len(how.faulting) == maxFaulting {
		return nil, refusal
	}
	how.faulting = append(how.faulting, refusal.Pos)
	return f.translate(how)
}

// Outcome returns the result of Translate in the form that all front ends share.
func (f *Function) Outcome() loops.Outcome {
	translation, refusal := f.Translate()
	outcome := loops.Outcome{Name: f.Name, Pos: f.pkg.position(f.start()), Refusal: refusal}
	if refusal == nil {
		outcome.Model = translation.Model
	}
	return outcome
}

// Parts returns the outermost loops inside f that can be modelled alone, with each variable from outside the loop as
// an argument. They are for reports, where the whole is refused.
func (f *Function) Parts() []*Function {
	var within ast.Node = f.Decl.Body
	if f.Loop != nil {
		within = f.Loop
	}
	var parts []*Function
	for _, loop := range outermostLoops(within) {
		part := new(*f)
		part.Loop, part.translation, part.refusal = loop, nil, nil
		if _, refusal := part.Translate(); refusal == nil {
			parts = append(parts, part)
		} else {
			parts = append(parts, part.Parts()...)
		}
	}
	return parts
}

func (f *Function) start() token.Pos {
	if f.Loop != nil {
		return f.Loop.Pos()
	}
	return f.Decl.Name.Pos()
}

// outermostLoops returns the loops below a node that no other loop below it holds.
func outermostLoops(within ast.Node) []ast.Stmt {
	var found []ast.Stmt
	ast.Inspect(within, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if n != within {
				found = append(found, n.(ast.Stmt))
				return false
			}
		}
		return true
	})
	return found
}

// position ignores //line comments, since messages quote the file that was read.
func (p *Package) position(pos token.Pos) ir.Pos {
	at := p.Fset.PositionFor(pos, false)
	return ir.Pos{Line: at.Line, Column: at.Column}
}

// declaration returns the syntax of one of the package's functions, or nil. For a drop-in it is that of the original.
func (p *Package) declaration(object *types.Func) *ast.FuncDecl {
	if p.declarations == nil {
		p.declarations = map[*types.Func]*ast.FuncDecl{}
		for _, file := range p.Files {
			for _, d := range file.Decls {
				if decl, ok := d.(*ast.FuncDecl); ok && decl.Body != nil {
					if declared, ok := p.Info.Defs[decl.Name].(*types.Func); ok {
						p.declarations[declared] = decl
					}
				}
			}
		}
		p.seeThroughDropIns()
	}
	return p.declarations[object.Origin()]
}
