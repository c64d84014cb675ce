package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
)

// Version is the version of the protocol. The two sides of a connection must agree on it.
const Version = 1

// Revision is the newest revision of that version. A connection speaks the lesser of its two sides'.
// Revisions 1 and 2 are frozen: CONTRIBUTING.md says how to add another.
const Revision = 2

// Type says what a message of the stream is.
//
//	message = length type body
type Type uint8

// The messages. A commit is binary; the other three are sent once and are JSON.
const (
	TypeHello Type = iota + 1
	TypeWelcome
	TypeCommit
	TypeGoodbye
)

// Hello is a client's first message.
type Hello struct {
	Protocol int `json:"protocol"`
	// Revision is the newest that the client speaks. Absent, it is 1.
	Revision int    `json:"revision,omitempty"`
	Game     string `json:"game"`
	Version  string `json:"version,omitempty"`
	// Schema is the hash of the client's manifest.
	Schema string `json:"schema,omitempty"`
	Name   string `json:"name,omitempty"`
	Token  string `json:"token,omitempty"`
	// Resume is the secret from an earlier Welcome.
	Resume    string `json:"resume,omitempty"`
	Spectator bool   `json:"spectator,omitempty"`
}

// Welcome is the server's answer to a Hello that it accepts.
type Welcome struct {
	Peer     components.PeerID `json:"peer"`
	Tick     components.Tick   `json:"tick"`
	TickRate int               `json:"tick_rate"`
	Settings []byte            `json:"settings,omitempty"`
	// Manifest is left out when its hash is the one in the Hello.
	Manifest json.RawMessage `json:"manifest,omitempty"`
	Resume   string          `json:"resume,omitempty"`
	// Revision is the one in force. Absent, it is 1.
	Revision int `json:"revision,omitempty"`
	// SendInterval is the ticks from one send to the next. Absent, it is 1.
	SendInterval int `json:"send_interval,omitempty"`
	// UpdateIntervals has each kind's ticks from one update to the next. Absent, all are SendInterval.
	UpdateIntervals []int `json:"update_intervals,omitempty"`
}

// Goodbye is the last message of either side, and the server's answer to a Hello that it refuses.
type Goodbye struct {
	Reason netsys.Reason `json:"reason"`
	Detail string        `json:"detail,omitempty"`
	// Digest sums up the server's view for this client at the end of a match.
	Digest string `json:"digest,omitempty"`
}

// AppendHello appends h as a message.
func AppendHello(b []byte, h Hello) []byte { return appendJSON(b, TypeHello, h) }

// AppendWelcome appends w as a message.
func AppendWelcome(b []byte, w Welcome) []byte { return appendJSON(b, TypeWelcome, w) }

// AppendGoodbye appends g as a message.
func AppendGoodbye(b []byte, g Goodbye) []byte { return appendJSON(b, TypeGoodbye, g) }

func appendJSON[T Hello | Welcome | Goodbye](b []byte, t Type, message T) []byte {
	body, err := json.Marshal(message)
	if err != nil {
		panic(err) // these three types always marshal
	}
	return append(append(put(b, 1+len(body)), byte(t)), body...)
}

// ErrTooLong is the error for a message that claims more than its limit.
var ErrTooLong = errors.New("message too long")

// SplitMessage takes the first message off the stream bytes in b. It returns a size of 0 if the
// message has not arrived whole, and refuses a length over limit as soon as it can be read.
func SplitMessage(b []byte, limit int) (t Type, body []byte, size int, err error) {
	length, n := binary.Uvarint(b)
	switch {
	case n == 0 && len(b) < binary.MaxVarintLen64:
		return 0, nil, 0, nil
	case n <= 0 || length == 0:
		return 0, nil, 0, errors.New("a message has no valid length")
	case length > uint64(limit):
		return 0, nil, 0, fmt.Errorf("%w: it claims %d bytes and the limit is %d", ErrTooLong, length, limit)
	case length > uint64(len(b)-n):
		return 0, nil, 0, nil
	}
	size = n + int(length)
	return Type(b[n]), b[n+1 : size : size], size, nil
}
