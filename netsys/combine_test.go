package netsys_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/netsys"
)

// namedConn is told apart by its name alone.
type namedConn struct {
	netsys.Conn
	name string
}

// waitingRoom is a transport with some connections to accept, which takes three seconds to close.
type waitingRoom struct {
	names    []string
	closeErr error
}

func (w *waitingRoom) Accept() (netsys.Conn, bool) {
	if len(w.names) == 0 {
		return nil, false
	}
	conn := namedConn{name: w.names[0]}
	w.names = w.names[1:]
	return conn, true
}

func (w *waitingRoom) Close() error {
	<-time.After(3 * time.Second)
	return w.closeErr
}

func TestCombinedTransportsTakeTurnsUntilAllAreEmpty(t *testing.T) {
	all := netsys.Combine(&waitingRoom{names: []string{"a1", "a2", "a3"}}, &waitingRoom{}, &waitingRoom{names: []string{"c1"}})
	var got []string
	for conn, ok := all.Accept(); ok; conn, ok = all.Accept() {
		got = append(got, conn.(namedConn).name)
	}
	assert.Equal(t, []string{"a1", "c1", "a2", "a3"}, got)

	_, ok := netsys.Combine().Accept()
	assert.False(t, ok)
}

func TestCombinedTransportsCloseTogetherAndReportEveryError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, last, start := errors.New("first"), errors.New("last"), time.Now()
		err := netsys.Combine(&waitingRoom{closeErr: first}, &waitingRoom{}, &waitingRoom{closeErr: last}).Close()
		assert.ErrorIs(t, err, first)
		assert.ErrorIs(t, err, last)
		assert.Equal(t, 3*time.Second, time.Since(start), "in virtual time")
	})
}
