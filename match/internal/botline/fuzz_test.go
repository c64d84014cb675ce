package botline_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/internal/botline"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/rpc"
)

type letter struct {
	Text   string `net:"len=16"`
	Weight float32
	Marks  []int16
	Sealed bool
}

// FuzzAnswer gives a line to a client that is in a match. What the client takes, the server must take too.
func FuzzAnswer(f *testing.F) {
	for _, seed := range []string{
		``, `null`, `{`, "{\xff}", `{"protocol":1}`, `{"protocol":1.0} 1`, `{"tick":$TICK}`, `{"tick":-1e99}`,
		`{"tick":$TICK,` + walk + `,"calls":[` + shout + `]}`,
		`{"tick":$TICK,"inputs":[null,{"name":"Walk","entity":4294967295,"value":null}]}`,
		`{"tick":$TICK,"calls":[{"name":"Runner.Shout","entity":99,"args":{"N":1}},{"name":"tickwire.Ready"}]}`,
		`{"tick":$TICK,"calls":[{"name":"Runner.Echo","entity":$ME,"args":{"N":1}}]}`,
		`{"tick":$TICK,"calls":[{"name":"Runner.Post","entity":$ME,"args":{"Text":"é","Weight":1e3,"Marks":[-1,2],"Sealed":true}}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, client, talk, numbers := joinedTalk(t)
		line := []byte(numbers.Replace(text))
		for _, err := range []error{talk.CheckGreeting(line), talk.Act(line)} {
			if err == nil {
				require.True(t, json.Valid(line), "it was taken, and is not JSON")
			} else {
				require.True(t, utf8.ValidString(err.Error()), "%q", err)
			}
		}
		m.Step(3)
		require.True(t, client.Ready(), m.Log())
		next, err := talk.View()
		require.NoError(t, err)
		require.True(t, json.Valid(next), "%s", next)
	})
}

// joinedTalk has shown a view with the client's runner. The replacer fills in $TICK and $ME.
func joinedTalk(t *testing.T) (*matchtest.Match, *matchtest.Client, *botline.Talk, *strings.Replacer) {
	g := testgame.New()
	post, setUp := rpc.Server[letter](g.Schema, "Runner.Post", rpc.Unreliable), g.Server
	g.Server = func(s *tickwire.Server) error {
		post.Handle(s.World, func(rpc.Call, letter) error { return nil })
		return setUp(s)
	}
	m := matchtest.New(t, g.Game)
	client := m.Join()
	talk := botline.New(client.World)
	line, err := talk.View()
	require.NoError(t, err)
	var v view
	require.NoError(t, json.Unmarshal(line, &v))
	require.Len(t, v.Entities, 1)
	return m, client, talk, strings.NewReplacer("$TICK", fmt.Sprint(v.Tick), "$ME", fmt.Sprint(v.Entities[0].ID))
}
