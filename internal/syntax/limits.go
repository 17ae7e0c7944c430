package syntax

import "fmt"

// The limits on a file's text. Package lang documents them.
const (
	MaxFileSize    = 8 << 20
	MaxTokens      = 800_000
	MaxTokenLength = 1000
	MaxNesting     = 1000
	MaxChain       = 20000
	MaxErrors      = 20
)

// gauge bounds the depth of the syntax tree from the tokens alone, since the parser and every later pass recurse.
type gauge struct {
	level           // the innermost open bracket, or the statement
	outer   []level // those around it
	nesting int     // open brackets and ifs
}

// level measures a list of expressions. A list counts as a chain, because min and max of one nest.
type level struct {
	commas, deepestItem         int
	operators, ifs, deepestPart int // of the current item
}

func (l *level) depth() int { return l.commas + max(l.deepestItem, l.operators+l.deepestPart) }

// add accounts for the next token, and returns an error if that passes a limit.
func (g *gauge) add(token string, isOperator bool) error {
	switch {
	case token == "(" || token == "[" || token == "{":
		g.outer, g.level = append(g.outer, g.level), level{}
		g.nesting++
	case (token == ")" || token == "]" || token == "}") && len(g.outer) > 0:
		depth, last := g.depth()+1, len(g.outer)-1
		g.nesting -= g.ifs + 1
		g.level, g.outer = g.outer[last], g.outer[:last]
		g.deepestPart = max(g.deepestPart, depth)
	case token == "," && len(g.outer) > 0:
		g.nesting -= g.ifs
		g.level = level{commas: g.commas + 1, deepestItem: g.depth() - g.commas}
	case token == "," || token == ";":
		*g = gauge{}
	case token == "if":
		g.ifs++
		g.nesting++
	case isOperator:
		g.operators++
	}
	if g.nesting > MaxNesting {
		return fmt.Errorf("brackets and ifs nest deeper than the limit of %d; split the equation", MaxNesting)
	}
	if g.depth() > MaxChain {
		return fmt.Errorf("this chain of operations is longer than the limit of %d; split the equation", MaxChain)
	}
	return nil
}
