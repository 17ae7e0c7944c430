package fingerprint_test

import (
	"testing"

	"github.com/scandetect/scandetect/internal/fingerprint"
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
