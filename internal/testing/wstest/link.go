package wstest

import (
	"sync"
	"time"

	"github.com/tickwire/tickwire/internal/transport/impair"
	"github.com/tickwire/tickwire/netsys"
)

// Link is a bad way between the server's side of the network and the clients'. All clients share its bandwidth.
type Link struct {
	router *Router
	start  time.Time

	mu       sync.Mutex
	up, down *impair.Model
	queues   []time.Duration
}

// Impair passes every packet through a link with these conditions in each direction.
func (r *Router) Impair(c netsys.Conditions, seed uint64) *Link {
	l := &Link{router: r, start: time.Now(), up: impair.New(c, seed, 0), down: impair.New(c, seed, 1)}
	r.Intercept(l.Carry)
	return l
}

// Set changes the conditions towards the server and from it.
func (l *Link) Set(up, down netsys.Conditions) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.up.Set(up)
	l.down.Set(down)
}

// Carry delivers a packet when it is due, unless it is lost.
func (l *Link) Carry(p Packet) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, model := time.Since(l.start), l.up
	if p.From.Addr() == ServerAddr.Addr() {
		model = l.down
		l.queues = append(l.queues, max(model.FreeAt()-now, 0))
	}
	outcome := model.Send(now, len(p.Bytes))
	for _, at := range outcome.At[:outcome.Copies] {
		time.AfterFunc(at-now, func() { l.router.Deliver(p) })
	}
}

// Queues returns how long each packet from the server has waited for bandwidth, since the last call.
func (l *Link) Queues() []time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	queues := l.queues
	l.queues = nil
	return queues
}
