package rooms

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tickwire/tickwire/internal/base/text"
)

// maxAnswer is more than the largest page of the list. A longer answer is an error.
const maxAnswer = 4 << 20

// Client talks to a lobby. The lobby's refusal is an [*Error].
type Client struct {
	// URL is the lobby's, such as "https://lobby.example.com".
	URL string
	// HTTP is by default http.DefaultClient.
	HTTP *http.Client
}

// Reserve creates a room if the request says so, and otherwise joins one.
func (c Client) Reserve(ctx context.Context, r Request) (Ticket, error) {
	body, err := json.Marshal(r)
	if err != nil {
		return Ticket{}, fmt.Errorf("rooms: the request's settings are not JSON: %w", err)
	}
	path := "/rooms/join"
	if r.Create {
		path = "/rooms"
	}
	ticket, err := call[Ticket](ctx, c, http.MethodPost, path, body)
	if err == nil && len(ticket.Tokens) == 0 {
		err = fmt.Errorf("rooms: %s answered with no token: is it a lobby?", c.URL)
	}
	return ticket, err
}

// List returns the page of public rooms that follows another's Next, or with "" the first.
func (c Client) List(ctx context.Context, after string) (ListPage, error) {
	return call[ListPage](ctx, c, http.MethodGet, "/rooms?after="+url.QueryEscape(after), nil)
}

func call[T ListPage | Ticket](ctx context.Context, c Client, method, path string, body []byte) (answer T, _ error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return answer, fmt.Errorf("rooms: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return answer, fmt.Errorf("rooms: cannot reach the lobby: %w", err)
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(response.Body, maxAnswer))
	if response.StatusCode != http.StatusOK {
		refusal := &Error{Status: response.StatusCode}
		_ = decoder.Decode(refusal) // a proxy's answer may be no JSON
		if refusal.Message == "" && response.StatusCode == http.StatusBadRequest && response.TLS == nil {
			refusal.Message = c.URL + " did not understand the request: if the lobby has TLS, use https://"
		}
		refusal.Message = text.Printable(cmp.Or(refusal.Message, c.URL+" answered with the status "+response.Status), 1000)
		return answer, refusal
	}
	if err := decoder.Decode(&answer); err != nil {
		return answer, fmt.Errorf("rooms: the answer of %s is not a lobby's: %w", c.URL, err)
	}
	return answer, nil
}
