package rooms

import (
	"crypto/ed25519"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// A seat's token is a JSON Web Token that the lobby signs with a key of its own. The seat keeps the
// public half, so hosts share no secret, and no token passes between them.

// audienceSuffix follows the game's name, so that a server that checks login tokens refuses a seat's.
const audienceSuffix = "/seat"

var (
	errNoToken   = errors.New("this host runs rooms, and needs a seat's token: ask its lobby for one")
	errNotASeat  = errors.New("the token is not a seat's, or was altered: ask the lobby for one, and give it the login")
	errOtherHost = errors.New("the seat is on another host: connect to the address that came with its token")
	errNoSeat    = errors.New("the seat has been taken, its reservation has run out, or its room has closed: ask the lobby again")
)

type seatClaims struct {
	jwt.RegisteredClaims
	Host string `json:"host"`
	Room string `json:"room"`
	Seat uint64 `json:"seat"`
}

func (h *Host) issueToken(host, room string, seat uint64, expires time.Time) (string, error) {
	// The claim is in whole seconds. The seat's own time is the one that counts.
	registered := jwt.RegisteredClaims{Audience: jwt.ClaimStrings{h.registry.Game + audienceSuffix}, ExpiresAt: jwt.NewNumericDate(expires.Add(time.Second))}
	return jwt.NewWithClaims(jwt.SigningMethodEdDSA, seatClaims{registered, host, room, seat}).SignedString(h.key)
}

// checkToken returns the claims of a token that was signed for a seat which is still reserved.
func (h *Host) checkToken(token string) (*seatClaims, error) {
	if token == "" {
		return nil, errNoToken
	}
	var claims seatClaims
	cause := errNotASeat
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		_, s, err := h.findSeat(&claims)
		if err != nil {
			cause = err
			return nil, err
		}
		return ed25519.PublicKey(s.key), nil
	}, jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}), jwt.WithAudience(h.registry.Game+audienceSuffix), jwt.WithStrictDecoding())
	if err != nil {
		return nil, cause
	}
	return &claims, nil
}

// findSeat needs h.mu.
func (h *Host) findSeat(c *seatClaims) (*Room, *seat, error) {
	if c.Host != h.id {
		return nil, nil, errOtherHost
	}
	r := h.rooms[c.Room]
	if r == nil || r.state == Ending || r.reserved[c.Seat] == nil || time.Now().After(r.reserved[c.Seat].until) {
		return nil, nil, errNoSeat
	}
	return r, r.reserved[c.Seat], nil
}
