package csharp_test

import (
	"math/rand/v2"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netsys"
)

// relay stands between one client and a server on loopback, for TCP and UDP on one port number.
// It delays both, and loses UDP packets.
type relay struct {
	addr string
	link netsys.Conditions
	// blocked loses every UDP packet, and swallowed counts those.
	blocked   atomic.Bool
	swallowed atomic.Int64
	// current is the client's end of the newest TCP connection.
	current atomic.Pointer[net.Conn]
}

func newRelay(t *testing.T, server string, link netsys.Conditions) *relay {
	var listener net.Listener
	var front net.PacketConn
	for tries := 0; front == nil; tries++ {
		require.Less(t, tries, 20, "no port is free for both TCP and UDP")
		listener = must(net.Listen("tcp", "127.0.0.1:0"))
		tcp := listener
		t.Cleanup(func() { tcp.Close() })
		front, _ = net.ListenPacket("udp", listener.Addr().String())
	}
	back := must(net.Dial("udp", server))
	t.Cleanup(func() {
		front.Close()
		back.Close()
	})
	r := &relay{addr: listener.Addr().String(), link: link}
	go r.accept(listener, server)

	var client atomic.Pointer[net.Addr]
	go r.pump(true, func(b []byte) (int, error) {
		n, from, err := front.ReadFrom(b)
		client.Store(&from)
		return n, err
	}, back.Write)
	go r.pump(true, back.Read, func(b []byte) (int, error) { return front.WriteTo(b, *client.Load()) })
	return r
}

func (r *relay) accept(listener net.Listener, server string) {
	for {
		front, err := listener.Accept()
		if err != nil {
			return
		}
		r.current.Store(&front)
		back, err := net.Dial("tcp", server)
		if err != nil {
			front.Close()
			continue
		}
		for _, ends := range [][2]net.Conn{{front, back}, {back, front}} {
			go func() {
				r.pump(false, ends[0].Read, ends[1].Write)
				ends[1].Close()
			}()
		}
	}
}

func (r *relay) pump(udp bool, read, write func([]byte) (int, error)) {
	type packet struct {
		bytes []byte
		due   time.Time
	}
	queue := make(chan packet, 1024)
	go func() {
		defer close(queue)
		random, buffer := rand.New(rand.NewPCG(1, 2)), make([]byte, 1<<16)
		for n, err := read(buffer); err == nil; n, err = read(buffer) {
			if udp && (r.blocked.Load() || random.Float64() < r.link.Loss) {
				r.swallowed.Add(1)
				continue
			}
			queue <- packet{slices.Clone(buffer[:n]), time.Now().Add(r.link.Latency)}
		}
	}()
	for p := range queue {
		time.Sleep(time.Until(p.due))
		_, _ = write(p.bytes) // the other direction's read fails too
	}
}
