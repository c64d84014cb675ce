package tournamenttest_test

import (
	"bufio"
	"io"
	"net"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/internal/testgame"
)

// losing returns the flag for a way to the broker that loses the first message to a matching
// subject, as a restart at that moment would.
func (b *broker) losing(subject string) (flag string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(b.t, err)
	var lost atomic.Bool
	b.t.Cleanup(func() {
		assert.NoError(b.t, listener.Close())
		assert.True(b.t, lost.Load(), "nothing was sent to %s", subject)
	})
	doomed, addr := regexp.MustCompile(`^PUB `+subject+` `), b.Addr().String()
	go func() {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		defer client.Close()
		upstream, err := net.Dial("tcp", addr)
		if err != nil {
			return
		}
		defer upstream.Close()
		go func() { _, _ = io.Copy(client, upstream) }()
		for lines := bufio.NewReader(client); err == nil; {
			var line []byte
			line, err = lines.ReadBytes('\n')
			if doomed.Match(line) && lost.CompareAndSwap(false, true) {
				_, err = lines.ReadBytes('\n') // its payload
			} else {
				_, _ = upstream.Write(line)
			}
		}
	}()
	return " --nats nats://" + listener.Addr().String()
}

const (
	short = "tournament --bot strong,weak --matches 2 --ticks 12 --json"
	pull  = `\$JS\.API\.CONSUMER\.MSG\.NEXT\.\S+`
)

func TestATournamentWhoseRequestForResultsIsLostAsksAgain(t *testing.T) {
	t.Parallel()
	b := newBroker(t, &server.Options{})
	start(t, testgame.New(), "worker"+b.flag())
	assert.True(t, call(t, short+b.losing(pull)).summary().Complete)
}

func TestAWorkerSendsAgainWhatIsLost(t *testing.T) {
	t.Parallel()
	for name, subject := range map[string]string{"a request for a match": pull, "a result": `tickwire\.\S+\.results`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBroker(t, &server.Options{})
			start(t, testgame.New(), "worker --jobs 1"+b.losing(subject))
			assert.True(t, call(t, short+b.flag()).summary().Complete)
		})
	}
}
