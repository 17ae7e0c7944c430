package directive_test

import (
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/directive"
)

var sizeN = directive.Scope{Params: []string{"n"}, Figures: []string{"strip"}}

func TestDirectivesInEveryKindOfComment(t *testing.T) {
	const text = "scandetect:before unroll 2..8 sample 2, 4"
	for line, want := range map[string]int{
		"#@": 1, "y = 1; # @": 1, "\t//@": 1, "/* @ */ int k;": 1, " * @": 1, "  !@": 1, "C     @": 1, "*@": 1,
		`s := "//@"`: 0, "// see @": 0, "// scandetect: a remark": 0, `//scandetect:dropin {"func":"F"}`: 0,
	} {
		got, err := directive.Read("f", []byte("\r\n"+strings.Replace(line, "@", text, 1)+"\r\n"), sizeN)
		if err != nil || len(got) != want || want > 0 &&
			(got[0].Pos.Line != 2 || got[0].Layer != directive.Before || got[0].Most != 8 || len(got[0].Samples) != 2) {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
}

func TestDirectiveErrorsHavePlaces(t *testing.T) {
	for text, want := range map[string]string{
		"unroll 1..8":                          "1:13: expected a layer",
		"run tile 4":                           "1:17: expected unroll or select",
		"run unroll":                           "1:23: expected a number",
		"run unroll 4..2":                      "1:27: this must be from 4 to 64",
		"run unroll 1..4 sample 2, 8":          "1:39: this must be from 1 to 4",
		"run select plain":                     "1:24: expected what to select",
		"run select way a b":                   "1:30: expected a comma",
		"run select way a,":                    "1:30: expected a name",
		"run select way a, a":                  "1:31: a is listed twice",
		"run select way a cost n, b":           "1:38: give a cost for every",
		"run select way a cost 1 + m":          "1:39: unknown name m",
		"run select way a cost (1":             "1:37: expected",
		"run select way a cost 1; z = 2":       "1:36: a formula cannot hold ';'",
		"run select way a cost real(1/int(n))": "1:35: a formula cannot hold",
		"install select way a cost n + strip":  "1:39: n is not known at the install layer",
	} {
		_, err := directive.Read("f", []byte("#scandetect:"+text), sizeN)
		if err == nil || !strings.HasPrefix(err.Error(), "f:"+want) || !strings.Contains(err.Error(), text) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
