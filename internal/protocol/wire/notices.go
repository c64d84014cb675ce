package wire

import "github.com/tickwire/tickwire/components"

// AppendClock appends a Clock section: the client's tick, and how many sixteenths of a tick
// before it the client's view of other entities lies.
func AppendClock(b []byte, tick components.Tick, lag uint32) []byte { return put(put(b, tick), lag) }

// ParseClock reads a Clock section.
func ParseClock(section []byte) (tick components.Tick, lag uint32, err error) {
	r := reader{Rest: section}
	tick, lag = components.Tick(r.Uint32()), r.Uint32()
	return tick, lag, r.Err()
}

// AppendNumber appends a section that is one number. For Timing it is the stamp of the client's
// newest datagram, which arrived in the frame's tick; for Master a PeerID.
func AppendNumber[T ~uint32](b []byte, n T) []byte { return put(b, uint32(n)) }

// AppendSwitch appends a section that is the number 1 or 0: Ending or Waiting.
func AppendSwitch(b []byte, on bool) []byte { return put(b, flag(on)) }

// ParseNumber reads a section that is one number.
func ParseNumber[T ~uint32](section []byte) (T, error) {
	r := reader{Rest: section}
	n := r.Uint32()
	return T(n), r.Err()
}

// AppendScene appends a Scene section: the scene's name with its length.
func AppendScene(b []byte, name string) []byte { return append(put(b, len(name)), name...) }

// ParseScene reads a Scene section.
func ParseScene(section []byte) (string, error) {
	r := reader{Rest: section}
	name := r.Sized()
	return string(name), r.Err()
}
