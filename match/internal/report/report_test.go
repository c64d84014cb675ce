package report_test

import (
	"bytes"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/report"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

func recordArena(t *testing.T, bots []match.Bot, players, ticks int) []byte {
	var file bytes.Buffer
	result, err := match.Run(t.Context(), arena.Game(), match.Config{
		Bots: bots, Players: players, Ticks: ticks, Seed: 1, Net: match.Sim, Record: &file, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	require.NoError(t, result.RecordErr)
	return file.Bytes()
}

// recordMotes records entities that move in every tick, in a game with no drawing hints.
func recordMotes(t *testing.T, motes, ticks int, text string) []byte {
	type note struct{ Text string }
	s := schema.New("motes")
	replica.Declare[note](s, "Note")
	kind := replica.DeclareKind(s, "Mote")
	m := matchtest.New(t, tickwire.Game{Schema: s})
	for i := range motes {
		kind.Spawn(m.Server.World, components.Server(), ecs.With(components.At(components.Vec3{X: float32(i)})), ecs.With(note{}))
	}
	m.Server.World.AddSystem("drift", func(w *ecs.World) error {
		for _, row := range ecs.Each2[components.Transform, note](w) {
			row.A.Position.Z += 0.1
			row.B.Text = text[int(w.Tick())%(len(text)+1):]
		}
		return nil
	})
	var file bytes.Buffer
	recorder, err := replay.Record(m.Server, &file, replay.About{})
	require.NoError(t, err)
	m.Step(ticks)
	m.Finish()
	require.NoError(t, recorder.Close())
	return file.Bytes()
}

func surveyOf(t *testing.T, file []byte) *report.Survey {
	r, err := replay.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	survey, err := report.Read(r)
	require.NoError(t, err)
	return survey
}

func pageOf(t *testing.T, file []byte) string {
	page, err := surveyOf(t, file).Page(nil)
	require.NoError(t, err)
	return string(page)
}

func TestAMinuteOfSixteenBotsIsSmallAndShowsItsQuadraticCalls(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays a whole minute")
	}
	file := recordArena(t, arena.Bots(), 16, 1800)
	assert.Less(t, len(file), 1_000_000)

	page := pageOf(t, file)
	var quadratic []string
	for _, found := range regexp.MustCompile(`([\w.]+) <b class="tag">`).FindAllStringSubmatch(page, -1) {
		quadratic = append(quadratic, found[1])
	}
	assert.ElementsMatch(t, []string{"Tank.OnFire", "Tank.OnBeam", "Tank.Headlight"}, quadratic)
	assert.Contains(t, page, "×16<")
	assert.NotContains(t, page, `id="thinned"`)
}

func TestALargeMatchIsThinnedAndSaysSo(t *testing.T) {
	assert.Contains(t, pageOf(t, recordMotes(t, 1, 12000, "")), "one tick in 3.")
	assert.Contains(t, pageOf(t, recordMotes(t, 2001, 1, "")), "only the 2000 oldest")
	if !testing.Short() {
		assert.Contains(t, pageOf(t, recordMotes(t, 150, 200, strings.Repeat("long ", 200))), `id="thinned"`)
	}
}

func TestStandingsCannotMakeAVastTable(t *testing.T) {
	m := matchtest.New(t, tickwire.Game{Schema: schema.New("ranks")})
	m.Server.Standings(func() (all []tickwire.Standing) {
		for i := range 500 {
			all = append(all, tickwire.Standing{Name: strings.Repeat("é", 1000), Details: map[string]float64{strconv.Itoa(i): 1}})
		}
		return all
	})
	var file bytes.Buffer
	recorder, err := replay.Record(m.Server, &file, replay.About{})
	require.NoError(t, err)
	m.Finish()
	require.NoError(t, recorder.Close())

	standings := surveyOf(t, file.Bytes()).Standings
	require.Len(t, standings, 500)
	assert.Equal(t, strings.Repeat("é", 128)+"…", standings[0].Name)
	assert.Len(t, standings[63].Details, 1)
	assert.Empty(t, standings[64].Details)
}

func TestTheSharesOfBytesAreOfAllThatWasSent(t *testing.T) {
	file := recordArena(t, arena.Bots(), 4, 150)
	r, err := replay.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	var sent, state float64
	for r.Next() {
		if r.Played() > 0 {
			sent, state = sent+float64(r.Tick().Traffic.BytesSent), state+float64(r.Tick().Traffic.UpdateBytes)
		}
	}
	shares, sum := map[string]float64{}, 0.0
	_, table, _ := strings.Cut(pageOf(t, file), `id="costs"`)
	for row := range strings.SplitSeq(table, "<tr") {
		if cells := regexp.MustCompile(`(?s)"text">([^<]+).*</i>([\d.]+)%`).FindStringSubmatch(row); cells != nil {
			share, err := strconv.ParseFloat(cells[2], 64)
			require.NoError(t, err)
			shares[cells[1]], sum = share, sum+share
		}
	}
	assert.InDelta(t, 100*state/sent, shares["replicated state"], 0.1)
	assert.Positive(t, shares["everything else"])
	assert.InDelta(t, 100, sum, 0.5)
}

func TestScoresNameEveryPlayerAndCountWhatTheyLeaveOut(t *testing.T) {
	m := matchtest.New(t, tickwire.Game{Schema: schema.New("ranks")})
	m.Server.Standings(func() (all []tickwire.Standing) {
		for i := range 1010 {
			all = append(all, tickwire.Standing{Peer: components.PeerID(i + 1), Name: " \u200b\u3164", Details: map[string]float64{strconv.Itoa(i % 9): 1}})
		}
		return all
	})
	var file bytes.Buffer
	recorder, err := replay.Record(m.Server, &file, replay.About{})
	require.NoError(t, err)
	m.Step(1)
	m.Finish()
	require.NoError(t, recorder.Close())

	page := pageOf(t, file.Bytes())
	for _, want := range []string{"</i>peer 7<", "and 10 more", "Left out: 1 column.", " 1 tick at"} {
		assert.True(t, strings.Contains(page, want), want) //nolint:testifylint // the page is too long to print
	}
}
