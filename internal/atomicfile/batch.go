package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Content is the whole of a file.
type Content struct {
	Path string
	Text []byte
}

// Change writes some files, making their folders, and then removes others. It replaces none until all are on the disk, so
// a lack of room or an interrupt changes nothing. After that they take their places in order, whatever interrupt comes.
func Change(write []Content, remove []string) (err error) {
	ctx, release := HoldSignals()
	defer release()
	var staged []*File
	var folders []string
	defer func() {
		for _, file := range staged {
			file.Discard()
		}
		for _, folder := range slices.Backward(folders) {
			if err != nil {
				os.Remove(folder) // unless it holds something
			}
		}
	}()
	for _, content := range write {
		folders = append(folders, missing(filepath.Dir(content.Path))...)
		if err := os.MkdirAll(filepath.Dir(content.Path), 0o777); err != nil {
			return err
		}
		file, err := Create(content.Path)
		if err != nil {
			return err
		}
		staged = append(staged, file)
		if _, err := file.Temporary.Write(content.Text); err != nil {
			return file.Explain(err)
		} else if err := file.Temporary.Close(); err != nil {
			return file.Explain(err)
		} else if ctx.Err() != nil {
			return file.Explain(ErrInterrupted)
		}
	}
	for _, file := range staged {
		if err := os.Rename(file.Temporary.Name(), file.target); err != nil {
			return file.Explain(err)
		}
	}
	for _, path := range remove {
		// Where names have no letter case, one of the new files may answer to an old name.
		if slices.ContainsFunc(write, func(content Content) bool { return isSame(content.Path, path) }) {
			continue
		} else if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// missing returns the folders on the way to one that do not exist, outermost first.
func missing(folder string) []string {
	if _, err := os.Lstat(folder); !errors.Is(err, fs.ErrNotExist) || folder == filepath.Dir(folder) {
		return nil
	}
	return append(missing(filepath.Dir(folder)), folder)
}

func isSame(first, second string) bool {
	a, _ := os.Lstat(first)
	b, _ := os.Lstat(second)
	return os.SameFile(a, b)
}
