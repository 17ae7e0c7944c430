package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// status is a line on standard error that says what is going on. It shows only on a terminal.
type status struct {
	width  int
	silent bool
}

func showStatus(text string) *status {
	s := &status{}
	s.show(text)
	return s
}

func (s *status) show(text string) {
	if !s.silent && term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "\r%*s\r%s", s.width, "", text)
		s.width = len(text)
	}
}

// showBar shows a progress bar.
func (s *status) showBar(doing string, done float64) {
	const width = 40
	s.show(fmt.Sprintf("[%-*s] %3.0f%% %s", width, strings.Repeat("=", int(width*done)), 100*done, doing))
}

// streaming returns a function that shows how far a stream has come, a few times a second.
func (s *status) streaming() func(done, steps int64) {
	var shown time.Time
	return func(done, steps int64) {
		if time.Since(shown) < time.Second/10 {
			return
		}
		if shown = time.Now(); steps > 0 {
			s.showBar("streaming", float64(done)/float64(steps))
		} else {
			s.show(fmt.Sprintf("streaming: %d rows", done))
		}
	}
}

func (s *status) clear() { s.show("") }
