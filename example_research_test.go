package scandetect_test

// What a research program outside this module can do. These import only public packages.

import (
	"fmt"
	"log"
	"slices"

	"github.com/scandetect/scandetect"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/ir"
	"github.com/scandetect/scandetect/lang/poly"
	"github.com/scandetect/scandetect/schedule"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A system can be parsed from text, by lang.Parse, or put together as here.
func Example_buildASystem() {
	i, one := poly.Dim(0), poly.Const(1)
	domain := must(poly.Parse("{ i | 0 <= i < n }"))
	array := func(name string, role ir.Role, branches ...*ir.Branch) *ir.Variable {
		return &ir.Variable{
			Name: name, Source: name, Role: role, Type: ir.Int, Indices: []string{"i"}, Domain: domain,
			Branches: branches,
		}
	}
	x, previous := ir.Read("x", ir.Int, i), ir.Read("y", ir.Int, i.Sub(one))
	sys := &ir.System{
		Name: "peak", Params: []string{"n"}, Context: must(poly.Parse("{ | n >= 1 }")),
		Variables: []*ir.Variable{
			array("x", ir.Input),
			array("y", ir.Output,
				&ir.Branch{Domain: domain.With(poly.Lt(i, one)), Value: x},
				&ir.Branch{Domain: domain.With(poly.Ge(i, one)), Value: ir.Binary(ir.OpMax, previous, x)}),
		},
	}
	text := must(must(scandetect.Detect(sys, scandetect.Options{})).Source())
	must(lang.Parse("peak.sys", []byte(text))) // only text is checked for gaps, overlaps and reads out of bounds
	fmt.Print(text)
	// Output:
	// system peak;
	// param n : n >= 1;
	// input x : { i | 0 <= i < n } of int;
	// output y : { i | 0 <= i < n } of int;
	//
	// y[i] = case
	//   { i | i = 0 } : x[i];
	//   { i | i >= 1 } : Scan({ i' | 0 <= i' < n }, ([1]), max, x[i'], y[i']);
	// esac;
}

// Options name the passes to leave out, so to run only some, leave out the rest.
func Example_chosenPasses() {
	sys := must(scandetect.Load("corpus/structure/bulk18.sys"))
	for _, chosen := range [][]string{{}, {"merge"}, {"merge", "substitute"}, {"merge", "substitute", "cut"}} {
		var options scandetect.Options
		for _, pass := range scandetect.Passes() {
			if !slices.Contains(chosen, pass.Name) {
				options.Disable = append(options.Disable, pass.Name)
			}
		}
		finding := must(scandetect.Detect(sys, options)).Findings[0]
		fmt.Println(chosen, finding.Kind, finding.Carried)
	}
	// Output:
	// [] sequential 4
	// [merge] scan 4
	// [merge substitute] scan 3
	// [merge substitute cut] scan 1
}

// cancelLogs replaces log(exp(a)) by a. That changes the result where exp overflows, so the compiler never does it.
func cancelLogs(sys *ir.System) *ir.System {
	rewrite := ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpLog && e.Args[0].Op == ir.OpExp {
			return e.Args[0].Args[0]
		}
		return e
	})
	sys = sys.Clone()
	for _, v := range sys.Variables {
		for _, branch := range v.Branches {
			branch.Value = rewrite(branch.Value)
		}
	}
	return sys
}

// A pass is a function from a system to a system, which runs before Compile. This one uncovers a scan.
func Example_addAPass() {
	sys := must(lang.Parse("grow.sys", []byte(`
		x, y : { i | 0 <= i < n } of real;
		y[i] = case
		  { i | i = 0 } : x[i];
		  { i | i > 0 } : log(exp(y[i-1] * x[i])) + 1;
		esac;`)))
	for _, sys := range []*ir.System{sys, cancelLogs(sys)} {
		finding := must(scandetect.Compile(sys, scandetect.Options{})).Detection.Findings[0]
		fmt.Println(finding.Kind)
	}
	// Output:
	// sequential
	// scan
}

// A schedule is a tree of loops. An innermost one is a Line, cut into segments that each run the same statements.
func Example_readTheSchedule() {
	var walk func(nodes []schedule.Node, indent string)
	walk = func(nodes []schedule.Node, indent string) {
		for _, node := range nodes {
			switch node := node.(type) {
			case *schedule.Loop:
				fmt.Printf("%sloop %s, wavefront: %t\n", indent, node.Name, node.Threading == schedule.Wavefront)
				walk(node.Body, indent+"  ")
			case *schedule.Line:
				for _, segment := range node.Segments {
					fmt.Printf("%sline %s, scans: %d\n", indent, node.Name, len(segment.Scans))
				}
			case *schedule.Statement:
				fmt.Printf("%s%s\n", indent, node.Variable.Name)
			}
		}
	}
	sys := must(scandetect.Load("corpus/nests/levenshtein.sys"))
	walk(must(scandetect.Compile(sys, scandetect.Options{})).Schedule.Root, "")
	// Output:
	// loop i, wavefront: true
	//   line j, scans: 0
	//   line j, scans: 0
	//   line j, scans: 1
	// distance
}
