package varint

// Zigzag maps 0, −1, 1, −2, … to 0, 1, 2, 3, …, so that a number near zero is small whatever its sign.
func Zigzag(v int64) uint64 { return uint64(v<<1) ^ uint64(v>>63) }

// Unzigzag undoes [Zigzag].
func Unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }
