package level

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"iter"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/systems"
)

// Level is static geometry and its markers, in world space. It never changes, so any number of matches
// and goroutines can share one.
type Level struct {
	triangles [][3]components.Vec3
	markers   []Marker // sorted by name
	lo, hi    components.Vec3
	hash      string
	mesh      systems.Mesh
}

// Triangles yields the solid triangles. For corners a, b and c, b.Sub(a).Cross(c.Sub(a)) points out of the front.
// A triangle may have no area.
func (l *Level) Triangles() iter.Seq[[3]components.Vec3] { return slices.Values(l.triangles) }

// TriangleCount returns the number of solid triangles.
func (l *Level) TriangleCount() int { return len(l.triangles) }

// Bounds returns the corners of the box round the solid triangles. Both are zero if there are none.
func (l *Level) Bounds() (lo, hi components.Vec3) { return l.lo, l.hi }

// Hash returns 16 hex digits that identify the triangles and the markers, and are the same on every platform.
// Materials, the container and the JSON's whitespace do not change it.
func (l *Level) Hash() string { return l.hash }

func boundsOf(triangles [][3]components.Vec3) (lo, hi components.Vec3) {
	if len(triangles) == 0 {
		return lo, hi
	}
	lo, hi = triangles[0][0], triangles[0][0]
	for i := range triangles {
		for _, v := range &triangles[i] {
			lo = components.Vec3{X: min(lo.X, v.X), Y: min(lo.Y, v.Y), Z: min(lo.Z, v.Z)}
			hi = components.Vec3{X: max(hi.X, v.X), Y: max(hi.Y, v.Y), Z: max(hi.Z, v.Z)}
		}
	}
	return lo, hi
}

// hashOf is part of the join's check: to change what it writes would part clients from servers.
func hashOf(triangles [][3]components.Vec3, markers []Marker) string {
	const trianglesPerWrite = 256
	sum := sha256.New()
	b := binary.LittleEndian.AppendUint32(nil, uint32(len(triangles)))
	sum.Write(b)
	for batch := range slices.Chunk(triangles, trianglesPerWrite) {
		b = b[:0]
		for _, t := range batch {
			b = appendFloats(b, t[0].X, t[0].Y, t[0].Z, t[1].X, t[1].Y, t[1].Z, t[2].X, t[2].Y, t[2].Z)
		}
		sum.Write(b)
	}
	for _, m := range markers {
		p, q, h := m.Transform.Position, m.Transform.Rotation, m.HalfSize
		b = appendFloats(b[:0], p.X, p.Y, p.Z, q.X, q.Y, q.Z, q.W, h.X, h.Y, h.Z)
		b = append(binary.LittleEndian.AppendUint32(b, uint32(len(m.Name))), m.Name...)
		b = append(binary.LittleEndian.AppendUint32(b, uint32(len(m.Extras))), m.Extras...)
		sum.Write(b)
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

func appendFloats(b []byte, floats ...float32) []byte {
	for _, f := range floats {
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(f))
	}
	return b
}
