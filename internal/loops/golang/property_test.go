package golang_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/loops"
	"github.com/scandetect/scandetect/internal/loops/golang"
	"github.com/scandetect/scandetect/internal/loops/internal/sample"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

var (
	programs  = flag.Uint64("programs", 30, "how many random programs to compare with what Go computes")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random program")
)

// syntaxOf spells programs in two styles, so that both the plain and the roundabout statements are tried.
func syntaxOf(seed uint64) sample.Syntax {
	syntax := sample.Syntax{
		Integer: "%s", Real: "%s", Element: []string{"%s[%s]", "%s[%s][%s]"}, Select: "choose(%s, %s, %s)",
		Operations: map[ir.Op]string{
			ir.OpAdd: "(%s + %s)", ir.OpSub: "(%s - %s)", ir.OpMul: "(%s * %s)", ir.OpDiv: "(%s / %s)",
			ir.OpRem: "(%s %% %s)", ir.OpBitAnd: "(%s & %s)", ir.OpMin: "min(%s, %s)", ir.OpMax: "max(%s, %s)",
			ir.OpAnd: "(%s && %s)", ir.OpOr: "(%s || %s)", ir.OpEq: "(%s == %s)", ir.OpNe: "(%s != %s)",
			ir.OpLt: "(%s < %s)", ir.OpLe: "(%s <= %s)", ir.OpGt: "(%s > %s)", ir.OpGe: "(%s >= %s)",
			ir.OpConvert: "float64(%s)",
		},
		Assign: "%s = %s\n", If: "if %s {\n%s} else {\n%s}\n",
		Break: "break\n", Continue: "continue\n", Return: "return\n",
		Up:   "for %[1]s = %[2]s; %[1]s <= %[3]s; %[1]s += %[4]s {\n%[5]s}\n",
		Down: "for %[1]s = %[2]s; %[1]s >= %[3]s; %[1]s += %[4]s {\n%[5]s}\n",
	}
	if seed%2 == 1 {
		syntax.Assign = "%s, _ = %s, 0\n"
		syntax.Operations[ir.OpSub], syntax.Element[1] = "subtract(%s, %s)", "%s[%s][0:][%s]"
		syntax.Down = "for %[1]s = %[2]s; ; %[1]s += %[4]s {\nif %[1]s < %[3]s {\nbreak\n}\n%[5]s}\n"
	}
	return syntax
}

const helpers = `package main

func subtract[T int | float64](a, b T) T { return a - b }

func choose[T any](test bool, yes, no T) T {
	switch {
	case test:
		return yes
	}
	return no
}
`

// harness reads calls as JSON, and writes each with its arguments as they end up.
const harness = `package main

import (
	"encoding/json"
	"os"
	"reflect"
)

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for name := ""; in.Decode(&name) == nil; {
		var s state
		if err := in.Decode(&s); err != nil {
			panic(err)
		}
		reflect.ValueOf(&s).MethodByName(name).Call(nil)
		if err := out.Encode(s); err != nil {
			panic(err)
		}
	}
}
`

func goType(v *loops.Variable) string {
	return strings.Repeat("[]", len(v.Bounds)) + map[ir.Type]string{ir.Int: "int", ir.Real: "float64"}[v.Type]
}

// printProgram returns a function, and a method of state that calls it. The scalars that it changes are its results.
func printProgram(p *sample.Program, syntax sample.Syntax) (function, method string) {
	var parameters, results, arguments, targets []string
	var locals strings.Builder
	for _, v := range p.Variables {
		field := "s." + strings.ToUpper(v.Name)
		switch {
		case v.Kind == loops.Local:
			fmt.Fprintf(&locals, "var %s %s\n_ = %[1]s\n", v.Name, goType(v))
			continue
		case v.Kind == loops.Reference && len(v.Bounds) == 0:
			fmt.Fprintf(&locals, "%s = %[1]s0\n", v.Name)
			parameters, results = append(parameters, v.Name+"0 "+goType(v)), append(results, v.Name+" "+goType(v))
			targets = append(targets, field)
		default:
			parameters = append(parameters, v.Name+" "+goType(v))
		}
		arguments = append(arguments, field)
	}
	list := func(items []string) string { return strings.Join(items, ", ") }
	body := locals.String() + p.Print(syntax)
	return fmt.Sprintf("func %s(%s) (%s) {\n%sreturn\n}\n", p.Name, list(parameters), list(results), body),
		fmt.Sprintf("func (s *state) Call%s() { %s = %[1]s(%[3]s) }\n", p.Name, list(targets), list(arguments))
}

// nested spells an array as JSON.
func nested(a eval.Array, shape []int, first int) string {
	if len(shape) == 0 && a.Type == ir.Real {
		return fmt.Sprint(a.At(first).Real())
	} else if len(shape) == 0 {
		return fmt.Sprint(a.At(first).Int())
	}
	rows := make([]string, shape[0])
	for k := range rows {
		rows[k] = nested(a, shape[1:], first*shape[0]+k)
	}
	return "[" + strings.Join(rows, ",") + "]"
}

type trial struct {
	program   *sample.Program
	source    string
	model     *loops.Model
	arguments sample.Data
}

// TestRandomProgramsAgreeWithGo builds all the programs at once, and compares their results with those of the models.
func TestRandomProgramsAgreeWithGo(t *testing.T) {
	var trials []trial
	var calls, methods strings.Builder
	functions, refused := helpers, 0
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		p := sample.New(seed)
		function, method := printProgram(p, syntaxOf(seed))
		outcomes, err := golang.Read(filepath.Join(t.TempDir(), "sample.go"), []byte(helpers+function))
		if err != nil {
			t.Fatalf("%v\n%s", err, function)
		}
		if refusal := outcomes[0].Refusal; refusal != nil {
			t.Logf("seed %d: %s", seed, refusal.Message)
			refused++
			continue
		}
		functions += function
		methods.WriteString(method)
		for k, sizes := range [][2]int64{{0, 0}, {1, 2}, {4, 1}, {7, 6}} {
			trial := trial{p, function, outcomes[0].Model, p.Arguments(sizes[0], sizes[1], uint64(k))}
			var fields []string
			for name, a := range trial.arguments {
				fields = append(fields, fmt.Sprintf("%q: %s", name, nested(a, a.Shape, 0)))
			}
			fmt.Fprintf(&calls, "%q {%s}\n", "Call"+p.Name, strings.Join(fields, ","))
			trials = append(trials, trial)
		}
	}
	if refused*4 > int(*programs) {
		t.Fatalf("%d programs are refused", refused)
	}

	main := harness + stateType(trials[0].program) + methods.String()
	answers := json.NewDecoder(runGo(t, functions, main, calls.String()))
	uncovered := 0
	for _, trial := range trials {
		var answer map[string]json.RawMessage
		if err := answers.Decode(&answer); err != nil {
			t.Fatal(err)
		}
		if err := trial.compare(answer); errors.Is(err, sample.ErrNotAssumed) {
			uncovered++
		} else if err != nil {
			t.Errorf("%v\n%s", err, trial.source)
		}
	}
	t.Logf("%d runs, of which %d are not covered; %d programs refused", len(trials), uncovered, refused)
	if uncovered*4 > len(trials) {
		t.Error("too few runs are covered")
	}
}

func stateType(p *sample.Program) string {
	text := "type state struct {\n"
	for _, v := range p.Variables {
		if v.IsArgument() {
			text += strings.ToUpper(v.Name) + " " + goType(v) + "\n"
		}
	}
	return text + "}\n"
}

func runGo(t *testing.T, functions, main, input string) *bytes.Buffer {
	dir := t.TempDir()
	for name, text := range map[string]string{"functions.go": functions, "main.go": main} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var out, messages bytes.Buffer
	command := exec.Command("go", "run", "functions.go", "main.go")
	command.Dir, command.Stdin, command.Stdout, command.Stderr = dir, strings.NewReader(input), &out, &messages
	if err := command.Run(); err != nil {
		t.Fatalf("%v\n%s", err, &messages)
	}
	return &out
}

func (c trial) compare(answer map[string]json.RawMessage) error {
	given := sample.Data{}
	for name, a := range c.arguments {
		given[name], given[name+"0"] = a, a
	}
	results, err := sample.Evaluate(c.model, given)
	if err != nil {
		return err
	}
	for _, v := range c.program.Variables {
		if v.Kind != loops.Reference {
			continue
		}
		got, want := nested(results[v.Name], results[v.Name].Shape, 0), string(answer[strings.ToUpper(v.Name)])
		if !slices.Equal(numbers(got), numbers(want)) {
			return fmt.Errorf("%s is %s, not %s", v.Name, got, want)
		}
	}
	return nil
}

// numbers returns those of a JSON array in one spelling, which keeps the sign of a zero.
func numbers(text string) []string {
	list := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[],", r) })
	for k, item := range list {
		if x, err := strconv.ParseFloat(item, 64); err == nil {
			list[k] = fmt.Sprint(x)
		}
	}
	return list
}
