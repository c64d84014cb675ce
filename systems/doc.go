// Package systems is what most games share, and the steps of the tick.
//
//   - Move things: [Velocity], [Move].
//   - Give them a shape: [Collider], [Sphere], [Box], [Mesh].
//   - Find them: [Trace], [Overlap], [Penetration].
//   - Walk, jump and ride among them: [Mover], [Character].
//   - Learn who comes and goes: [Trigger], [OnTrigger].
//   - Judge a shot by what its shooter saw: [TraceAs].
//
// # What a query sees
//
// A query tests colliders where they are at that moment, and sees spawns and despawns at once. With
// up to 128 colliders that is the whole rule. A world with more finds them through a grid, which is
// brought up to date by each tick's first query and allows for 2 units of movement after that. A
// collider that goes further, as in a teleport, may be missed until the next tick or [Reindex]. It
// is never hit where it no longer is.
//
// # The steps of the tick
//
// A server and a client put the steps in order themselves. They are listed here to be read.
//
//	server: Receive, Dispatch, ApplyInputs, the game's systems, Interest, Replicate, RecordColliders, FlushRPCs, Send
//	client: Receive, Dispatch, Reconcile, Interpolate, the game's systems, Predict, FlushRPCs, Send
package systems
