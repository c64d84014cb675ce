package main

import (
	"syscall/js"

	"github.com/tickwire/tickwire/netsys/webnet"
)

func target() (string, webnet.ClientConfig) {
	t := js.Global().Get("target")
	if !t.Truthy() {
		return "", webnet.ClientConfig{}
	}
	return t.Index(0).String(), webnet.ClientConfig{Fingerprint: t.Index(1).String(), WebSocket: t.Index(2).String()}
}

// report does not return, since the page is still closing the connection.
func report(result string) {
	js.Global().Set("result", result)
	select {}
}
