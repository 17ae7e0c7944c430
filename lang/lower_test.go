package lang_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/scandetect/scandetect/internal/expand"
	"github.com/scandetect/scandetect/lang"
	"github.com/scandetect/scandetect/lang/eval"
	"github.com/scandetect/scandetect/lang/ir"
)

func parse(t *testing.T, source string) *ir.System {
	t.Helper()
	system, err := lang.Parse("dir/test.listing.sys", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return system
}

// outputs runs a system that has no inputs, with each parameter at n, and spells each part of each output.
func outputs(t *testing.T, system *ir.System, n int64) map[string][]string {
	t.Helper()
	params := map[string]int64{}
	for _, name := range system.Params {
		params[name] = n
	}
	arrays, err := eval.Run(system, params, nil)
	if err != nil {
		t.Fatal(err)
	}
	spelt := map[string][]string{}
	for _, v := range system.WithRole(ir.Output) {
		values := make([]string, arrays[v.Name].Len())
		for k := range values {
			values[k] = arrays[v.Name].At(k).Format(v.Type)
		}
		spelt[v.Source] = append(spelt[v.Source], strings.Join(values, " "))
	}
	return spelt
}

// describe spells all that a system means, without its places in the source.
func describe(system *ir.System) []string {
	lines := []string{fmt.Sprint(system.Name, " ", system.Params, " ", system.Context.Format(nil))}
	for _, v := range expand.Reduces(system).Variables {
		role := [...]string{ir.Local: "local", ir.Input: "input", ir.Output: "output"}[v.Role]
		lines = append(lines, fmt.Sprint(role, " ", v.Name, " ", v.Domain.Format(v.Indices), " ", v.Type))
		for _, b := range v.Branches {
			lines = append(lines, "  "+b.Domain.Format(v.Indices)+" "+b.Value.Format(ir.Names{Indices: v.Indices}))
		}
	}
	return lines
}

var equationStart = regexp.MustCompile(`^(\w+)(\[.*?\])? =`)

func TestValues(t *testing.T) {
	for _, c := range readChunks(t, "testdata/values/*.sys") {
		t.Run(c.name, func(t *testing.T) {
			want, name := map[string][]string{}, ""
			for n, line := range strings.Split(c.source, "\n") {
				if match := equationStart.FindStringSubmatch(line); match != nil {
					name = match[1]
				}
				if notes := c.notes[n+1]; notes != nil {
					want[name] = notes
				}
			}
			system := parse(t, c.source)
			for form, system := range map[string]*ir.System{"as written": system, "expanded": expand.Reduces(system)} {
				if diff := cmp.Diff(want, outputs(t, system, 4)); diff != "" {
					t.Errorf("%s:\n%s", form, diff)
				}
			}
		})
	}
}

func TestLowering(t *testing.T) {
	for name, test := range map[string]struct {
		source string
		want   []string
	}{
		"a listing implies its parameters and inputs": {`
			y : { i | 1 <= i <= n } of real;
			given : { i | 0 <= i < m } of int;
			y[i] = k * a[i+1] + b[i, n-i] * a[i-1];`, []string{
			"test [n m] { | n >= 0, m >= 0 }",
			"output y { i | 1 <= i <= n } real",
			"  { i | 1 <= i <= n } k * a[i+1] + b[i, n - i] * a[i-1]",
			"input given { i | 0 <= i < m } int",
			"input k { | 0 = 0 } real",
			"input a { i1 | 0 <= i1 <= n+1, n >= 1 } real",
			"input b { i1, i2 | 1 <= i1 <= n, 0 <= i2 < n } real",
		}},
		"a marked output makes the rest local": {"a : int; output b : int; a = 1; b = a;", []string{
			"test [] { | 0 = 0 }",
			"local a { | 0 = 0 } int", "  { | 0 = 0 } 1",
			"output b { | 0 = 0 } int", "  { | 0 = 0 } a",
		}},
		"one Scan under two projs has one accumulator": {`
			x, re, im : { i | 0 <= i < 4 } of real;
			re[i] = proj(Scan({ k | 0 <= k < 4 }, ([1]), *, x[k] x 1, 1 x 0), 1);
			im[i] = proj(Scan({k|0<=k<4}, ([1]), *, x[k] x 1, 1 x 0), 2);`, []string{
			"test [] { | 0 = 0 }",
			"input x { i | 0 <= i < 4 } real",
			"output re { i | 0 <= i < 4 } real", "  { i | 0 <= i < 4 } re.scan1.1[i]",
			"output im { i | 0 <= i < 4 } real", "  { i | 0 <= i < 4 } re.scan1.2[i]",
			"local re.scan1.1 { k | 0 <= k < 4 } real",
			"  { k | k = 0 } 1.0", "  { k | 1 <= k <= 3 } re.scan1.1[k-1] * x[k] - re.scan1.2[k-1] * 1.0",
			"local re.scan1.2 { k | 0 <= k < 4 } real",
			"  { k | k = 0 } 0.0", "  { k | 1 <= k <= 3 } re.scan1.1[k-1] * 1.0 + re.scan1.2[k-1] * x[k]",
		}},
		"a strided reduce steps by its stride": {"y : int; y = reduce(+, { k | 0 <= k < 9, k % 3 = 1 }, k);", []string{
			"test [] { | 0 = 0 }",
			"output y { | 0 = 0 } int", "  { | 0 = 0 } y.acc[7]",
			"local y.acc { k | 0 <= k < 9, k % 3 = 1 } int",
			"  { k | 0 <= k < 3, k % 3 = 1 } k", "  { k | 3 <= k <= 8, k % 3 = 1 } y.acc[k-3] + k",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, describe(parse(t, test.source))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "y : { i' | 0 <= i' < n } of bool;\n# a remark\ny[i'] = a[n-1] >= 0 and i' != 2;\n"
	typeset := strings.NewReplacer("<=", "≤", ">=", "≥", "!=", "≠", "-", "−", " ", "\u00a0", "'", "′")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, source := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          wide,
		"Latin-1 comment": strings.ReplaceAll(clean, "remark", "remarqu\xe9"),
		"pasted":          typeset.Replace(clean),
		"curly quotes":    strings.ReplaceAll(clean, "'", "’"),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(describe(parse(t, clean)), describe(parse(t, source))); diff != "" {
				t.Error(diff)
			}
		})
	}
}
