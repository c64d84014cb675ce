// This takes the place of examples/tag/main.go, since a test cannot import a program. It runs tag's server on the
// simulated network, at 100 ms and 2% loss, and steps the puppet that its arguments start along with it.
package main

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/simnet"
)

const ticks = 3000

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	network := simnet.New(1)
	game := tickwire.Game{Schema: proto, Shared: shared, Server: server}
	match := must(tickwire.NewServer(game, network, tickwire.ServerConfig{WaitFor: 1, Ticks: ticks}))
	conn := network.Dial(netsys.Conditions{Latency: 50 * time.Millisecond, Loss: 0.02}).Conn()

	puppet := exec.Command(os.Args[1], os.Args[2:]...)
	puppet.Stderr = os.Stderr
	in, out := must(puppet.StdinPipe()), bufio.NewReader(must(puppet.StdoutPipe()))
	must(0, puppet.Start())
	do := func(words ...any) string {
		fmt.Fprintln(in, words...)
		for {
			line := must(out.ReadString('\n'))
			switch text := line[1 : len(line)-1]; line[0] {
			case 'S':
				must(0, conn.Send(must(base64.StdEncoding.DecodeString(text)), nil))
			case 'D':
				must(0, conn.Send(nil, [][]byte{must(base64.StdEncoding.DecodeString(text))}))
			case '=':
				return text
			}
		}
	}

	do("tag")
	do("connect")
	for range ticks + 200 {
		if _, over := match.Outcome(); !over {
			must(0, match.Step())
		}
		network.Advance(time.Second / 30)
		words := []any{"step", base64.StdEncoding.EncodeToString(conn.ReadStream(nil))}
		for datagram, ok := conn.ReadDatagram(); ok; datagram, ok = conn.ReadDatagram() {
			words = append(words, base64.StdEncoding.EncodeToString(datagram))
		}
		do(words...)
	}
	fmt.Println(do("predicted"), do("corrections"), do("converged"))
	in.Close()
	must(0, puppet.Wait())
}
