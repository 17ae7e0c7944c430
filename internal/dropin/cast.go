package dropin

// Converting between the user's types and the basic ones that an adapter has.

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/internal/adapter"
	"github.com/scandetect/scandetect/internal/loops/golang"
)

var basicNames = map[string]string{"byte": "uint8", "[]byte": "[]uint8", "rune": "int32", "[]rune": "[]int32"}

// cast converts a value between types with one layout. In a generic function only one instance has that layout.
func (w *wrapper) cast(text, from, to string) string {
	if cmp.Or(basicNames[from], from) == cmp.Or(basicNames[to], to) && w.typeParameters() == nil {
		return text
	}
	return fmt.Sprintf("%s.Cast[%s](%s)", w.bridge, to, text)
}

func isString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == types.String
}

func (w *wrapper) argument(place golang.Place, v adapter.Value) string {
	text, from := w.here(place.Expr), w.spell(place.Type)
	if array, ok := place.Type.Underlying().(*types.Array); ok {
		text, from = text+"[:]", "[]"+w.spell(array.Elem())
	}
	switch {
	case isString(place.Type):
		return fmt.Sprintf("%s.Bytes(%s)", w.bridge, w.cast(text, from, "string"))
	case v.Stride > 0:
		return fmt.Sprintf("%s.Reslice[%s](%s)", w.bridge, strings.TrimPrefix(v.Type(), "[]"), text)
	case strings.HasPrefix(v.Type(), "*"):
		text, from = "&"+text, "*"+from
	}
	return w.cast(text, from, v.Type())
}

// results returns the Go for each result, given the names that hold what the adapter returned.
func (w *wrapper) results(in instance, received []string) (results []string) {
	values := in.adapter.Results
	for k, result := range in.Results {
		t, text := w.declared.Results().At(k).Type(), result.Expr
		switch {
		case result.Variables != nil:
			text, received, values = w.result(received[0], values[0], result.Type, t), received[1:], values[1:]
		case text != "nil" && text != `""`:
			from := in.Places[slices.IndexFunc(in.Places, func(p golang.Place) bool { return p.Expr == text })].Type
			text = w.here(text)
			if array, ok := from.Underlying().(*types.Array); ok {
				text, from = text+"[:]", types.NewSlice(array.Elem())
			}
			text = w.cast(text, w.spell(from), w.spell(t))
		}
		if result.Low != nil {
			text, received, values = fmt.Sprintf("%s[%s:%s]", text, received[0], received[1]), received[2:], values[2:]
		}
		results = append(results, text)
	}
	return results
}

// result converts a new value to its declared type, which is the instantiated one unless it has type parameters.
func (w *wrapper) result(text string, v adapter.Value, instantiated, declared types.Type) string {
	from := v.Type()
	_, isArray := instantiated.Underlying().(*types.Array)
	switch element := elementOf(declared); {
	case isString(instantiated):
		text, from = fmt.Sprintf("%s.String(%s)", w.bridge, text), "string"
	case v.Stride > 0:
		text, from = fmt.Sprintf("%s.Reslice[%s](%s)", w.bridge, w.spell(element), text), "[]"+w.spell(element)
	case isArray:
		text = w.cast(text, from, "[]"+w.spell(element))
	}
	if isArray {
		return fmt.Sprintf("%s(%s)", w.spell(declared), text)
	}
	return w.cast(text, from, w.spell(declared))
}
