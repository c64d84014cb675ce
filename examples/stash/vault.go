package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.etcd.io/bbolt"
)

// checkOutWait is how long a player's earlier match has to give up the stash. After it the join fails.
const checkOutWait = 5 * time.Second

var bucket = []byte("stashes")

// vault is the database. All of a host's rooms share it, and a stash is out in one at a time. A bbolt
// file belongs to one process, so several hosts would need a database server with the same rule.
type vault struct {
	// open waits for the first use, so that commands which only play need no file.
	open func() (*bbolt.DB, error)

	mu sync.Mutex
	// out has, for each stash that is in a match, a channel that is closed when it comes back.
	out map[string]chan struct{}
}

func newVault(path string) *vault {
	return &vault{out: map[string]chan struct{}{}, open: sync.OnceValues(func() (*bbolt.DB, error) {
		return bbolt.Open(path, 0o600, &bbolt.Options{Timeout: checkOutWait})
	})}
}

// checkOut returns a stash, which nobody else gets until it is released.
func (v *vault) checkOut(ctx context.Context, who string) (stash, error) {
	ctx, cancel := context.WithTimeout(ctx, checkOutWait)
	defer cancel()
	for returned := v.claim(who); returned != nil; returned = v.claim(who) {
		select {
		case <-returned:
		case <-ctx.Done():
			return stash{}, errors.New("it is in use in another match")
		}
	}
	s, err := v.read(who)
	if err != nil {
		v.release(who)
	}
	return s, err
}

// claim returns nil if it has claimed a stash, and otherwise what to wait for.
func (v *vault) claim(who string) <-chan struct{} {
	v.mu.Lock()
	defer v.mu.Unlock()
	returned := v.out[who]
	if returned == nil {
		v.out[who] = make(chan struct{})
	}
	return returned
}

func (v *vault) release(who string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	// A match that is resimulated has claimed nothing, since its work does not run.
	if returned := v.out[who]; returned != nil {
		close(returned)
		delete(v.out, who)
	}
}

func (v *vault) read(who string) (s stash, _ error) {
	db, err := v.open()
	if err != nil {
		return s, err
	}
	err = db.View(func(tx *bbolt.Tx) error {
		if b := tx.Bucket(bucket); b != nil && b.Get([]byte(who)) != nil {
			return json.Unmarshal(b.Get([]byte(who)), &s)
		}
		return nil
	})
	return s, err
}

// write returns once the stash is on the disk. Its error has the stash, so that the log keeps it.
func (v *vault) write(who string, s stash) error {
	value, _ := json.Marshal(s) // it has only numbers
	db, err := v.open()
	if err == nil {
		err = db.Update(func(tx *bbolt.Tx) error {
			b, err := tx.CreateBucketIfNotExists(bucket)
			if err != nil {
				return err
			}
			return b.Put([]byte(who), value)
		})
	}
	if err != nil {
		return fmt.Errorf("cannot save %s for %q: %w", value, who, err)
	}
	return nil
}
