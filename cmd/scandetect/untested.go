package main

// Which releases of Go get the vector code that gen writes.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scandetect/scandetect/internal/atomicfile"
	"github.com/scandetect/scandetect/internal/driver"
	"github.com/scandetect/scandetect/internal/gen"
	"github.com/scandetect/scandetect/internal/release"
	"github.com/scandetect/scandetect/internal/trial"
)

// triedBuilds returns the untested builds that get vectors: those that the module has recorded, and the user's own if
// the operations pass there. The note says what keeps that one portable.
func (c genCommand) triedBuilds() (tried []release.Build, notes []string, _ error) {
	target, err := gen.Locate(c.folder())
	if err != nil {
		return nil, nil, nil // planning reports it, after any fault of the source
	}
	if tried, err = gen.Tried(target); err != nil || c.Check {
		return tried, nil, err
	}
	toolchain, err := driver.UsersToolchain(target.Root)
	isKnown := err != nil || toolchain.IsTested() || !toolchain.HasVectors() || slices.ContainsFunc(tried, toolchain.Is)
	if !isKnown && !slices.Equal(c.BackEnds, []string{"portable"}) {
		if !toolchain.IsFinal() {
			return tried, []string{toolchain.Version + " is not a final release, so the build is portable there"}, nil
		}
		passed, err := trial.Run(toolchain, func() {
			printNotes([]string{"scandetect has not been tested with " + toolchain.Release +
				", so it tries the vector operations first, which takes about a minute"})
		})
		if errors.Is(err, atomicfile.ErrInterrupted) {
			return nil, nil, err
		} else if err != nil {
			return tried, []string{fmt.Sprintf("under %s, %v; so the build is portable there", toolchain.Release, err)}, nil
		}
		tried = release.Join(tried, passed)
	}
	if toolchain.NeedsExperiment() && !driver.UserEnablesSIMD() {
		notes = []string{"GOEXPERIMENT=simd is not set; without it, Go builds only the portable back end"}
	}
	return tried, notes, nil
}
