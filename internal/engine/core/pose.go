package core

import (
	"encoding/binary"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/motion"
)

// SetPose makes e the Transform that has these four parts. It reports false for a pose that no such Transform has.
func (e *Encoding) SetPose(parts []*codec.Codec, pose *motion.Pose) bool {
	var b [codec.MaxPosition + 4]byte
	ends, _, ok := parts[0].PutPosition(b[:], &pose.Position)
	e.Bytes = binary.LittleEndian.AppendUint32(append(e.Bytes[:0], b[:ends[2]]...), pose.Rotation)
	e.ends = append(e.ends[:0], int32(ends[0]), int32(ends[1]), int32(ends[2]), int32(len(e.Bytes)))
	return ok && parts[3].Valid(e.Part(3))
}

// TakePose makes a pose the server's value of a Transform, and writes what that decodes to. It leaves the rotation
// alone if that has not changed. It reports false, and changes nothing, for a pose that no such Transform has.
func (v *Value) TakePose(pose *motion.Pose, decoded *components.Transform) bool {
	var b [codec.MaxPosition + 4]byte
	ends, at, ok := v.Parts[0].PutPosition(b[:], &pose.Position)
	encoded := binary.LittleEndian.AppendUint32(b[:ends[2]], pose.Rotation)
	if ok && pose.Rotation != binary.LittleEndian.Uint32(v.Part(3)) {
		var q [4]float32
		q, ok = codec.UnpackQuat(encoded[ends[2]:])
		decoded.Rotation = components.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}
	}
	if ok {
		decoded.Position = components.Vec3{X: at[0], Y: at[1], Z: at[2]}
		// Any Transform is short enough for small.
		*(*[len(b)]byte)(v.small[:]), v.ends = b, [4]uint8{ends[0], ends[1], ends[2], uint8(len(encoded))}
	}
	return ok
}
