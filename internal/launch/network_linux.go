package launch

// A network of its own for a job on one machine. Whatever it is told, mpirun listens on every interface that it has.

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// helperName is the name under which this program is started again, in a new network namespace. The loopback
// interface of one starts down, and only a process within can raise it.
const helperName = "scandetect-own-network"

const thisProgram = "/proc/self/exe"

// The helper raises the interface, and then becomes the program of its arguments, if it has any.
func init() {
	if len(os.Args) == 0 || os.Args[0] != helperName {
		return
	}
	err := raiseLoopback()
	if err == nil && len(os.Args) > 1 {
		err = execWithoutCapabilities(os.Args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("raising the loopback interface", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

// execWithoutCapabilities must keep to one thread, as init does, since each has its own capabilities.
func execWithoutCapabilities(args []string) error {
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_LOWER, unix.CAP_NET_ADMIN, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	return &os.PathError{Op: "exec", Path: args[0], Err: unix.Exec(args[0], args, os.Environ())}
}

// isolate makes a command start with no network but a loopback interface of its own. If the system does not allow
// that, it says why and leaves the command as it was.
func isolate(command *exec.Cmd) error {
	// Root keeps its rights over other users' files only outside a user namespace. Anyone else needs one.
	asRoot := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	asUser := &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWNET | unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
	}
	var err error
	for _, way := range []*syscall.SysProcAttr{asRoot, asUser} {
		if err = tryHelper(way); err == nil {
			command.Args = append([]string{helperName, command.Path}, command.Args[1:]...)
			command.Path, command.SysProcAttr = thisProgram, way
			return nil
		}
	}
	return fmt.Errorf("this system allows the job no network namespace (%w)", err)
}

// tryHelper runs the helper alone, since some systems grant a namespace and then deny all rights within it.
func tryHelper(way *syscall.SysProcAttr) error {
	said, err := (&exec.Cmd{Path: thisProgram, Args: []string{helperName}, SysProcAttr: way}).CombinedOutput()
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		if cause == unix.ENOSPC {
			return errors.New("a limit in /proc/sys/user is reached")
		}
		return cause
	} else if err != nil && len(said) > 0 {
		return errors.New(string(bytes.TrimSpace(said)))
	}
	return err
}
