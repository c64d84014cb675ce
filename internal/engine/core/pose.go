package core

import (
	"encoding/binary"

	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/motion"
)

// SetPose makes e the Transform that has these four parts. It reports false for a pose that no such Transform has.
func (e *Encoding) SetPose(parts []*codec.Codec, pose motion.Pose) (ok bool) {
	e.Reset()
	for i, steps := range pose.Position {
		e.Bytes, ok = parts[i].AppendSteps(e.Bytes, steps)
		if !ok {
			return false
		}
		e.ends = append(e.ends, int32(len(e.Bytes)))
	}
	e.Bytes = binary.LittleEndian.AppendUint32(e.Bytes, pose.Rotation)
	e.ends = append(e.ends, int32(len(e.Bytes)))
	return parts[3].Valid(e.Part(3))
}
