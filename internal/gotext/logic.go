package gotext

import (
	"go/token"
	"slices"
)

// connect joins two tests that have no side effects by && or ||, in a form that go vet does not question. It objects
// to a test that a chain repeats, and to a chain such as x == 1 && x == 2.
func connect(x Operand, operator token.Token, y Operand) Operand {
	suspect, opposite := token.EQL, token.NEQ
	if operator == token.LOR {
		suspect, opposite = opposite, suspect
	}
	for _, test := range y.chain(operator) {
		if x.repeats(operator, test) {
			continue
		}
		if test.operator == suspect && slices.ContainsFunc(x.chain(operator), test.comparesAlike) {
			if test = Prefix("!", binary(test.sides[0], opposite, test.sides[1])); x.repeats(operator, test) {
				continue
			}
		}
		x = binary(x, operator, test)
	}
	return x
}

// chain returns the operands that an operator joins, at any depth.
func (x Operand) chain(operator token.Token) []Operand {
	if x.operator != operator {
		return []Operand{x}
	}
	return append(x.sides[0].chain(operator), x.sides[1].chain(operator)...)
}

func (x Operand) repeats(operator token.Token, test Operand) bool {
	return slices.ContainsFunc(x.chain(operator), func(earlier Operand) bool { return earlier.Text == test.Text })
}

// comparesAlike reports whether y applies x's operator to one of the same operands.
func (x Operand) comparesAlike(y Operand) bool {
	return x.operator == y.operator && slices.ContainsFunc(x.sides[:], func(side Operand) bool {
		return side.Text == y.sides[0].Text || side.Text == y.sides[1].Text
	})
}
