package pipe_test

import (
	"bytes"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/internal/transport/pipe"
	"github.com/tickwire/tickwire/netsys"
)

func TestEndsWorkFromTwoGoroutines(t *testing.T) {
	const sends = 400
	a, b := pipe.New()
	var ends sync.WaitGroup
	for _, end := range []netsys.Conn{a, b} {
		ends.Go(func() {
			var want, stream, datagrams []byte
			for len(datagrams) < sends {
				if next := []byte{byte(len(want))}; len(want) < sends {
					want = append(want, next...)
					assert.NoError(t, end.Send(next, [][]byte{next}))
				}
				d, _ := end.ReadDatagram()
				runtime.Gosched() // the datagram must outlast the other end's sends
				datagrams, stream = append(datagrams, d...), end.ReadStream(stream)
			}
			assert.True(t, bytes.Equal(want, stream))
			assert.True(t, bytes.Equal(want, datagrams))
		})
	}
	ends.Wait()
}
