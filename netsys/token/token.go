// Package token issues and checks join tokens: signed, expiring proof of who a player is.
//
// Whatever signs players in holds a [Key] and issues them tokens, and the server holds the same key:
//
//	key, err := token.NewKey("tanks", secret)
//	config := tickwire.ServerConfig{Auth: key.Auth}
//
// A token is a JSON Web Token signed with HS256, so any language can issue one. Its claims are
// "sub" for the identity, "aud" for the game's name, and "exp", and optionally "nbf" and "role".
// Until it expires it admits whoever shows it, any number of times, so keep its life short.
package token

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tickwire/tickwire"
)

const (
	// minSecret is the size of HS256's hash. Anyone with one token could search for a shorter
	// secret offline, so NewKey refuses it.
	minSecret = 32
	// maxIdentity keeps a token well within the server's limit on a hello. Issue refuses a longer one.
	maxIdentity = 256
)

// Why a token is refused. The client is told the text.
var (
	ErrMissing   = errors.New("this server needs a join token, and none was given")
	ErrExpired   = errors.New("the join token has expired: get a new one")
	ErrAltered   = errors.New("the join token was altered, or signed with another secret")
	ErrOtherGame = errors.New("the join token is for another game")
	ErrMalformed = errors.New("the join token is malformed")
	ErrTooEarly  = errors.New("the join token is not valid yet")
	ErrWrongRole = errors.New("the join token is for another role")
)

// Key signs and checks the tokens of one game. Any goroutine may use it.
type Key struct {
	game   string
	secret []byte
}

// NewKey takes the game's name and a secret of at least 32 random bytes.
func NewKey(game string, secret []byte) (*Key, error) {
	if game == "" {
		return nil, errors.New("the game's name is empty: give the one of its schema")
	}
	if len(secret) < minSecret {
		return nil, fmt.Errorf("the secret has %d bytes and needs at least %d: make one with openssl rand -hex 32", len(secret), minSecret)
	}
	return &Key{game: game, secret: slices.Clone(secret)}, nil
}

// Issue returns a token for an identity, which the server gives to the player's tickwire.Peer. The
// expiry is rounded down to a second.
func (k *Key) Issue(identity string, expires time.Time) (string, error) {
	return k.IssueAs(identity, "", expires)
}

// IssueAs is [Key.Issue] with a role, for [Key.AuthByRole]. An empty role is left out of the token.
func (k *Key) IssueAs(identity string, role Role, expires time.Time) (string, error) {
	switch {
	case identity == "" || len(identity) > maxIdentity:
		return "", fmt.Errorf("the identity has %d bytes: it must have from 1 to %d", len(identity), maxIdentity)
	case !utf8.ValidString(identity):
		return "", errors.New("the identity is not UTF-8: write a binary one in hexadecimal")
	case role != "" && role != Player && role != Spectator:
		return "", fmt.Errorf("the role must be %s or %s, not %q", Player, Spectator, role)
	case expires.After(latestDate(time.Now())):
		return "", fmt.Errorf("the expiry is in the year %d: it must be within %d years", expires.Year(), maxYears)
	}
	registered := jwt.RegisteredClaims{Subject: identity, Audience: jwt.ClaimStrings{k.game}, ExpiresAt: jwt.NewNumericDate(expires)}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, issuedClaims{registered, role}).SignedString(k.secret)
}

// Verify returns the identity in a token. An error matches one of this package's Err variables.
func (k *Key) Verify(token string) (identity string, err error) {
	c, err := k.parse(token)
	if err != nil {
		return "", err
	}
	return c.identity, nil
}

func (k *Key) parse(token string) (claims, error) {
	if token == "" {
		return claims{}, ErrMissing
	}
	var raw rawClaims
	parsed, err := jwt.ParseWithClaims(token, &raw, func(*jwt.Token) (any, error) { return k.secret, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithStrictDecoding(), jwt.WithoutClaimsValidation())
	switch {
	case err == nil:
		return raw.check(k.game, time.Now())
	case !errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return claims{}, malformed("it was altered or cut short, or is not a token")
	case parsed.Method != jwt.SigningMethodHS256:
		// The name is one of the library's own, so no text of a stranger's is quoted.
		return claims{}, malformed("its alg is " + parsed.Method.Alg() + ", and must be HS256")
	default:
		return claims{}, ErrAltered
	}
}

// Auth is for tickwire.ServerConfig. It admits the clients whose token [Key.Verify] accepts, to
// play or to watch. [Key.AuthByRole] keeps the two apart.
func (k *Key) Auth(_ context.Context, r tickwire.JoinRequest) (identity string, err error) {
	return k.Verify(r.Token)
}
