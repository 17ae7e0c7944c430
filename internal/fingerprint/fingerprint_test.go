package fingerprint_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/scandetect/scandetect/internal/fingerprint"
	"github.com/scandetect/scandetect/internal/load"
	"github.com/scandetect/scandetect/lang"
)

func TestCheckKeepsItsStoredForm(t *testing.T) {
	of := func(value string) string {
		sys, err := lang.Parse("s.sys", []byte("system s; input k : int; output y : int; y = "+value+";"))
		if err != nil {
			t.Fatal(err)
		}
		return fingerprint.Of(sys)
	}
	if got, want := of("check(k, k > 0)"), of("k << (if k > 0 then 0 else -1)"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// The samples hold a check, a computed subscript that is affine, and the functions that the front ends share.
func TestLoopCodeKeepsItsFingerprint(t *testing.T) {
	for path, want := range map[string]string{
		"testdata/marks.c":  "484a6cc265b0360ad87acc3cf8c06c83e9f7ea2999959270509666ec2771accd",
		"testdata/marks.go": "a454d58b179187bd620b201c610cf57da3b1a8ebdf12db2f0be55e572c23a2df",
	} {
		sys, err := load.System(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%x", sha256.Sum256([]byte(fingerprint.Of(sys)))); got != want {
			t.Errorf("%s has the hash %s, but its saved streams hold %s", path, got, want)
		}
	}
}
