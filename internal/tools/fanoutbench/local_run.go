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
	server localSender
	child  *child
}

// startRun returns once every client has joined. It closes the sender if it fails.
func startRun(ctx context.Context, c Config, s localSender, o childConfig) (*localRun, error) {
	child, err := startChild(c.Clients, o)
	if err != nil {
		s.close()
		return nil, err
	}
	r := &localRun{run{sender: s, feed: child.feed, cpu: processCPU, onTick: c.OnTick}, s, child}
	if err := r.join(ctx, o.Workload.Players); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// close ends the server first, so that the clients are still there to hear it.
func (r *localRun) close() {
	r.server.close()
	r.child.stop()
}

// measure warms up, and then takes a sample. If profile is not empty, it is the prefix of the file
// names of the server's and the clients' CPU profiles.
func (r *localRun) measure(ctx context.Context, ticks int, profile string) (_ sample, err error) {
	runtime.GC() // the garbage of joining, and of earlier runs, is not this one's
	if _, err := r.sample(ctx, warmUpTicks); err != nil {
		return sample{}, err
	}
	if profile != "" {
		var p profiler
		if err := p.switchTo(profile + "-server.prof"); err != nil {
			return sample{}, err
		}
		defer func() { err = errors.Join(err, p.switchTo(""), r.child.tell("")) }()
		if err := r.child.tell(profile + "-clients.prof"); err != nil {
			return sample{}, err
		}
	}
	return r.sample(ctx, ticks)
}
