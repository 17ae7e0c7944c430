//go:build !unix || aix

package gen

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// lock takes an empty file that stands for the folder, as that cannot be locked here.
func lock(dir string) (unlock func(), err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	} else if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	name := fmt.Sprintf("scandetect-%x.lock", sha256.Sum256([]byte(strings.ToLower(dir))))
	return lockedfile.MutexAt(filepath.Join(os.TempDir(), name)).Lock()
}
