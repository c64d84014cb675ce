// Package defaults holds the values that a zero setting stands for. The library applies them, and
// the commands show them in their help. docs/operating.md says what happens past each limit.
package defaults

import "time"

// TickRate is in ticks a second. MaxTickRate keeps half a second within the history of inputs.
const (
	TickRate    = 30
	MaxTickRate = 240
)

// The fields of tickwire.Limits.
const (
	Peers                = 4096
	Spectators           = 1024
	CallsPerSecond       = 2000
	BytesPerSecond       = 1 << 20
	FanOutBytesPerSecond = 8 << 10
	Timeout              = 10 * time.Second
	Loading              = 2 * time.Minute
	Rewind               = 500 * time.Millisecond
)

// The limits of a listener. MaxBacklog is the stream bytes that may wait for one peer on any
// transport, which leaves room for a large world's first commit.
const (
	MaxConns      = 4096
	MaxHandshakes = 1024
	MaxBacklog    = 8 << 20
)

// A listener's limits for one address. MaxAddressPending is half of MaxHandshakes, which leaves the other
// half to everyone else. MaxAddressDials is for a minute, and lets one address fill a server at once.
const (
	MaxAddressPending = 512
	MaxAddressDials   = 4096
)

// The settings and limits of a host of rooms. LobbyRequests and LobbyRooms are for one address in a minute.
const (
	Seats         = 8
	ReserveFor    = 15 * time.Second
	Rooms         = 4096
	Reservations  = 16384
	RoomStall     = 30 * time.Second
	LobbyRequests = 4096
	LobbyRooms    = 512
)
