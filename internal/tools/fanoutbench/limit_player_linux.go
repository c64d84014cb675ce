package fanoutbench

import (
	"encoding/binary"
	"errors"
	"net"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/tickwire/tickwire/components"
)

// maxTrain is the most that the kernel delivers in one read.
const maxTrain = 64 << 10

// limitPlayer is a client of the limit. It opens each packet, counts the bytes, and answers each tick once.
type limitPlayer struct {
	socket *net.UDPConn
	// hello is the first acknowledgement, which is repeated until the server sends.
	hello    []byte
	newest   atomic.Uint32
	received atomic.Uint64
}

func dialLimit(o childConfig, index int) (player, error) {
	keys, err := newLimitCipher(o.Secret, index)
	if err != nil {
		return nil, err
	}
	keys.counter = clientCounters
	conn, err := net.Dial("udp", o.Addr)
	if err != nil {
		return nil, err
	}
	p := &limitPlayer{socket: conn.(*net.UDPConn), hello: keys.appendPacket(nil, make([]byte, ackSize))}
	if err := setUDPOption(p.socket, unix.UDP_GRO, 1); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	go p.read(keys)
	return p, nil
}

// read returns at any error. The server then finds that this client has stalled.
func (p *limitPlayer) read(keys limitCipher) {
	buffer, ackBody := make([]byte, maxTrain), make([]byte, ackSize)
	var ack []byte
	for {
		n, err := p.socket.Read(buffer)
		if err != nil {
			return
		}
		var tick uint32
		for body, rest, ok := keys.open(buffer[:n]); ok; body, rest, ok = keys.open(rest) {
			p.received.Add(uint64(len(body)))
			tick = binary.LittleEndian.Uint32(body)
		}
		if tick > p.newest.Load() {
			p.newest.Store(tick)
			ack = keys.appendPacket(ack[:0], ackBody)
			_, _ = p.socket.Write(ack) // a lost one shows in the server's count of replies
		}
	}
}

func (p *limitPlayer) step() (s status, err error) {
	s = status{Ready: true, Newest: components.Tick(p.newest.Load()), Received: p.received.Load()}
	if s.Newest == 0 {
		_, err = p.socket.Write(p.hello)
	}
	return s, err
}
