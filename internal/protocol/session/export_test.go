package session

// SkipDatagrams makes a session act as if it had sent so many more.
func (s *Session) SkipDatagrams(n uint32) { s.out.seq += n }
