package launch_test

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/scandetect/scandetect/internal/cache"
	"github.com/scandetect/scandetect/internal/distribute"
	"github.com/scandetect/scandetect/internal/launch"
	"github.com/scandetect/scandetect/internal/launch/rank"
	"github.com/scandetect/scandetect/internal/run"
)

// sharedMemory matches a line of a process's maps for memory that it shares with others, and can write.
var sharedMemory = regexp.MustCompile(`(?m)^\S+ rw-s `)

// ownRanks returns the processes that run a program from this test's own cache, and have begun to join their job.
func ownRanks() (ids []int) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		if program, _ := os.Readlink(folder + "/exe"); !strings.HasPrefix(program, os.Getenv(cache.Variable)) {
			continue
		}
		if mapped, _ := os.ReadFile(folder + "/maps"); sharedMemory.Match(mapped) {
			id, _ := strconv.Atoi(filepath.Base(folder))
			ids = append(ids, id)
		}
	}
	return ids
}

func TestKilledRank(t *testing.T) {
	needMPI(t)
	folder := t.TempDir()
	output := filepath.Join(folder, "y.npy")
	check(t, os.WriteFile(output, []byte("earlier"), 0o666))
	ended := make(chan error)
	go func() {
		_, err := run.Job{
			Path: "../../corpus/core/cumsum.sys", Assignments: []string{"x=[1, 2, 3, 4]"}, Output: output,
			Ranks: &run.Ranks{
				Ranks: launch.Ranks{Count: 3}, Settings: rank.Settings{Repeats: math.MaxInt32},
				Planned: func(*distribute.Plan) {},
			},
		}.Run()
		ended <- err
	}()
	var ids []int
	for ; len(ids) < 3; ids = ownRanks() {
		select {
		case err := <-ended:
			t.Fatal("the run ended by itself:", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
	check(t, syscall.Kill(ids[1], syscall.SIGKILL))

	if err := <-ended; err == nil || !strings.Contains(err.Error(), "the ranks stopped before they had finished") {
		t.Errorf("the error is %v", err)
	}
	files, _ := os.ReadDir(folder)
	if text, _ := os.ReadFile(output); string(text) != "earlier" || len(files) != 1 {
		t.Errorf("the output holds %q, among %v", text, files)
	}
	if left := ownRanks(); len(left) > 0 {
		t.Errorf("the ranks %v are still running", left)
	}
}
