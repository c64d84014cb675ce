package server

import (
	"cmp"
	"slices"
)

// account is what one peer owes.
type account struct {
	debts []debt
	// rate is the bytes a second that the peer may cause others to be sent.
	rate int
}

type debt struct {
	cause cause
	lane  lane
	bytes int
}

// owed returns a peer's debt for a cause on a lane, or nil.
func (a *account) owed(c cause, l lane) *debt {
	for i := range a.debts {
		if d := &a.debts[i]; d.cause == c && d.lane == l {
			return d
		}
	}
	return nil
}

// burst returns what a peer may owe for one cause on a lane. Causes with large debts share one
// burst, or a game's every method would add another to what the others' streams wait behind.
func (a *account) burst(l lane) int {
	large := 0
	for _, d := range a.debts {
		if d.lane == l && d.bytes > smallDebt {
			large++
		}
	}
	return max((minBurst+a.rate)/max(large, 1), smallDebt)
}

// pay shares a tick's payment equally among the debts, so that one costly method does not hold up
// the peer's others. It reports whether the peer still owes for what went to others.
func (a *account) pay(tickRate, ownRate int) (owes bool) {
	// The smallest debt comes first, so that what it leaves of its share goes to the others.
	slices.SortStableFunc(a.debts, func(x, y debt) int { return cmp.Compare(x.bytes, y.bytes) })
	forOthers, forItself := a.rate/tickRate+1, ownRate/tickRate+1
	for i := range a.debts {
		d, left := &a.debts[i], &forOthers
		if d.lane == toItself {
			left = &forItself
		}
		paid := min(d.bytes, *left/(len(a.debts)-i)+1)
		d.bytes, *left = d.bytes-paid, max(0, *left-paid)
		owes = owes || d.bytes > 0 && d.lane != toItself
	}
	a.debts = slices.DeleteFunc(a.debts, func(d debt) bool { return d.bytes <= 0 })
	return owes
}

// leaveDebts keeps what a peer owes for others' bytes, for whoever joins next under its identity.
func (s *Server) leaveDebts(p *peer) {
	for _, d := range p.account.debts {
		if d.lane == toItself {
			continue
		}
		if s.left[p.identity] == nil {
			s.left[p.identity] = &account{}
		}
		// The peer may have inherited the debt that is there, so the two do not add up.
		a := s.left[p.identity]
		if earlier := a.owed(d.cause, d.lane); earlier != nil {
			earlier.bytes = max(earlier.bytes, d.bytes)
		} else {
			a.debts = append(a.debts, d)
		}
	}
}

func (s *Server) inheritDebts(p *peer) {
	if a := s.left[p.identity]; a != nil {
		p.account = account{debts: slices.Clone(a.debts), rate: a.rate}
	}
}
