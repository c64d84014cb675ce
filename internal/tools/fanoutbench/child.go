package fanoutbench

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/tickwire/tickwire/netsys"
)

// exitWait is how long a child has to exit once its input is closed. After it the child is killed.
const exitWait = 3 * time.Second

// childConfig is the first line of a child's input. Each later line is the name of a profile to start,
// or an empty name to stop. The child exits at the end of its input, so it cannot outlive its parent.
type childConfig struct {
	Workload          Workload
	Addr, Fingerprint string
	// Net, Link and Seed are as in [Config], for the engine's clients.
	Net  Net
	Link netsys.Conditions
	Seed uint64
	// Baseline, if set, asks for its clients instead. Those on quic-go answer with Replies, and the
	// limit's derive their keys from Secret.
	Baseline Baseline
	Replies  replies
	Secret   string
}

// child is the process that holds the clients, as the server sees it.
type child struct {
	cmd   *exec.Cmd
	input io.WriteCloser
	feed  *feed
}

func startChild(command []string, o childConfig) (*child, error) {
	c := &child{cmd: exec.Command(command[0], command[1:]...)}
	c.cmd.Stderr = os.Stderr
	var err error
	c.input, err = c.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the clients' process: %w", err)
	}
	c.feed = newFeed(output)
	if err := c.tell(o); err != nil {
		c.stop()
		return nil, err
	}
	return c, nil
}

func (c *child) tell(line any) error {
	if err := json.NewEncoder(c.input).Encode(line); err != nil {
		return fmt.Errorf("cannot reach the clients' process: %w", err)
	}
	return nil
}

func (c *child) stop() {
	_ = c.input.Close()
	kill := time.AfterFunc(exitWait, func() { _ = c.cmd.Process.Kill() })
	defer kill.Stop()
	_ = c.cmd.Wait() // a failure that matters has come as a status
}
