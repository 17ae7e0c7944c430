package detect

// This file substitutes the variables of a cycle that are not its state. It only copies expressions, so no bit changes.

import (
	"slices"

	"github.com/scandetect/scandetect/detect/internal/expr"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
)

// maxPieces bounds how far one branch is split.
const maxPieces = 64

// site is a read in a branch.
type site struct {
	node *depend.Node
	read *ir.Expr
}

// substitution expands the branches of a line.
type substitution struct {
	*detector
	line     *line
	state    map[string]bool
	lags     map[site]int64 // the reads that make the cycle
	members  map[*depend.Node]bool
	expanded map[*depend.Node][]ir.Branch
	movers   map[int64]func(*ir.Expr) *ir.Expr // by lag; shared, so that no expression is moved twice
	failed   *depend.Node                      // a branch that split too far, or seems to need itself
}

func (d *detector) newSubstitution(l *line, state []*ir.Variable) *substitution {
	s := &substitution{detector: d, line: l, state: map[string]bool{}, lags: map[site]int64{},
		members:  expr.SetOf(l.Nodes),
		expanded: map[*depend.Node][]ir.Branch{}, movers: map[int64]func(*ir.Expr) *ir.Expr{}}
	for _, v := range state {
		s.state[v.Name] = true
	}
	for _, dep := range l.Dependences {
		s.lags[site{dep.Reader, dep.Read}] = l.lags[dep]
	}
	return s
}

// expand returns a branch in pieces that read no variable of the cycle but the state.
func (s *substitution) expand(node *depend.Node) []ir.Branch {
	pieces, started := s.expanded[node]
	if !started {
		s.expanded[node] = nil
		pieces = s.substitute(node, func(int64) bool { return true })
		s.expanded[node] = pieces
	}
	if pieces == nil {
		s.failed = node
	}
	return pieces
}

// consume returns a branch outside the state in pieces that read no other such variable at a lag.
func (s *substitution) consume(node *depend.Node) []ir.Branch {
	return s.substitute(node, func(lag int64) bool { return lag != 0 })
}

// choice is a part of a branch's domain, and what some of its reads stand for there.
type choice struct {
	domain poly.Set
	reads  [][2]*ir.Expr
}

func (s *substitution) substitute(node *depend.Node, wanted func(lag int64) bool) []ir.Branch {
	writers := map[*ir.Expr][]*depend.Node{}
	for _, dep := range s.graph.reads[node] {
		writers[dep.Read] = append(writers[dep.Read], dep.Writer)
	}
	branch := branchOf(node)
	choices := []choice{{domain: branch.Domain}}
	for _, read := range ir.Reads(branch.Value) {
		if lag, inner := s.lags[site{node, read}]; inner && (s.state[read.Name] || wanted(lag)) {
			choices = s.split(choices, read, lag, s.meanings(read, writers[read]))
		}
		if len(choices) == 0 || len(choices) > maxPieces {
			s.failed = node
			return nil
		}
	}
	pieces := make([]ir.Branch, len(choices))
	for k, c := range choices {
		if len(choices) > 1 {
			c.domain = c.domain.Simplify()
		} else {
			c.domain = branch.Domain
		}
		meaning := map[*ir.Expr]*ir.Expr{}
		for _, pair := range c.reads {
			meaning[pair[0]] = pair[1]
		}
		pieces[k] = ir.Branch{Domain: c.domain, Pos: branch.Pos, Value: ir.Rewriter(func(e *ir.Expr) *ir.Expr {
			if replacement := meaning[e]; replacement != nil {
				return replacement
			}
			return e
		})(branch.Value)}
	}
	return pieces
}

// meanings returns the definition of the variable that a read of the cycle names, in pieces over that variable's own
// indices. The state stands for itself, and so does the step of another cycle, which must not be computed twice.
func (s *substitution) meanings(read *ir.Expr, writers []*depend.Node) []ir.Branch {
	itself := ir.Read(read.Name, read.Type, poly.Identity(len(read.Args))...)
	if s.state[read.Name] {
		return []ir.Branch{{Value: itself}}
	}
	var pieces []ir.Branch
	for _, writer := range writers {
		switch branch := *branchOf(writer); {
		case s.members[writer]:
			pieces = append(pieces, s.expand(writer)...)
		case s.graph.cyclic[writer]:
			pieces = append(pieces, ir.Branch{Domain: branch.Domain, Value: itself})
		default:
			pieces = append(pieces, branch)
		}
	}
	return pieces
}

// split refines the choices by what a read at a lag means.
func (s *substitution) split(choices []choice, read *ir.Expr, lag int64, meanings []ir.Branch) []choice {
	point := expr.StepsBack(s.line.unit, lag)
	if s.movers[lag] == nil {
		s.movers[lag] = ir.Mover(point)
	}
	var refined []choice
	for _, c := range choices {
		for _, meaning := range meanings {
			domain := c.domain
			if len(meanings) > 1 {
				if domain = domain.Intersect(meaning.Domain.Preimage(len(point), point)); s.isEmpty(domain) {
					continue
				}
			}
			reads := append(slices.Clip(c.reads), [2]*ir.Expr{read, s.movers[lag](meaning.Value)})
			refined = append(refined, choice{domain, reads})
		}
	}
	return refined
}

// isEmpty reports whether a set has no point for any allowed parameters.
func (d *detector) isEmpty(set poly.Set) bool { return d.sys.Allowed(set).IsEmpty() }
