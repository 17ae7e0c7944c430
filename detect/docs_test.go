package detect_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/scandetect/scandetect/detect"
)

func TestManual(t *testing.T) {
	page, err := os.ReadFile("../docs/detection.md")
	if err != nil {
		t.Fatal(err)
	}
	shown := map[detect.Code]bool{}
	try := func(want, source string) {
		options := detect.Options{Disabled: map[string]bool{"merge": want == string(detect.PassDisabled)}}
		f := run(t, parse(t, source), options).Findings[0]
		got := f.Operator
		if f.Reason != nil {
			got, shown[f.Reason.Code] = string(f.Reason.Code), true
		}
		if got != want {
			t.Errorf("found %s, want %s, in\n%s", got, want, source)
		}
	}
	rows := regexp.MustCompile("(?m)^. `(.+?)` . `(\\w+)` . `(.+?)` ")
	for _, row := range rows.FindAllStringSubmatch(string(page), -1) {
		try(row[1], stepSystem(row[2], row[3]))
	}
	for _, block := range regexp.MustCompile("(?s)```sys\n# (\\S+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		try(block[1], block[2])
	}
	for _, code := range detect.Codes() {
		if !shown[code] {
			t.Errorf("the manual has no example of %s", code)
		}
	}
}
