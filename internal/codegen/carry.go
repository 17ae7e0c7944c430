package codegen

import (
	"fmt"

	"github.com/scandetect/scandetect/internal/gotext"
	"github.com/scandetect/scandetect/internal/schedule"
)

// carry is the struct that passes a line's latest values from one stretch to the next.
type carry struct {
	line   *schedule.Line
	name   string
	fields map[string][]string // for each variable, its values 1, 2, … points back
}

func (f *function) carryOf(line *schedule.Line) *carry {
	if known := f.carries[line]; known != nil {
		return known
	}
	c := &carry{line: line, name: "scan.None", fields: map[string][]string{}}
	f.carries[line] = c
	if len(line.Carry) == 0 {
		return c
	}
	c.name = f.global("Carry")
	scope := newScope()
	for _, carried := range line.Carry {
		for range carried.Depth {
			c.fields[carried.Variable.Name] = append(c.fields[carried.Variable.Name], scope.Name(carried.Variable.Name))
		}
	}
	f.frame.carries = append(f.frame.carries, c)
	return c
}

func (c *carry) field(name string, lag int) string { return c.fields[name][lag-1] }

func (c *carry) declare(w *gotext.Writer) {
	w.Line()
	w.Comment(fmt.Sprintf("%s holds the latest values along %s, the newest first.", c.name, c.line.Name))
	w.Block("type "+c.name+" struct", func() {
		for _, carried := range c.line.Carry {
			w.Line(gotext.List(c.fields[carried.Variable.Name]...), " ", carried.Variable.Type.GoName())
		}
	})
}
