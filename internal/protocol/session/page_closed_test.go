package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// endedConn is a connection that has ended with err.
type endedConn struct {
	netsys.Conn
	err error
}

func (c endedConn) Err() error { return c.err }

func TestAClosedPageCountsAsAGoodbyeAndTheSameWordsDoNot(t *testing.T) {
	for want, err := range map[string]error{
		"left: the page was closed":                            contract.ErrPageClosed,
		"link_failed: the connection closed without a goodbye": &netsys.Disconnect{Reason: netsys.Left, Detail: "the page was closed"},
	} {
		conn := endedConn{simnet.New(1).Dial(netsys.Conditions{}).Conn(), err}
		s := session.New(conn, session.Config{TickRate: 30, MaxMessage: 1 << 20, Timeout: 30})
		frames(s)
		assert.EqualError(t, s.Ended(), want)
	}
}
