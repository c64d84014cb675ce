package fanoutbench

import (
	"context"
	"errors"
	"runtime"
)

// localSender is a sender in this process.
type localSender interface {
	sender
	close()
}

// localRun is a run whose server is this process, and whose clients are its child.
type localRun struct {
	run
	server  localSender
	child   *child
	players int
}

// startRun returns once every client has joined. It closes the sender if it fails.
func startRun(ctx context.Context, c Config, s localSender, o childConfig) (*localRun, error) {
	child, err := startChild(c.Clients, o)
	if err != nil {
		s.close()
		return nil, err
	}
	r := &localRun{run{sender: s, feed: child.feed, cpu: processCPU, onTick: c.OnTick, keepAlive: s.admit}, s, child, o.Workload.Players}
	if err := r.join(ctx, r.players); err != nil {
		r.close()
		return nil, err
	}
	runtime.GC() // the garbage of joining, and of earlier runs, is not this one's
	return r, nil
}

// close ends the server first, so that the clients are still there to hear it.
func (r *localRun) close() {
	r.server.close()
	r.child.stop()
}

// measure warms up, and then takes a sample.
func (r *localRun) measure(ctx context.Context, ticks int, profile string) (s sample, err error) {
	if _, err := r.sample(ctx, warmUpTicks); err != nil {
		return s, err
	}
	if r.feed.last.Fallbacks+r.sender.counters().fallbacks > 0 { // a connection may still be off its lane
		if err := r.join(ctx, r.players); err != nil {
			return s, err
		}
	}
	err = r.profiled(profile, func() (err error) {
		s, err = r.sample(ctx, ticks)
		return err
	})
	return s, err
}

// profiled calls f. If prefix is not empty, it starts the file names of the server's and the clients' CPU profiles.
func (r *localRun) profiled(prefix string, f func() error) (err error) {
	if prefix == "" {
		return f()
	}
	var p profiler
	if err := p.switchTo(prefix + "-server.prof"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.switchTo(""), r.child.tell("")) }()
	if err := r.child.tell(prefix + "-clients.prof"); err != nil {
		return err
	}
	return f()
}
