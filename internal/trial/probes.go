package trial

// The systems that between them use every vector operation.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scandetect/scandetect/internal/compiler"
	"github.com/scandetect/scandetect/lang/ir"
)

const (
	MaxLag       = 16 // the greatest distance of a lagged read, and between the points of an interleaved line
	maxEquations = 26 // few enough to be fused into one loop
)

// Probe is a system of one loop that tries some operations on one type, in lanes of a given width.
type Probe struct {
	family   string
	typ      ir.Type
	LaneBits int
	Backward bool

	// OnlyAVX2 says that a cycle is too short for the lanes of AVX-512, which then borrows the loop of AVX2.
	OnlyAVX2 bool

	equations []equation
}

// equation defines an output. In its text T is the probe's type, a and b are inputs of that type, p and q are bools,
// and count is a uint8. A subscript i<3 is three points earlier in the order of running. The name of the output
// itself is y; if it is used, the first points are copied from a.
type equation struct {
	typ  ir.Type
	text string
}

func of(t ir.Type, texts ...string) []equation {
	equations := make([]equation, len(texts))
	for k, text := range texts {
		equations[k] = equation{t, text}
	}
	return equations
}

func scalarTypes() (types []ir.Type) {
	for t := ir.Bool; t <= ir.Real; t++ {
		types = append(types, t)
	}
	return types
}

// Probes returns every family for every type, in each width of lane that holds it and in both directions.
func Probes() (all []Probe) {
	for _, t := range scalarTypes() {
		for bits := t.Bits(); bits <= 64; bits *= 2 {
			for _, backward := range []bool{false, true} {
				add := func(family string, onlyAVX2 bool, equations []equation) {
					for part, some := range slices.Collect(slices.Chunk(equations, maxEquations)) {
						all = append(all, Probe{family + strconv.Itoa(part+1), t, bits, backward, onlyAVX2, some})
					}
				}
				add("operations", false, slices.Concat(operations(t), conversions(t, bits), reads(t, bits)))
				add("scans", false, scans(t))
				if bits > t.Bits() {
					add(mixing, false, widths(t, bits))
				}

				// Lanes move alike whatever narrower type they hold.
				if t == ir.Bool || t.Bits() == bits && (t.IsReal() || t.IsSigned()) {
					lanes := 256 / bits
					add("lags", false, lags(t))
					add("odd_line", false, lines(t, 3, 3)) // light enough for groups of several vectors
					add("near_lines", false, lines(t, 2, lanes))
					add("middle_lines", true, lines(t, lanes+1, 2*lanes-1))
					add("far_lines", false, lines(t, 2*lanes, MaxLag))
				}
			}
		}
	}
	return all
}

func operations(t ir.Type) []equation {
	choices := of(t, "if p[i] then a[i] else b[i]", "if not p[i] and q[i] then a[i] else k")
	if t == ir.Bool {
		return slices.Concat(choices, of(t,
			"not a[i]", "a[i] and b[i]", "a[i] or b[i]", "a[i] = b[i]", "a[i] != b[i]", "a[i] ^ b[i]",
			"a[i] and not b[i]", "not a[i] or k", "not (a[i] or b[i]) = p[i]",
			"(a[i] and b[i]) or (p[i] and not q[i]) or (b[i] != p[i])",
		))
	}
	common := slices.Concat(choices,
		of(t, "a[i] + b[i]", "a[i] - b[i]", "a[i] * b[i]", "-a[i]", "abs(a[i])", "min(a[i], b[i])", "max(a[i], b[i])",
			"a[i] * k + b[i]", "max(a[i], 0)", "if a[i] < b[i] then a[i] else 0",
			"if a[i] >= b[i] then a[i] else b[i]"),
		of(ir.Bool, "a[i] = b[i]", "a[i] != b[i]", "a[i] < b[i]", "a[i] <= b[i]", "a[i] > b[i]", "a[i] >= b[i]",
			"a[i] < b[i] and b[i] < k", "a[i] < k or a[i] = b[i] or not p[i]", "(a[i] <= b[i]) = (b[i] > k)",
			"if a[i] > k then p[i] else a[i] < b[i] and b[i] < k"))
	if t.IsReal() {
		return slices.Concat(common, of(ir.Bool, "isnan(a[i])"), of(t, "a[i] / b[i]", "sqrt(a[i])", "floor(a[i])",
			"exp(a[i])", "log(a[i])", "sin(a[i])", "cos(a[i])", "tanh(a[i])", "pow(a[i], b[i])"))
	}
	top := strconv.Itoa(t.Bits() - 1)
	return slices.Concat(common, of(t,
		"a[i] & b[i]", "a[i] | b[i]", "a[i] ^ b[i]", "((a[i] & b[i]) | k) ^ (a[i] & b[i])", "a[i] * 8", "a[i] * 37",
		"a[i] << 3", "a[i] >> 3", "a[i] << "+top, "a[i] >> "+top, "a[i] << 70", "a[i] >> 70",
		"a[i] << count[i]", "a[i] >> count[i]", "a[i] / 64", "a[i] % 8", "a[i] / 7", "a[i] % 7",
		"if b[i] = 0 then k else a[i] / b[i] + a[i] % b[i]",
	))
}

// conversions tries each result both as it is stored and as an operand, which shows the upper bits of its lane.
func conversions(t ir.Type, laneBits int) (equations []equation) {
	widest := wideType(laneBits)
	for _, to := range scalarTypes() {
		if to == ir.Bool || to == t || to.Bits() > laneBits {
			continue
		}
		equations = append(equations, equation{to, to.String() + "(a[i])"})
		if to.IsInteger() && !t.IsReal() && to.Bits() < laneBits {
			equations = append(equations, equation{widest, fmt.Sprintf("%v(%v(a[i]))", widest, to)})
		}
	}
	if t.IsInteger() {
		for _, operand := range []string{"a[i] + b[i]", "a[i] * b[i]", "-a[i]", "abs(a[i])", "a[i] << 3", "a[i] % 8"} {
			equations = append(equations, equation{ir.Bool, operand + " > k"})
		}
	}
	return equations
}

func reads(t ir.Type, laneBits int) []equation {
	equations := of(t, "a[i+1]", "if q[i] then a[n-1-i] else k", "if q[i] then long[2*i+1] else k",
		"if q[i] then long[2*n-2*i] else k")
	if t.IsInteger() {
		equations = append(equations, of(t, "a[i] + (3*i - n)")...)
	}
	if laneBits == 64 && t != ir.Bool {
		equations = append(equations, of(t, "a[i] + a[i/2]", "a[i] + long[count[i]]",
			"a[i] + T(int(i % 4 - i / 8))", "a[i] + T(int(i / 3))")...)
	}
	return equations
}

// scans are heavy enough to be raked or partitioned, and exact.
func scans(t ir.Type) []equation {
	switch {
	case t == ir.Bool:
		return of(t, "(y[i<1] and a[i]) or b[i]", "y[i<1] != a[i]")
	case t.IsReal():
		return of(t, "if p[i] then a[i] else y[i<1]")
	}
	return of(t, "y[i<1] * (a[i] | 1) + b[i]", "if p[i] then a[i] else max(y[i<1], a[i])")
}

const mixing = "widths"

// widths has much work in narrow lanes, some of whose results go on to wide ones.
func widths(t ir.Type, laneBits int) []equation {
	wide, chain := wideType(laneBits), "a[i]"
	for k := range 6 {
		chain = fmt.Sprintf("(if %c[i] != (%c[i] = k) then %s else made[i<%d])", "pq"[k%2], "ab"[k/3], chain, k)
	}
	if t.IsReal() {
		wide = ir.Real
	}
	return []equation{
		{t, "if p[i] then " + chain + " else y[i<1]"},
		{wide, fmt.Sprintf("%[1]v(%[2]s) + %[1]v(made[i<2] = a[i])", wide, chain)},
	}
}

func lags(t ir.Type) (equations []equation) {
	for lag := 1; lag <= MaxLag; lag++ {
		equations = append(equations, equation{t, fmt.Sprintf("made[i<%d]", lag)})
	}
	return equations
}

func lines(t ir.Type, from, to int) (equations []equation) {
	step := "y[i<%d] + a[i]"
	if t == ir.Bool {
		step = "y[i<%d] != a[i]"
	} else if t.IsReal() {
		step = "if p[i] then a[i] else y[i<%d]"
	}
	for distance := from; distance <= min(to, MaxLag); distance++ {
		equations = append(equations, equation{t, fmt.Sprintf(step, distance)})
	}
	return equations
}

func wideType(laneBits int) ir.Type {
	return map[int]ir.Type{8: ir.Uint8, 16: ir.Uint16, 32: ir.Uint32, 64: ir.Uint}[laneBits]
}

// Name is that of its system.
func (p Probe) Name() string {
	name := fmt.Sprintf("%s_%v_in_%d", p.family, p.typ, p.LaneBits)
	if p.Backward {
		name += "_backward"
	}
	return name
}

// ballast is a long chain of slow operations that vectors have.
func ballast(laneBits int) equation {
	t, length, before, after := wideType(laneBits), 40, "(", " / 2 + 77)"
	if realType, ok := map[int]ir.Type{32: ir.Real32, 64: ir.Real}[laneBits]; ok {
		t, length, before, after = realType, 3*laneBits/2, "sqrt(", ")"
	}
	return equation{t, strings.Repeat(before, length) + t.String() + "(made[i] = b[i])" + strings.Repeat(after, length)}
}

func (p Probe) triesOperations() bool { return strings.HasPrefix(p.family, "operations") }

// Mixes reports whether the probe is of lanes of two widths.
func (p Probe) Mixes() bool { return strings.HasPrefix(p.family, mixing) }

// Options keep the probe's loop on one thread, and in the lanes that it is meant for.
func (p Probe) Options() compiler.Options {
	if p.Mixes() {
		return compiler.Options{Disable: []string{"threads"}}
	}
	return compiler.Options{Disable: []string{"threads", "widths"}}
}

var earlier = regexp.MustCompile(`i<(\d+)`)

// Source returns the system. Its output pace sets the direction of the loop and the width of its lanes, and ballast
// gains so much from vectors that they are chosen in spite of any work that goes lane by lane.
func (p Probe) Source() []byte {
	first, rest, sign := "i < %d", "i >= %d", "-"
	if p.Backward {
		first, rest, sign = "i >= n - %d", "i < n - %d", "+"
	}
	first, rest = fmt.Sprintf(first, MaxLag), fmt.Sprintf(rest, MaxLag)
	var text strings.Builder
	fmt.Fprintf(&text, `system %s;
param n : n >= %d;
input k : T;
input a, b : { i | 0 <= i <= n } of T;
input long : { i | 0 <= i < 2*n + 256 } of T;
input p, q : { i | 0 <= i < n } of bool;
input count : { i | 0 <= i < n } of uint8;
made : { i | 0 <= i < n } of T;
made[i] = if q[i] then a[i] else b[i];
`, p.Name(), 2*MaxLag)
	define := func(name string, t ir.Type, start, step string) {
		if start == "" {
			fmt.Fprintf(&text, "output %s : { i | 0 <= i < n, %s } of %v;\n%[1]s[i] = %[4]s;\n", name, rest, t, step)
			return
		}
		fmt.Fprintf(&text,
			"output %s : { i | 0 <= i < n } of %v;\n%[1]s[i] = case { i | %[3]s } : %s; { i | %s } : %s; esac;\n",
			name, t, first, start, rest, strings.ReplaceAll(step, "y[", name+"["))
	}
	wide := wideType(p.LaneBits)
	define("pace", wide, "0", fmt.Sprintf("y[i<1] + %v(made[i] = a[i])", wide))
	if p.triesOperations() || p.LaneBits == 64 && !p.Mixes() {
		ballast := ballast(p.LaneBits)
		define("ballast", ballast.typ, "", ballast.text)
	}
	for k, e := range p.equations {
		start := ""
		if strings.Contains(e.text, "y[") {
			start = "a[i]"
		}
		define("y"+strconv.Itoa(k), e.typ, start, e.text)
	}
	return []byte(earlier.ReplaceAllString(strings.ReplaceAll(text.String(), "T", p.typ.String()), "i"+sign+"$1"))
}

// IsQuick picks each type in lanes of its own width and a few in wider ones, in one direction.
func (p Probe) IsQuick() bool {
	wider := map[ir.Type]int{ir.Bool: 32, ir.Int8: 64, ir.Real32: 64}
	if p.Backward != (p.typ%2 == 0) {
		return false
	}
	if p.triesOperations() || p.Mixes() {
		return p.LaneBits == p.typ.Bits() || p.LaneBits == wider[p.typ]
	}
	return p.LaneBits == p.typ.Bits() && p.typ.IsSigned()
}
