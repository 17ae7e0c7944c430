package dropin

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/scandetect/scandetect/internal/load"
)

const smooth = `package p

func F(y, x []float32, k float32) {
	level := x[0]
	for i, v := range x {
		level += k * (v - level)
		y[i] = level
	}
}
`

const drawdown = `package p

func F(price []float64) (worst float64) {
	peak := price[0]
	for _, p := range price {
		if p > peak {
			peak = p
		}
		if fall := (peak - p) / peak; fall > worst {
			worst = fall
		}
	}
	return worst
}
`

// size is that of a module's generated files.
type size struct{ files, lines int }

// sizeWith adds a package with a drop-in to a module.
func sizeWith(t *testing.T, root, pkg, source string) (s size) {
	t.Helper()
	name := filepath.Join(root, pkg, "p.go")
	must(t, os.Mkdir(filepath.Dir(name), 0o777))
	must(t, os.WriteFile(name, []byte(source), 0o666))
	file, err := load.ReadLoops(name)
	must(t, err)
	plan, _, err := Plan(file, []Request{{Func: "F", Regroup: true}}, nil)
	must(t, err)
	must(t, plan.Apply())
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || entry.Name() == "p.go" {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, name))
		s.files, s.lines = s.files+1, s.lines+bytes.Count(text, []byte("\n"))
		return err
	}))
	return s
}

func TestDropInsStaySmall(t *testing.T) {
	root := t.TempDir()
	must(t, os.WriteFile(filepath.Join(root, "go.mod"), []byte("module m\n\ngo 1.26\n"), 0o666))
	first := sizeWith(t, root, "a", smooth)
	if first.files > 12 || first.lines > 3000 {
		t.Errorf("a moving average takes %d files and %d lines", first.files, first.lines)
	}
	both := sizeWith(t, root, "b", drawdown)
	if files, lines := both.files-first.files, both.lines-first.lines; files > 6 || lines > 1200 {
		t.Errorf("a second package adds %d files and %d lines", files, lines)
	}
}
