package poly

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

var (
	tokenPattern = regexp.MustCompile(`[\w']+|[<>!=]=|\S`)
	namePattern  = regexp.MustCompile(`^[A-Za-z_]\w*'*$`)
)

// Parse reads a set in the syntax of a domain, such as "{ i, j | 0 <= j <= i < n, i % 2 = 0 or j = 0 }". A name that is
// not an index is a parameter. It is meant for tests and examples; package lang reads programs.
func Parse(text string) (set Set, err error) {
	defer Catch(&err)
	p := parser{tokens: tokenPattern.FindAllString(text, -1)}
	p.expect("{")
	for p.err == nil && !p.skip("|") {
		if len(p.indices) > 0 {
			p.expect(",")
		}
		p.indices = append(p.indices, p.name())
	}
	set = p.disjunction()
	for p.skip(",") {
		set = set.Intersect(p.disjunction())
	}
	p.expect("}")
	if len(p.tokens) > 0 {
		p.fail("the end")
	}
	if p.err != nil {
		return Set{}, fmt.Errorf("%s: %w", text, p.err)
	}
	return set, nil
}

// parser keeps its first error, and from then on sees no more tokens.
type parser struct {
	tokens  []string
	indices []string
	err     error
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) skip(token string) bool {
	found := p.peek() == token
	if found && len(p.tokens) > 0 {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.skip(token) {
		p.fail(strconv.Quote(token))
	}
}

func (p *parser) fail(wanted string) { p.refuse(fmt.Errorf("expected %s, found %q", wanted, p.peek())) }

func (p *parser) refuse(err error) {
	if p.err == nil {
		p.err, p.tokens = err, nil
	}
}

func (p *parser) name() string {
	name := p.peek()
	if !namePattern.MatchString(name) {
		p.fail("a name")
	}
	p.skip(name)
	return name
}

func (p *parser) disjunction() Set {
	set := p.conjunction()
	for p.skip("or") {
		set = set.Union(p.conjunction())
	}
	return set
}

func (p *parser) conjunction() Set {
	set := p.chain()
	for p.skip("and") {
		set = set.Intersect(p.chain())
	}
	return set
}

var relations = map[string][]func(a, b Expr) Constraint{
	"=": {Eq}, "==": {Eq}, "!=": {Lt, Gt}, "<": {Lt}, "<=": {Le}, ">": {Gt}, ">=": {Ge},
}

func (p *parser) chain() Set {
	if p.opensCondition() {
		p.expect("(")
		defer p.expect(")")
		return p.disjunction()
	}
	set, left := Where(len(p.indices)), p.sum()
	if relations[p.peek()] == nil {
		p.fail("a comparison")
	}
	for relations[p.peek()] != nil {
		operator := p.peek()
		p.skip(operator)
		link, right := Empty(set.dims), p.sum()
		for _, relation := range relations[operator] {
			link = link.Union(Where(set.dims, relation(left, right)))
		}
		set, left = set.Intersect(link), right
	}
	return set
}

// opensCondition reports whether the next token opens parentheses that hold a comparison.
func (p *parser) opensCondition() bool {
	depth := 0
	for _, token := range p.tokens {
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth <= 0 || relations[token] != nil {
			return depth > 0
		}
	}
	return false
}

func (p *parser) sum() Expr {
	for e := p.product(); ; {
		switch {
		case p.skip("+"):
			e = e.Add(p.product())
		case p.skip("-"):
			e = e.Sub(p.product())
		default:
			return e
		}
	}
}

func (p *parser) product() Expr {
	e := p.factor()
	for operator := p.peek(); p.skip("*") || p.skip("/") || p.skip("%"); operator = p.peek() {
		right := p.factor()
		switch c, constant := right.AsConst(); {
		case operator == "*" && constant:
			e = e.Scale(c)
		case operator == "*" && len(e.terms) == 0:
			e = right.Scale(e.constant)
		case operator == "/" && c > 0:
			e = e.FloorDiv(c)
		case operator == "%" && c > 0:
			e = e.Mod(c)
		default:
			p.refuse(errors.New("a product needs a constant factor, and a divisor must be a positive constant"))
		}
	}
	return e
}

func (p *parser) factor() Expr {
	if p.skip("-") {
		return p.factor().Neg()
	}
	if p.skip("(") {
		defer p.expect(")")
		return p.sum()
	}
	if number, err := strconv.ParseInt(p.peek(), 10, 64); err == nil {
		p.skip(p.peek())
		return Const(number)
	}
	name := p.name()
	if k := slices.Index(p.indices, name); k >= 0 {
		return Dim(k)
	}
	return Param(name)
}
