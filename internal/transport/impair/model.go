// Package impair models one direction of a bad link. It has no clock: times are arguments, counted
// from any origin that the caller likes.
package impair

import (
	"math/rand/v2"
	"time"

	"github.com/tickwire/tickwire/netsys"
)

// MaxQueueDelay is the depth of the queue before a capped link, like that of a home router.
// A packet that would wait longer is lost.
const MaxQueueDelay = 200 * time.Millisecond

// Model decides what becomes of each packet. The same seed and calls give the same outcomes.
type Model struct {
	conditions netsys.Conditions
	random     *rand.Rand
	inBurst    bool
	freeAt     time.Duration
}

// Outcome is what becomes of one packet.
type Outcome struct {
	// Copies is how many arrive: 0, 1 or 2.
	Copies int
	// At holds the time at which each copy arrives.
	At [2]time.Duration
}

// New returns a model of valid conditions. Models that differ in seed or in stream are independent.
func New(c netsys.Conditions, seed, stream uint64) *Model {
	// Neighbouring seeds are the usual case, so they are mixed before use.
	mixer := rand.NewPCG(seed, stream)
	return &Model{conditions: c, random: rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))}
}

// Set changes the conditions for packets sent from now on.
func (m *Model) Set(c netsys.Conditions) {
	if c.Bandwidth == 0 {
		m.freeAt = 0
	}
	m.conditions = c
}

// FreeAt returns the time at which a capped link will have sent all that it has taken.
func (m *Model) FreeAt() time.Duration { return m.freeAt }

// Send offers a packet of size bytes at the time now. It is lost if the link's queue is full.
func (m *Model) Send(now time.Duration, size int) Outcome {
	if m.freeAt-now > MaxQueueDelay {
		return Outcome{}
	}
	return m.SendPaced(now, size)
}

// SendPaced is Send for a sender that waits for FreeAt between packets. Its packet always finds room
// in the queue, so that callers of Send cannot starve a paced sender.
func (m *Model) SendPaced(now time.Duration, size int) Outcome {
	if rate := m.conditions.Bandwidth; rate > 0 {
		m.freeAt = max(m.freeAt, now) + time.Duration(size)*time.Second/time.Duration(rate)
		now = m.freeAt
	}
	if m.loses() {
		return Outcome{}
	}
	outcome := Outcome{Copies: 1}
	outcome.At[0] = now + m.delay()
	if m.chance(m.conditions.Duplicate) {
		outcome.Copies, outcome.At[1] = 2, now+m.delay()
	}
	return outcome
}

// loses reports whether the next packet is lost. It steps a Gilbert model (a Markov chain of two
// states), tuned so that the share lost is Loss and the mean run of losses is Burst.
func (m *Model) loses() bool {
	loss, burst := m.conditions.Loss, m.conditions.Burst
	if burst <= 1 || loss <= 0 || loss >= 1 {
		m.inBurst = false
		return m.chance(loss)
	}
	// Heavy loss cannot be made of short runs. Loss then takes priority, and runs exceed Burst.
	leave := min(1/burst, (1-loss)/loss)
	if m.inBurst {
		m.inBurst = !m.chance(leave)
	} else {
		m.inBurst = m.chance(leave * loss / (1 - loss))
	}
	return m.inBurst
}

func (m *Model) delay() time.Duration {
	if m.conditions.Jitter <= 0 {
		return m.conditions.Latency
	}
	return m.conditions.Latency + time.Duration(m.random.Int64N(int64(m.conditions.Jitter)+1))
}

func (m *Model) chance(p float64) bool { return p > 0 && m.random.Float64() < p }

// LosesAll reports whether no packet gets through.
func (m *Model) LosesAll() bool { return m.conditions.Loss >= 1 }
