//go:build linux

package bench_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	roomSize = 8
	// roomSample is how long rooms are measured, once all have played for roomWarmUp.
	roomSample, roomWarmUp = 5 * time.Second, time.Second
)

// BenchmarkRooms is what rooms of 8 arena bots cost the host command, and one such match costs serve.
// The bots are in another process. Run it with -benchtime 1x.
func BenchmarkRooms(b *testing.B) {
	headless := filepath.Join(b.TempDir(), "headless")
	out, err := exec.Command("go", "build", "-o", headless, "../cmd/headless").CombinedOutput()
	require.NoError(b, err, "%s", out)
	for _, network := range []string{"quic", "ws+udp", "ws"} {
		for _, count := range []int{0, 1, 3, 30} {
			name := strings.Replace(fmt.Sprint("rooms=", count), "rooms=0", "serve", 1)
			b.Run(network+"/"+name, func(b *testing.B) {
				for b.Loop() {
					measureRooms(b, headless, network, count)
				}
			})
		}
	}
}

// measureRooms takes no rooms to mean serve.
func measureRooms(b *testing.B, headless, network string, count int) {
	readyFile, players := filepath.Join(b.TempDir(), "ready"), roomSize*max(count, 1)
	line := "host --lobby 127.0.0.1:0"
	if count == 0 {
		line = fmt.Sprint("serve --wait-for ", roomSize)
	}
	line += fmt.Sprint(" --json --listen 127.0.0.1:0 --ws 127.0.0.1:0 --ticks ", int((roomSample+2*roomWarmUp).Seconds())*30)
	var report bytes.Buffer
	server := exec.CommandContext(b.Context(), headless, append(strings.Fields(line), "--ready-file", readyFile)...)
	server.Stdout = &report
	require.NoError(b, server.Start())
	var ready map[string]string
	require.Eventually(b, func() bool {
		text, _ := os.ReadFile(readyFile)
		return json.Unmarshal(text, &ready) == nil
	}, time.Minute, 10*time.Millisecond)

	route := "--lobby " + ready["lobby_url"] + " --net " + network
	if count == 0 {
		route = map[string]string{"quic": ready["addr"], "ws+udp": "wss://" + ready["ws_addr"], "ws": "wss://" + ready["ws_addr"] + " --no-udp"}[network]
		route = "--fingerprint " + ready["fingerprint"] + " --connect " + route
	}
	bots := exec.CommandContext(b.Context(), headless, strings.Fields(fmt.Sprint("bots --bots ", players, " ", route))...)
	progress, err := bots.StderrPipe()
	require.NoError(b, err)
	require.NoError(b, bots.Start())
	for lines := bufio.NewScanner(progress); lines.Scan() && !strings.Contains(lines.Text(), "are playing"); {
		b.Log(lines.Text())
	}
	time.Sleep(roomWarmUp)
	before, start := threadTime(b, server.Process.Pid), time.Now()
	time.Sleep(roomSample)
	cores := float64(threadTime(b, server.Process.Pid)-before) / float64(time.Since(start))
	resident := residentMiB(b, server.Process.Pid)
	require.NoError(b, bots.Wait())
	_ = server.Process.Signal(os.Interrupt) // serve has ended by itself
	require.NoError(b, server.Wait())

	var end struct {
		Skipped float64 `json:"skipped_ticks"`
	}
	require.NoError(b, json.Unmarshal(report.Bytes(), &end))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*cores, "cpu-ms/s")
	b.ReportMetric(float64(players)/cores, "players/core")
	b.ReportMetric(resident, "resident-MiB")
	b.ReportMetric(end.Skipped, "skipped-ticks")
}

// threadTime is a running process's CPU time. The kernel's own sum has only hundredths of a second.
func threadTime(b *testing.B, pid int) (total time.Duration) {
	files, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	require.NoError(b, err)
	for _, file := range files {
		var running time.Duration
		text, _ := os.ReadFile(file)
		_, err := fmt.Sscan(string(text), &running)
		require.NoError(b, err)
		total += running
	}
	return total
}

func residentMiB(b *testing.B, pid int) float64 {
	var size, pages int
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, err := fmt.Sscan(string(text), &size, &pages)
	require.NoError(b, err)
	return float64(pages*os.Getpagesize()) / (1 << 20)
}
