package pace

import (
	"math"
	"math/bits"
	"time"
)

// precisionBits gives 32 buckets to each doubling, so a quantile is within about 3%.
const precisionBits = 5

// Histogram counts durations in constant memory. The zero value is empty.
type Histogram struct {
	buckets [64 << precisionBits]uint32
	count   int
	// Max is the longest, exactly.
	Max time.Duration
}

// Add counts a duration.
func (h *Histogram) Add(d time.Duration) {
	n := uint64(max(d, 0))
	shift := max(0, bits.Len64(n)-precisionBits-1)
	h.buckets[shift<<precisionBits+int(n>>shift)]++
	h.count++
	h.Max = max(h.Max, d)
}

// Quantile returns the duration that a share q of those counted do not exceed.
func (h *Histogram) Quantile(q float64) time.Duration {
	left := int(math.Ceil(q * float64(h.count)))
	for i, n := range h.buckets[:] {
		left -= int(n)
		if left <= 0 {
			shift := max(0, i>>precisionBits-1)
			return min(time.Duration(i-shift<<precisionBits+1)<<shift-1, h.Max)
		}
	}
	return h.Max
}
