package gotext

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// identifiers yields the identifiers of some Go text, apart from those that select a field or method.
func identifiers(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
		previous := token.ILLEGAL
		for {
			_, tok, literal := s.Scan()
			if tok == token.EOF || tok == token.IDENT && previous != token.PERIOD && !yield(literal) {
				return
			}
			previous = tok
		}
	}
}

// File returns a formatted file. Of the groups of import paths, it keeps those paths that the body uses.
func File(head, pkg string, imports [][]string, body string) ([]byte, error) {
	used := map[string]bool{}
	for identifier := range identifiers(body) {
		used[identifier] = true
	}
	var w, list Writer
	for _, group := range imports {
		group = slices.DeleteFunc(slices.Clone(group), func(imported string) bool { return !used[path.Base(imported)] })
		for _, imported := range group {
			list.Line(strconv.Quote(imported))
		}
		if len(group) > 0 {
			list.Line()
		}
	}
	w.Line(head)
	w.Line("package ", pkg)
	if list.String() != "" {
		w.Line("import (\n", list.String(), ")")
	}
	// Formatting is the slowest step, and each declaration can be done apart.
	pieces := append([]string{w.String()}, strings.SplitAfter(body, "\n"+endOfFunc+"\n")...)
	formatted, errs := make([][]byte, len(pieces)), make([]error, len(pieces))
	var formatting sync.WaitGroup
	for k, piece := range pieces {
		formatting.Go(func() {
			piece = strings.TrimSpace(strings.TrimSuffix(piece, endOfFunc+"\n"))
			formatted[k], errs[k] = format.Source([]byte(piece))
			formatted[k] = bytes.TrimSpace(formatted[k])
		})
	}
	formatting.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf("internal error: the generated Go does not parse: %w", err)
	}
	formatted = slices.DeleteFunc(formatted, func(piece []byte) bool { return len(piece) == 0 })
	return append(bytes.Join(formatted, []byte("\n\n")), '\n'), nil
}
