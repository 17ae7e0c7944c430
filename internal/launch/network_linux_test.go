package launch_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/scandetect/scandetect/internal/launch"
)

// surroundings is a script that prints a rank's user, its ambient capabilities and its network interfaces.
const surroundings = `echo $(id -u) $(awk '/CapAmb/ {print $2 + 0}' /proc/self/status) \
	$(awk -F: 'NR > 2 {print $1}' /proc/self/net/dev) $(readlink /proc/self/ns/net)`

// rightsVariable tells a copy of this test binary which rights it has.
const rightsVariable = "SCANDETECT_TEST_RIGHTS"

// TestOwnNetwork runs itself again in a user namespace, where it can have any rights without touching the machine's.
func TestOwnNetwork(t *testing.T) {
	needMPI(t)
	if rights := os.Getenv(rightsVariable); rights != "" {
		checkNetwork(t, rights != "none")
		return
	}
	const forbid = "echo 0 >/proc/sys/user/max_net_namespaces && "
	for _, tr := range []struct {
		rights, before string
		user           int
	}{{"root", "", 0}, {"user", "", 1000}, {"none", forbid, 0}} {
		t.Run(tr.rights, func(t *testing.T) {
			within := func(script string) *exec.Cmd {
				command := exec.CommandContext(t.Context(), "sh", "-c", tr.before+script, os.Args[0])
				command.Env = append(os.Environ(), rightsVariable+"="+tr.rights, "TMPDIR="+t.TempDir())
				command.SysProcAttr = &syscall.SysProcAttr{
					Cloneflags:  syscall.CLONE_NEWUSER,
					UidMappings: []syscall.SysProcIDMap{{ContainerID: tr.user, HostID: os.Geteuid(), Size: 1}},
					GidMappings: []syscall.SysProcIDMap{{ContainerID: tr.user, HostID: os.Getegid(), Size: 1}},
				}
				return command
			}
			if err := within("true").Run(); err != nil {
				t.Skip("this system allows no user namespace:", err)
			}
			if said, err := within(`exec "$0" -test.run '^TestOwnNetwork$'`).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, said)
			}
		})
	}
}

func checkNetwork(t *testing.T, isAllowed bool) {
	var warning string
	ranks := launch.Ranks{Count: 1, Warn: func(text string) { warning = text }}
	command, err := ranks.Command(t.Context(), "sh", "-c", surroundings)
	check(t, err)
	command.Stderr = os.Stderr
	output, err := command.Output()
	check(t, err)
	ours, err := os.Readlink("/proc/self/ns/net")
	check(t, err)
	said := strings.TrimSpace(string(output))
	if !isAllowed {
		if !strings.HasSuffix(said, ours) || !strings.Contains(warning, "listens on every network interface") {
			t.Errorf("the rank has %q, with the warning %q", said, warning)
		}
		return
	}
	want := fmt.Sprint(os.Geteuid(), " 0 lo ")
	if !strings.HasPrefix(said, want) || strings.HasSuffix(said, ours) || warning != "" {
		t.Errorf("the rank has %q, not %q in a network other than %s; the warning is %q", said, want, ours, warning)
	}
}
