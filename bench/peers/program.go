//go:build linux

package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

// answerLimit is how long a driver has to start, or to do a tick. After it the run fails.
const answerLimit = 2 * time.Minute

// program is an installed driver: the commands of its two processes.
type program struct {
	version         string
	server, clients []string
}

func (p program) measure(ctx context.Context, w fanoutbench.Workload, ticks int, m mode) (fanoutbench.Result, error) {
	// This comes first, or the system could give it the port that was just found free.
	control, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return fanoutbench.Result{}, err
	}
	defer control.Close()
	port, err := freePort()
	if err != nil {
		return fanoutbench.Result{}, err
	}
	env := []string{fmt.Sprint("PLAYERS=", w.Players), fmt.Sprint("GAME_PORT=", port), fmt.Sprint("BATCHED=", m == batched)}
	server, err := start(ctx, control, p.server, env)
	if err != nil {
		return fanoutbench.Result{}, err
	}
	defer server.stop()
	clients, err := start(ctx, control, p.clients, env)
	if err != nil {
		return fanoutbench.Result{}, err
	}
	defer clients.stop()
	return fanoutbench.MeasureForeign(ctx, w, ticks, fanoutbench.Foreign{Step: server.step, CPU: server.cpu, Statuses: clients.control})
}

// freePort finds a port for both TCP and UDP, as Godot cannot say which one it was given.
func freePort() (int, error) {
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", tcp.Addr().String())
	if err != nil {
		return 0, err
	}
	return tcp.Addr().(*net.TCPAddr).Port, udp.Close()
}

// process is a driver's server or clients, with its control connection.
type process struct {
	pid     int
	control net.Conn
	stop    func()
}

// start returns once the process has connected, which a server does when it is listening.
func start(ctx context.Context, listener *net.TCPListener, command, env []string) (_ *process, err error) {
	ctx, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(append(os.Environ(), env...), fmt.Sprint("CONTROL_PORT=", listener.Addr().(*net.TCPAddr).Port))
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_, _ = cmd.Wait(), listener.Close() // an early exit shows on the control connection
		close(exited)
	}()
	p := &process{pid: cmd.Process.Pid}
	p.stop = func() {
		kill()
		<-exited
		if p.control != nil {
			_ = p.control.Close()
		}
	}
	_ = listener.SetDeadline(time.Now().Add(answerLimit))
	p.control, err = listener.Accept()
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("%v did not come up: %v", command, cmd.ProcessState)
	}
	return p, nil
}

func (p *process) step(tick components.Tick) (int, error) {
	_ = p.control.SetDeadline(time.Now().Add(answerLimit))
	var clients uint32
	err := binary.Write(p.control, binary.LittleEndian, uint32(tick))
	if err == nil {
		err = binary.Read(p.control, binary.LittleEndian, &clients)
	}
	if err != nil {
		return 0, fmt.Errorf("the server did not answer: %w", err)
	}
	return int(clients), nil
}

// cpu reads the clock that clock_getcpuclockid(3) names: all the process's threads, in nanoseconds.
func (p *process) cpu() time.Duration {
	const scheduledTime = 2
	var t unix.Timespec
	_ = unix.ClockGettime(int32(^p.pid<<3|scheduledTime), &t) // a server that has gone fails its step
	return time.Duration(t.Nano())
}
