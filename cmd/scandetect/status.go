package main

import (
	"fmt"
	"os"
	"strings"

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

// showBar shows a progress bar.
func (s *status) showBar(doing string, done float64) {
	const width = 40
	s.show(fmt.Sprintf("[%-*s] %3.0f%% %s", width, strings.Repeat("=", int(width*done)), 100*done, doing))
}

func (s *status) clear() { s.show("") }
