package netsys

import (
	"errors"
	"slices"
	"sync"
)

// Combine returns a transport that accepts from all of transports, so that one server listens on
// several. A peer may resume on any of them. Each keeps its own limits, and closing the result closes them all.
func Combine(transports ...Transport) Transport {
	return &combined{transports: slices.Clone(transports)}
}

type combined struct {
	transports []Transport
	// next is the transport to ask first. It rotates, so that a crowd on one cannot hold up another.
	next int
}

func (c *combined) Accept() (Conn, bool) {
	for range c.transports {
		t := c.transports[c.next]
		c.next = (c.next + 1) % len(c.transports)
		if conn, ok := t.Accept(); ok {
			return conn, true
		}
	}
	return nil, false
}

// Close closes the transports at once, so that their waits for peers overlap.
func (c *combined) Close() error {
	errs := make([]error, len(c.transports))
	var closing sync.WaitGroup
	for i, t := range c.transports {
		closing.Go(func() { errs[i] = t.Close() })
	}
	closing.Wait()
	return errors.Join(errs...)
}
