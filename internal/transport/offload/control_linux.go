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

// splitSegmentSize takes out of control, in place, the message that gives the size of the packets
// that a write or a read joins. Without one the size is whole.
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
