package trust

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const anyOrigin = "*"

// CleanOrigins returns the origins as browsers write them.
func CleanOrigins(origins []string) ([]string, error) {
	clean := slices.Clone(origins)
	for i, origin := range origins {
		if origin == anyOrigin {
			continue
		}
		parsed, err := url.Parse(strings.ToLower(strings.TrimSuffix(origin, "/")))
		if err != nil || parsed.Hostname() == "" || strings.Contains(parsed.Host, "*") || parsed.Scheme != "http" && parsed.Scheme != "https" ||
			parsed.String() != parsed.Scheme+"://"+parsed.Host {
			return nil, fmt.Errorf("%q is not a web origin: give a scheme and a host, as in https://play.example.com, or * for any", origin)
		}
		usualPort := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
		clean[i] = strings.TrimSuffix(parsed.String(), usualPort)
	}
	return clean, nil
}

// AllowsOrigin reports whether a request with this Origin header may join, given clean origins.
// Only browsers must send the header, so a request without one is allowed, like any native client.
func AllowsOrigin(origins []string, origin string) bool {
	return origin == "" || slices.Contains(origins, origin) || slices.Contains(origins, anyOrigin)
}
