package netsys

// Reason says why a connection ended or was refused. Its text is stable, and fit for a metric's label.
type Reason string

// Why a connection ends.
const (
	// Left: the other side closed the connection in good order.
	Left Reason = "left"
	// MatchEnded: the server ended the match.
	MatchEnded Reason = "match_ended"
	// Shutdown: the server was stopped.
	Shutdown Reason = "shutdown"
	// Kicked: the game sent the peer away.
	Kicked Reason = "kicked"
	// TimedOut: nothing arrived for too long.
	TimedOut Reason = "timed_out"
	// LinkFailed: the transport reported an error.
	LinkFailed Reason = "link_failed"
	// TooSlow: the peer did not keep up with the stream.
	TooSlow Reason = "too_slow"
	// OverLimit: the peer sent more than a limit allows.
	OverLimit Reason = "over_limit"
	// Malformed: the peer sent something that is not the protocol.
	Malformed Reason = "malformed"
	// InvalidCall: a call failed its method's validator.
	InvalidCall Reason = "invalid_call"
	// Replaced: the same peer resumed on a newer connection.
	Replaced Reason = "replaced"
	// Moved: the peer has a seat in another room. Package rooms reads it from the detail, which is a secret.
	Moved Reason = "moved"
)

// Why a join is refused.
const (
	// Full: the server has no room.
	Full Reason = "full"
	// Unauthorized: the server did not accept the token or the resume secret.
	Unauthorized Reason = "unauthorized"
	// WrongGame: the two sides run different games.
	WrongGame Reason = "wrong_game"
	// WrongVersion: the two sides differ in the version of the game or of the protocol.
	WrongVersion Reason = "wrong_version"
	// SchemaMismatch: the two sides declare something differently.
	SchemaMismatch Reason = "schema_mismatch"
	// Untrusted: the client could not verify the server's certificate.
	Untrusted Reason = "untrusted"
)

// Disconnect is the error that a connection ends with.
type Disconnect struct {
	Reason Reason
	// Detail is a line for a person. It may come from the other side.
	Detail string
}

// Error returns the reason and the detail.
func (d *Disconnect) Error() string {
	if d.Detail == "" {
		return string(d.Reason)
	}
	return string(d.Reason) + ": " + d.Detail
}
