package quicnet

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3/qlog"
	"github.com/quic-go/quic-go/qlogwriter"
	"github.com/quic-go/webtransport-go"
)

// maxUnreadDatagrams is what quic-go holds for a native client. Further ones are dropped and counted.
const maxUnreadDatagrams = 128

// webInbox holds a page's datagrams until the tick reads them.
//
// Package http3 holds only 32, and fills that queue from a burst before a reading goroutine could wake.
// But it logs each datagram just before queueing it. So the inbox poses as the connection's qlog trace,
// and empties http3's queue at each such event.
type webInbox struct {
	producers atomic.Int32
	dropped   atomic.Uint64

	mu      sync.Mutex
	session *webtransport.Session
	poll    context.Context
	unread  [][]byte
}

// newWebInbox is a [quic.Config.Tracer].
func newWebInbox(context.Context, bool, quic.ConnectionID) qlogwriter.Trace { return new(webInbox) }

func webInboxOf(conn *quic.Conn) *webInbox { return conn.QlogTrace().(*webInbox) }

// AddProducer turns down the first producer, which is QUIC itself and would build events for every packet.
func (in *webInbox) AddProducer() qlogwriter.Recorder {
	if in.producers.Add(1) == 1 {
		return nil
	}
	return in
}

func (in *webInbox) RecordEvent(e qlogwriter.Event) {
	if _, ok := e.(qlog.DatagramParsed); ok {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.collect()
	}
}

func (in *webInbox) Close() error { return nil }

func (in *webInbox) attach(s *webtransport.Session) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.session, in.poll = s, newPollContext()
}

func (in *webInbox) pop() (d []byte, ok bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.collect()
	if len(in.unread) == 0 {
		return nil, false
	}
	d = in.unread[0]
	in.unread[0], in.unread = nil, in.unread[1:]
	return d, true
}

// collect takes the datagrams that http3 holds. The caller holds in.mu.
func (in *webInbox) collect() {
	for in.session != nil {
		d, _ := in.session.ReceiveDatagram(in.poll) // the stream's reader reports how a session ends
		switch {
		case d == nil:
			return
		case len(in.unread) < maxUnreadDatagrams:
			in.unread = append(in.unread, d)
		default:
			in.dropped.Add(1)
		}
	}
}
