// Package natsdir lets the hosts of a game share their rooms through NATS.
//
// Each host keeps its listing under its id in a JetStream key-value bucket, from which it soon expires,
// and watches the others'. A request for seats goes to the room's host, on the subject
// tickwire.rooms.GAME.HOST. Neither holds a token. The bucket is made again if NATS loses it.
package natsdir

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tickwire/tickwire/rooms"
)

const (
	// listingLife is two of a host's pauses between listings. After it, a host that starts no longer hears of a dead one.
	listingLife = 3 * time.Second
	// maxDeafness is how long a host may not hear its own listings. After it, the watch is taken for broken and started again.
	maxDeafness = 3 * time.Second
	// requestTimeout is for joining and leaving.
	requestTimeout = 10 * time.Second
	// maxAnswering bounds the requests of other hosts that are worked on at once. Further ones wait their turn.
	maxAnswering = 256
)

// Directory is a [rooms.Directory] for one host.
type Directory struct {
	conn *nats.Conn
	js   jetstream.JetStream
	// name is the game's, in the characters that NATS allows.
	name string

	host     string
	hear     func(host string, listing []byte)
	requests *nats.Subscription
	// echoed is set when the watch has brought this host's own listing.
	echoed atomic.Bool

	mu sync.Mutex
	// bucket is nil while it has to be opened again.
	bucket    jetstream.KeyValue
	stopWatch func()
	echoedAt  time.Time
}

var _ rooms.Directory = (*Directory)(nil)

// New returns a directory for a game, by its schema's name. The connection stays the caller's to close.
// Give it nats.MaxReconnects(-1), so that it outlasts a restart of NATS.
func New(conn *nats.Conn, game string) (*Directory, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, fmt.Errorf("natsdir: %w", err)
	}
	name := regexp.MustCompile(`[^A-Za-z0-9-]`).ReplaceAllStringFunc(game, func(s string) string { return fmt.Sprintf("_%x", s) })
	return &Directory{conn: conn, js: js, name: name, stopWatch: func() {}}, nil
}

func (d *Directory) subject(host string) string { return "tickwire.rooms." + d.name + "." + host }

// Join starts to watch the listings and to answer requests. It is for a [rooms.Host] to call.
func (d *Directory) Join(host string, hear func(host string, listing []byte), answer func(request []byte) []byte) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.host, d.hear = host, hear
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	if err := d.open(ctx); err != nil {
		return err
	}
	answering := make(chan struct{}, maxAnswering)
	d.requests, err = d.conn.Subscribe(d.subject(host), func(m *nats.Msg) {
		answering <- struct{}{}
		go func() {
			defer func() { <-answering }()
			_ = m.Respond(answer(m.Data)) // the asker times out, and any seats run out
		}()
	})
	if err != nil {
		d.stopWatch()
	}
	return err
}

// open finds or makes the bucket, and starts a new watch. One that an operator has made, as with replicas, stays as it is.
func (d *Directory) open(ctx context.Context) error {
	d.stopWatch()
	name := "tickwire-rooms-" + d.name
	bucket, err := d.js.KeyValue(ctx, name)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		bucket, err = d.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name, TTL: listingLife, Storage: jetstream.MemoryStorage})
	}
	if err != nil {
		return fmt.Errorf("natsdir: cannot open the bucket %s: %w", name, err)
	}
	watching, stop := context.WithCancel(context.Background())
	inTime := context.AfterFunc(ctx, stop)
	watcher, err := bucket.WatchAll(watching)
	inTime()
	if err != nil {
		stop()
		return fmt.Errorf("natsdir: cannot watch the bucket %s: %w", name, err)
	}
	d.bucket, d.stopWatch, d.echoedAt = bucket, stop, time.Now()
	go d.follow(watcher.Updates())
	return nil
}

func (d *Directory) follow(updates <-chan jetstream.KeyValueEntry) {
	for entry := range updates {
		switch {
		case entry == nil: // the listings that were there at the start have all come
		case entry.Key() == d.host:
			d.echoed.Store(true)
		case entry.Operation() == jetstream.KeyValuePut:
			d.hear(entry.Key(), entry.Value())
		default:
			d.hear(entry.Key(), nil)
		}
	}
}

// Publish puts the host's listing in the bucket. It is for a [rooms.Host] to call.
func (d *Directory) Publish(ctx context.Context, listing []byte) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkConnection(); err != nil {
		return err
	}
	if d.echoed.Swap(false) {
		d.echoedAt = time.Now()
	}
	if d.bucket == nil || time.Since(d.echoedAt) > maxDeafness {
		if err := d.open(ctx); err != nil {
			return err
		}
	}
	if _, err := d.bucket.Put(ctx, d.host, listing); err != nil {
		d.bucket = nil
		return fmt.Errorf("natsdir: %w", err)
	}
	return nil
}

// checkConnection keeps the client from holding a message back until NATS returns, when it would be stale.
func (d *Directory) checkConnection() error {
	if !d.conn.IsConnected() {
		return errors.New("natsdir: there is no connection to NATS")
	}
	return nil
}

// Ask sends a request to another host's subject, and waits for the answer. It is for a [rooms.Host] to call.
func (d *Directory) Ask(ctx context.Context, host string, request []byte) ([]byte, error) {
	if err := d.checkConnection(); err != nil {
		return nil, err
	}
	answer, err := d.conn.RequestWithContext(ctx, d.subject(host), request)
	if err != nil {
		return nil, fmt.Errorf("natsdir: %w", err)
	}
	return answer.Data, nil
}

// Close takes the host's listing out. If NATS cannot be reached, the listing expires instead.
func (d *Directory) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stopWatch()
	if d.requests != nil {
		_ = d.requests.Unsubscribe() // it fails only on a closed connection
	}
	if d.bucket != nil && d.conn.IsConnected() {
		ctx, cancel := context.WithTimeout(context.Background(), listingLife)
		defer cancel()
		_ = d.bucket.Delete(ctx, d.host)
	}
	return nil
}
