package rooms

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode"
)

// Limits on a request. Past one it gets the status 400.
const (
	maxProperties, maxPropertyKey, maxPropertyValue = 16, 32, 128
	// maxSettings is in bytes of JSON. The list of rooms repeats them.
	maxSettings = 4 << 10
	// maxParty bounds the logins that one request has checked.
	maxParty = 64
)

// Request asks for seats. It is the body of the lobby's POST routes.
type Request struct {
	// Create opens a new room. The lobby sets it by the route.
	Create bool `json:"-"`
	// Code or else Room names the room to join. A private room has to be named by its code. With neither,
	// the request is a quick match: it joins the fullest open room that has its Properties and Settings, or opens one.
	Code string `json:"code,omitempty"`
	Room string `json:"room,omitempty"`

	// Properties is text by which rooms are matched and shown, such as a mode or a name.
	Properties map[string]string `json:"properties,omitempty"`
	// Private, Settings and Seats describe a new room. A private one is neither listed nor matched.
	// Settings is a JSON object whose fields replace the host's.
	Private  bool            `json:"private,omitempty"`
	Settings json.RawMessage `json:"settings,omitempty"`
	Seats    int             `json:"seats,omitempty"`

	// Party is how many seats to reserve, all in one room. By default there is one for each login, or else one.
	Party int `json:"party,omitempty"`
	// Logins has a token for each seat, if the host has an Auth.
	Logins []string `json:"logins,omitempty"`
	// Spectator asks to watch the named room, if the host allows spectators.
	Spectator bool `json:"spectator,omitempty"`
	// Players is who the seats are for. The lobby sets it from the logins.
	Players []Player `json:"-"`

	// except is the room that the players are moving from.
	except string
}

// Player becomes a tickwire.Peer's Identity and Data.
type Player struct{ Identity, Data string }

// Ticket is a set of reserved seats.
type Ticket struct {
	Room string `json:"room"`
	// Code lets others join the room.
	Code string `json:"code"`
	// Addr, WebSocketAddr and Fingerprint say how to reach the room's host.
	Addr          string `json:"addr"`
	WebSocketAddr string `json:"ws_addr,omitempty"`
	Fingerprint   string `json:"fingerprint"`
	// Tokens has a tickwire.ClientConfig.Token for each seat. Each admits one connection, until the reservation runs out.
	Tokens []string `json:"tokens"`
}

// WebSocketURL returns what to give to wsnet.Dial, or "" if the room's host has no WebSocket listener.
func (t Ticket) WebSocketURL() string {
	if t.WebSocketAddr == "" || strings.Contains(t.WebSocketAddr, "://") {
		return t.WebSocketAddr
	}
	return "wss://" + t.WebSocketAddr
}

// Error is why a request was refused.
type Error struct {
	// Status is the HTTP status that the lobby gives it.
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

func refuse(status int, format string, args ...any) *Error {
	return &Error{status, fmt.Sprintf(format, args...)}
}

func (r *Request) isQuickMatch() bool { return !r.Create && r.Code == "" && r.Room == "" }

// check finds what is wrong with a request whatever the rooms, for a party of some size.
func (r *Request) check(party int) error {
	switch {
	case party < 1 || party > maxParty:
		return refuse(http.StatusBadRequest, "the party has %d players: it must have from 1 to %d", party, maxParty)
	case r.Code != "" && strings.TrimSpace(r.Code) == "":
		return refuse(http.StatusBadRequest, "the code is blank")
	case r.Create && r.Code+r.Room != "":
		return refuse(http.StatusBadRequest, "a new room gets its code and its id from the host: leave them out")
	case r.Spectator && r.Code+r.Room == "":
		return refuse(http.StatusBadRequest, "a spectator must name a room or give its code")
	case r.Private && r.isQuickMatch():
		return refuse(http.StatusBadRequest, "a quick match cannot be private: create a room")
	}
	return checkProperties(r.Properties)
}

func checkProperties(properties map[string]string) error {
	if len(properties) > maxProperties {
		return refuse(http.StatusBadRequest, "there are %d properties and the limit is %d", len(properties), maxProperties)
	}
	for key, value := range properties {
		switch {
		case key == "" || len(key) > maxPropertyKey:
			return refuse(http.StatusBadRequest, "the name of the property %.40q must have from 1 to %d bytes", key, maxPropertyKey)
		case len(value) > maxPropertyValue:
			return refuse(http.StatusBadRequest, "the property %q has %d bytes and the limit is %d", key, len(value), maxPropertyValue)
		case strings.ContainsFunc(key+value, unicode.IsControl):
			return refuse(http.StatusBadRequest, "the property %q has a control character", key)
		}
	}
	return nil
}

// checkSettings returns a request's settings in a form that can be compared.
func checkSettings(settings json.RawMessage) (json.RawMessage, error) {
	settings, err := canonical(settings)
	switch {
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "%v", err)
	case len(settings) > maxSettings:
		return nil, refuse(http.StatusBadRequest, "the settings have %d bytes and the limit is %d", len(settings), maxSettings)
	}
	return settings, nil
}
