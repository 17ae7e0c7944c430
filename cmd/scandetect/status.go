package main

import (
	"fmt"
	"os"

	"golang.org/x/term"
)

// status is a line on standard error that says what is going on. It shows only on a terminal.
type status struct{ width int }

func showStatus(text string) *status {
	s := &status{}
	s.show(text)
	return s
}

func (s *status) show(text string) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "\r%*s\r%s", s.width, "", text)
		s.width = len(text)
	}
}

func (s *status) clear() { s.show("") }
