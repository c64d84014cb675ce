package session

// windowSize is a second of datagrams at the highest rate. An older one counts as lost, since
// nothing says any more whether it has already run.
const windowSize = 1024

// window remembers which recent datagrams have arrived.
type window struct {
	newest uint32
	bits   [windowSize / 64]uint64
}

// first records seq and reports whether this is its first arrival.
func (w *window) first(seq uint32) bool {
	if seq > w.newest {
		for gone := range min(seq-w.newest, windowSize) {
			word, bit := w.at(seq - gone)
			*word &^= bit
		}
		w.newest = seq
	}
	word, bit := w.at(seq)
	if seq == 0 || w.newest-seq >= windowSize || *word&bit != 0 {
		return false
	}
	*word |= bit
	return true
}

func (w *window) at(seq uint32) (word *uint64, bit uint64) {
	return &w.bits[seq%windowSize/64], 1 << (seq % 64)
}

// acks is what we tell the other side about the datagrams that we have applied.
type acks struct {
	newest uint32
	// missing is 0 on a link that loses nothing, and then takes one byte.
	missing uint64
}

func (a *acks) add(seq uint32) {
	if seq < a.newest {
		a.missing &^= 1 << (a.newest - seq - 1)
		return
	}
	ahead := seq - a.newest
	a.missing = a.missing<<ahead | (1<<(ahead-1) - 1)
	a.newest = seq
}
