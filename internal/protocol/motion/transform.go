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
