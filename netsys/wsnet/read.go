package wsnet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/coder/websocket"

	"github.com/tickwire/tickwire/internal/protocol/varint"
	"github.com/tickwire/tickwire/internal/transport/congestion"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxRecords is several times what a tick puts in a message. More end the connection, since the tick waits while a message is read.
	maxRecords = 256
	// A server reads so many bytes a second from one client, counting each record and each message as
	// recordCost more. That is many times what the engine allows. Past it the client has to wait.
	readRate, readBurst = 8 << 20, 1 << 20
	recordCost          = 1 << 10
)

// run reads the WebSocket until the connection has ended, and then clears up and calls release.
func (c *Conn) run(release func()) {
	err := c.readMessages()
	c.fail(err)
	if err == nil {
		_ = c.ws.Close(websocket.StatusNormalClosure, "") // its handshake keeps TCP from discarding our last bytes
	}
	_ = c.ws.CloseNow()
	_ = c.tcp.Close()
	c.deadline.Stop()
	if udp := c.udp.Load(); udp != nil {
		udp.Close()
	}
	<-c.tcp.gone
	release()
	close(c.done)
}

// readMessages returns nil once both halves of the stream are finished.
func (c *Conn) readMessages() error {
	for {
		kind, r, err := c.ws.Reader(context.Background())
		if err != nil {
			return err
		}
		if kind != websocket.MessageBinary {
			return malformed(errors.New("it is text"))
		}
		cost, finished, err := c.readMessage(r)
		if err != nil || finished {
			return err
		}
		if c.side.reading != nil {
			time.Sleep(c.side.reading.ReserveN(time.Now(), cost).Delay())
		}
	}
}

func (c *Conn) readMessage(r io.Reader) (cost int, finished bool, err error) {
	storage := messages.Get().(*[]byte)
	defer messages.Put(storage)
	message := bytes.NewBuffer(*storage)
	if _, err := message.ReadFrom(r); err != nil {
		return 0, false, err
	}
	records, finished, err := c.takeMessage(message.Bytes())
	return message.Len() + (1+records)*recordCost, finished, err
}

func malformed(err error) error {
	return contract.Disconnectf(netsys.Malformed, "bad WebSocket message: %v", err)
}

func (c *Conn) takeMessage(message []byte) (records int, finished bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.flush()
	c.stats.BytesReceived += uint64(len(message))
	r := varint.Reader{Rest: message}
	for ; r.More(); records++ {
		if records == maxRecords {
			return 0, false, contract.Disconnectf(netsys.OverLimit, "a WebSocket message has over %d records", maxRecords)
		}
		if t, body := recordType(r.Uint64()), r.Sized(); r.Err() == nil {
			r.Fail(c.takeRecord(t, body))
		}
	}
	if r.Err() != nil {
		return 0, false, malformed(r.Err())
	}
	return records, c.endSent && c.endHeard, nil
}

func (c *Conn) takeRecord(t recordType, body []byte) error {
	r := varint.Reader{Rest: body}
	switch t {
	case streamRecord:
		return c.takeStream(body)
	case datagramRecord:
		if len(body) > netsys.MaxDatagram {
			return fmt.Errorf("a datagram has %d bytes and the limit is %d", len(body), netsys.MaxDatagram)
		}
		c.inbox.Push(body)
	case creditRecord:
		more := r.Uint64()
		if more > uint64(streamWindow-c.credit) {
			return errors.New("it gives credit for more than was sent")
		}
		c.credit += int(more)
		c.addStream()
	case pingRecord:
		if id := r.Uint64(); r.Err() == nil {
			c.addNumber(pongRecord, id)
		}
	case pongRecord:
		id := r.Uint64()
		c.control.Answer(congestion.Report{ID: id, Received: id}, time.Since(c.start))
	case endRecord:
		c.hearEnd()
	case goodbyeRecord:
		c.peerGoodbye = string(body)
	case laneRequestRecord:
		c.takeLaneRequest(body)
	case laneOfferRecord:
		return c.takeLaneOffer(body)
	}
	return r.Err()
}

func (c *Conn) takeStream(b []byte) error {
	if c.endHeard || c.unread.Len()+c.taken+len(b) > streamWindow {
		return errors.New("its stream goes on past its end or its credit")
	}
	c.unread.Push(b...)
	if c.side.started != nil && len(b) > 0 {
		c.side.started()
		c.side.started = nil
	}
	return nil
}

func (c *Conn) takeLaneRequest(body []byte) {
	if suite := chooseSuite(body); suite != 0 && c.side.onRequest != nil {
		udp, o := c.side.onRequest(suite)
		c.udp.Store(udp)
		c.add(laneOfferRecord, o.append(nil))
	}
	c.side.onRequest = nil
}

func (c *Conn) takeLaneOffer(body []byte) error {
	if c.side.onOffer == nil {
		return errors.New("it offers a lane that was not asked for")
	}
	o, err := parseOffer(body)
	if err == nil {
		c.udp.Store(c.side.onOffer(o))
		c.side.onOffer = nil
	}
	return err
}
