package lane

import (
	"crypto/rand"
	"encoding/binary"

	"github.com/tickwire/tickwire/internal/transport/sframe"
)

const (
	// BaseKeySize is the size of each direction's secret.
	BaseKeySize = 32
	// generationBits gives each key 2²² packets, half of what AES-GCM is trusted for (RFC 9001, 6.6).
	generationBits = 22
	// idBits is the low part of a client's key id, which names its connection. The rest is the generation.
	idBits = 32
	// replayWindow is how far out of order a packet may be. An older one counts as a replay.
	replayWindow = 1024
)

// Keys is what a server tells a client about its lane.
type Keys struct {
	Suite sframe.Suite
	ID    uint32
	// Up seals the client's packets, and Down the server's.
	Up, Down [BaseKeySize]byte
}

func newKeys(suite sframe.Suite) Keys {
	k := Keys{Suite: suite}
	var id [4]byte
	for _, secret := range [][]byte{id[:], k.Up[:], k.Down[:]} {
		rand.Read(secret)
	}
	k.ID = binary.BigEndian.Uint32(id[:])
	return k
}

// direction is the keys of one side's packets. Each generation of counters has a key id, and so a key, of its own.
type direction struct {
	suite sframe.Suite
	base  [BaseKeySize]byte
	// A key id is the generation, shifted so far, above the connection's id.
	id    uint64
	shift int
	// keys caches three generations in a row, by their remainders.
	keys [3]struct {
		*sframe.Key
		generation uint64
	}
}

func (k Keys) up() direction {
	return direction{suite: k.Suite, base: k.Up, id: uint64(k.ID), shift: idBits}
}

// down leaves the connection out of its key ids, since a client has only one.
func (k Keys) down() direction { return direction{suite: k.Suite, base: k.Down} }

func (d *direction) keyID(counter uint64) uint64 { return counter>>generationBits<<d.shift | d.id }

func (d *direction) key(counter uint64) *sframe.Key {
	generation := counter >> generationBits
	cached := &d.keys[generation%uint64(len(d.keys))]
	if cached.Key == nil || cached.generation != generation {
		cached.Key, _ = sframe.NewKey(d.suite, d.base[:], d.keyID(counter)) // the suite is a known one
		cached.generation = generation
	}
	return cached.Key
}

// opener opens the other side's packets, each once.
type opener struct {
	direction
	// next is one more than the newest counter that has opened, and opened counts them all.
	next, opened uint64
	seen         [replayWindow / 64]uint64
}

// verdict is what becomes of a packet.
type verdict uint8

const (
	accepted verdict = iota
	unreadable
	unknownKey
	forged
	replayed
	verdicts
)

// open changes nothing unless the packet is authentic and new.
func (o *opener) open(h sframe.Header, packet []byte) ([]byte, verdict) {
	word, bit := &o.seen[h.Counter/64%uint64(len(o.seen))], uint64(1)<<(h.Counter%64)
	switch {
	// Accepting no later generation than the next keeps a forger from having keys derived at will.
	case h.KeyID != o.keyID(h.Counter) || h.Counter>>generationBits > o.next>>generationBits+1:
		return nil, unknownKey
	case h.Counter < o.next && (o.next-h.Counter > replayWindow || *word&bit != 0):
		return nil, replayed
	}
	plaintext, ok := o.key(h.Counter).Open(packet, nil)
	if !ok {
		return nil, forged
	}
	for skipped := max(o.next, h.Counter-min(h.Counter, replayWindow)); skipped < h.Counter; skipped++ {
		o.seen[skipped/64%uint64(len(o.seen))] &^= 1 << (skipped % 64)
	}
	*word |= bit
	o.next, o.opened = max(o.next, h.Counter+1), o.opened+1
	return plaintext, accepted
}
