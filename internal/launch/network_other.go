//go:build !linux

package launch

import (
	"errors"
	"os/exec"
)

func isolate(*exec.Cmd) error { return errors.New("only Linux can give the job a network of its own") }
