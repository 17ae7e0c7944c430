package explain

// The source, with its recurrences marked.

import (
	"slices"
	"strings"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/internal/depend"
	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/lang/ir"
)

type sourceLine struct {
	Number   int
	Spans    []span
	Kind     detect.Kind      // of the recurrence whose step is here, if any
	Findings []detect.Finding // those whose steps end here
	HasCode  bool             // some generated method names this line
}

func markSource(source *load.Source, findings []detect.Finding, equations []equation) []sourceLine {
	texts := strings.Split(string(source.Text), "\n")
	cycles := cyclicLines(source.System)
	onLine, ending := map[int][]detect.Finding{}, map[int][]detect.Finding{}
	for _, f := range findings {
		var starts []int
		for _, name := range f.Variables {
			starts = append(starts, cycles[name]...)
		}
		if starts == nil {
			starts = []int{f.Line}
		}
		last := 0
		for _, start := range starts {
			end := start
			for source.Function == nil && end < len(texts) && !endsBranch(texts[end-1]) {
				end++
			}
			for line := start; line <= end; line++ {
				onLine[line] = append(onLine[line], f)
			}
			last = max(last, end)
		}
		ending[last] = append(ending[last], f)
	}
	carried := func(line int, word string) bool {
		holds := func(f detect.Finding) bool { return slices.Contains(f.Variables, word) }
		return slices.ContainsFunc(onLine[line], holds)
	}

	var lines []sourceLine
	for k, spans := range languageOf(source.System.File).highlight(string(source.Text), carried) {
		line := sourceLine{Number: k + 1, Spans: spans, Findings: ending[k+1]}
		if here := onLine[line.Number]; here != nil {
			line.Kind = here[0].Kind
		}
		if at := slices.IndexFunc(equations, func(e equation) bool { return e.Line == line.Number }); at >= 0 {
			line.HasCode, equations[at].Source = true, spans
		}
		lines = append(lines, line)
	}
	return lines
}

func endsBranch(line string) bool {
	code, _, _ := strings.Cut(line, "#")
	return strings.Contains(code, ";")
}

// cyclicLines returns, for each variable of the source, the lines where its branches on a cycle start.
func cyclicLines(sys *ir.System) map[string][]int {
	lines := map[string][]int{}
	for _, component := range depend.NewGraph(expand.Reduces(sys)).Components() {
		for _, node := range component.Nodes {
			if line := lineOf(node); len(component.Dependences) > 0 && line > 0 {
				lines[node.Variable.Source] = append(lines[node.Variable.Source], line)
			}
		}
	}
	return lines
}

func branchOf(node *depend.Node) *ir.Branch { return node.Variable.Branches[node.Branch] }

func lineOf(node *depend.Node) int {
	if line := branchOf(node).Pos.Line; line > 0 {
		return line
	}
	return node.Variable.Pos.Line
}
