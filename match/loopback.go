package match

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/wsnet"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/match/internal/watchdog"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// listen opens a real network on a free port of loopback, and returns the way to it.
func listen(net Net) (netsys.Transport, player.Route, error) {
	const addr = "127.0.0.1:0"
	if net == QUIC {
		l, err := quicnet.Listen(addr, quicnet.ServerConfig{})
		if err != nil {
			return nil, player.Route{}, err
		}
		return l, player.Route{Addr: l.Addr().String(), Fingerprint: l.Fingerprint()}, nil
	}
	noUDP := net == WebSocket
	l, err := wsnet.Listen(addr, wsnet.ServerConfig{NoUDP: noUDP})
	if err != nil {
		return nil, player.Route{}, err
	}
	return l, player.Route{Addr: "wss://" + l.Addr().String(), Fingerprint: l.Fingerprint(), NoUDP: noUDP}, nil
}

func (m *match) playLoopback(ctx context.Context) error {
	listener, route, err := listen(m.config.Net)
	if err != nil {
		return err
	}
	err = m.callServer(ctx, player.StartFactor, func(*watchdog.Watchdog) error { return m.startServer(listener) })
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	// A bot that is slow in the last tick has its whole time limit, unless the match has failed.
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	serving, stopServer := context.WithCancel(ctx)
	defer stopServer()
	joinErrors := make(chan error, len(m.seats))
	var players sync.WaitGroup
	for _, s := range m.seats {
		route := route
		route.Conditions = s.link.Conditions
		s.Watch(m.newWatchdog(waiting))
		players.Go(func() {
			// Once connected, a player stays until the server's goodbye, which it needs to converge.
			s.Play(serving, context.WithoutCancel(ctx), route)
			if err := s.JoinError(); err != nil && serving.Err() == nil {
				joinErrors <- err
				stopServer()
				stopWaiting()
			}
		})
	}
	err = m.callServer(waiting, 1, func(w *watchdog.Watchdog) error { return m.runServer(serving, w) })
	m.interrupted = ctx.Err() != nil
	stopServer()
	if err != nil {
		stopWaiting()
		listener.Close() // a server that hung has not
	}
	players.Wait()
	if err != nil {
		return err
	}
	if len(joinErrors) > 0 {
		return <-joinErrors
	}
	return nil
}

// callServer runs f, which may enter the server's code, within so many of the server's time limits.
func (m *match) callServer(ctx context.Context, limits time.Duration, f func(*watchdog.Watchdog) error) error {
	var err error
	w, limit := m.newWatchdog(ctx), limits*m.serverLimit()
	if passed := w.Run(limit, func() { w.Call(limit, func() { err = f(w) }) }); passed > 0 {
		return m.abandonServer(w, passed)
	}
	return err
}

// runServer gives each tick a time limit of its own.
func (m *match) runServer(ctx context.Context, w *watchdog.Watchdog) error {
	m.server.World.AddSystem("match.Watchdog", func(*ecs.World) error { w.Restart(); return nil }, ecs.In(ecs.Receive))
	if _, err := m.server.Run(ctx); err != nil {
		return fmt.Errorf("the server failed in tick %d: %w", m.server.World.Tick(), err)
	}
	return nil
}
