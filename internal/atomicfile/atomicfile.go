// Package atomicfile writes files so that a failure or an interrupt leaves what was there before.
package atomicfile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// ErrInterrupted is the cause of a write that a signal ended.
var ErrInterrupted = errors.New("interrupted")

// HoldSignals returns a context that ends on an interrupt. Until stop is called an interrupt does not end the process,
// so that temporary files can be removed.
func HoldSignals() (ctx context.Context, stop context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// WriteBytes replaces the file at path with content.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Write replaces the file at path with what fill writes.
func Write(path string, fill func(io.Writer) error) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	buffer := bufio.NewWriterSize(interruptible{file.Context, file.Temporary}, 1<<16)
	if err := fill(buffer); err != nil {
		return file.Explain(err)
	}
	if err := buffer.Flush(); err != nil {
		return file.Explain(err)
	}
	return file.Commit()
}

// File is a replacement that is under way. Interrupts are held until Discard, which must always be called.
type File struct {
	Temporary *os.File
	Context   context.Context // ends on an interrupt

	path, target string
	release      context.CancelFunc
}

// Create starts to replace the file at path. It follows a symbolic link and keeps a file's permissions.
func Create(path string) (*File, error) {
	f := &File{path: path, target: path}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		f.target = target
	}
	old, err := os.Stat(f.target)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		return nil, f.Explain(errors.New("it is not a regular file"))
	}

	f.Context, f.release = HoldSignals()
	name := filepath.Join(filepath.Dir(f.target), ".scandetect-"+rand.Text())
	if f.Temporary, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		f.release()
		return nil, f.Explain(err)
	}
	if exists {
		if err := f.Temporary.Chmod(old.Mode().Perm()); err != nil {
			f.Discard()
			return nil, f.Explain(err)
		}
	}
	return f, nil
}

// Reserve extends the file with zeros to a size.
func (f *File) Reserve(size int64) error { return Reserve(f.Temporary, size) }

// Commit puts the file in the place of the old one, unless an interrupt has come.
func (f *File) Commit() error {
	if err := f.Temporary.Close(); err != nil {
		return f.Explain(err)
	}
	if f.Context.Err() != nil {
		return f.Explain(ErrInterrupted)
	}
	return f.Explain(os.Rename(f.Temporary.Name(), f.target))
}

// Discard removes the file if it has not been committed.
func (f *File) Discard() {
	f.Temporary.Close()
	os.Remove(f.Temporary.Name())
	f.release()
}

// Explain words an error, if there is one, as a failure to write the file.
func (f *File) Explain(err error) error {
	if err == nil {
		return nil
	}
	// The temporary name would only confuse.
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}

type interruptible struct {
	ctx context.Context
	to  io.Writer
}

func (w interruptible) Write(p []byte) (int, error) {
	if w.ctx.Err() != nil {
		return 0, ErrInterrupted
	}
	return w.to.Write(p)
}
