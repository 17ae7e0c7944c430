// Package cache keeps built programs between runs.
//
// An entry is a folder that holds a program and its checksum. It is made under a scratch name and renamed when whole,
// so concurrent runs need no lock: at worst, two of them build the same entry.
package cache

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"
)

// Variable is the environment variable that names another folder for the cache.
const Variable = "SCANDETECT_CACHE"

const (
	defaultLimit = 512 << 20
	inUse        = time.Minute // an entry used since then may be about to start, and is not evicted
	abandoned    = time.Hour   // the age at which a scratch folder's build is taken to have been killed

	programName  = "program.exe" // Windows needs the ending, and no other system minds it
	checksumName = "checksum"
)

// The folder may be one that the user keeps other things in, so only these names are ever removed.
var (
	entryName   = regexp.MustCompile(`^program-[0-9a-f]{32}$`)
	scratchName = regexp.MustCompile(`^building-\d+$`)
)

// Cache is a folder of programs.
type Cache struct {
	Dir   string
	Limit int64 // in bytes; past it, the entries that were used longest ago are removed
}

// Open returns the user's cache.
func Open() (*Cache, error) {
	dir, err := os.Getenv(Variable), error(nil)
	if dir == "" {
		dir, err = os.UserCacheDir()
		dir = filepath.Join(dir, "scandetect")
	}
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return nil, unusable(err)
	}
	return &Cache{Dir: dir, Limit: defaultLimit}, nil
}

func unusable(err error) error {
	return fmt.Errorf("cannot use the build cache: %w; set %s to a folder that can be written", err, Variable)
}

// Get returns the path of the program that a key names for this build of scandetect. If the program is missing or
// damaged, build must make it at the path program, and may use the empty folder scratch.
func (c *Cache) Get(key []string, build func(scratch, program string) error) (string, error) {
	self, err := identity()
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %q", self, key))
	entry := filepath.Join(c.Dir, fmt.Sprintf("program-%x", digest[:16]))
	os.Chtimes(entry, time.Time{}, time.Now()) // marks it as used, where that is allowed
	if !isWhole(entry) {
		if err := c.add(entry, build); err != nil {
			return "", err
		}
		c.trim()
	}
	return filepath.Join(entry, programName), nil
}

func (c *Cache) add(entry string, build func(scratch, program string) error) error {
	work, err := os.MkdirTemp(c.Dir, "building-")
	if err != nil {
		return unusable(err)
	}
	defer os.RemoveAll(work)
	scratch, fresh := filepath.Join(work, "scratch"), filepath.Join(work, "entry")
	if err := cmp.Or(os.Mkdir(scratch, 0o777), os.Mkdir(fresh, 0o777)); err != nil {
		return unusable(err)
	}
	if err := build(scratch, filepath.Join(fresh, programName)); err != nil {
		return err
	}
	sum, err := checksum(filepath.Join(fresh, programName))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(fresh, checksumName), []byte(sum), 0o666); err != nil {
		return unusable(err)
	}
	if os.Rename(fresh, entry) == nil || isWhole(entry) {
		return nil
	}
	// A damaged entry is in the way. Its files are replaced where they stand, since another run may be doing the same.
	for _, name := range []string{programName, checksumName} {
		if err := os.Rename(filepath.Join(fresh, name), filepath.Join(entry, name)); err != nil {
			return unusable(err)
		}
	}
	return nil
}

func isWhole(entry string) bool {
	recorded, err := os.ReadFile(filepath.Join(entry, checksumName))
	if err != nil {
		return false
	}
	sum, err := checksum(filepath.Join(entry, programName))
	return err == nil && sum == string(recorded)
}

// identity tells this build of scandetect from any other, whatever its path and date.
var identity = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if id := buildID(path); id != "" {
		return id, nil
	}
	return checksum(path)
})

// buildID returns the digests of its inputs and content that Go puts near the start of a program, or nothing. Reading
// the whole of so large a file would take a good part of a small run.
func buildID(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 16<<10)
	size, _ := io.ReadFull(file, head)
	// The first form is a note of ELF, and the second is that of other formats.
	id := regexp.MustCompile(`Go(?:\x00\x00| build ID: ")[\w-]{20}(?:/[\w-]{20}){3}`)
	return string(id.Find(head[:size]))
}

// checksum covers a file's content and mode. It guards against accidents only, so it is two CRCs, which processors
// compute as fast as they read.
func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	first, second := crc32.NewIEEE(), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(io.MultiWriter(first, second), file)
	return fmt.Sprintf("%v %d %08x%08x", info.Mode(), size, first.Sum32(), second.Sum32()), err
}

// trim keeps the cache within its limit. Its failures are ignored, as the next build tries again.
func (c *Cache) trim() {
	type entry struct {
		path string
		used time.Time
		size int64
	}
	var entries []entry
	listing, _ := os.ReadDir(c.Dir)
	for _, item := range listing {
		info, err := item.Info()
		switch path := filepath.Join(c.Dir, item.Name()); {
		case err != nil:
		case scratchName.MatchString(item.Name()) && time.Since(info.ModTime()) > abandoned:
			os.RemoveAll(path)
		case entryName.MatchString(item.Name()):
			if program, err := os.Stat(filepath.Join(path, programName)); err == nil {
				entries = append(entries, entry{path, info.ModTime(), program.Size()})
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.used.Compare(a.used) })
	var total int64
	for _, e := range entries {
		if total += e.size; total > c.Limit && time.Since(e.used) > inUse {
			os.RemoveAll(e.path)
		}
	}
}
