package cli

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/netsys/token"
)

// A secret is never a flag's value, which every user of the machine could read.
const (
	secretFileFlag = "token-secret-file"
	secretVariable = "TICKWIRE_TOKEN_SECRET"
	tokenVariable  = "TICKWIRE_TOKEN"
)

func secretFlag(f *pflag.FlagSet, p *string, usage string) {
	pathFlag(f, p, secretFileFlag, usage+" (default $"+secretVariable+", if set)")
}

func needsSecret(what string) error {
	return usagef("%s needs the server's secret: give --%s, or set $%s", what, secretFileFlag, secretVariable)
}

// tokenKey returns nil if no secret was given. An empty one is an error, so that a slip in a
// script cannot open a server to everyone.
func (a *app) tokenKey(file string) (*token.Key, error) {
	value, given := os.LookupEnv(secretVariable)
	secret, source := []byte(value), "$"+secretVariable
	if file != "" {
		var err error
		secret, err = readText(secretFileFlag, file)
		if err != nil {
			return nil, err
		}
		given, source = true, "--"+secretFileFlag
	}
	if !given {
		return nil, nil
	}
	secret = bytes.TrimSpace(secret)
	key, err := token.NewKey(a.game.Schema.Game(), secret)
	if err != nil {
		return nil, usagef("%s: %w", source, err)
	}
	if a.onTokenSecret != nil {
		a.onTokenSecret(secret)
	}
	return key, nil
}

// loadAuthorities returns nil, for the system's, if no file was given.
func loadAuthorities(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	text, err := readText("ca", file)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, usagef("--ca takes a file of certificates in PEM, and %s has none", file)
	}
	return pool, nil
}

func fingerprintFlag(f *pflag.FlagSet, p *string) {
	f.Var(checked[string]{p, "HEX", "the 64 hexadecimal digits that serve prints", func(s string) (string, bool) {
		sum, err := hex.DecodeString(strings.ReplaceAll(strings.TrimSpace(s), ":", ""))
		return s, err == nil && len(sum) == sha256.Size
	}}, "fingerprint", "trust the server whose certificate has this SHA-256 hash")
}
