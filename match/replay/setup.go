package replay

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
)

const (
	// inputsFormat is the version of the blocks of inputs, which changes apart from the file's.
	inputsFormat = 1
	// maxRewind is far beyond any link that can be played on. A server keeps its colliders for each tick of it, so more is refused.
	maxRewind = 10 * time.Second
)

// setup is the first block of inputs: how the server was made, and by which program.
type setup struct {
	Format   int    `json:"format"`
	Build    string `json:"build"`
	Platform string `json:"platform"`
	// Systems names those that the game had added before the first tick.
	Systems []string        `json:"systems"`
	Room    json.RawMessage `json:"room,omitempty"`

	Seed        uint64        `json:"seed"`
	Settings    string        `json:"settings,omitempty"`
	SendRate    int           `json:"send_rate"`
	WaitFor     int           `json:"wait_for"`
	Ticks       int           `json:"ticks"`
	ResumeGrace time.Duration `json:"resume_grace"`
	Limits      limits        `json:"limits"`
}

// limits is tickwire.Limits with the names that are stored.
type limits struct {
	Peers                int           `json:"peers"`
	Spectators           int           `json:"spectators"`
	CallsPerSecond       int           `json:"calls"`
	BytesPerSecond       int           `json:"bytes"`
	FanOutBytesPerSecond int           `json:"fan_out"`
	Timeout              time.Duration `json:"timeout"`
	Loading              time.Duration `json:"loading"`
	Rewind               time.Duration `json:"rewind"`
}

func describeSetup(server *tickwire.Server) ([]byte, error) {
	e := engine.Of(server.World).Server
	c := e.Config()
	switch {
	case e.HasTicked():
		return nil, errors.New("the inputs can be recorded only from the first tick, and the server has had that")
	case e.Playback() != nil:
		return nil, errors.New("the server is being resimulated, so its inputs are in a recording already")
	case c.MaxRewind > maxRewind:
		return nil, fmt.Errorf("the inputs can be recorded only with a Limits.Rewind of at most %v", maxRewind)
	}
	s := setup{
		Format: inputsFormat, Build: thisBuild(), Platform: thisPlatform, Systems: gameSystems(server.World),
		Seed: c.Seed, Settings: string(c.SettingsJSON), SendRate: c.SendRate, WaitFor: c.WaitFor, Ticks: c.Ticks, ResumeGrace: c.ResumeGrace,
		Limits: limits{c.MaxPlayers, c.MaxSpectators, c.CallsPerSecond, c.BytesPerSecond, c.FanOutBytesPerSecond, c.Timeout, c.MaxLoading, c.MaxRewind},
	}
	if e.DescribeHost != nil {
		s.Room = e.DescribeHost()
	}
	return json.Marshal(s)
}

func parseSetup(body []byte) (s setup, err error) {
	if len(body) > maxSummary {
		return s, fmt.Errorf("%w: the set-up of its inputs takes %d bytes", ErrDamaged, len(body))
	}
	switch err := json.Unmarshal(body, &s); {
	case s.Format > inputsFormat:
		return s, fmt.Errorf("the recording's inputs have format %d and this build reads up to %d: use a newer build", s.Format, inputsFormat)
	case err != nil:
		return s, fmt.Errorf("%w: the set-up of its inputs does not parse: %w", ErrDamaged, err)
	case s.Limits.Rewind > maxRewind:
		return s, fmt.Errorf("the recording asks to rewind by %v, and the limit is %v", s.Limits.Rewind, maxRewind)
	}
	return s, nil
}

func (s setup) config(tickRate int) tickwire.ServerConfig {
	c := tickwire.ServerConfig{
		Seed: s.Seed, TickRate: tickRate, SendRate: s.SendRate, WaitFor: s.WaitFor, Ticks: s.Ticks,
		ResumeGrace: s.ResumeGrace, Limits: tickwire.Limits(s.Limits),
	}
	if s.Settings != "" {
		c.Settings = json.RawMessage(s.Settings)
	}
	return c
}

// gameSystems leaves out the systems of the engine and of its commands.
func gameSystems(w *ecs.World) (names []string) {
	for name := range w.Timings() {
		if owner, _, dotted := strings.Cut(name, "."); !dotted || !slices.Contains([]string{"tickwire", "match", "cli", "rooms"}, owner) {
			names = append(names, name)
		}
	}
	return names
}

const thisPlatform = runtime.GOOS + "/" + runtime.GOARCH

// thisBuild names the program. It has a checksum of the executable, since go run and go test stamp no version.
var thisBuild = sync.OnceValue(func() string {
	name := runtime.Version()
	if info, ok := debug.ReadBuildInfo(); ok {
		name = fmt.Sprint(info.Path, " ", info.Main.Version, " ", name)
	}
	path, _ := os.Executable() // without a path it has no checksum
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		sum := sha256.New()
		if _, err := io.Copy(sum, file); err == nil {
			name += fmt.Sprintf(" %.6x", sum.Sum(nil))
		}
	}
	return name
})
