package campaign_test

import (
	"context"
	"errors"
	"strings"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
)

// In half the seeds the server has an Auth, and some clients have a token that it refuses.

const (
	goodToken   = "ticket of "
	forgedToken = "forgery of "
)

var errForged = errors.New("the ticket is forged")

// auth runs off the tick, so it touches nothing of the model but the tokens that it has seen. It
// takes each token once, as a resume must not need one.
func (r *run) auth(_ context.Context, join tickwire.JoinRequest) (string, error) {
	if _, used := r.tokensSeen.LoadOrStore(join.Token, true); used {
		return "", errors.New("the ticket has been used")
	}
	holder, good := strings.CutPrefix(join.Token, goodToken)
	if !good {
		return "", errForged
	}
	return "holder " + holder, nil
}

func (c *client) token(name string) string {
	if c.forger {
		return forgedToken + name
	}
	return goodToken + name
}

func (r *run) checkIdentity(p tickwire.Peer) {
	want := ""
	if r.hasAuth {
		r.count("an identity from Auth")
		want = "holder " + p.Name
	}
	r.check(p.Identity == want, "authority: peer %d has the identity %q, not %q", p.ID, p.Identity, want)
}

// refusedByAuth reports whether a client was rightly turned away, and was told why.
func (c *client) refusedByAuth(why *netsys.Disconnect) bool {
	return c.forger && why.Reason == netsys.Unauthorized && why.Detail == errForged.Error()
}

func (r *run) checkForgers() {
	for _, c := range r.clients {
		if !c.forger {
			continue
		}
		why := c.Disconnected()
		r.check(c.ID() == 0 && why != nil, "authority: a forged token made peer %d", c.ID())
		// A client that is never welcomed is never set up, so it has no OnDisconnect.
		c.checkReason(why)
		if c.refusedByAuth(why) {
			r.count("a refusal by Auth")
		}
	}
}
