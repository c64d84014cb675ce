package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// example is a command line, without the program's name, and what it is for.
type example struct{ purpose, line string }

// examples is by the name of the command. The root's are under the empty name.
func (a *app) examples() map[string][]example {
	own := "--bot 'mine=python3 bot.py'"
	rivals := own + " --bot 'old=python3 old.py'"
	if len(a.bots) > 0 {
		rivals = own + " --bot " + shellLine([]string{a.bots[0].Name})
	}
	return map[string][]example{
		"": {
			{"Play a match between bots", "match"},
			{"See a command's flags and examples", "serve --help"},
		},
		"match": {
			{"Over real QUIC, with a page to watch it in afterwards", "match --report match.html"},
			{"As fast as it can go, over bad simulated links", "match --net sim --ticks 9000 --latency 50ms --loss 5%"},
			{"With a bot in another language", "match --bots 2 " + rivals},
		},
		"serve": {
			{"One match, once 16 clients are in", "serve --wait-for 16 --ticks 900 --ready-file ready.json"},
			{"For other machines, with metrics for this one", "serve --listen :7777 --http 127.0.0.1:9090"},
			{"Also for clients that have no QUIC, or no UDP", "serve --listen :7777 --ws :7778"},
		},
		"host": {
			{"Matches of four, 30 s each, with a page to watch them on", "host --room-size 4 --ticks 900 --spectators --http 127.0.0.1:9090"},
			{"One of several machines", "host --listen :7777 --lobby :8080 --advertise game-1.example.com:7777 --nats nats://queue.example:4222"},
		},
		"bots": {
			{"With the fingerprint that serve printed", `bots --connect 127.0.0.1:7777 --fingerprint "$FINGERPRINT" --bots 64`},
			{"Through the quick match of a host's lobby", "bots --lobby http://127.0.0.1:8080 --bots 200"},
		},
		"replay": {{"Make a page from what --record wrote", "replay match.twr --report match.html"}},
		"tournament": {
			{"Rate the game's bots; the same command resumes", "tournament --matches 200 --out results"},
			{"Stop once it is known whether the first bot is the stronger", "tournament --matches 5000 --sprt 0,20 " + rivals},
		},
		"worker": {{"Play for tournaments that have the same --nats", "worker --nats nats://127.0.0.1:4222 --jobs 4"}},
		"train":  {{"As tickwire.VectorEnv starts it", "train --connect 127.0.0.1:40000 --matches 64 --repeat 4 --latency 50ms"}},
		"token":  {{"Admit ada for ten minutes", "token --identity ada --ttl 10m --token-secret-file secret"}},
		"schema": {
			{"Keep the manifest of a release", "schema > released.json"},
			{"List what would break that release's clients", "schema --check released.json"},
		},
		"level": {
			{"List a level's size and its markers", "level keep.glb"},
			{"See where a wide character can walk in it", "level keep.glb --report keep.html --radius 0.6"},
		},
		"fanout": {{"Draw the cost at three sizes", "fanout --players 16,64,256 --plot fanout.svg"}},
		"completion": {
			{"For bash, with the bash-completion package", "completion bash > ~/.local/share/bash-completion/completions/" + programName()},
			{"For fish", "completion fish > ~/.config/fish/completions/" + programName() + ".fish"},
		},
	}
}

// addExamples puts the examples into the help of the root and its commands.
func (a *app) addExamples(root *cobra.Command) {
	examples := a.examples()
	root.Example = exampleText(examples[""])
	for _, cmd := range root.Commands() {
		cmd.Example = exampleText(examples[cmd.Name()])
	}
}

func exampleText(examples []example) string {
	blocks := make([]string, len(examples))
	for i, e := range examples {
		blocks[i] = "  # " + e.purpose + "\n  " + programName() + " " + e.line
	}
	return strings.Join(blocks, "\n\n")
}
