package motion

const (
	// fullTurn is how many packed words there are for the rotations about one axis.
	fullTurn = 4 * quatReach
	// middle is a word's three fields when their components are 0.
	middle = quatReach<<2 | quatReach<<12 | quatReach<<22
	// leavesW is the index of a word that leaves W out.
	leavesW = 3
)

// field returns one of the three numbers of a packed word.
func field(word uint32, i int) int64 { return int64(word >> (2 + 10*i) & 1023) }

func pack(largest uint32, a, b, c int64) (word uint32, ok bool) {
	return largest | uint32(a)<<2 | uint32(b)<<12 | uint32(c)<<22, uint64(a|b|c) <= 1023
}

// wordOf returns the rotation about an axis that has this number, which is below fullTurn.
// The numbers go once round the circle.
func wordOf(angle int64, axis int) uint32 {
	if angle < 2*quatReach-1 {
		return middle&^(1023<<(2+10*axis)) | uint32(angle+1)<<(2+10*axis) | leavesW
	}
	return middle&^(1023<<22) | uint32(fullTurn-1-angle)<<22 | uint32(axis)
}

// angleOf undoes wordOf. It reports false for a rotation that is not about the axis.
func angleOf(word uint32, axis int) (angle int64, ok bool) {
	angle = fullTurn - 1 - field(word, 2)
	if word&3 == leavesW {
		angle = field(word, axis) - 1
	}
	return angle, angle >= 0 && wordOf(angle, axis) == word
}
