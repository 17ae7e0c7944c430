package cache

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// counted is a cache in which each program's content is its key.
type counted struct {
	Cache
	builds atomic.Int64
}

func (c *counted) get(t *testing.T, key string) string {
	t.Helper()
	path, err := c.Get([]string{key}, func(_, program string) error {
		c.builds.Add(1)
		return os.WriteFile(program, []byte(key), 0o777)
	})
	if content, _ := os.ReadFile(path); err != nil || string(content) != key {
		t.Errorf("the program %q holds %q, with error %v", key, content, err)
	}
	return path
}

func newCounted(t *testing.T, limit int64) *counted {
	return &counted{Cache: Cache{Dir: t.TempDir(), Limit: limit}}
}

func TestBuildsOnlyWhatIsMissingOrDamaged(t *testing.T) {
	c := newCounted(t, defaultLimit)
	path := c.get(t, "one")
	for _, test := range []struct {
		name   string
		damage func() error
		builds int64
	}{
		{"whole", func() error { return nil }, 0},
		{"changed", func() error { return os.WriteFile(path, []byte("ONE"), 0) }, 1},
		{"removed", func() error { return os.Remove(path) }, 1},
		{"no checksum", func() error { return os.Remove(filepath.Join(filepath.Dir(path), checksumName)) }, 1},
	} {
		if err := test.damage(); err != nil {
			t.Fatal(err)
		}
		c.builds.Store(0)
		c.get(t, "one")
		c.get(t, "one")
		if got := c.builds.Load(); got != test.builds {
			t.Errorf("%s: %d builds, want %d", test.name, got, test.builds)
		}
	}
}

func TestAnotherBuildOfTheToolHasItsOwnEntries(t *testing.T) {
	c := newCounted(t, defaultLimit)
	before := c.get(t, "one")
	defer func(real func() (string, error)) { identity = real }(identity)
	identity = func() (string, error) { return "rebuilt", nil }
	if c.get(t, "one") == before {
		t.Error("the old entry was used")
	}
}

func TestConcurrentRunsAndFailuresLeaveOneEntry(t *testing.T) {
	c := newCounted(t, defaultLimit)
	var runs sync.WaitGroup
	for range 16 {
		runs.Go(func() { c.get(t, "one") })
	}
	runs.Wait()
	broken := errors.New("broken")
	if _, err := c.Get([]string{"two"}, func(_, _ string) error { return broken }); err != broken {
		t.Errorf("got error %v, want %v", err, broken)
	}
	if listing, _ := os.ReadDir(c.Dir); len(listing) != 1 {
		t.Errorf("the cache holds %v", listing)
	}
}

func TestEvictsTheLeastRecentlyUsed(t *testing.T) {
	c := newCounted(t, 9)
	paths := map[string]string{"foreign": filepath.Join(c.Dir, "notes"), "killed": filepath.Join(c.Dir, "building-1")}
	for _, key := range []string{"one", "two", "six"} {
		paths[key] = filepath.Dir(c.get(t, key))
	}
	for k, name := range []string{"six", "two", "one", "foreign", "killed"} {
		then := time.Now().Add(-time.Duration(k+2) * time.Hour)
		if err := errors.Join(os.MkdirAll(paths[name], 0o777), os.Chtimes(paths[name], then, then)); err != nil {
			t.Fatal(err)
		}
	}
	c.get(t, "one")
	c.get(t, "ten")
	kept := map[string]bool{}
	for name, path := range paths {
		_, err := os.Stat(path)
		kept[name] = err == nil
	}
	want := map[string]bool{"one": true, "two": false, "six": true, "foreign": true, "killed": false}
	if diff := cmp.Diff(want, kept); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
