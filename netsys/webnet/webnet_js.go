package webnet

import (
	"context"
	"fmt"
	"syscall/js"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/transport/pagelink"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/webnet/internal/bridge"
)

// page is what wasm.js offers to the program. It is there only while the program starts.
var page = js.Global().Get("tickwirePage")

func toJS(b []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(b))
	js.CopyBytesToJS(array, b)
	return array
}

func fromJS(array js.Value) []byte {
	b := make([]byte, array.Length())
	js.CopyBytesToGo(b, array)
	return b
}

// callbacks is the Go functions that a page has been given for one client or connection.
type callbacks []js.Func

func (c *callbacks) add(f func(args []js.Value) js.Value) js.Func {
	*c = append(*c, js.FuncOf(func(_ js.Value, args []js.Value) any { return f(args) }))
	return (*c)[len(*c)-1]
}

func (c *callbacks) release([]js.Value) js.Value {
	for _, f := range *c {
		f.Release()
	}
	return js.Undefined()
}

func expose(game tickwire.Game, setup func(*tickwire.Client) error) error {
	if !page.Truthy() {
		return errNoPage
	}
	page.Call("expose", new(callbacks).add(func(args []js.Value) js.Value {
		o, deliver := args[0], args[1]
		options := bridge.Options{Name: o.Get("name").String(), Token: o.Get("token").String(), Resume: o.Get("resume").String(), Spectator: o.Get("spectator").Bool()}
		b, err := bridge.New(game, setup, options, func(events []byte) { deliver.Invoke(toJS(events)) })
		if err != nil {
			return js.ValueOf(err.Error())
		}
		return describe(b)
	}))
	select {}
}

// describe returns the functions by which the page drives a client. An error reaches it as a string.
func describe(b *bridge.Bridge) js.Value {
	var own callbacks
	handle := js.Global().Get("Object").New()
	handle.Set("command", own.add(func(args []js.Value) js.Value {
		if err := b.Do(fromJS(args[0])); err != nil {
			return js.ValueOf(err.Error())
		}
		return js.Undefined()
	}))
	handle.Set("draw", own.add(func(args []js.Value) js.Value {
		return js.ValueOf(js.CopyBytesToJS(args[1], b.Draw(float32(args[0].Float()))))
	}))
	handle.Set("release", own.add(own.release))
	return handle
}

func dial(ctx context.Context, addr string, c ClientConfig) (netsys.Conn, error) {
	if !page.Truthy() {
		return nil, errNoPage
	}
	var own callbacks
	conn, opened, listener := &pagelink.Conn{}, make(chan struct{}, 2), js.Global().Get("Object").New()
	on := func(name string, f func(args []js.Value)) {
		listener.Set(name, own.add(func(args []js.Value) js.Value { f(args); return js.Undefined() }))
	}
	on("open", func([]js.Value) { opened <- struct{}{} })
	on("stream", func(args []js.Value) { conn.PushStream(fromJS(args[0])) })
	on("datagram", func(args []js.Value) { conn.PushDatagram(fromJS(args[0])) })
	on("end", func(args []js.Value) {
		conn.End(netsys.Reason(args[0].String()), args[1].String())
		opened <- struct{}{}
		own.release(nil)
	})
	socket := page.Call("dial", addr, c.Fingerprint, c.WebSocket, listener)
	conn.OnClose = func() { socket.Call("close") }
	conn.Write = func(stream []byte, datagrams [][]byte) {
		list := js.Global().Get("Array").New()
		for _, d := range datagrams {
			list.Call("push", toJS(d))
		}
		socket.Call("send", toJS(stream), list)
	}
	select {
	case <-opened:
	case <-ctx.Done():
		conn.End(netsys.TimedOut, fmt.Sprintf("%s did not answer: %v", addr, ctx.Err()))
	}
	if err := conn.Err(); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
