// Package codec turns values into byte-aligned little-endian bytes and back. docs/types.md gives
// the layout of every type.
//
// [Compile] reflects on a Go type once and returns a [Codec], a flat list of steps over the value's
// memory. A [Type] describes the same layout without the Go type: it goes into the manifest, and
// converts between the wire and JSON. Both get their scalar rules from integer.go, float.go,
// geometry.go and length.go.
//
// A Codec and a validated Type are read-only, so goroutines may share them.
package codec
