package client

import (
	"bytes"
	"log/slog"
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
)

// checkConvergence reports whether the server's last word on the client's view matches both what
// the client received and what its game reads. It logs the first difference.
func (c *Client) checkConvergence() bool {
	want := c.session.Digest()
	if want == "" {
		return false
	}
	if want != c.ViewDigest(func(*core.Entity, *core.Value) bool { return true }) {
		c.Log.Info("the replica has not converged: the client lacks some of the server's last state")
		return false
	}
	for _, e := range c.Entities() {
		if component := c.spoiledComponent(c.record(e)); component != "" {
			c.Log.Warn("the replica has not converged: the game reads another value than the server sent (does the client write it?)",
				slog.Uint64("entity", uint64(e.ID)), slog.String("component", component))
			return false
		}
	}
	return true
}

// spoiledComponent names a component that the client does not control, and whose value in the world
// is not the server's. It returns "" if there is none.
func (c *Client) spoiledComponent(e *entity) string {
	if owner, _ := ecs.Get[components.Owner](c.World, e.Handle); *owner != e.Owner {
		return "Owner"
	}
	if identity, _ := ecs.Get[components.NetworkIdentity](c.World, e.Handle); *identity != e.Identity() {
		return "NetworkIdentity"
	}
	for _, v := range e.Values {
		if !c.locallyControlled(e, v) && !showsServerValue(v, v.Storage.Get(c.World, e.Handle)) {
			return v.Name
		}
	}
	return ""
}

func showsServerValue(v *core.Value, game unsafe.Pointer) bool {
	if game == nil {
		return false
	}
	shown, err := v.Codec.Append(nil, game)
	if err == nil && bytes.Equal(shown, v.Bytes()) {
		return true
	}
	// A float32 cannot hold every value of a fine quantisation, so compare with a fresh decoding too.
	fresh := reflect.New(v.GoType).UnsafePointer()
	_, _ = v.Codec.Decode(v.Bytes(), fresh)
	want, wantErr := v.Codec.Append(nil, fresh)
	return (err == nil) == (wantErr == nil) && bytes.Equal(shown, want)
}
