package congestion

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/internal/transport/queue"
)

const (
	// maxRequests is ten seconds of requests that await an answer. The oldest is forgotten.
	maxRequests = 200
	// maxSamples is over two seconds of answers.
	maxSamples = 48
	// baseFor is how long the shortest round trip is remembered, at least. A route can change.
	baseFor = 10 * time.Second
	// rateSpan is the least time over which a rate is measured.
	rateSpan = 300 * time.Millisecond
	// A share lost is measured over lossSpan packets, which evens out bursts, or else over all the samples.
	lossSpan = 240
	// queueSamples is how many round trips in a row must be long to show a queue.
	queueSamples = 3
)

// Report is the answer to a request.
type Report struct {
	// ID names the request. On a path that loses packets it counts those that were sent before it.
	ID uint64
	// Received counts the packets that had arrived before the request did. Without loss it equals ID.
	Received uint64
	// Delay is how long the request waited for its answer to be sent.
	Delay time.Duration
}

type sample struct {
	Report
	sentAt, rtt time.Duration
	// sent is the bytes that had been sent before the request.
	sent uint64
}

// Path is what the answers have shown of a path.
type Path struct {
	sent, sentAtRequest uint64
	requests            int
	requestedAt         time.Duration
	// awaited is the requests with no answer yet, and samples the latest that have one, oldest first.
	awaited, samples queue.FIFO[sample]

	smoothed, change, jitter time.Duration
	// base is the shortest round trip since baseAt, and in the period before.
	base   [2]time.Duration
	baseAt time.Duration
	lost   uint64
}

// Sent counts bytes that have been sent on the path.
func (p *Path) Sent(bytes int) { p.sent += uint64(bytes) }

// Request notes that a report is being asked for. IDs must ascend.
func (p *Path) Request(id uint64, now time.Duration) {
	if p.awaited.Len() == maxRequests {
		p.awaited.Pop(1)
	}
	p.awaited.Push(sample{Report: Report{ID: id}, sentAt: now, sent: p.sent})
	p.requests, p.requestedAt, p.sentAtRequest = p.requests+1, now, p.sent
}

// RTT returns the smoothed round trip, or 0 before the first answer.
func (p *Path) RTT() time.Duration { return p.smoothed }

// Lost returns the packets that are believed lost.
func (p *Path) Lost() uint64 { return p.lost }

// Awaited returns how many requests have had no answer, nor have later ones.
func (p *Path) Awaited() int { return p.awaited.Len() }

// Overdue returns by how much the oldest awaited answer is later than the shortest round trip, or 0.
func (p *Path) Overdue(now time.Duration) time.Duration {
	if p.awaited.Len() == 0 {
		return 0
	}
	return max(0, now-p.awaited.Items()[0].sentAt-p.shortest())
}

func (p *Path) shortest() time.Duration { return min(p.base[0], p.base[1]) }

func (p *Path) add(r Report, now time.Duration) bool {
	awaited := p.awaited.Items()
	at := slices.IndexFunc(awaited, func(s sample) bool { return s.ID == r.ID })
	if at < 0 {
		return false
	}
	s := p.awaited.Pop(at + 1)[at]
	s.Report, s.rtt = r, max(now-s.sentAt-r.Delay, time.Microsecond)
	s.Received = min(r.Received, r.ID+lossSpan) // later packets may overtake the request
	p.lost = max(p.lost, r.ID-min(r.ID, s.Received))

	if p.samples.Len() == 0 {
		p.smoothed, p.base, p.baseAt = s.rtt, [2]time.Duration{s.rtt, s.rtt}, now
	} else {
		// A queue that grows evenly is no jitter, so it is the change of the change that counts.
		change := s.rtt - p.newest().rtt
		p.jitter += ((change - p.change).Abs() - p.jitter) / time.Duration(min(p.samples.Len(), 16))
		p.change = change
	}
	p.smoothed += (s.rtt - p.smoothed) / 8
	if now-p.baseAt > baseFor {
		p.base, p.baseAt = [2]time.Duration{s.rtt, p.base[0]}, now
	}
	p.base[0] = min(p.base[0], s.rtt)
	if p.samples.Len() == maxSamples {
		p.samples.Pop(1)
	}
	p.samples.Push(s)
	return true
}

func (p *Path) newest() *sample { return &p.samples.Items()[p.samples.Len()-1] }

// back returns the latest sample that lies far enough before the newest, or else the oldest.
func (p *Path) back(farEnough func(from, to *sample) bool) *sample {
	samples := p.samples.Items()
	for i := len(samples) - 2; i > 0; i-- {
		if farEnough(&samples[i], p.newest()) {
			return &samples[i]
		}
	}
	return &samples[0]
}

// queue returns the delay that the latest answers have all had, and whether they are all from after a time.
func (p *Path) queue(after time.Duration) (delay time.Duration, fresh bool) {
	samples := p.samples.Items()
	if len(samples) < queueSamples {
		return 0, false
	}
	samples = samples[len(samples)-queueSamples:]
	delay = samples[0].rtt
	for _, s := range samples[1:] {
		delay = min(delay, s.rtt)
	}
	return delay - p.shortest(), samples[0].sentAt >= after
}

// loss returns the share of the latest packets that was lost, and whether they are enough and all from after a time.
func (p *Path) loss(after time.Duration) (share float64, enough bool) {
	from, to := p.back(func(from, to *sample) bool { return to.ID-from.ID >= lossSpan }), p.newest()
	return shareLost(from, to), (to.ID-from.ID >= lossSpan || p.samples.Len() == maxSamples) && from.sentAt >= after
}

func shareLost(from, to *sample) float64 {
	if from.ID == to.ID {
		return 0
	}
	return min(max(1-(float64(to.Received)-float64(from.Received))/float64(to.ID-from.ID), 0), 1)
}

func (p *Path) rateSamples() (from, to *sample) {
	return p.back(func(from, to *sample) bool { return to.sentAt-from.sentAt >= rateSpan }), p.newest()
}

// usage returns the rate at which bytes have lately been sent.
func (p *Path) usage() float64 {
	from, to := p.rateSamples()
	return float64(to.sent-from.sent) / max(to.sentAt-from.sentAt, time.Millisecond).Seconds()
}

// delivered returns the rate at which they have arrived.
func (p *Path) delivered() float64 {
	from, to := p.rateSamples()
	span := to.sentAt - from.sentAt
	return float64(to.sent-from.sent) * (1 - shareLost(from, to)) / max(span+to.rtt-from.rtt, span/2, time.Millisecond).Seconds()
}
