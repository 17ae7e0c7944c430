package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	listing, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, item := range listing {
		text, err := os.ReadFile(filepath.Join(dir, item.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[item.Name()] = string(text)
	}
	return files
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	broken := errors.New("broken")
	for want, fail := range map[error]func(io.Writer) error{
		broken: func(io.Writer) error { return broken },
		ErrInterrupted: func(w io.Writer) error {
			ctx, stop := HoldSignals()
			defer stop()
			self, _ := os.FindProcess(os.Getpid())
			if self.Signal(os.Interrupt) != nil {
				return ErrInterrupted // Windows cannot send one
			}
			<-ctx.Done()
			for {
				if _, err := w.Write([]byte{0}); err != nil {
					return err
				}
				runtime.Gosched()
			}
		},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out")
		if err := WriteBytes(path, []byte("old")); err != nil {
			t.Fatal(err)
		}
		err := Write(path, func(w io.Writer) error {
			w.Write(make([]byte, 1<<20))
			return fail(w)
		})
		if !errors.Is(err, want) {
			t.Errorf("got error %v, want %v", err, want)
		}
		if diff := cmp.Diff(map[string]string{"out": "old"}, contents(t, dir)); diff != "" {
			t.Errorf("after %v (-want +got):\n%s", want, diff)
		}
	}
}

func TestKeepsLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link), WriteBytes(link, []byte("new")))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]string{"target": "new", "link": "new"}, contents(t, dir)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the mode was not kept: %v, %v", info, err)
	}
}
