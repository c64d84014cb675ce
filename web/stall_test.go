package web_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// valve holds up writes while it is locked.
type valve struct {
	sync.Mutex
	to net.Conn
}

func (v *valve) Write(b []byte) (int, error) {
	v.Lock()
	defer v.Unlock()
	return v.to.Write(b)
}

// relay passes one TCP connection to the server, through a valve.
func relay(t *testing.T, server net.Addr) (net.Addr, *valve) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	up := new(valve)
	go func() {
		page, err := l.Accept()
		if !assert.NoError(t, err) {
			return
		}
		defer func() { _ = page.Close() }()
		up.to, err = net.Dial("tcp", server.String())
		if !assert.NoError(t, err) {
			return
		}
		defer func() { _ = up.to.Close() }()
		go func() { _, _ = io.Copy(up, page) }()
		_, _ = io.Copy(page, up.to)
	}()
	return l.Addr(), up
}

func TestAPageQueuesNoDatagramsWhileItsWebSocketStalls(t *testing.T) {
	page := browsertest.New(t)
	l, err := wsnet.Listen("127.0.0.1:0", wsnet.ServerConfig{WebOrigins: openSite(t, page), Plain: true})
	require.NoError(t, err)
	address, up := relay(t, l.Addr())
	conn := connectPage(t, page, l, fmt.Sprintf(`%q, "", { websocket: "ws://%s" }`, browsertest.SilentUDP(t), address))
	browsertest.Eval[bool](page, `{
		window.steps = 0;
		client.step = () => ({ stream: [], datagrams: [Uint8Array.of(++steps >> 8, steps)] });
		true;
	}`)
	var arrived []int
	awaitStepAfter := func(step int) {
		require.Eventually(t, func() bool {
			for d, ok := conn.ReadDatagram(); ok; d, ok = conn.ReadDatagram() {
				arrived = append(arrived, int(binary.BigEndian.Uint16(d)))
			}
			return len(arrived) > 0 && slices.Max(arrived) > step
		}, 30*time.Second, 5*time.Millisecond)
	}
	awaitStepAfter(10)

	up.Lock()
	start := browsertest.Eval[int](page, "steps")
	page.Await(fmt.Sprint("steps >= ", start+90))
	up.Unlock()
	awaitStepAfter(start + 90)
	t.Log("the stall began at step", start, "and these arrived:", arrived)
	for step := start + 45; step <= start+90; step++ {
		assert.NotContains(t, arrived, step)
	}
}
