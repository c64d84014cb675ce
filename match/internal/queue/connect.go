// Package queue plays a tournament's matches on other machines, through NATS JetStream.
//
// Each tournament has a work-queue stream, whose metadata holds its spec without any command. The
// subject tickwire.ID.matches carries the indexes to play, and tickwire.ID.results their results. A
// worker acknowledges a match only once its result is in the stream. The tournament acknowledges a
// result only once it has stored it. So no match is lost: it is queued, or its result is queued or
// stored. A match may be played twice, and the ledger counts it once.
package queue

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	streamPrefix = "TICKWIRE_"
	// matches and results each name a subject and its consumer.
	matches = "matches"
	results = "results"

	formatKey = "tickwire.format"
	specKey   = "tickwire.spec"

	// requestTimeout is how long a request to the server may take. Past it the request is made again.
	requestTimeout = 5 * time.Second
	// electionTimeout covers four of a cluster's elections. Past it a command that is starting fails.
	electionTimeout = 40 * time.Second
	// retryInterval is the time between tries, and between a worker's looks at empty queues.
	retryInterval = 250 * time.Millisecond
)

func subject(id, kind string) string { return "tickwire." + id + "." + kind }

// Server says where NATS is and how to log in.
type Server struct {
	// URL may list several servers, with commas, and may hold a user and password or a token.
	URL string
	// CredsFile holds a user's JWT and seed. CAFile holds the authorities that TLS trusts.
	CredsFile, CAFile     string
	User, Password, Token string
}

// Conn is a connection to NATS. It reconnects by itself for as long as the login is good.
type Conn struct {
	nats *nats.Conn
	js   jetstream.JetStream
	log  *slog.Logger
}

// Connect fails unless the server is there, takes the login and has JetStream. No error or log
// holds a secret.
func Connect(ctx context.Context, s Server, log *slog.Logger) (*Conn, error) {
	nc, err := nats.Connect(s.URL, s.options(log)...)
	if err != nil {
		return nil, s.explain(err)
	}
	if version := nc.ConnectedServerVersion(); tooOld(version) {
		nc.Close()
		return nil, fmt.Errorf("NATS at %s is nats-server %s, and Tickwire needs 2.10 or later: upgrade it", s.Address(), version)
	}
	c := &Conn{nats: nc, log: log}
	c.js, err = jetstream.New(nc, jetstream.WithDefaultTimeout(requestTimeout), jetstream.WithPublishAsyncTimeout(requestTimeout),
		jetstream.WithPublishAsyncErrHandler(func(_ jetstream.JetStream, _ *nats.Msg, err error) {
			log.Debug("a match was not queued, and will be again", "error", err)
		}))
	if err == nil {
		err = c.awaitLeader(withoutDeadline{ctx}, func(ctx context.Context) error {
			_, err := c.js.AccountInfo(ctx)
			return err
		})
	}
	if err == nil || ctx.Err() != nil {
		return c, nil
	}
	defer nc.Close()
	if c.leaderless(err) {
		return nil, fmt.Errorf("JetStream at %s does not answer (%w): check that most nodes of its cluster are up", s.Address(), err)
	}
	return nil, fmt.Errorf("NATS at %s offers this user no JetStream (%w): start nats-server with -js", s.Address(), err)
}

// tooOld reports whether a server is from before 2.10. It would silently drop a stream's metadata.
func tooOld(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err == nil && (major < 2 || major == 2 && minor < 10)
}

// NATS returns the client's own connection.
func (c *Conn) NATS() *nats.Conn { return c.nats }

func (c *Conn) clustered() bool { return c.nats.ConnectedClusterName() != "" }

// leaderless reports whether an error is what a cluster gives during an election.
func (c *Conn) leaderless(err error) bool {
	return c.clustered() && (hasCode(err, codeUnavailable) || errors.Is(err, context.DeadlineExceeded))
}

// awaitLeader repeats a request while a cluster has no leader to answer it, for up to electionTimeout.
func (c *Conn) awaitLeader(ctx context.Context, request func(context.Context) error) error {
	for start := time.Now(); ; waitToRetry(ctx) {
		err := request(ctx)
		if !c.leaderless(err) || ctx.Err() != nil || time.Since(start) > electionTimeout {
			return err
		}
	}
}

// Close sends what is left, and hangs up.
func (c *Conn) Close() {
	c.js.CleanupPublisher()
	c.nats.Close()
}

// closedErr returns an error once the connection has closed for good.
func (c *Conn) closedErr() error {
	if !c.nats.IsClosed() {
		return nil
	}
	return fmt.Errorf("NATS closed the connection for good: %w", cmp.Or(c.nats.LastError(), nats.ErrConnectionClosed))
}

func (s Server) options(log *slog.Logger) []nats.Option {
	options := []nats.Option{
		nats.Name("tickwire"), nats.MaxReconnects(-1), nats.ReconnectWait(retryInterval), nats.NoCallbacksAfterClientClose(),
		nats.PingInterval(requestTimeout),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("lost NATS, and trying again", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { log.Warn("NATS is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "error", err) }),
		nats.UserInfo(s.User, s.Password), nats.Token(s.Token),
	}
	if s.CredsFile != "" {
		options = append(options, nats.UserCredentials(s.CredsFile))
	}
	if s.CAFile != "" {
		options = append(options, nats.RootCAs(s.CAFile))
	}
	return options
}

// Address is the end of the URL, after any login.
func (s Server) Address() string { return s.URL[strings.LastIndex(s.URL, "@")+1:] }

func (s Server) explain(err error) error {
	return fmt.Errorf("cannot connect to NATS at %s (%w): %s", s.Address(), err, adviceFor(err))
}

func adviceFor(err error) string {
	_, misnamed := errors.AsType[x509.HostnameError](err)
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	switch text := strings.ToLower(err.Error()); {
	case misnamed:
		return "give the host as its certificate names it"
	case unverified:
		return "give --nats-ca the authority that signed its certificate, and check that neither has expired"
	case errors.Is(err, nats.ErrSecureConnWanted):
		return "turn on TLS in nats-server, or use a nats:// URL without --nats-ca"
	case strings.Contains(text, "root certificate"):
		return "--nats-ca takes a file of certificates in PEM"
	case errors.Is(err, nats.ErrAuthorization) || strings.Contains(text, "authorization"):
		return "give --nats-creds, or set $NATS_USER and $NATS_PASSWORD, or $NATS_TOKEN"
	}
	return "check that nats-server runs there"
}

// withoutDeadline hides a context's deadline. Given one, JetStream would wait until then for a request
// that was lost, instead of for requestTimeout.
type withoutDeadline struct{ context.Context }

func (withoutDeadline) Deadline() (time.Time, bool) { return time.Time{}, false }

// waitToRetry waits for retryInterval, or until ctx ends.
func waitToRetry(ctx context.Context) {
	select {
	case <-time.After(retryInterval):
	case <-ctx.Done():
	}
}
