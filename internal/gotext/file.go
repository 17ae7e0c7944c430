package gotext

import (
	"bytes"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"iter"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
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
	text, err := Format(append([]string{w.String()}, strings.Split(body, "\n"+endOfFunc+"\n")...))
	if err != nil {
		return nil, fmt.Errorf("internal error: the generated Go does not parse: %w", err)
	}
	return text, nil
}

// Format formats a file that has been cut between declarations, and puts a blank line at each cut. That is the slowest
// step in writing Go, so the pieces are done side by side, and no tree is larger than one of them.
func Format(pieces []string) ([]byte, error) {
	formatted := make([][]byte, len(pieces))
	var formatting errgroup.Group
	formatting.SetLimit(runtime.GOMAXPROCS(0))
	for k, piece := range pieces {
		formatting.Go(func() error {
			clause := ""
			if k > 0 {
				clause = "package p\n" // without one, the first doc comment is laid out as a plain comment
			}
			text, err := format.Source([]byte(clause + "\n" + piece))
			formatted[k] = bytes.TrimSpace(bytes.TrimPrefix(text, []byte(clause)))
			return err
		})
	}
	if err := formatting.Wait(); err != nil {
		return nil, err
	}
	formatted = slices.DeleteFunc(formatted, func(piece []byte) bool { return len(piece) == 0 })
	return append(bytes.Join(formatted, []byte("\n\n")), '\n'), nil
}
