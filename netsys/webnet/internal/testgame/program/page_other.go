//go:build !js

package main

import (
	"fmt"

	"github.com/tickwire/tickwire/netsys/webnet"
)

func target() (string, webnet.ClientConfig) { return "", webnet.ClientConfig{} }

func report(result string) { fmt.Println(result) }
