package quicnet

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/impair"
	"github.com/tickwire/tickwire/internal/transport/offload"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// dialStagger is the start that each of a host's addresses has over the next, as in package net.
	dialStagger = 300 * time.Millisecond
	// maxDialAddresses allows two addresses of each family. Further ones are not tried.
	maxDialAddresses = 4
)

// dialer races the handshakes with a host's addresses, and owns their sockets.
type dialer struct {
	config ClientConfig
	tls    *tls.Config
	// shared is on the caller's socket, if there is one. Otherwise each attempt has a transport of its
	// own, and won is the one that connected.
	shared, won *quic.Transport
	workers     sync.WaitGroup
}

// attempt is how the handshake with one address went.
type attempt struct {
	remote *net.UDPAddr
	conn   *quic.Conn
	// transport is nil if it is the shared one, or if no socket could be opened.
	transport *quic.Transport
	err       error
}

// race returns the first connection. A server's refusal ends the race too, as the host's other
// addresses lead to the same server.
func (d *dialer) race(ctx context.Context, addr string, remotes []*net.UDPAddr) (*quic.Conn, error) {
	if d.config.Socket != nil {
		d.shared = d.newTransport(d.config.Socket)
	}
	racing, endRace := context.WithCancel(ctx)
	defer endRace()
	results := make(chan attempt, len(remotes))
	var failed []attempt
	for started := 0; len(failed) < len(remotes); {
		var next <-chan time.Time
		if started < len(remotes) {
			remote := remotes[started]
			d.workers.Go(func() { results <- d.try(racing, remote) })
			started++
			next = time.After(dialStagger)
		}
		select {
		case <-next:
		case a := <-results:
			if a.err == nil || a.refused() {
				d.won = a.transport
				d.discard(results, started-len(failed)-1)
				return a.conn, a.disconnect()
			}
			d.workers.Go(a.close)
			failed = append(failed, a)
		}
	}
	return nil, explainNoAnswer(ctx, nameAddresses(addr, remotes), failed)
}

func (d *dialer) try(ctx context.Context, remote *net.UDPAddr) attempt {
	a, transport := attempt{remote: remote}, d.shared
	if transport == nil {
		socket, err := socketTo(remote)
		if err != nil {
			a.err = fmt.Errorf("cannot open a UDP socket: %w", err)
			return a
		}
		transport = d.newTransport(socket)
		transport.ConnectionIDGenerator = emptyIDs{}
		a.transport = transport
	}
	a.conn, a.err = transport.Dial(ctx, remote, d.tls, newQUICConfig(-1))
	return a
}

func (d *dialer) newTransport(socket net.PacketConn) *quic.Transport {
	socket = muteBufferWarning(socket)
	if c := d.config; c.Conditions != (netsys.Conditions{}) {
		socket = muteBufferWarning(impair.NewSocket(socket, c.Conditions, c.Seed))
	}
	return &quic.Transport{Conn: withOffload(socket, offload.ForClient)}
}

// emptyIDs suits a socket with one connection, and saves four bytes in each of the server's packets.
type emptyIDs struct{}

func (emptyIDs) GenerateConnectionID() (quic.ConnectionID, error) { return quic.ConnectionID{}, nil }

func (emptyIDs) ConnectionIDLen() int { return 0 }

// discard closes, in the background, the n attempts that are still running.
func (d *dialer) discard(results <-chan attempt, n int) {
	for range n {
		d.workers.Go(func() { (<-results).close() })
	}
}

// close closes every socket, the caller's too.
func (d *dialer) close() {
	d.workers.Wait()
	switch {
	case d.won != nil:
		_ = closeTransport(d.won)
	case d.shared != nil:
		_ = closeTransport(d.shared)
	case d.config.Socket != nil:
		_ = d.config.Socket.Close()
	}
}

func (a attempt) close() {
	if a.conn != nil {
		closeQUIC(a.conn, codeFinished, "")
	}
	if a.transport != nil {
		_ = closeTransport(a.transport)
	}
}

// refused reports whether a server answered, and one side then turned the other down.
func (a attempt) refused() bool {
	e, ok := errors.AsType[*quic.TransportError](a.err)
	return ok && (e.Remote || e.ErrorCode.IsCryptoError())
}

// disconnect returns the attempt's error, if any, with the address.
func (a attempt) disconnect() error {
	if a.err == nil {
		return nil
	}
	why, _ := errors.AsType[*netsys.Disconnect](toDisconnect(a.err))
	return contract.Disconnectf(why.Reason, "%s (at %s)", why.Detail, a.remote)
}

// nameAddresses returns addr, and what it stands for unless that is plain.
func nameAddresses(addr string, remotes []*net.UDPAddr) string {
	names := make([]string, len(remotes))
	for i, remote := range remotes {
		names[i] = remote.String()
	}
	if all := strings.Join(names, ", "); all != addr {
		return addr + " (" + all + ")"
	}
	return addr
}

// explainNoAnswer reports a time-out if any address was silent, and adds why the others could not be reached.
func explainNoAnswer(ctx context.Context, server string, failed []attempt) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return contract.Disconnectf(netsys.LinkFailed, "connecting to %s was cancelled", server)
	}
	reason, summary, causes := netsys.LinkFailed, "cannot reach "+server, ""
	for _, a := range failed {
		if isTimeout(a.err) {
			reason, summary = netsys.TimedOut, "no answer from "+server+": check the address, that the server runs, and that UDP reaches it"
		} else {
			causes += fmt.Sprintf("; %s: %.300q", a.remote, a.err)
		}
	}
	return contract.Disconnectf(reason, "%s%s", summary, causes)
}
