package syntax_test

import (
	"strings"
	"testing"

	"github.com/scandetect/scandetect/internal/syntax"
	"github.com/scandetect/scandetect/lang/ir"
)

func TestQuote(t *testing.T) {
	source := []byte("\ufeffa = 1;\r\nb = 2;")
	for pos, want := range map[ir.Pos]string{
		{Line: 2, Column: 5}: "    b = 2;\n        ^", {Line: 3, Column: 1}: "", {Line: 1, Column: 9}: "", {}: "",
	} {
		if got := syntax.Quote(source, pos); got != want {
			t.Errorf("at %v: got %q, want %q", pos, got, want)
		}
	}
}

func TestOwnSourceHasNoLimitOnSize(t *testing.T) {
	text := strings.Repeat("#\n", syntax.MaxTokens) + "y = 1;\n"
	if formatted, err := syntax.OwnSource("own.sys", text).Format(); err != nil || string(formatted) != text {
		t.Errorf("got %d bytes of %d, and the error %v", len(formatted), len(text), err)
	}
}
