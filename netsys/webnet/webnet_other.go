//go:build !js

package webnet

import (
	"context"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
)

func expose(tickwire.Game, func(*tickwire.Client) error) error { return errNoPage }

func dial(context.Context, string, ClientConfig) (netsys.Conn, error) { return nil, errNoPage }
