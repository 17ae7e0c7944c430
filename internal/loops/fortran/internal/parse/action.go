package parse

import (
	"strings"
)

// action reads a statement that holds no others. One that cannot be read spoils only the loops around it.
func (c *cursor) action(s *Stmt) {
	word := ""
	if !c.atAssignment() {
		word = c.oneOf("continue", "call", "goto", "exit", "cycle", "return", "allocate", "deallocate",
			"stop", "errorstop", "print", "read", "write", "open", "close", "inquire", "rewind", "backspace",
			"endfile", "flush", "pause", "nullify", "assign")
		if word == "" {
			c.fail("this is not a statement that can be read")
		}
	}
	fault := catch(func() {
		switch word {
		case "":
			s.Kind, s.Args = Assign, []*Expr{c.designator()}
			c.expect("=")
			s.Args = append(s.Args, c.expr())
		case "continue", "deallocate":
			c.skipBrackets()
		case "call":
			s.Kind, s.Args = Call, []*Expr{c.designator()}
		case "goto":
			if !c.isAt(isDigit) {
				panic(&Fault{s.Pos, "a computed GO TO is not modelled"})
			}
			s.Kind, s.Target = Goto, c.statementLabel()
		case "exit":
			s.Kind, s.Target = Exit, c.span(isInName)
		case "cycle":
			s.Kind, s.Target = Cycle, c.span(isInName)
		case "return":
			s.Kind = Return
		case "stop", "errorstop":
			s.Kind, c.next = Stop, len(c.text)
		case "allocate":
			s.Kind, s.Args = Allocate, c.arguments()
		default:
			panic(&Fault{s.Pos, strings.ToUpper(word) + " is not modelled"})
		}
		c.expectEnd()
	})
	if fault != nil {
		*s = Stmt{Kind: Unmodelled, Pos: fault.Pos, Target: fault.Message}
	}
}
