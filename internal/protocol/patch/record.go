package patch

// Streamed comes before the body of a record that holds only streamed components. It reads as an
// empty mask and a patch of the Transform's X, so no other body starts with it.
const Streamed = "\x00\x00"

// IsStreamed reports whether a record's body starts with [Streamed].
func IsStreamed(body []byte) bool {
	return len(body) >= len(Streamed) && string(body[:len(Streamed)]) == Streamed
}
