// Package syntax reads and prints the text of a .sys file. It knows nothing of names, types or domains.
package syntax

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/scandetect/scandetect/lang/ir"
)

// File is the syntax tree of one file.
type File struct {
	System     *Name // nil in a bare listing
	Statements []Statement
}

// Node is anything that has a place in the source: that of its operator if it has one, or else of its start.
type Node interface{ Pos() ir.Pos }

// Place is embedded in every node.
type Place ir.Pos

// Pos returns the place.
func (p Place) Pos() ir.Pos { return ir.Pos(p) }

// Name is one occurrence of a name, or of the symbol of a Scan's operator.
type Name struct {
	Place
	Text string
}

// Texts returns the text of each name.
func Texts(names []*Name) []string { return each(names, func(n *Name) string { return n.Text }) }

// Statement is a *Params, *Variables, *Op or *Equation.
type Statement interface{ statement() }

// Params declares parameters.
type Params struct {
	Names       []*Name
	Constraints []Expr
}

// Variables declares variables of one domain and type.
type Variables struct {
	Role   ir.Role
	Names  []*Name
	Domain *Domain // nil for scalars
	Type   []*Name // one for each part
}

// Op declares an operator. A side with one name stands for a whole value, and one with several for its parts.
type Op struct {
	Name           *Name
	Earlier, Later []*Name
	Body           Expr
}

// Equation defines a variable.
type Equation struct {
	Name     *Name
	Indices  []*Name
	Branches []*Branch
}

func (*Params) statement()    {}
func (*Variables) statement() {}
func (*Op) statement()        {}
func (*Equation) statement()  {}

// Branch is one line of a case, or the whole right side of an equation that has none.
type Branch struct {
	Place
	Domain *Domain // nil without a case
	Value  Expr
}

// Domain is `{ Indices | Constraints }`.
type Domain struct {
	Place
	Indices     []*Name
	Constraints []Expr
}

// Expr is an expression.
type Expr interface {
	Node
	// Operands returns the expressions directly within this one, in source order, apart from those of a Domain.
	Operands() []Expr
}

type (
	// Number is a numeric literal or inf, with its leading minus.
	Number struct {
		Place
		Text string
	}
	// Truth is true or false.
	Truth struct {
		Place
		Value bool
	}
	// Ref is a name with the subscripts that follow it, if any.
	Ref struct {
		*Name
		Subscripts []Expr
	}
	// Call is a builtin function or a conversion.
	Call struct {
		*Name
		Args []Expr
	}
	// Unary is `-X` or `not X`.
	Unary struct {
		Place
		Op ir.Op
		X  Expr
	}
	// Binary is any infix operation but a comparison.
	Binary struct {
		Place
		Op      ir.Op
		X, Y    Expr
		Grouped bool // by parentheses of its own
	}
	// Comparison is a chain such as `a < b <= c`. Link k compares Terms[k] with Terms[k+1].
	Comparison struct {
		Place
		Links []Link
		Terms []Expr
	}
	// If is `if Test then Yes else No`.
	If struct {
		Place
		Test, Yes, No Expr
	}
	// Tuple is `a x b` or `(a, b)`.
	Tuple struct {
		Place
		Parts []Expr
	}
	// Proj is `proj(Tuple, Part)`.
	Proj struct {
		Place
		Tuple Expr
		Part  *Number
	}
	// Scan is `Scan(Domain, (Directions), Operator, Data, Init)`.
	Scan struct {
		Place
		Domain     *Domain
		Directions []*Vector
		Operator   *Name
		Data, Init Expr
		tokens     []lexer.Token
	}
	// Reduce is `reduce(Operator, Range, Data)`.
	Reduce struct {
		Place
		Operator *Name
		Range    *Domain
		Data     Expr
	}
)

// Link is one operator of a Comparison.
type Link struct {
	Place
	Op ir.Op
}

// Vector is one direction of a Scan.
type Vector struct {
	Place
	Steps []Expr
}

// Operands implements Expr.
func (*Number) Operands() []Expr { return nil }

// Operands implements Expr.
func (*Truth) Operands() []Expr { return nil }

// Operands implements Expr.
func (e *Ref) Operands() []Expr { return e.Subscripts }

// Operands implements Expr.
func (e *Call) Operands() []Expr { return e.Args }

// Operands implements Expr.
func (e *Unary) Operands() []Expr { return []Expr{e.X} }

// Operands implements Expr.
func (e *Binary) Operands() []Expr { return []Expr{e.X, e.Y} }

// Operands implements Expr.
func (e *Comparison) Operands() []Expr { return e.Terms }

// Operands implements Expr.
func (e *If) Operands() []Expr { return []Expr{e.Test, e.Yes, e.No} }

// Operands implements Expr.
func (e *Tuple) Operands() []Expr { return e.Parts }

// Operands implements Expr.
func (e *Proj) Operands() []Expr { return []Expr{e.Tuple} }

// Operands implements Expr.
func (e *Scan) Operands() []Expr { return []Expr{e.Data, e.Init} }

// Operands implements Expr.
func (e *Reduce) Operands() []Expr { return []Expr{e.Data} }

// Text returns the Scan as written, apart from layout and comments.
func (e *Scan) Text() string {
	return strings.Join(each(e.tokens, func(t lexer.Token) string { return t.Value }), " ")
}

// IsHex reports whether the literal is hexadecimal.
func (e *Number) IsHex() bool { return strings.ContainsAny(e.Text, "xX") }

// IsWhole reports whether the literal is written as an integer.
func (e *Number) IsWhole() bool { return e.IsHex() || !strings.ContainsAny(e.Text, ".eEi") }

func each[From, To any](items []From, f func(From) To) []To {
	results := make([]To, len(items))
	for k, item := range items {
		results[k] = f(item)
	}
	return results
}
