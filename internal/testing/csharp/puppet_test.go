package csharp_test

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// puppet is a C# client in a process of its own. clients/csharp/Tests~/Puppet.cs has its commands.
type puppet struct {
	t      testing.TB
	in     io.Writer
	out    *bufio.Reader
	stop   func() string
	events []string
	// link is nil for a puppet with a socket of its own.
	link *simnet.Link
}

func newPuppet(t testing.TB, r runtime, env ...string) *puppet {
	cmd := r.command(t, "puppet")
	var stderr strings.Builder
	cmd.Stderr, cmd.Env = &stderr, append(cmd.Env, env...)
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	require.NoError(t, cmd.Start())
	p := &puppet{t: t, in: in, out: bufio.NewReader(out), stop: func() string {
		in.Close()
		_ = cmd.Wait() // what went wrong is in stderr
		return stderr.String()
	}}
	t.Cleanup(func() {
		assert.Empty(t, p.stop())
		if t.Failed() {
			t.Logf("the client's last events: %q", p.events[max(0, len(p.events)-40):])
		}
	})
	return p
}

// do runs a command, passes on what the client sends, and returns the result.
func (p *puppet) do(words ...any) string {
	p.t.Helper()
	fmt.Fprintln(p.in, words...)
	for {
		line, err := p.out.ReadString('\n')
		if err != nil {
			p.t.Fatalf("the client ended at %.40q", words[0])
		}
		// A send that fails shows in the connection's Err.
		switch text := line[1 : len(line)-1]; line[0] {
		case 'E':
			p.events = append(p.events, text)
		case 'S':
			_ = p.link.Conn().Send(must(base64.StdEncoding.DecodeString(text)), nil)
		case 'D':
			_ = p.link.Conn().Send(nil, [][]byte{must(base64.StdEncoding.DecodeString(text))})
		case 'C':
			p.link.Conn().Close()
		default:
			return text
		}
	}
}

func (p *puppet) is(words ...any) bool { return p.do(words...) == "True" }

func (p *puppet) number(words ...any) float64 { return numbers(p.do(words...))[0] }

func (p *puppet) vec(words ...any) vec {
	n := numbers(p.do(words...))
	return vec{X: float32(n[0]), Y: float32(n[1]), Z: float32(n[2])}
}

func numbers(text string) (all []float64) {
	for word := range strings.FieldsSeq(text) {
		all = append(all, must(strconv.ParseFloat(word, 64)))
	}
	return all
}

func (p *puppet) step() {
	p.t.Helper()
	if p.link == nil {
		p.do("step")
		return
	}
	conn := p.link.Conn()
	words := []any{"step", base64.StdEncoding.EncodeToString(conn.ReadStream(nil))}
	for datagram, ok := conn.ReadDatagram(); ok; datagram, ok = conn.ReadDatagram() {
		words = append(words, base64.StdEncoding.EncodeToString(datagram))
	}
	var why *netsys.Disconnect
	if errors.As(conn.Err(), &why) {
		p.do("end", why.Reason)
	}
	p.do(words...)
}

// heard returns the events so far that start with a prefix.
func (p *puppet) heard(prefix string) []string {
	return slices.DeleteFunc(slices.Clone(p.events), func(e string) bool { return !strings.HasPrefix(e, prefix) })
}

// table is a match on the simulated network, with C# clients.
type table struct {
	*matchtest.Match
	t       testing.TB
	w       *ecs.World
	link    netsys.Conditions
	puppets []*puppet
}

type config = tickwire.ServerConfig

// far has a round trip of 100 ms.
var far = netsys.Conditions{Latency: 50 * time.Millisecond}

func newTable(t testing.TB, link netsys.Conditions, server config) *table {
	m := matchtest.NewWith(t, game, matchtest.Config{Link: link, Server: server})
	return &table{Match: m, t: t, w: m.Server.World, link: link}
}

// seated starts a match with one client on .NET, and lets its clocks settle.
func seated(t testing.TB, link netsys.Conditions) (*table, *puppet) {
	m := newTable(t, link, config{ResumeGrace: time.Minute})
	p := m.join(dotnet)
	m.step(30)
	return m, p
}

func (m *table) connect(r runtime, first ...string) *puppet {
	p := newPuppet(m.t, r)
	for _, command := range first {
		p.do(command)
	}
	p.link = m.Network.Dial(m.link)
	p.do("connect")
	m.puppets = append(m.puppets, p)
	return p
}

func (m *table) join(r runtime, first ...string) *puppet {
	m.t.Helper()
	p := m.connect(r, first...)
	m.until(func() bool { return p.is("ready") })
	return p
}

func (m *table) step(ticks int) {
	m.t.Helper()
	for range ticks {
		m.Step(1)
		for _, p := range m.puppets {
			p.step()
		}
	}
}

func (m *table) until(done func() bool) {
	m.t.Helper()
	for ticks := 0; !done(); ticks++ {
		require.Less(m.t, ticks, 1000, "it never happened\n%s", m.Log())
		m.step(1)
	}
}

func (m *table) await(p *puppet, prefix string) {
	m.t.Helper()
	m.until(func() bool { return len(p.heard(prefix)) > 0 })
}

// finish ends the match, and requires every client to have converged.
func (m *table) finish() {
	m.t.Helper()
	m.Server.End("done")
	for _, p := range m.puppets {
		m.await(p, "disconnected match_ended")
		require.True(m.t, p.is("converged"))
	}
}

func (m *table) id(e ecs.Entity) components.NetID { return replica.IDOf(m.w, e) }

// firstPawn returns the first player's.
func (m *table) firstPawn() (ecs.Entity, components.NetID) {
	for e := range pawn.All(m.w) {
		if replica.OwnerOf(m.w, e) == components.OwnedBy(1) {
			return e, m.id(e)
		}
	}
	m.t.Fatal("peer 1 has no pawn")
	return ecs.Entity{}, 0
}
