package data

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/scandetect/scandetect/lang/eval"
)

func (in *Inputs) addJSON(path string, text []byte) error {
	if err := checkJSON(text); err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return fmt.Errorf(`%s: the file must be one object of names, such as {"x": [1, 2, 3]}`, path)
	}
	var labels []string
	var members []json.RawMessage
	for decoder.More() {
		var member json.RawMessage
		label, err := decoder.Token()
		if err := errors.Join(err, decoder.Decode(&member)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		labels, members = append(labels, strings.TrimSpace(fmt.Sprint(label))), append(members, member)
	}
	found, err := in.match(labels)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	in.hold(path, labels, found)
	for _, name := range in.names() {
		if k, ok := found[name]; ok {
			if in.values[name], err = jsonValue(path, members[k]); err != nil {
				return fmt.Errorf("%s (from %s): %w", name, path, err)
			}
		}
	}
	return nil
}

// checkJSON returns an error that starts with the line and column of a syntax error.
func checkJSON(text []byte) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !ok {
		return nil
	}
	offset := max(syntax.Offset-1, 0)
	before, rest, hint := text[:offset], bytes.ToLower(text[offset:]), ""
	if bytes.HasPrefix(rest, []byte("nan")) || bytes.HasPrefix(rest, []byte("inf")) {
		hint = `; JSON needs quotes around "NaN", "Inf" and "-Inf"`
	}
	line, column := 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n')
	return fmt.Errorf("%d:%d: invalid JSON: %w%s", line, column, syntax, hint)
}

// jsonValue reads a number or a rectangular nest of arrays.
func jsonValue(origin string, text []byte) (value, error) {
	if err := checkJSON(text); err != nil {
		return value{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var (
		shape []int // -1 until the first array at that depth ends
		open  []int // the position within each array that has begun
		texts []string
	)
	fail := func(message string) (value, error) {
		place := ""
		for _, position := range open {
			place += fmt.Sprintf("[%d]", position)
		}
		return value{}, at(place, errors.New(message))
	}
	for {
		token, err := decoder.Token()
		if err != nil {
			return value{}, err
		}
		switch token {
		case json.Delim('['):
			if len(open) == len(shape) {
				if len(texts) > 0 {
					return fail("there is an array where the first row has a number")
				}
				shape = append(shape, -1)
			}
			open = append(open, 0)
			continue
		case json.Delim(']'):
			depth := len(open) - 1
			length := open[depth]
			if open = open[:depth]; shape[depth] >= 0 && shape[depth] != length {
				return fail(fmt.Sprintf("the row has length %d, but the first has length %d", length, shape[depth]))
			}
			shape[depth] = length
		case json.Delim('{'):
			return fail("there is an object where a number or an array should be")
		case nil:
			return fail(`null is not a number; write "NaN" if that is what it means`)
		default:
			if len(open) < len(shape) {
				return fail("there is a number where the first row has an array")
			}
			texts = append(texts, strings.TrimSpace(fmt.Sprint(token)))
		}
		if len(open) == 0 {
			return textValue(origin, shape, texts, func(k int) string { return Position(shape, k) }), nil
		}
		open[len(open)-1]++
	}
}

// WriteJSON writes the outputs as one object, with a line for each.
func WriteJSON(w io.Writer, outputs []Named) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	out.WriteString("{")
	for k, output := range outputs {
		name, err := json.Marshal(output.Name)
		if err != nil {
			return err
		}
		if k > 0 {
			out.WriteString(",")
		}
		fmt.Fprintf(out, "\n  %s: ", name)
		if err := writeNested(out, output.Array); err != nil {
			return err
		}
	}
	out.WriteString("\n}\n")
	return out.Flush()
}

// writeNested writes an array as lists within lists.
func writeNested(w io.Writer, array eval.Array) error {
	// In an array with no elements, the items are its empty lists.
	shape, empty := array.Shape, slices.Index(array.Shape, 0)
	if empty >= 0 {
		shape = shape[:empty]
	}
	// brackets appends one for each list that starts at item k.
	brackets := func(text []byte, bracket byte, k int) []byte {
		for axis := len(shape) - 1; axis >= 0 && k%shape[axis] == 0; axis-- {
			text, k = append(text, bracket), k/shape[axis]
		}
		return text
	}
	return writeItems(w, Count(shape), func(text []byte, k int) []byte {
		if k > 0 {
			text = append(text, ", "...)
		}
		if text = brackets(text, '[', k); empty >= 0 {
			text = append(text, "[]"...)
		} else if v := array.At(k); array.Type.IsReal() && (math.IsNaN(v.Real()) || math.IsInf(v.Real(), 0)) {
			text = append(appendScalar(append(text, '"'), array.Type, v), '"')
		} else {
			text = appendScalar(text, array.Type, v)
		}
		return brackets(text, ']', k+1)
	})
}
