package motion

import (
	"encoding/binary"

	"github.com/tickwire/tickwire/internal/protocol/codec"
)

// Of returns the pose in the valid bytes of a Transform, whose codec has these four parts.
func Of(parts []*codec.Codec, b []byte) (pose Pose) {
	for i := range pose.Position {
		pose.Position[i], b = parts[i].ReadSteps(b)
	}
	pose.Rotation = binary.LittleEndian.Uint32(b)
	return pose
}

// Append undoes [Of]. It reports false for a position outside the Transform's range. The rotation is not checked.
func Append(b []byte, parts []*codec.Codec, pose Pose) (_ []byte, ok bool) {
	for i, steps := range pose.Position {
		b, ok = parts[i].AppendSteps(b, steps)
		if !ok {
			return b, false
		}
	}
	return binary.LittleEndian.AppendUint32(b, pose.Rotation), true
}
