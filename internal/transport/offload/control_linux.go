package offload

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// appendSegmentSize adds the control message that has the kernel cut a write into packets of a size.
func appendSegmentSize(control []byte, size int) []byte {
	const dataLen = 2
	start := len(control)
	control = append(control, make([]byte, unix.CmsgSpace(dataLen))...)
	header := (*unix.Cmsghdr)(unsafe.Pointer(&control[start]))
	header.Level, header.Type = unix.SOL_UDP, unix.UDP_SEGMENT
	header.SetLen(unix.CmsgLen(dataLen))
	binary.NativeEndian.PutUint16(control[start+unix.CmsgLen(0):], uint16(size))
	return control
}

// splitSegmentSize removes the UDP_SEGMENT or UDP_GRO message from control, in place, and returns the
// segment size that the message gave. If there is no such message, it returns whole as the size.
func splitSegmentSize(control []byte, whole int) (others []byte, size int) {
	for rest := control; len(rest) >= unix.SizeofCmsghdr; {
		header, data, next, err := unix.ParseOneSocketControlMessage(rest)
		if err != nil {
			break
		}
		if header.Level == unix.SOL_UDP && header.Type == unix.UDP_SEGMENT {
			size = int(binary.NativeEndian.Uint16(data))
		} else if header.Level == unix.SOL_UDP && header.Type == unix.UDP_GRO {
			size = int(binary.NativeEndian.Uint32(data))
		}
		if size > 0 {
			return slices.Delete(control, len(control)-len(rest), len(control)-len(next)), size
		}
		rest = next
	}
	return control, whole
}
