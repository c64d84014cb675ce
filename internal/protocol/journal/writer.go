package journal

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

// Writer takes down what reaches one server.
type Writer struct {
	// take is nil once the writer is closed.
	take func(record []byte)
	// events is the open record, and afterMatch the last one.
	events, afterMatch []byte
	body, record       []byte
	// ticks counts the records so far, and conns the admissions.
	ticks, conns int
}

// NewWriter returns a writer that hands each record to take, which must not keep the bytes.
func NewWriter(take func(record []byte)) *Writer { return &Writer{take: take} }

func (w *Writer) add(k kind, body []byte) {
	w.body = body
	if w.take != nil {
		w.events = putSized(put(w.events, k), body)
	}
}

// Act writes an action. An [Admission] is followed by [Writer.Tap].
func (w *Writer) Act(at Point, a Action) { w.add(a.encode(put(w.body[:0], at))) }

// Tap returns a connection that writes all that it learns from conn.
func (w *Writer) Tap(conn netsys.Conn) session.Journaled {
	w.conns++
	return &tap{Conn: conn, writer: w, id: w.conns}
}

// Unrepeatable names something that was done to the server, and that a [Player] cannot do again.
func (w *Writer) Unrepeatable(what string) { w.add(unrepeatable, append(w.body[:0], what...)) }

// WorkDone writes the result of work off the tick.
func (w *Writer) WorkDone(r Result, afterMatch bool) {
	if afterMatch {
		w.afterMatch = putSized(put(w.afterMatch, workDone), r.encode(nil))
	} else {
		w.add(workDone, r.encode(w.body[:0]))
	}
}

// EndRecord hands on all that was written since the last one.
func (w *Writer) EndRecord(t RecordType) {
	w.record = putSized(put(w.record[:0], t), w.events)
	w.events = w.events[:0]
	w.ticks++
	if w.take != nil {
		w.take(w.record)
	}
}

// Close returns the record of what came after the match, if anything did. The taps go on serving their sessions.
func (w *Writer) Close() []byte {
	w.take = nil
	if len(w.afterMatch) == 0 {
		return nil
	}
	return putSized(put(nil, AfterMatch), w.afterMatch)
}

// tap passes every call on to a connection, and writes the answers.
type tap struct {
	netsys.Conn
	writer *Writer
	id     int

	// calls counts, by kind, the calls since the last that was written. It is for the record numbered tick.
	calls [connKinds]int
	tick  int
	// last is, by kind, the figures as they were last written.
	last [connKinds]figures
}

// call counts a call, and returns how many of its kind came before it.
func (t *tap) call(k kind) int {
	if t.tick != t.writer.ticks {
		t.tick, t.calls = t.writer.ticks, [connKinds]int{}
	}
	t.calls[k]++
	return t.calls[k] - 1
}

// begin starts the body of an answer to the call that was just counted.
func (t *tap) begin(k kind) []byte {
	b := put(put(t.writer.body[:0], t.id), t.calls[k]-1)
	if k < rttChanged {
		t.calls[k] = 0
	}
	return b
}

func (t *tap) writeFigures(k kind, now figures) {
	if now == t.last[k] {
		return
	}
	b, n := t.begin(k), len(now)
	for now[n-1] == t.last[k][n-1] {
		n--
	}
	for i := range n {
		b = binary.AppendVarint(b, now[i]-t.last[k][i])
	}
	t.last[k] = now
	t.writer.add(k, b)
}

func (t *tap) ReadStream(buf []byte) []byte {
	had := len(buf)
	buf = t.Conn.ReadStream(buf)
	t.call(streamRead)
	if len(buf) > had {
		t.writer.add(streamRead, append(t.begin(streamRead), buf[had:]...))
	}
	return buf
}

func (t *tap) ReadDatagram() ([]byte, bool) {
	datagram, ok := t.Conn.ReadDatagram()
	t.call(datagramRead)
	if ok {
		t.writer.add(datagramRead, append(t.begin(datagramRead), datagram...))
	}
	return datagram, ok
}

func (t *tap) Stats() netsys.Stats {
	stats := t.Conn.Stats()
	t.call(pathChanged)
	t.writeFigures(pathChanged, pathOf(stats))
	return stats
}

// RTT has one value for a whole tick, so that it does not matter who else asks, or how often.
func (t *tap) RTT() time.Duration {
	if t.call(rttChanged) == 0 || t.writer.take == nil {
		t.writeFigures(rttChanged, figures{int64(t.Conn.Stats().RTT)})
	}
	return time.Duration(t.last[rttChanged][0])
}

// Counters has one value for a whole tick too.
func (t *tap) Counters() netsys.Stats {
	if t.call(countersChanged) == 0 || t.writer.take == nil {
		t.writeFigures(countersChanged, countersOf(t.Conn.Stats()))
	}
	return t.last[countersChanged].asCounters()
}

func (t *tap) Traffic() netsys.Stats { return t.Conn.Stats() }

func (t *tap) Err() error {
	err := t.Conn.Err()
	t.call(linkEnded)
	if err != nil {
		t.writer.add(linkEnded, putFlag(putWhy(t.begin(linkEnded), *session.AsDisconnect(err)), errors.Is(err, contract.ErrPageClosed)))
	}
	return err
}

func (t *tap) Send(stream []byte, datagrams [][]byte) error {
	err := t.Conn.Send(stream, datagrams)
	t.call(sendRefused)
	if err != nil {
		t.writer.add(sendRefused, putWhy(t.begin(sendRefused), *session.AsDisconnect(err)))
	}
	return err
}

func (t *tap) Overclaimed() bool {
	t.call(overclaimed)
	t.writer.add(overclaimed, t.begin(overclaimed))
	return true
}

func (t *tap) PeerGoodbye() (why netsys.Disconnect, said bool) {
	if conn, ok := t.Conn.(contract.GoodbyeConn); ok {
		why, said = conn.PeerGoodbye()
	}
	t.call(goodbyeHeard)
	if said {
		t.writer.add(goodbyeHeard, putWhy(t.begin(goodbyeHeard), why))
	}
	return why, said
}

func (t *tap) CloseWithGoodbye(message []byte, why netsys.Disconnect) {
	if conn, ok := t.Conn.(contract.GoodbyeConn); ok {
		conn.CloseWithGoodbye(message, why)
	} else {
		_ = t.Conn.Send(message, nil) // as a session does
	}
}

func (t *tap) EndTick() {
	if conn, ok := t.Conn.(contract.BatchedConn); ok {
		conn.EndTick()
	}
}
