package varint

import "github.com/tickwire/tickwire/components"

// An owner is encoded as one of these numbers, or as its peer's id plus one.
const (
	OwnerNobody = 0
	OwnerServer = 1
)

// OwnerNumber returns the number that stands for an owner.
func OwnerNumber(o components.Owner) uint64 {
	if peer, ok := o.Peer(); ok {
		return uint64(peer) + 1
	}
	if o == components.Server() {
		return OwnerServer
	}
	return OwnerNobody
}

// maxOwnerNumber stands for the peer with the highest id.
const maxOwnerNumber = 1 << 32

// OwnerOf is the inverse of [OwnerNumber]. The caller has checked the number's range.
func OwnerOf(number uint64) components.Owner {
	switch number {
	case OwnerNobody:
		return components.Nobody()
	case OwnerServer:
		return components.Server()
	default:
		return components.OwnedBy(components.PeerID(number - 1))
	}
}

// Owner reads an owner.
func (r *Reader) Owner() components.Owner { return OwnerOf(r.limit(r.Uint64(), maxOwnerNumber)) }
