package fanoutbench

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/transport/offload"
)

// replies is the average rate and size of the datagrams that one of the engine's clients sent back.
type replies struct {
	PerTick float64
	Size    int
}

// plainPlayer is a client of the baseline. It counts bytes, and answers as much as the engine's did.
type plainPlayer struct {
	conn    *quic.Conn
	poll    context.Context
	perTick float64
	reply   []byte
	replied int
	status  status

	streamTick  atomic.Uint32
	streamBytes atomic.Uint64
}

func dialPlain(ctx context.Context, o childConfig) (*plainPlayer, error) {
	server, err := net.ResolveUDPAddr("udp", o.Addr)
	if err != nil {
		return nil, err
	}
	socket, err := plainSocket(o.Baseline, offload.ForClient)
	if err != nil {
		return nil, err
	}
	pinned := &tls.Config{
		NextProtos:         []string{plainALPN},
		InsecureSkipVerify: true, // the pin takes the place of a chain
		VerifyConnection: func(s tls.ConnectionState) error {
			if fingerprint(s.PeerCertificates[0].Raw) != o.Fingerprint {
				return errors.New("the certificate is not that of the parent process")
			}
			return nil
		},
	}
	conn, err := (&quic.Transport{Conn: socket}).Dial(ctx, server, pinned, plainConfig())
	if err != nil {
		return nil, errors.Join(fmt.Errorf("plain quic-go: %w", err), socket.Close())
	}
	p := &plainPlayer{conn: conn, poll: newPoll(), perTick: o.Replies.PerTick, reply: make([]byte, o.Replies.Size), status: status{Ready: true}}
	go p.readStream(ctx)
	return p, nil
}

// readStream returns at any error, which step learns from the connection.
func (p *plainPlayer) readStream(ctx context.Context) {
	stream, err := p.conn.AcceptStream(ctx)
	if err != nil {
		return
	}
	r := bufio.NewReader(stream)
	for header := make([]byte, streamHeader); ; {
		if _, err := io.ReadFull(r, header); err != nil {
			return
		}
		size := int(binary.LittleEndian.Uint32(header[tickSize:]))
		if _, err := r.Discard(size - streamHeader); err != nil {
			return
		}
		p.streamBytes.Add(uint64(size))
		p.streamTick.Store(binary.LittleEndian.Uint32(header))
	}
}

func (p *plainPlayer) step() (status, error) {
	s := &p.status
	for {
		d, _ := p.conn.ReceiveDatagram(p.poll)
		if len(d) < tickSize {
			break
		}
		s.Received += uint64(len(d))
		s.Newest = max(s.Newest, components.Tick(binary.LittleEndian.Uint32(d)))
	}
	s.Newest = max(s.Newest, components.Tick(p.streamTick.Load()))
	s.Received += p.streamBytes.Swap(0)

	err := context.Cause(p.conn.Context())
	for ; err == nil && p.replied < int(p.perTick*float64(s.Newest)+0.5); p.replied++ {
		err = p.conn.SendDatagram(p.reply)
	}
	return *s, err
}
