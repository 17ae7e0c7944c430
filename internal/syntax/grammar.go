package syntax

import "github.com/alecthomas/participle/v2/lexer"

// The grammar, as participle reads it. One token always decides between alternatives, so nothing is parsed twice.
// Infix operators are read as a flat chain, which tree.go groups by precedence.

type statementRule struct {
	System *nameRule   `parser:"( 'system' @@"`
	Params *paramsRule `parser:"| @@"`
	Op     *opRule     `parser:"| @@"`
	Marked *markedRule `parser:"| @@"`
	Plain  *plainRule  `parser:"| @@ ) ';'"`
}

type nameRule struct {
	Token lexer.Token `parser:"@Name"`
}

type paramsRule struct {
	Names       []*nameRule `parser:"'param' @@ ( ',' @@ )*"`
	Constraints []*exprRule `parser:"( ':' @@ ( ',' @@ )* )?"`
}

type opRule struct {
	Name    *nameRule    `parser:"'op' @@"`
	Earlier *patternRule `parser:"'(' @@"`
	Later   *patternRule `parser:"',' @@ ')'"`
	Body    *exprRule    `parser:"'=' @@"`
}

type patternRule struct {
	Names []*nameRule `parser:"@@ | '(' @@ ( ',' @@ )* ')'"`
}

type markedRule struct {
	Role  string      `parser:"@( 'input' | 'output' )"`
	Names []*nameRule `parser:"@@ ( ',' @@ )*"`
	Shape *shapeRule  `parser:"':' @@"`
}

// plainRule is a statement that starts with a name: a declaration or an equation.
type plainRule struct {
	Name *nameRule `parser:"@@"`
	Rest *restRule `parser:"@@"`
}

type restRule struct {
	Shape   *shapeRule  `parser:"  ':' @@"`
	Names   []*nameRule `parser:"| ',' @@ ( ',' @@ )*"`
	Shared  *shapeRule  `parser:"  ':' @@"`
	Scalar  *bodyRule   `parser:"| '=' @@"`
	Indices []*nameRule `parser:"| '[' @@ ( ',' @@ )* ']'"`
	Array   *bodyRule   `parser:"  '=' @@"`
}

type shapeRule struct {
	Domain *domainRule `parser:"( @@ 'of' )?"`
	Parts  []*typeRule `parser:"@@ ( 'x' @@ )*"`
}

type typeRule struct {
	Token lexer.Token `parser:"@Name"`
}

type bodyRule struct {
	Branches []*branchRule `parser:"  'case' @@* 'esac'"`
	Value    *exprRule     `parser:"| @@"`
}

type branchRule struct {
	Domain *domainRule `parser:"@@ ':'"`
	Value  *exprRule   `parser:"@@ ';'"`
}

type domainRule struct {
	Open        lexer.Token `parser:"@'{'"`
	Indices     []*nameRule `parser:"( @@ ( ',' @@ )* )? '|'"`
	Constraints []*exprRule `parser:"@@ ( ',' @@ )* '}'"`
}

type exprRule struct {
	If    *ifRule      `parser:"  @@"`
	First *operandRule `parser:"| @@"`
	Links []*linkRule  `parser:"  @@*"`
}

type ifRule struct {
	If   lexer.Token `parser:"@'if'"`
	Test *exprRule   `parser:"@@"`
	Yes  *exprRule   `parser:"'then' @@"`
	No   *exprRule   `parser:"'else' @@"`
}

type linkRule struct {
	Operator lexer.Token  `parser:"@( Infix | 'x' )"`
	Operand  *operandRule `parser:"@@"`
}

type operandRule struct {
	Named    *namedRule   `parser:"  @@"`
	Literal  *lexer.Token `parser:"| @( Number | 'inf' | 'true' | 'false' )"`
	Open     *lexer.Token `parser:"| @'('"`
	Parts    []*exprRule  `parser:"  @@ ( ',' @@ )* ')'"`
	Prefix   *lexer.Token `parser:"| @( '-' | 'not' )"`
	Prefixed *operandRule `parser:"  @@"`
	Proj     *projRule    `parser:"| @@"`
	Scan     *scanRule    `parser:"| @@"`
	Reduce   *reduceRule  `parser:"| @@"`
}

type namedRule struct {
	Name       lexer.Token `parser:"@Name"`
	Subscripts []*exprRule `parser:"( '[' @@ ( ',' @@ )* ']'"`
	Args       []*exprRule `parser:"| '(' @@ ( ',' @@ )* ')' )?"`
}

type projRule struct {
	Proj       lexer.Token `parser:"@'proj'"`
	Tuple      *exprRule   `parser:"'(' @@"`
	Part       lexer.Token `parser:"',' @Number ')'"`
	Subscripts []*exprRule `parser:"( '[' @@ ( ',' @@ )* ']' )?"`
}

type scanRule struct {
	Tokens     []lexer.Token
	Domain     *domainRule   `parser:"'Scan' '(' @@"`
	Directions []*vectorRule `parser:"',' '(' @@ ( ',' @@ | @@ )* ')'"`
	Operator   *operatorRule `parser:"',' @@"`
	Data       *exprRule     `parser:"',' @@"`
	Init       *exprRule     `parser:"',' @@ ')'"`
}

type vectorRule struct {
	Open  lexer.Token `parser:"@'['"`
	Steps []*stepRule `parser:"@@* ']'"`
}

type stepRule struct {
	Minus *lexer.Token `parser:"( @'-' )?"`
	Size  *sizeRule    `parser:"@@"`
}

type sizeRule struct {
	Token lexer.Token `parser:"@( Number | Name )"`
}

type operatorRule struct {
	Token lexer.Token `parser:"@( Name | Infix )"`
}

type reduceRule struct {
	Reduce   lexer.Token   `parser:"@'reduce'"`
	Operator *operatorRule `parser:"'(' @@"`
	Range    *domainRule   `parser:"',' @@"`
	Data     *exprRule     `parser:"',' @@ ')'"`
}

// expectations says in the user's terms what each rule or kind of token that can be missing stands for.
var expectations = map[string]string{
	"NameRule":     "a name",
	"PatternRule":  "a name, or names in parentheses",
	"RestRule":     colonOrEquals,
	"TypeRule":     "a type",
	"BodyRule":     anExpression,
	"DomainRule":   "a domain such as { i | 0 <= i < n }",
	"ExprRule":     anExpression,
	"OperandRule":  anExpression,
	"VectorRule":   "a direction such as [1 0]",
	"SizeRule":     "an integer or a parameter",
	"OperatorRule": "an operator",
	"<number>":     "the number of a part",
	`"esac"`:       "another branch or 'esac'",
}

const (
	anExpression  = "an expression"
	colonOrEquals = "':' or '='"
)
