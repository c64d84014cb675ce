//go:build unix

package process

import (
	"log/slog"
	"os/exec"
	"syscall"
)

// guardScript kills its process group when its standard input ends. This process holds the other end
// of that pipe, so the input ends however this process dies.
const guardScript = `trap '' HUP INT TERM; read -r line; kill -s KILL 0`

// startGroup starts a program in a process group of its own, which Ctrl-C does not reach. The
// function that it returns kills the group.
func startGroup(cmd *exec.Cmd, log *slog.Logger) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// As a member, the guard also keeps the group's number from being reused before the kill.
	group, guard := cmd.Process.Pid, exec.Command("/bin/sh", "-c", guardScript)
	guard.SysProcAttr, guard.Env = &syscall.SysProcAttr{Setpgid: true, Pgid: group}, []string{}
	_, err = guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		log.Warn("the bot may outlive this process if that is killed", slog.String("cause", err.Error()))
	}
	return func() {
		// Each kill fails only if there is nothing left to end.
		_, _ = syscall.Kill(-group, syscall.SIGKILL), cmd.Process.Kill()
		if guard.Process != nil {
			_, _ = guard.Process.Kill(), guard.Wait()
		}
	}, nil
}
