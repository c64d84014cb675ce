package quicnet

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// sink is a session that takes everything, so that quic-go's allocations are left out.
type sink struct {
	session
	sent, done chan struct{}
}

func (s sink) tryWrite([]byte) bool        { return true }
func (s sink) Write(p []byte) (int, error) { return len(p), nil }
func (s sink) sendDatagram([]byte) error   { s.sent <- struct{}{}; return nil }
func (s sink) ended() <-chan struct{}      { return s.done }

func TestSendDoesNotAllocate(t *testing.T) {
	s := sink{sent: make(chan struct{}), done: make(chan struct{})}
	c := newConn(s, 1<<20, newSharedWriter())
	stream, datagrams := make([]byte, 100), [][]byte{make([]byte, 1000)}
	assert.Zero(t, testing.AllocsPerRun(1000, func() {
		if err := c.Send(stream, datagrams); err != nil {
			t.Fatal(err)
		}
		<-s.sent
	}))
	close(s.done)
	c.workers.Wait()
}
