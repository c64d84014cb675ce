// Package level loads static geometry from glTF, and finds paths through it.
//
//   - Read a file: [Load], [LoadFile].
//   - Make it solid on both sides of a match: [Declare].
//   - Find spawn points, doors and triggers: [Level.Named], [Extras].
//   - Send characters through it: [Level.Navigation], [Pathfinder].
//
// X is negated on the way in, since glTF is right-handed and Tickwire, like Unity, is left-handed.
// Package systems has the traces, the character mover and the triggers.
package level
