package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/poly"
)

// Explanation is a schedule with the analysis of its nests and the choices made for its loops. It prints as text, and
// marshals as JSON.
type Explanation struct {
	report
	Nests []nestReport `json:"nests"`
	Ways  []string     `json:"ways"`
}

// nestReport is the analysis of an outermost loop.
type nestReport struct {
	Loop        string           `json:"loop"`
	Variables   []string         `json:"variables"`
	Dependences []distanceVector `json:"dependences"`
	Reuse       []locality       `json:"reuse"`
}

// Explain analyses the schedule. The ways say how the generated code runs each loop.
func (s *Schedule) Explain(ways []string) (e *Explanation, err error) {
	defer poly.Catch(&err)
	e = &Explanation{report: s.report(), Nests: []nestReport{}, Ways: append([]string{}, ways...)}
	reads := map[*Statement][]*dependence{}
	for _, d := range s.dependences {
		reads[d.reader] = append(reads[d.reader], d)
	}
	for _, node := range s.Root {
		statements := slices.Collect(node.Statements())
		if len(statements) == 0 || len(statements[0].loops) == 0 {
			continue
		}
		nest := nestReport{
			Loop: s.describe(node, nil).Text, Dependences: s.distanceVectors(statements, reads),
			Reuse: s.localities(statements),
		}
		for _, statement := range statements {
			if !slices.Contains(nest.Variables, statement.Variable.Name) {
				nest.Variables = append(nest.Variables, statement.Variable.Name)
			}
		}
		e.Nests = append(e.Nests, nest)
	}
	return e, nil
}

// String returns the text of the schedule, then a section for each nest, and then the ways.
func (e *Explanation) String() string {
	var text strings.Builder
	text.WriteString(e.report.String())
	for _, nest := range e.Nests {
		fmt.Fprintf(&text, "\nnest of %s, %s\n", strings.Join(nest.Variables, ", "), nest.Loop)
		writeSection(&text, "  dependences", "    ", nest.Dependences)
		writeSection(&text, "  reuse", "    ", nest.Reuse)
	}
	writeSection(&text, "\nhow each loop runs", "  ", e.Ways)
	return text.String()
}

func writeSection[Row string | distanceVector | locality](text *strings.Builder, title, indent string, rows []Row) {
	if len(rows) > 0 {
		fmt.Fprintln(text, title)
	}
	for _, row := range rows {
		fmt.Fprintf(text, "%s%v\n", indent, row)
	}
}
