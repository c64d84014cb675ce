//go:build unix

package bench_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

const (
	watcherCount = 64
	// watchVariable holds a server's address and fingerprint. With it this program is that server's clients.
	watchVariable = "TICKWIRE_BENCH_WATCH"
	// A run waits at most joinSeconds for its clients, lets the links settle, and then measures.
	joinSeconds, settleSeconds, measuredSeconds = 30, 2, 8
)

func init() {
	if addr, fingerprint, isChild := strings.Cut(os.Getenv(watchVariable), " "); isChild {
		if err := watchAsteroids(addr, fingerprint); err != nil {
			log.Fatal(err)
		}
		os.Exit(0)
	}
}

// watchAsteroids runs the clients until the standard input ends, so that they cannot outlive the benchmark.
func watchAsteroids(addr, fingerprint string) error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	s, _ := declareAsteroids()
	var running sync.WaitGroup
	for range watcherCount {
		conn, err := quicnet.Dial(ctx, addr, quicnet.ClientConfig{Fingerprint: fingerprint})
		if err != nil {
			return err
		}
		client, err := tickwire.NewClient(tickwire.Game{Schema: s}, conn, tickwire.ClientConfig{})
		if err != nil {
			return err
		}
		running.Go(func() { _ = client.Run(ctx) }) // the benchmark fails if its server loses a client
	}
	running.Wait()
	return nil
}

// BenchmarkAsteroidsOverQUIC is the server's CPU for 64 clients on loopback, which are in a child process.
func BenchmarkAsteroidsOverQUIC(b *testing.B) {
	for _, tickRate := range []int{30, 60} {
		b.Run(fmt.Sprintf("ticks=%d", tickRate), func(b *testing.B) { serveAsteroids(b, tickwire.ServerConfig{TickRate: tickRate}) })
	}
	b.Run("ticks=60,sends=20", func(b *testing.B) { serveAsteroids(b, tickwire.ServerConfig{TickRate: 60, SendRate: 20}) })
}

func serveAsteroids(b *testing.B, config tickwire.ServerConfig) {
	listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
	require.NoError(b, err)
	s, rock := declareAsteroids()
	config.Logger = slog.New(slog.DiscardHandler)
	server, err := tickwire.NewServer(tickwire.Game{Schema: s}, listener, config)
	require.NoError(b, err)
	spawnAsteroids(server.World, rock, fly)

	child := exec.Command(os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), fmt.Sprintf("%s=%s %s", watchVariable, listener.Addr(), listener.Fingerprint())), os.Stderr
	input, err := child.StdinPipe()
	require.NoError(b, err)
	require.NoError(b, child.Start())
	defer func() { require.NoError(b, errors.Join(server.Close(), input.Close(), child.Wait())) }()

	clock := time.NewTicker(time.Second / time.Duration(config.TickRate))
	defer clock.Stop()
	play := func(seconds int) {
		for range seconds * config.TickRate {
			<-clock.C
			require.NoError(b, server.Step())
		}
	}
	for waited := 0; server.Stats().Peers < watcherCount && waited < joinSeconds; waited++ {
		play(1)
	}
	play(settleSeconds)

	before, cpuBefore := server.Stats(), processCPU(b)
	for b.Loop() {
		play(measuredSeconds)
	}
	cpu, after, seconds := processCPU(b)-cpuBefore, server.Stats(), float64(b.N*measuredSeconds)
	require.Equal(b, watcherCount, after.Peers)
	// The figures are for a second of play, so a machine that falls behind does not flatter them.
	updates := float64(after.Updates - before.Updates)
	b.ReportMetric(cpu.Seconds()*1000/seconds, "server-cpu-ms/s")
	b.ReportMetric(updates/seconds/watcherCount/asteroidCount, "updates/asteroid/s")
	b.ReportMetric(float64(after.Traffic.BytesSent-before.Traffic.BytesSent)/updates, "B/update")
	b.ReportMetric(0, "ns/op")
}

// processCPU returns the user and system time of this process, without its children.
func processCPU(tb testing.TB) time.Duration {
	var usage syscall.Rusage
	require.NoError(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
