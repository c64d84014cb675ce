package queue

import (
	"net/url"
	"slices"
	"strings"
)

// ValidURL reports whether a value will do for [Server.URL]. The client's own errors would quote
// a bad one, or take a part of its password for a host.
func ValidURL(list string) bool {
	login := strings.Contains(list, "@")
	for text := range strings.SplitSeq(list, ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || login && u.User == nil || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return false
		}
	}
	return true
}
