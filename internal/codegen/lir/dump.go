package lir

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/ir"
)

// Dump lists the live nodes, one on each line, under the place where they run. Counters name the indices.
func (k *Kernel) Dump(counters []string) string {
	live := k.Live()
	names := map[*Node]string{}
	for number, n := range live {
		names[n] = fmt.Sprint("v", number)
	}
	var text strings.Builder
	for _, input := range k.Inputs {
		fmt.Fprintf(&text, "%s = %v\n", input.Slot.Format(ir.Names{}), input.Port)
	}
	turn := "once"
	if k.Step > 0 {
		turn = fmt.Sprintf("each turn, with a step of %d", k.Step)
	}
	for _, part := range []struct {
		title  string
		phases []Phase
	}{{"before", []Phase{Before}}, {turn, []Phase{During, Within}}, {"after", []Phase{After}}} {
		title := part.title + ":\n"
		var open *Loop
		for _, n := range k.inOrder(live, part.phases) {
			text.WriteString(title)
			if title = ""; n.Loop != nil && n.Loop != open {
				fmt.Fprintf(&text, "  %v:\n", n.Loop)
			}
			if open = n.Loop; open != nil {
				text.WriteString("  ")
			}
			text.WriteString("  " + n.format(names, counters) + "\n")
		}
	}
	for _, output := range k.Outputs {
		fmt.Fprintf(&text, "%v = lane %d of %s\n", output.Port, output.Lane, names[output.Node])
	}
	return text.String()
}

// inOrder returns the nodes of some phases as they run. An inner loop follows all else that was built before its end.
func (k *Kernel) inOrder(live []*Node, phases []Phase) []*Node {
	nodes := slices.DeleteFunc(slices.Clone(live), func(n *Node) bool { return !slices.Contains(phases, n.Phase) })
	time := func(n *Node) int {
		if n.Loop != nil {
			return 2*n.Loop.End - 1
		}
		return 2 * n.ID
	}
	slices.SortStableFunc(nodes, func(a, b *Node) int { return time(a) - time(b) })
	return nodes
}

func (l *Loop) String() string {
	span := [...]string{
		Counted: fmt.Sprint(l.Turns, " turns"), Strip: fmt.Sprint("up to ", l.Turns, " turns"),
		Fitting: "whole turns", Overlapping: "turns that cover the range", Leftover: "the last turns",
	}[l.Span]
	text := fmt.Sprintf("inner loop, %s, with a step of %d", span, l.Step)
	if l.Rounds > 0 {
		text += fmt.Sprintf(", in %d rounds %d apart", l.Rounds, l.Apart)
	}
	if l.Level > 0 {
		text += fmt.Sprintf(", from level %d", l.Level)
	}
	return text
}

func (n *Node) format(names map[*Node]string, counters []string) string {
	var operands []string
	for _, arg := range n.Args {
		operands = append(operands, names[arg])
	}
	if n.Next != nil {
		operands = append(operands, "then "+names[n.Next])
	}
	if n.At.Cursor != nil {
		operands = append(operands, n.At.String())
	}
	if n.Imm != nil {
		operands = append(operands, fmt.Sprint(n.Imm))
	}
	switch n.Op {
	case Scalar:
		operands = slices.Insert(operands, 0, n.Exprs[0].Op.String())
	case Broadcast, Lanewise, IsWord:
		operands = append(operands, "{"+n.Exprs[0].Format(ir.Names{Indices: counters})+"}")
	case Assemble:
		for _, e := range n.Exprs {
			operands = append(operands, "{"+e.Format(ir.Names{Indices: counters})+"}")
		}
	}
	line := n.Op.String() + " " + strings.Join(operands, ", ")
	if n.Type.Kind != None || n.Op == Spread {
		line = fmt.Sprintf("%s %v = %s", names[n], n.Type, line)
	}
	if n.Hint != "" {
		line += "  # " + n.Hint
	}
	return line
}
