package text

// Count writes a count with its noun, as in "1 match" and "1,200 matches".
func Count[N int | int64 | uint64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Grouped(n) + " " + many
}
