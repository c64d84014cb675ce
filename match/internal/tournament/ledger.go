package tournament

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"

	"github.com/tickwire/tickwire/match/internal/rating"
)

// maxIncidents is how many forfeits, and how many failures, a ledger keeps to show. It only counts
// the later ones.
const maxIncidents = 5

// Ledger counts each match once, in the order of the indexes. It holds a result only while an
// earlier one is missing.
type Ledger struct {
	spec Spec
	// limit is how many matches count. A verdict lowers it.
	limit int
	test  *rating.Test

	counted int
	early   map[int]Result
	// stored is the early results that stay on disk until their turn. A missing line may come before
	// any number of them.
	stored map[int]Line
	// err is why a stored result could not be read again.
	err  error
	hash hash.Hash

	pairings []Pairing
	records  []rating.Record
	// seedGames and seedHalves are the rated games, and their half points, of the seed that is being
	// counted.
	seedGames, seedHalves int

	forfeits            []int
	failed              int
	faults              uint64
	forfeited, failures []Result
}

// NewLedger makes a ledger for a number of matches. With a test it stops sooner, at the test's
// verdict. The test is of the first bot, and needs a gauntlet.
func NewLedger(spec Spec, matches int, test *rating.Test) *Ledger {
	l := &Ledger{
		spec: spec, limit: matches, test: test, early: map[int]Result{}, stored: map[int]Line{},
		hash: sha256.New(), forfeits: make([]int, len(spec.Bots)),
	}
	for index := 0; index < spec.Round(); index += 2 {
		seats := spec.Seats(index)
		l.records = append(l.records, rating.Record{A: seats[0], B: seats[1]})
		l.pairings = append(l.pairings, Pairing{Bot: spec.Bots[seats[0]].Name, Opponent: spec.Bots[seats[1]].Name})
	}
	return l
}

// Done reports whether no result is wanted any more.
func (l *Ledger) Done() bool { return l.counted == l.limit }

// Known is how many of the results that may count are in.
func (l *Ledger) Known() int { return l.counted + len(l.early) + len(l.stored) }

func (l *Ledger) wants(index int) bool {
	_, held := l.early[index]
	_, stored := l.stored[index]
	return index >= l.counted && index < l.limit && !held && !stored
}

// Add takes a result, unless it has that match already or has no need of it.
func (l *Ledger) Add(r Result) {
	if !l.wants(r.Index) {
		return
	}
	l.early[r.Index] = r
	for !l.Done() {
		next, ok := l.takeNext()
		if !ok {
			return
		}
		l.count(next)
	}
	clear(l.early)
	clear(l.stored)
}

// AddStored is Add for a result in a folder, which must stay open while the ledger takes results.
func (l *Ledger) AddStored(r Result, line Line) {
	if r.Index == l.counted {
		l.Add(r)
	} else if l.wants(r.Index) {
		l.stored[r.Index] = line
	}
}

func (l *Ledger) takeNext() (Result, bool) {
	r, held := l.early[l.counted]
	delete(l.early, l.counted)
	line, stored := l.stored[l.counted]
	if !stored {
		return r, held
	}
	r, err := line.read()
	if err == nil && r.Index != l.counted {
		err = errors.New("another is in its place")
	}
	if err != nil {
		l.err = fmt.Errorf("%s changed during the run, and lacks the result of match %d: %w", ResultsFile, l.counted, err)
		return r, false
	}
	delete(l.stored, l.counted)
	return r, true
}

func (l *Ledger) count(r Result) {
	l.hash.Write(r.hashedFields())
	l.noteIncidents(r)
	at, seat := r.Index%l.spec.Round()/2, r.Index%2
	l.pairings[at].add(r, seat)
	if halves, rated := r.halfPoints(seat); rated {
		l.seedGames++
		l.seedHalves += halves
	}
	l.counted++
	if seat == 0 {
		return
	}
	l.addSeed(l.records)
	if l.test != nil && l.seedGames == 2 {
		l.test.Add(l.seedHalves)
	}
	l.seedGames, l.seedHalves = 0, 0
	// Stopping only after whole rounds weighs every opponent alike.
	if l.test != nil && l.counted%l.spec.Round() == 0 && l.test.Verdict() != rating.Undecided {
		l.limit = l.counted
	}
}

// addSeed adds the seed of the last match counted to the records.
func (l *Ledger) addSeed(records []rating.Record) {
	if l.seedGames > 0 {
		records[(l.counted-1)%l.spec.Round()/2].Add(l.seedGames, l.seedHalves)
	}
}

func (l *Ledger) noteIncidents(r Result) {
	l.faults += r.Faults
	if r.Outcome == Failed {
		l.failed++
		if l.failed <= maxIncidents {
			l.failures = append(l.failures, r)
		}
		return
	}
	for seat, place := range l.spec.Seats(r.Index) {
		if r.forfeited()[seat] {
			l.forfeits[place]++
		}
	}
	if r.forfeited() != [2]bool{} && len(l.forfeited) < maxIncidents {
		l.forfeited = append(l.forfeited, r)
	}
}
