package rooms

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tickwire/tickwire/internal/base/pace"
)

// Directory connects the hosts of one game. Package natsdir has one. It carries bytes that only hosts
// read, and that hold no token. Any goroutine may call its methods.
type Directory interface {
	// Join enters a host. From then on hear is given every other host's listing when that is published,
	// or nil when the host has left. Answer is called for each of their requests, each on a goroutine of its own.
	Join(host string, hear func(host string, listing []byte), answer func(request []byte) []byte) error
	// Publish replaces the host's listing. The host does that at least every two seconds, so one that is
	// six seconds old may be forgotten.
	Publish(ctx context.Context, listing []byte) error
	// Ask passes a request to another host, and returns its answer.
	Ask(ctx context.Context, host string, request []byte) ([]byte, error)
	// Close takes the host out.
	Close() error
}

const (
	// A listing is published again after so long even if it is the same. One that is forgetAfter old is a dead host's.
	republishAfter, forgetAfter = 1500 * time.Millisecond, 6 * time.Second
	// askTimeout is how long another host has to answer, or the directory to take a listing.
	askTimeout = 3 * time.Second
	// maxListing is half of what NATS takes in a message. Rooms past it, first the full ones, are listed only by their own host.
	maxListing = 512 << 10
	// directoryFormat is the version of what hosts tell each other. They pass over hosts of another.
	directoryFormat = 1
)

// listing is what a host tells the others of itself.
type listing struct {
	Format int
	// Build is the game's name and version, and whether it needs logins. A lobby places players only on its own build.
	Build string
	// Load is the seats that are taken or reserved, and Accepts says whether it opens rooms.
	Load    int
	Accepts bool
	Rooms   []Info

	host    string
	heardAt time.Time
}

// others is the listings of the other hosts.
type others struct {
	mu    sync.Mutex
	hosts map[string]*listing
	// ownLoad is this host's as the others last heard it.
	ownLoad int
	// warnedAt is when a host of another build was last logged.
	warnedAt time.Time
}

func (o *others) current() (live []*listing) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for host, l := range o.hosts {
		if time.Since(l.heardAt) > forgetAfter {
			delete(o.hosts, host)
		} else {
			live = append(live, l)
		}
	}
	return live
}

func (h *Host) build() string {
	return fmt.Sprintf("game %q, version %q, logins %v", h.registry.Game, h.registry.Version, h.config.Server.Auth != nil)
}

func (h *Host) hear(host string, published []byte) {
	l := &listing{host: host, heardAt: time.Now()}
	usable := json.Unmarshal(published, l) == nil && l.Format == directoryFormat && l.Build == h.build() && host != h.id
	h.others.mu.Lock()
	defer h.others.mu.Unlock()
	delete(h.others.hosts, host)
	if usable {
		h.others.hosts[host] = l
	} else if l.Build != "" && l.Build != h.build() && h.others.warnedAt.Before(l.heardAt.Add(-time.Minute)) {
		h.others.warnedAt = l.heardAt
		h.log.Warn("another host differs from this one, so they share no rooms", slog.String("other", l.Build), slog.String("own", h.build()))
	}
}

// opensRooms needs h.mu.
func (h *Host) opensRooms() bool { return !h.draining && len(h.rooms) < h.config.Limits.Rooms }

// listing describes this host now. Its rooms are in the order of their ids.
func (h *Host) listing() *listing {
	h.mu.Lock()
	l, now := &listing{Format: directoryFormat, Build: h.build(), host: h.id}, time.Now()
	l.Accepts = h.opensRooms()
	for _, r := range h.rooms {
		l.Load += r.taken()
		if !r.private && r.state != Ending {
			l.Rooms = append(l.Rooms, r.info(now))
		}
	}
	h.mu.Unlock()
	slices.SortFunc(l.Rooms, byID)
	return l
}

// byID puts each host's rooms in the order of their numbers.
func byID(a, b Info) int {
	hostA, _, _ := strings.Cut(a.ID, idSeparator)
	hostB, _, _ := strings.Cut(b.ID, idSeparator)
	return cmp.Or(cmp.Compare(hostA, hostB), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
}

func (l *listing) encode() []byte {
	for {
		b, _ := json.Marshal(l) // it has only text and numbers
		if len(b) <= maxListing {
			return b
		}
		slices.SortStableFunc(l.Rooms, func(a, b Info) int { return cmp.Compare(b.Seats-b.Players, a.Seats-a.Players) })
		l.Rooms = l.Rooms[:len(l.Rooms)*maxListing/len(b)*9/10]
	}
}

// publishMeanwhile keeps the host's listing current until stop is called, which closes the directory.
func (h *Host) publishMeanwhile() (stop func() error) {
	if h.config.Directory == nil {
		return func() error { return nil }
	}
	ctx, cancel := context.WithCancel(context.Background())
	var publishing sync.WaitGroup
	publishing.Go(func() { h.publish(ctx) })
	return func() error {
		cancel()
		publishing.Wait()
		return h.config.Directory.Close()
	}
}

func (h *Host) publish(ctx context.Context) {
	var last []byte
	var lastAt time.Time
	var clock pace.Clock
	for failing := false; ; {
		if _, running := clock.Wait(ctx, int(time.Second/sweepEvery)); !running {
			return
		}
		l := h.listing()
		encoded := l.encode()
		if bytes.Equal(encoded, last) && time.Since(lastAt) < republishAfter {
			continue
		}
		attempt, cancel := context.WithTimeout(ctx, askTimeout)
		err := h.config.Directory.Publish(attempt, encoded)
		cancel()
		if err == nil {
			last, lastAt = encoded, time.Now()
			h.others.mu.Lock()
			h.others.ownLoad = l.Load
			h.others.mu.Unlock()
		} else if !failing && ctx.Err() == nil {
			h.log.Warn("the directory cannot be reached, so this lobby knows only its own rooms until it can", slog.Any("error", err))
		}
		failing = err != nil
	}
}

// reply is an order's grant or its refusal, between hosts.
type reply struct {
	Grant   grant
	Status  int
	Message string
}

func (h *Host) answerOther(request []byte) []byte {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	var o order
	var r reply
	err := json.Unmarshal(request, &o)
	if err == nil {
		err = h.checkOrder(&o)
	}
	if err == nil {
		r.Grant, err = h.fill(ctx, &o)
	}
	if err != nil {
		r.Status, r.Message = statusOf(err), err.Error()
	}
	b, _ := json.Marshal(r)
	return b
}

// checkOrder is for another host's order.
func (h *Host) checkOrder(o *order) error {
	switch {
	case o.Build != h.build():
		return refuse(http.StatusServiceUnavailable, "the room's host has another version, or another rule for logins")
	case len(o.Key) != ed25519.PublicKeySize || len(o.Players) < 1 || len(o.Players) > maxParty:
		return errors.New("the order has no key, or no fit party")
	}
	return nil
}

// send has a host fill an order, be it this one or another.
func (h *Host) send(ctx context.Context, host string, o *order) (grant, error) {
	if host == h.id {
		return h.fill(ctx, o)
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	request, err := json.Marshal(o)
	var answer []byte
	if err == nil {
		answer, err = h.config.Directory.Ask(ctx, host, request)
	}
	var r reply
	if err == nil {
		err = json.Unmarshal(answer, &r)
	}
	switch {
	case err != nil:
		h.log.Debug("another host did not answer", slog.String("host", host), slog.Any("error", err))
		return grant{}, refuse(http.StatusServiceUnavailable, "the room's host did not answer: try again")
	case r.Status != 0:
		return r.Grant, &Error{r.Status, r.Message}
	}
	return r.Grant, nil
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	return http.StatusInternalServerError
}
