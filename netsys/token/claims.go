package token

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// clockLeeway lets the issuer's clock be ahead of the server's. An "nbf" further ahead is refused.
	clockLeeway = time.Minute
	// maxYears is past any intended life, and short of any date given in milliseconds. A date
	// further ahead is refused.
	maxYears = 200
)

// issuedClaims is what a [Key] writes.
type issuedClaims struct {
	jwt.RegisteredClaims
	Role Role `json:"role,omitempty"`
}

// rawClaims leaves each claim as JSON until the signature is known to be good, so that an
// issuer's mistake is not taken for an altered token.
type rawClaims struct {
	// RegisteredClaims only supplies the methods of jwt.Claims.
	jwt.RegisteredClaims `json:"-"`

	Sub, Aud, Exp, Nbf, Role json.RawMessage
}

// claims is what a good token says of its holder.
type claims struct {
	identity string
	roles    jwt.ClaimStrings
}

func (raw *rawClaims) check(game string, now time.Time) (claims, error) {
	var c claims
	var audience jwt.ClaimStrings
	expires, expErr := date("exp", raw.Exp, now)
	notBefore, nbfErr := date("nbf", raw.Nbf, now)
	switch {
	case !decode(raw.Sub, &c.identity):
		return c, malformed("its sub claim must be a string")
	case c.identity == "":
		return c, malformed("it has no sub claim")
	case !decode(raw.Aud, &audience):
		return c, malformed("its aud claim must be a string, or a list of strings")
	case len(audience) == 0:
		return c, malformed("it has no aud claim")
	case !slices.Contains(audience, game):
		return c, ErrOtherGame
	case expErr != nil:
		return c, expErr
	case expires.IsZero():
		return c, malformed("it has no exp claim")
	case !now.Before(expires):
		return c, ErrExpired
	case nbfErr != nil:
		return c, nbfErr
	case notBefore.After(now.Add(clockLeeway)):
		return c, fmt.Errorf("%w: its nbf claim is %v ahead of the server's clock", ErrTooEarly, notBefore.Sub(now).Round(time.Second))
	}
	// An issuer may use "role" for its own ends, so any other value counts as no role.
	decode(raw.Role, &c.roles)
	return c, nil
}

// decode reports false for a claim of another type. One that is absent leaves the value as it is.
func decode[T any](claim json.RawMessage, value *T) bool {
	return claim == nil || json.Unmarshal(claim, value) == nil
}

// date returns the zero time for a claim that is absent.
func date(name string, claim json.RawMessage, now time.Time) (time.Time, error) {
	var number json.Number
	if !decode(claim, &number) {
		return time.Time{}, malformed("its " + name + " claim must be a number of seconds since 1970")
	}
	if number == "" {
		return time.Time{}, nil
	}
	seconds, _ := number.Float64() // one that is out of range is infinite
	if seconds > float64(latestDate(now).Unix()) {
		return time.Time{}, malformed("its " + name + " claim is centuries away: give it in seconds since 1970, not milliseconds")
	}
	return time.Unix(int64(max(0, seconds)), 0), nil
}

func latestDate(now time.Time) time.Time { return now.AddDate(maxYears, 0, 0) }

func malformed(cause string) error { return fmt.Errorf("%w: %s", ErrMalformed, cause) }
