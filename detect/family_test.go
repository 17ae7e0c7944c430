package detect_test

// This file holds each family to its verdict in any spelling, and its summary to ordinary data.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scandetect/scandetect/detect"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

// member is a step of y, and after a semicolon perhaps one of u, in the shorthand of TestSteps. U stands for u[i-1].
type member struct{ types, steps, operator string }

var members = []member{
	{"int real", "if C then X else s + X - Z", "+"},
	{"int real", "s * X", "*"},
	{"int real", "if X > s then X else s", "max"},
	{"bool", "s and (X or C)", "and"},
	{"int real real32", "s + k * (X - s)", "affine"},
	{"real32", "0.998 * s + X", "affine"},
	{"int real", "s * X + U; U * Z - s", "affine"},

	{"int int8 real real32", "max(s + X, 0)", "max-plus"},
	{"int real", "if s + X - Z > 0 then s + X - Z else 0", "max-plus"},
	{"int real", "if s > 0 then s + X else X", "max-plus"},
	{"int real", "s - min(s, X)", "max-plus"},
	{"int32 real", "if C then X else if d[i] then s else max(s, Z) + X", "max-plus"},
	{"int real", "max(s, y[i-2] + X)", "max-plus"},
	{"int int16 real", "min(s, U + k) + X; min(U, s + k) + Z", "min-plus"},
	{"int real", "if C then U else min(s + X, U + Z); min(s, Z) + X", "min-plus"},
	{"uint8", "uint8(min(int32(s) + int32(X & 3), 255))", "min-plus"},
	{"real real32", "max(0.9 * s, X)", "max-times"},
	{"real", "if C then X else min(s / abs(Z), X)", "min-times"},
	{"int real", "max(min(s, X), min(U, Z)); max(min(U, X), s)", "max-min"},

	{"int int8 real", "min(max(s + X, -2), 2)", "clamp"},
	{"int real", "if s + X > 2 then 2 else if s + X < -1 then -1 else s + X", "clamp"},
	{"int real", "if C then s + min(abs(X), 3 - s) else max(s - abs(X), 0)", "clamp"},
	{"int real", "if C then Z else max(X, min(s, Z))", "clamp"},
	{"int uint8", "if C then (if s < 3 then s + 1 else s) else if s > 0 then s - 1 else s", "clamp"},
	{"int uint16", "if C then (if s = 99 then s else s + 1) else if s != 0 then s - 1 else 0", "clamp"},
	{"real", "min(max(0.9 * s + X, -1), 1)", "clamp"},
	{"real", "max(Z * s + X, 0)", "clamp"},

	{"real real32", "4 + X - Z / (s + 3)", "mobius"},
	{"real", "(s + 1) / (s + 2 + abs(X))", "mobius"},
	{"real", "if C then s + 1 else 1 / (1 / (s + 1) + abs(X))", "mobius"},
	{"real real32", "(1 - (s + 0.1) / (s + 0.1 + abs(X))) * (s + 0.1)", "mobius"},
	{"real", "s + abs(Z) - s * s / (s + abs(X))", "mobius"},
	{"real", "(1 - s / (s + abs(X))) * (1 - s / (s + abs(X))) * s + s / (s + abs(X)) * (s / (s + abs(X))) * abs(X) + 1",
		"mobius"},

	{"uint32 int", "(s + (X & 255)) % 65521", "modular"},
	{"int", "(s * 31 + abs(X)) % 1000000007", "modular"},
	{"int int32", "((s - X) % 97 + 97) % 97", "modular"},
	{"uint32", "if C then s * (X % 100) % 101 else (s + 1) % 101", "modular"},
	{"uint uint32", "(s * 1103515245 + 12345) & 0x7FFFFFFF", "modular"},
	{"int uint32", "if s + (X & 63) >= 100 then s + (X & 63) - 100 else s + (X & 63)", "modular"},
	{"int", "(s + U + 1) % 1000; s", "modular"},

	{"bool", "X and Z or (X or Z) and s", "finite"},
	{"int uint8", "(2 * s + (X & 1)) % 3", "finite"},
	{"int uint8 real", "if s = 2 then 1 else if s = 1 then (if C then 2 else 0) else if X > Z then 1 else 0", "finite"},
	{"int uint8", "if s = 11 then 0 else if C then s + 1 else s", "finite"},
	{"int32", "if s = 0 then 50 else if s = 50 and C then -7 else if d[i] then 0 else s", "finite"},
	{"uint8", "(s * s + (X & 7)) % 7", "finite"},
	{"bool", "if U then X else not s; s and C or not U and Z", "finite"},
	{"int", "if U = 1 and C then 2 else if s = 2 then 1 else 0; if s = 0 and X > 0 then 1 else 0", "finite"},

	{"uint8 int", "s & X | Z", "bitwise"},
	{"uint32 int", "(s << 1 | 1) & X", "bitwise"},
	{"uint8 uint", "if C then s >> 3 ^ X else s | Z", "bitwise"},
	{"uint32", "s & X | U; s & Z | U & X | k", "boolean"},
	{"uint", "s ^ U & X; s ^ Z", "boolean"},

	{"real real32", "log(exp(s) + exp(X))", "log-sum-exp"},
	{"real", "max(s, X) + log(1 + exp(-abs(s - X)))", "log-sum-exp"},
	{"real", "max(s, X) + log(exp(s - max(s, X)) + exp(X - max(s, X)))", "log-sum-exp"},
	{"real", "if s > X then s + log(1 + exp(X - s)) else X + log(1 + exp(s - X))", "log-sum-exp"},
	{"real", "if C then X else log(0.9 * exp(s) + abs(Z))", "log-sum-exp"},
	{"real", "log(exp(s) + exp(U + k)) + X; log(exp(U) + exp(s + k)) + Z", "log-sum-exp"},
}

func (m member) each(t *testing.T, test func(t *testing.T, typ string, steps []string)) {
	steps := strings.Split(strings.ReplaceAll(spellOut(m.steps), "U", "u[i-1]"), ";")
	for typ := range strings.FieldsSeq(m.types) {
		t.Run(typ+" "+m.steps, func(t *testing.T) { test(t, typ, steps) })
	}
}

var stateNames = []string{"y", "u"}

func readsState(read *ir.Expr) bool { return slices.Contains(stateNames, read.Name) }

// coupled returns the system whose variables start from zero and take the steps.
func coupled(typ string, steps []string) string {
	var text string
	for k, step := range steps {
		start := map[bool]string{true: "false", false: "0"}[typ == "bool"]
		text += fmt.Sprintf("output %s : D of T;\n", stateNames[k]) + recur(stateNames[k], start, step)
	}
	return system(typ, text)
}

// checkPredictions follows a recurrence from zero through blocks of ordinary data, which its summary must predict.
func checkPredictions(t *testing.T, r *ir.Recurrence) {
	t.Helper()
	random, state, trusted := rand.New(rand.NewPCG(7, 8)), make(tuple, len(r.Step)), 0
	const rounds = 20
	for range rounds {
		b := &block{Recurrence: r, random: random, length: 1 + random.IntN(12), data: map[string]ir.Value{}}
		want, got := b.try(r.Summary, state)
		for k := range got {
			if !agree(r.Step[k].Type, got[k], want[k], r.Summary.Exact) {
				t.Fatalf("from %x over %x: predicted %x, want %x", state, b.data, got, want)
			}
		}
		if state = want; got != nil {
			trusted++
		}
	}
	if trusted < rounds/2 {
		t.Errorf("only %d of %d blocks were safe", trusted, rounds)
	}
}

func checkMember(t *testing.T, source, operator string) *ir.System {
	t.Helper()
	sys := parse(t, source)
	result := run(t, sys, detect.Options{})
	if len(result.Findings) != 1 || result.Findings[0].Operator != operator || result.Findings[0].Note != "" {
		t.Fatalf("found %q, want %s, in\n%s", verdicts(result), operator, source)
	}
	checkValues(t, sys, result)
	// A block draws whatever is read, so it must read only inputs.
	variables := result.System.ByName()
	var inline func(*ir.Expr) *ir.Expr
	inline = ir.Rewriter(func(e *ir.Expr) *ir.Expr {
		if v := variables[e.Name]; v != nil && len(v.Branches) == 1 {
			return inline(v.Branches[0].Value)
		}
		return e
	})
	checkPredictions(t, recurrences(result.System)[0].Rewrite(inline))
	return sys
}

func TestFamilies(t *testing.T) {
	for _, m := range members {
		m.each(t, func(t *testing.T, typ string, steps []string) {
			sys := checkMember(t, coupled(typ, steps), m.operator)
			checkLaws(t, recurrences(run(t, sys, detect.Options{}).System)[0])
		})
	}
}

// reworded returns an operation in other words that give the same bits on ordinary data.
func reworded(random *rand.Rand, e *ir.Expr) *ir.Expr {
	mirrored := map[ir.Op]ir.Op{ir.OpLt: ir.OpGt, ir.OpGt: ir.OpLt, ir.OpLe: ir.OpGe, ir.OpGe: ir.OpLe}
	commuting := []ir.Op{ir.OpAdd, ir.OpMul, ir.OpMin, ir.OpMax, ir.OpBitAnd, ir.OpBitOr, ir.OpXor, ir.OpAnd, ir.OpOr,
		ir.OpEq, ir.OpNe}
	switch way := random.IntN(3); {
	case way == 0:
	case way == 1 && e.Op == ir.OpMax:
		return ir.Select(ir.Binary(ir.OpGe, e.Args[0], e.Args[1]), e.Args[0], e.Args[1])
	case way == 1 && e.Op == ir.OpMin:
		return ir.Select(ir.Binary(ir.OpGt, e.Args[0], e.Args[1]), e.Args[1], e.Args[0])
	case slices.Contains(commuting, e.Op):
		return e.WithArgs(e.Args[1], e.Args[0])
	case mirrored[e.Op] != 0:
		return ir.Binary(mirrored[e.Op], e.Args[1], e.Args[0])
	case e.Op == ir.OpSelect:
		return ir.Select(ir.Unary(ir.OpNot, e.Args[0]), e.Args[2], e.Args[1])
	case e.Op == ir.OpSub && (e.Type.IsReal() || e.Type.IsSigned()):
		return ir.Binary(ir.OpAdd, ir.Unary(ir.OpNeg, e.Args[1]), e.Args[0])
	}
	return e
}

// respell returns a system with the same outputs, in other words, with temporaries, shifted and perhaps reversed.
func respell(random *rand.Rand, sys *ir.System) string {
	shift, reversed := random.IntN(4), random.IntN(2) == 0
	// The new index i is the old one's image under there, and back is the inverse.
	there := func(i string) string { return fmt.Sprintf("(%s) + %d", i, shift) }
	back := fmt.Sprintf("(i - %d)", shift)
	if reversed {
		there = func(i string) string { return fmt.Sprintf("n + %d - (%s)", shift, i) }
		back = "(" + there("i") + ")"
	}
	var text strings.Builder
	reword := ir.Rewriter(func(e *ir.Expr) *ir.Expr { return reworded(random, e) })
	temporaries := map[*ir.Expr]string{}
	names := ir.Names{Indices: []string{back}, Leaf: func(e *ir.Expr) (string, bool) {
		if e.Op != ir.OpRead || len(e.Args) == 0 {
			return temporaries[e], temporaries[e] != ""
		}
		old := e.Args[0].Affine.Format([]string{back})
		if readsState(e) {
			return fmt.Sprintf("%s'[%s]", e.Name, there(old)), true
		}
		return fmt.Sprintf("%s[%s]", e.Name, old), true
	}}
	outputs := sys.WithRole(ir.Output)
	for _, v := range outputs {
		step := reword(v.Branches[1].Value)
		for _, e := range ir.Nodes(step) {
			// Detection does not look into real data that has a name.
			opaque := e.Type.IsReal() && !slices.ContainsFunc(ir.Reads(e), readsState)
			if e.Op > ir.OpSlot && !opaque && temporaries[e] == "" && random.IntN(4) == 0 {
				name := fmt.Sprint("t", len(temporaries))
				fmt.Fprintf(&text, "%s : { i | 2 <= %s < n } of %v;\n%[1]s[i] = %[4]s;\n",
					name, back, e.Type, e.Format(names))
				temporaries[e] = name + "[i]"
			}
		}
		fmt.Fprintf(&text, "output %s : D of T;\n%[1]s[i] = %[1]s'[%s];\n", v.Name, there("i"))
		fmt.Fprintf(&text, "%s' : { i | 0 <= %s < n } of T;\n", v.Name, back)
		fmt.Fprintf(&text, "%s'[i] = case { i | %s < 2 } : %s; { i | %[2]s >= 2 } : %[4]s; esac;\n",
			v.Name, back, v.Branches[0].Value.Format(names), step.Format(names))
	}
	return system(outputs[0].Type.String(), text.String())
}

// outputsOf evaluates a system of the usual inputs on fixed data.
func outputsOf(t *testing.T, sys *ir.System) map[string]eval.Array {
	t.Helper()
	params := map[string]int64{"n": 20}
	outputs, err := eval.Run(sys, params, drawInputs(t, rand.New(rand.NewPCG(9, 10)), sys, params, false))
	if err != nil {
		t.Fatal(err)
	}
	return outputs
}

func TestRespellings(t *testing.T) {
	for seed, m := range members {
		m.each(t, func(t *testing.T, typ string, steps []string) {
			random, sys := rand.New(rand.NewPCG(uint64(seed), 0)), parse(t, coupled(typ, steps))
			want := outputsOf(t, sys)
			for range 1 + *systems/50 {
				source := respell(random, sys)
				for name, got := range outputsOf(t, checkMember(t, source, m.operator)) {
					for k := range got.Len() {
						if !agree(got.Type, got.At(k), want[name].At(k), false) {
							t.Fatalf("%s differs at %d in\n%s", name, k, source)
						}
					}
				}
			}
		})
	}
}

// TestMutants passes a step through a function that no family holds.
func TestMutants(t *testing.T) {
	mutations := map[bool][]string{
		true:  {"sin((%v) + X)", "(%v) + s * s * s * X", "if s > Z then %v else X - 1"},
		false: {"(%v) * s + X", "((%v) ^ Z) * 31 + s / 3", "if s > Z then %v else X * 3"},
	}
	for seed, m := range members {
		m.each(t, func(t *testing.T, typ string, steps []string) {
			if typ == "bool" {
				return // every step of a few bools is finite
			}
			choices := mutations[strings.HasPrefix(typ, "real")]
			mutation := choices[rand.New(rand.NewPCG(uint64(seed), 1)).IntN(len(choices))]
			sys := parse(t, coupled(typ, append([]string{fmt.Sprintf(spellOut(mutation), steps[0])}, steps[1:]...)))
			result := run(t, sys, detect.Options{})
			if result.Findings[0].Kind != detect.Sequential {
				t.Errorf("%s: found %q", mutation, verdicts(result))
			}
			checkValues(t, sys, result)
		})
	}
}

// TestSlowAverage runs a summary as the generated code does: groups of points, folded into one for the block.
func TestSlowAverage(t *testing.T) {
	for _, rate := range []float32{1.3e-3, 1.7e-3, 3e-3} {
		for step, decay := range map[string]float32{"s + %g * (1 - s)": rate, "(1 - %g) * s + %[1]g": 1 - (1 - rate)} {
			source := stepSystem("real32", spellOut(fmt.Sprintf(step, rate)))
			r := recurrences(run(t, parse(t, source), detect.Options{}).System)[0]
			b := &block{Recurrence: r, random: rand.New(rand.NewPCG(1, 1))}
			group, whole := b.grouped(r.Summary, 0, 64), b.at(0, r.Summary.Identity, nil)
			for range 1024 {
				whole = b.combine(r.Summary, whole, group)
			}
			want := 0.0
			for range 64 * 1024 {
				want += float64(rate) - float64(decay)*want
			}
			got := b.at(0, r.Summary.Apply, slots{ir.Earlier: whole, ir.State: {0}})[0].Real()
			if drift := max(got-want, want-got); drift > 5e-6 {
				t.Errorf("%s with %g: drifts by %.1e", step, rate, drift)
			}
		}
	}
}
