package netsys

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
)

// Drop says why an RPC did not run. Its text is stable, and fit for a metric's label.
type Drop string

// Why a call is dropped.
const (
	// DropMalformed: the arguments did not decode, or the method does not travel that way.
	DropMalformed Drop = "malformed"
	// DropUnencodable: an argument is out of its range or not finite.
	DropUnencodable Drop = "unencodable"
	// DropTooLarge: the arguments are larger than the method's delivery allows.
	DropTooLarge Drop = "too_large"
	// DropUnknownMethod: the other side's build does not have the method.
	DropUnknownMethod Drop = "unknown_method"
	// DropNoHandler: the receiving world registered no handler.
	DropNoHandler Drop = "no_handler"
	// DropUnknownEntity: the entity was never spawned on this side.
	DropUnknownEntity Drop = "unknown_entity"
	// DropDespawned: the entity was despawned while the call was on its way.
	DropDespawned Drop = "despawned"
	// DropMissingComponent: the entity lacks the component that the method is bound to.
	DropMissingComponent Drop = "missing_component"
	// DropOldEpoch: the call was made before the scene changed.
	DropOldEpoch Drop = "old_epoch"
	// DropNotReady: the client is still loading, or is not connected.
	DropNotReady Drop = "not_ready"
	// DropNotObserver: the client does not observe the entity.
	DropNotObserver Drop = "not_observer"
	// DropNotOwner: the caller does not own the entity.
	DropNotOwner Drop = "not_owner"
	// DropWrongSide: only the other side may make this call.
	DropWrongSide Drop = "wrong_side"
	// DropInvalid: the call failed the method's validator.
	DropInvalid Drop = "invalid"
	// DropVetoed: the server would not relay the call.
	DropVetoed Drop = "vetoed"
	// DropOverLimit: a queue, a buffer or a rate is at its limit.
	DropOverLimit Drop = "over_limit"
	// DropNoBudget: the link had no room for an unreliable call in its tick.
	DropNoBudget Drop = "no_budget"
	// DropMatchEnded: the match is over.
	DropMatchEnded Drop = "match_ended"
)

// DropError is the error of a call that did not run.
type DropError struct {
	Method string
	// Entity is 0 for a call without one.
	Entity components.NetID
	// From is the server or the client that made the call.
	From   components.Owner
	Reason Drop
	// Detail says what went wrong and, where there is one, the remedy.
	Detail string
}

// Error names the method, the sender and the cause.
func (e *DropError) Error() string {
	return fmt.Sprintf("rpc: %s from %v dropped: %s", e.Method, e.From, e.Detail)
}

// CallStats counts one method's calls in one world.
type CallStats struct {
	// Calls counts the calls made here, and Expected the receivers that they were meant for.
	Calls, Expected uint64
	// Executed counts the runs of the handler. Of those, Refused ended in a refusal, and Failed
	// in another error or a panic.
	Executed, Refused, Failed uint64
	// Bytes is what the calls took on the wire, summed over their receivers.
	Bytes uint64
	// Dropped counts the calls that did not run, by reason.
	Dropped map[Drop]uint64
}
