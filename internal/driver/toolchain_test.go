package driver

import (
	"go/version"
	"testing"

	"github.com/scandetect/scandetect/internal/release"
)

func TestOnlyReleasesAreFinal(t *testing.T) {
	for name, want := range map[string]bool{
		"go1.28.0": true, "go1.28.3": true, "go1.28.1-X:nosimd": true, "go1.28rc1": false, "go1.28-devel_0123abc": false,
	} {
		if got := (Toolchain{Build: release.Build{Release: version.Lang(name)}, Version: name}).IsFinal(); got != want {
			t.Errorf("%s: IsFinal is %t", name, got)
		}
	}
}
