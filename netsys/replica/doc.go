// Package replica is a game's replicated state: which entities exist on each side, what is in
// their components, who owns them and who sees them.
//
//   - Replicate a component: [Declare], [Component.OnChange], [OnSliceChange].
//   - Make networked entities: [DeclareKind], [Kind.Spawn], [Kind.OnSpawn], [Kind.OnDespawn].
//   - Refer to them: [IDOf], [Resolve], [Kind.All], [Kind.Mine], [Kind.One].
//   - Own them: [OwnerOf], [RoleOf], [SetOwner], [RequestOwnership], [ReleaseOwnership].
//   - Let clients move them: [OwnerMoves], [Shared], [TakeControl], [ReleaseControl].
//   - Choose observers: [SetViewDistance], [SetGroup], [Subscribe], [Show], [Hide].
//   - Predict: [DeclareInput], [Predicted], [Interpolated], [Component.Assume].
//   - Draw a kind in reports and on the live page: [Look].
//   - Configure a match: [DeclareSettings].
//
// The server's game writes components like any others, and marks nothing: the engine finds the
// changes. Callbacks accumulate and run in the order added. A callback's panic is counted and
// logged, and the match goes on. Using on one side what belongs on the other panics.
package replica
