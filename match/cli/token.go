package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tickwire/tickwire/netsys/token"
)

// maxTokenLife is a year, since a token cannot be withdrawn. Longer is a usage error.
const maxTokenLife = 365 * 24 * time.Hour

type tokenOptions struct {
	identity, secretFile string
	role                 token.Role
	life                 time.Duration
	asJSON               bool
}

func (a *app) tokenCommand() *cobra.Command {
	c := &tokenOptions{life: time.Hour}
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Issue a join token, for a server that has the same secret",
		RunE:  func(*cobra.Command, []string) error { return a.issueToken(c) },
	}
	f := cmd.Flags()
	f.StringVar(&c.identity, "identity", "player", "the `NAME` that the game will know the token's holder by")
	choiceFlag(f, &c.role, "role", "what the holder may do on a server with --require-role (default no role, which plays)", token.Player, token.Spectator)
	spanFlag(f, &c.life, "ttl", time.Second, maxTokenLife, "how long the token is good for")
	secretFlag(f, &c.secretFile, "sign with the secret in this file")
	jsonFlag(f, &c.asJSON)
	return cmd
}

func (a *app) issueToken(c *tokenOptions) error {
	key, err := a.tokenKey(c.secretFile)
	if err != nil {
		return err
	}
	if key == nil {
		return needsSecret("token")
	}
	expires := time.Now().Add(c.life).UTC().Truncate(time.Second)
	text, err := key.IssueAs(c.identity, c.role, expires)
	if err != nil {
		return usagef("--identity: %w", err)
	}
	if c.asJSON {
		return a.printJSON(struct {
			Token    string     `json:"token"`
			Identity string     `json:"identity"`
			Expires  time.Time  `json:"expires"`
			Role     token.Role `json:"role,omitempty"`
		}{text, c.identity, expires, c.role})
	}
	_, err = fmt.Fprintln(a.stdout, text)
	return err
}
