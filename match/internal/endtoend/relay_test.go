//go:build linux

package endtoend_test

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMatchConvergesThroughABadRelayThatChangesItsPort(t *testing.T) {
	slow(t)
	t.Parallel()
	s := serve(t, ordinary, "--wait-for 3 --resume-grace 0s")
	r := newRelay(t, s.Addr, 0.05)
	bots := s.bots(ordinary, "--bots 3 --bot walker --bot shouter --timeout 10s --connect "+r.addr())
	s.awaitTicks(45)
	r.changePorts()
	heard := s.metric(`tickwire_calls_executed_total{method="Runner.Shout"}`)
	s.await(`tickwire_calls_executed_total{method="Runner.Shout"}`, heard+90)

	served := s.stop()
	assert.True(t, bots.report(0).Converged)
	assert.Equal(t, counts{"shutdown": 3}, served.Disconnects, "each connection must last throughout")
	assert.EqualValues(t, 6, r.ports.Load())
	assert.Positive(t, r.lost.Load())
	assert.Positive(t, r.delayed.Load())
	assert.Zero(t, r.oversize.Load(), "neither side probes for a larger MTU")
}

func TestBotsResumeAfterASilentCut(t *testing.T) {
	slow(t)
	t.Parallel()
	s := serve(t, ordinary, "--wait-for 2 --timeout 6s")
	r := newRelay(t, s.Addr, 0)
	bots := s.bots(ordinary, "--bots 2 --bot shouter --timeout 2s --connect "+r.addr())
	s.awaitTicks(15)
	r.cutFlows()
	s.await(disconnects("replaced"), 2)
	s.awaitTicks(5 * 30) // past the time-out that the old connections would have had

	served, played := s.stop(), bots.report(0)
	assert.True(t, played.Converged)
	assert.Equal(t, 2, played.Resumes)
	assert.Equal(t, 2, served.Joined, "they are the same peers")
	assert.Len(t, served.Scores, 2, "with the same runners")
	assert.Equal(t, counts{"replaced": 2, "shutdown": 2}, served.Disconnects)
}

func TestABotIsToldWhenItsGraceHasPassed(t *testing.T) {
	slow(t)
	t.Parallel()
	s := serve(t, ordinary, "--wait-for 1 --timeout 2s --resume-grace 100ms")
	r := newRelay(t, s.Addr, 0)
	bots := s.bots(ordinary, "--bots 1 --connect "+r.addr())
	s.awaitTicks(15)
	r.cutFlows()
	bots.failsWith("timed_out", "could not resume", "its grace time has passed")
}

// relay stands between clients and a server as a bad home router would. It loses a share of the
// packets, holds back twice as many so that others overtake them, and drops all over 1,200 bytes.
type relay struct {
	front  *net.UDPConn
	server *net.UDPAddr
	loss   float64
	work   sync.WaitGroup

	mu     sync.Mutex
	flows  map[netip.AddrPort]*net.UDPConn
	random *rand.Rand
	closed bool

	ports, lost, delayed, oversize atomic.Int64
}

func newRelay(t *testing.T, server string, loss float64) *relay {
	front, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	r := &relay{
		front: front, server: net.UDPAddrFromAddrPort(netip.MustParseAddrPort(server)), loss: loss,
		flows: map[netip.AddrPort]*net.UDPConn{}, random: rand.New(rand.NewPCG(1, 1)),
	}
	r.work.Go(func() {
		r.pump(front, func(client netip.AddrPort, packet []byte) {
			if back := r.flow(client); back != nil {
				_, _ = back.Write(packet) // a failure is one more loss
			}
		})
	})
	t.Cleanup(func() {
		r.mu.Lock()
		r.closed = true
		r.mu.Unlock()
		front.Close()
		r.cutFlows()
		r.work.Wait()
	})
	return r
}

func (r *relay) addr() string { return r.front.LocalAddr().String() }

// flow returns the socket that speaks for a client.
func (r *relay) flow(client netip.AddrPort) *net.UDPConn {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.flows[client] == nil && !r.closed {
		back, err := net.DialUDP("udp", nil, r.server)
		if err != nil {
			return nil
		}
		r.flows[client] = back
		r.ports.Add(1)
		r.work.Go(func() {
			r.pump(back, func(_ netip.AddrPort, packet []byte) { _, _ = r.front.WriteToUDPAddrPort(packet, client) })
		})
	}
	return r.flows[client]
}

func (r *relay) pump(from *net.UDPConn, pass func(netip.AddrPort, []byte)) {
	for buf := make([]byte, 2048); ; {
		n, sender, err := from.ReadFromUDPAddrPort(buf)
		if err != nil {
			return
		}
		r.mu.Lock()
		luck := r.random.Float64()
		r.mu.Unlock()
		switch {
		case n > 1200:
			r.oversize.Add(1)
		case luck < r.loss:
			r.lost.Add(1)
		case luck < 3*r.loss:
			r.delayed.Add(1)
			packet := slices.Clone(buf[:n])
			r.work.Go(func() {
				<-time.After(50 * time.Millisecond)
				pass(sender, packet)
			})
		default:
			pass(sender, buf[:n])
		}
	}
}

// cutFlows silences the clients that are known so far. New ones get through.
func (r *relay) cutFlows() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, back := range r.flows {
		back.Close()
	}
}

// changePorts makes every client appear from a new port.
func (r *relay) changePorts() {
	r.cutFlows()
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.flows)
}
