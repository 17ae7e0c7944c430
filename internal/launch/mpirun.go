package launch

// Starting mpirun.

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/scandetect/scandetect/internal/atomicfile"
)

// oneMachine keeps messages to shared memory. A container may forbid one process to read another's memory, so they
// are copied; up to the eager limit, that needs nothing more of the sender. Open MPI 4 and 5 name that setting
// differently, and each passes over the other's name. Both look for ssh unless they are given another agent.
var oneMachine = strings.Fields(`--mca plm_rsh_agent false --mca pml ob1 --mca btl self,vader --mca osc ^ucx
	--mca btl_vader_single_copy_mechanism none --mca smsc ^cma --mca btl_vader_eager_limit 32768`)

// isLocal reports whether all the ranks run on this machine.
func (r Ranks) isLocal() (bool, error) {
	if r.HostFile == "" {
		return true, nil
	}
	text, err := os.ReadFile(r.HostFile)
	if err != nil {
		return false, fmt.Errorf("cannot read the host file: %w", err)
	}
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "localhost" && fields[0] != "127.0.0.1" {
			return false, nil
		}
	}
	return true, nil
}

// Command returns mpirun with the settings for these ranks. It stops them when the context ends. Ranks that are all on
// this machine get a network of their own, where the system allows it.
func (r Ranks) Command(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	local, err := r.isLocal()
	if err != nil {
		return nil, err
	}
	// A rank that is bound to a core has only one thread.
	flags := []string{"-n", strconv.Itoa(r.Count), "--oversubscribe", "--bind-to", "none", "--allow-run-as-root"}
	if local {
		flags = append(flags, oneMachine...)
	}
	if r.HostFile != "" {
		flags = append(flags, "--hostfile", r.HostFile)
	} else {
		flags = append(flags, "--host", "localhost")
	}
	if os.Getenv("GODEBUG") != "" {
		flags = append(flags, "-x", "GODEBUG")
	}
	command := exec.CommandContext(ctx, "mpirun", append(append(flags, program), args...)...)
	// A rank that waits must not take a core from one that works.
	command.Env = append([]string{"OMPI_MCA_mpi_yield_when_idle=1"}, os.Environ()...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 10 * time.Second
	if local {
		if err := isolate(command); err != nil && r.Warn != nil {
			r.Warn("mpirun listens on every network interface while the ranks run, since " + err.Error())
		}
	}
	return command, nil
}

func (r Ranks) mpirun(ctx context.Context, program, job string) error {
	command, err := r.Command(ctx, program, job)
	if err != nil {
		return err
	}
	var complaint bytes.Buffer
	command.Stderr = &complaint
	// The pipe stays open until the end, which is how the ranks know that this process is alive.
	if _, err := command.StdinPipe(); err != nil {
		return err
	}
	if err = command.Run(); ctx.Err() != nil {
		return atomicfile.ErrInterrupted
	} else if err != nil {
		return fmt.Errorf("the ranks stopped before they had finished (%w); mpirun said:\n%.2000s", err,
			withoutRules(complaint.String()))
	}
	return nil
}

func withoutRules(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if strings.Trim(line, "-\n") != "" {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}
