package match

import (
	"fmt"
	"os"

	"github.com/tickwire/tickwire/match/replay"
)

// recording writes to [Config.Record], which a server that hung and wakes may no longer do.
type recording struct{ *match }

func (r recording) Write(p []byte) (int, error) {
	if r.serverHung.Load() {
		return 0, os.ErrClosed
	}
	return r.config.Record.Write(p)
}

func (m *match) startRecording() (err error) {
	c := m.config
	if c.Record == nil {
		return nil
	}
	about := replay.About{Note: fmt.Sprintf("bots on %s, seed %d", c.Net, c.Seed), Inputs: c.RecordInputs}
	for _, bot := range c.Bots {
		about.Bots = append(about.Bots, bot.Name)
	}
	m.recorder, err = replay.Record(m.server, recording{m}, about)
	return err
}

func (m *match) stopRecording() error {
	if m.recorder == nil {
		return nil
	}
	return m.recorder.Close()
}
