// Package precedence says how tightly each form of expression binds in the language, for its parser and its printers.
package precedence

// Level is a precedence.
type Level uint8

// The levels, loosest first.
const (
	If Level = iota
	Tuple
	Or
	And
	Not
	Comparison
	Sum
	Product
	Unary
	Atom
)

// Of returns the level of the form that a word or an infix symbol makes. The name of a function makes an Atom.
func Of(spelling string) Level {
	switch spelling {
	case "if":
		return If
	case "or":
		return Or
	case "and":
		return And
	case "not":
		return Not
	case "=", "!=", "<", "<=", ">", ">=":
		return Comparison
	case "+", "-", "|", "^":
		return Sum
	case "*", "/", "%", "<<", ">>", "&":
		return Product
	}
	return Atom
}
