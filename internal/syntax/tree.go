package syntax

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/scandetect/scandetect/internal/precedence"
	"github.com/scandetect/scandetect/lang/ir"
)

// infixes gives the operation of each infix symbol or word, apart from the x of a tuple.
var infixes = func() map[string]ir.Op {
	ops := map[string]ir.Op{}
	for op := ir.OpAdd; op <= ir.OpGe; op++ {
		if precedence.Of(op.String()) < precedence.Atom {
			ops[op.String()] = op
		}
	}
	return ops
}()

// builder turns what the parser matched into the syntax tree.
type builder struct {
	source *Source
	file   *File
}

func (b builder) statement(r *statementRule) {
	var s Statement
	switch {
	case r.System != nil:
		if b.file.System != nil || len(b.file.Statements) > 0 {
			b.source.Report(place(r.System.Token), "a file has one system line, and it comes first")
		}
		b.file.System = name(r.System.Token)
		return
	case r.Params != nil:
		s = &Params{names(r.Params.Names), b.exprs(r.Params.Constraints)}
	case r.Op != nil:
		s = &Op{name(r.Op.Name.Token), names(r.Op.Earlier.Names), names(r.Op.Later.Names), b.expr(r.Op.Body)}
	case r.Marked != nil && r.Marked.Role == "input":
		s = b.variables(ir.Input, r.Marked.Names, r.Marked.Shape)
	case r.Marked != nil:
		s = b.variables(ir.Output, r.Marked.Names, r.Marked.Shape)
	default:
		s = b.plain(r.Plain.Name, r.Plain.Rest)
	}
	b.file.Statements = append(b.file.Statements, s)
}

func (b builder) plain(first *nameRule, r *restRule) Statement {
	switch {
	case r.Shape != nil:
		return b.variables(ir.Local, []*nameRule{first}, r.Shape)
	case r.Shared != nil:
		return b.variables(ir.Local, append([]*nameRule{first}, r.Names...), r.Shared)
	case r.Scalar != nil:
		return b.equation(name(first.Token), nil, r.Scalar)
	}
	return b.equation(name(first.Token), names(r.Indices), r.Array)
}

func (b builder) variables(role ir.Role, declared []*nameRule, r *shapeRule) *Variables {
	parts := each(r.Parts, func(t *typeRule) *Name { return name(t.Token) })
	return &Variables{role, names(declared), b.domain(r.Domain), parts}
}

func (b builder) equation(variable *Name, indices []*Name, r *bodyRule) *Equation {
	if r.Value != nil {
		return &Equation{variable, indices, []*Branch{{variable.Place, nil, b.expr(r.Value)}}}
	}
	return &Equation{variable, indices, each(r.Branches, func(r *branchRule) *Branch {
		return &Branch{place(r.Domain.Open), b.domain(r.Domain), b.expr(r.Value)}
	})}
}

func (b builder) domain(r *domainRule) *Domain {
	if r == nil {
		return nil
	}
	return &Domain{place(r.Open), names(r.Indices), b.exprs(r.Constraints)}
}

func (b builder) exprs(rules []*exprRule) []Expr { return each(rules, b.expr) }

func (b builder) expr(r *exprRule) Expr {
	if r.If != nil {
		return &If{place(r.If.If), b.expr(r.If.Test), b.expr(r.If.Yes), b.expr(r.If.No)}
	}
	c := chain{b, r.Links}
	return c.from(r.First, precedence.Tuple)
}

// chain groups a flat run of infix operators by precedence.
type chain struct {
	builder
	links []*linkRule // those not yet taken
}

// nextLevel returns the precedence of the next operator, or the loosest of all at the end.
func (c *chain) nextLevel() precedence.Level {
	if len(c.links) == 0 {
		return precedence.If
	}
	if op, ok := infixes[c.links[0].Operator.Value]; ok {
		return precedence.Of(op.String())
	}
	return precedence.Tuple
}

// take returns the next operator and its right operand.
func (c *chain) take() (Link, Expr) {
	link, level := c.links[0], c.nextLevel()
	c.links = c.links[1:]
	return Link{place(link.Operator), infixes[link.Operator.Value]}, c.from(link.Operand, level+1)
}

// from returns the expression that starts with an operand and holds no operator looser than loosest.
func (c *chain) from(first *operandRule, loosest precedence.Level) Expr {
	left := c.prefixed(first, loosest)
	for level := c.nextLevel(); level >= loosest; level = c.nextLevel() {
		link, right := c.take()
		if level != precedence.Tuple && level != precedence.Comparison {
			left = &Binary{Place: link.Place, Op: link.Op, X: left, Y: right}
			continue
		}
		links, terms := []Link{link}, []Expr{left, right}
		for c.nextLevel() == level {
			link, term := c.take()
			links, terms = append(links, link), append(terms, term)
		}
		if left = (&Comparison{link.Place, links, terms}); level == precedence.Tuple {
			left = &Tuple{link.Place, terms}
		}
	}
	return left
}

func (c *chain) prefixed(r *operandRule, loosest precedence.Level) Expr {
	switch {
	case r.Prefix == nil:
		return c.atom(r)
	case r.Prefix.Value == "not":
		if loosest > precedence.Not {
			c.source.Report(place(*r.Prefix), "'not' binds more loosely than the operator before it; add parentheses")
		}
		return &Unary{place(*r.Prefix), ir.OpNot, c.from(r.Prefixed, precedence.Not)}
	}
	x := c.prefixed(r.Prefixed, precedence.Unary)
	if number, ok := x.(*Number); ok && r.Prefixed.Literal != nil {
		return &Number{place(*r.Prefix), "-" + number.Text}
	}
	return &Unary{place(*r.Prefix), ir.OpNeg, x}
}

func (b builder) atom(r *operandRule) Expr {
	switch {
	case r.Named != nil && r.Named.Args != nil:
		return &Call{name(r.Named.Name), b.exprs(r.Named.Args)}
	case r.Named != nil:
		return &Ref{name(r.Named.Name), b.exprs(r.Named.Subscripts)}
	case r.Literal != nil:
		return leaf(*r.Literal)
	case r.Proj != nil:
		return b.proj(r.Proj)
	case r.Scan != nil:
		s := r.Scan
		return &Scan{place(s.Tokens[0]), b.domain(s.Domain), each(s.Directions, vector), name(s.Operator.Token),
			b.expr(s.Data), b.expr(s.Init), s.Tokens}
	case r.Reduce != nil:
		s := r.Reduce
		return &Reduce{place(s.Reduce), name(s.Operator.Token), b.domain(s.Range), b.expr(s.Data)}
	case len(r.Parts) > 1:
		return &Tuple{place(*r.Open), b.exprs(r.Parts)}
	}
	inner := b.expr(r.Parts[0])
	if binary, ok := inner.(*Binary); ok {
		binary.Grouped = true
	}
	return inner
}

func (b builder) proj(r *projRule) Expr {
	tuple := b.expr(r.Tuple)
	if len(r.Subscripts) > 0 {
		if ref, ok := tuple.(*Ref); ok && len(ref.Subscripts) == 0 {
			ref.Subscripts = b.exprs(r.Subscripts)
		} else {
			b.source.Report(tuple, "subscripts can follow proj only when it holds a bare name, as in proj(v, 1)[i]")
		}
	}
	return &Proj{place(r.Proj), tuple, &Number{place(r.Part), r.Part.Value}}
}

func vector(r *vectorRule) *Vector {
	return &Vector{place(r.Open), each(r.Steps, func(step *stepRule) Expr {
		if step.Minus != nil {
			return &Unary{place(*step.Minus), ir.OpNeg, leaf(step.Size.Token)}
		}
		return leaf(step.Size.Token)
	})}
}

func leaf(t lexer.Token) Expr {
	switch {
	case t.Type == nameToken:
		return &Ref{Name: name(t)}
	case t.Value == "true" || t.Value == "false":
		return &Truth{place(t), t.Value == "true"}
	}
	return &Number{place(t), t.Value}
}

func name(t lexer.Token) *Name { return &Name{place(t), t.Value} }

func names(rules []*nameRule) []*Name {
	return each(rules, func(r *nameRule) *Name { return name(r.Token) })
}
