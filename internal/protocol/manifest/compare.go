package manifest

import (
	"fmt"
	"maps"
	"slices"
)

// None stands for a method that the other build lacks.
const None = -1

// Agreement is how a client's build lines up with a server's.
type Agreement struct {
	// Conflicts is what refuses the join, a line each.
	Conflicts []string
	// ToClient gives the client's index for each of the server's methods, and ToServer the reverse.
	ToClient, ToServer []int
}

// Compare lines up two builds of a game. Methods may come and go between them. Everything else
// is state that a client must decode, and has to be the same.
func Compare(server, client *Manifest) Agreement {
	a := Agreement{
		ToClient: slices.Repeat([]int{None}, len(server.Methods)),
		ToServer: slices.Repeat([]int{None}, len(client.Methods)),
	}
	a.compareState(server.stateLayouts(), client.stateLayouts())
	a.pairMethods(server.Methods, client.Methods)
	for s, c := range a.ToClient {
		if c != None {
			a.agree("method "+server.Methods[s].Name, server.Methods[s].Layout(), client.Methods[c].Layout())
		}
	}
	return a
}

func (a *Agreement) agree(what, server, client string) {
	if server != client {
		a.Conflicts = append(a.Conflicts, fmt.Sprintf("%s is %s on the server but %s on the client", what, server, client))
	}
}

func (a *Agreement) compareState(server, client map[string]string) {
	all := maps.Clone(server)
	maps.Copy(all, client)
	for _, what := range slices.Sorted(maps.Keys(all)) {
		a.agree(what, orMissing(server[what]), orMissing(client[what]))
	}
}

func orMissing(layout string) string {
	if layout == "" {
		return "missing"
	}
	return layout
}

// pairMethods matches by name first, so an alias never takes a method that has its own partner.
func (a *Agreement) pairMethods(server, client []Method) {
	byName := map[string]int{}
	for c, m := range client {
		for _, name := range m.names() {
			byName[name] = c
		}
	}
	for _, exact := range []bool{true, false} {
		for s, m := range server {
			for _, name := range m.names() {
				c, found := byName[name]
				if found && a.ToClient[s] == None && a.ToServer[c] == None && (!exact || client[c].Name == m.Name) {
					a.ToClient[s], a.ToServer[c] = c, s
				}
			}
		}
	}
}

func (m *Method) names() []string { return append([]string{m.Name}, m.Aliases...) }

func (m *Manifest) stateLayouts() map[string]string {
	layouts := map[string]string{}
	if m.Settings != nil {
		layouts["the type of the settings"] = m.Settings.String()
	}
	for _, k := range m.Kinds {
		layouts["kind "+k.Name] = k.Transform.String() + note(k.Mover != "", "moved by its "+k.Mover) +
			note(len(k.Predicted) > 0, fmt.Sprint("predicting ", k.Predicted)) + note(k.Attachable, "attachable")
		if k.Level != "" {
			layouts["level "+k.Name] = k.Level
		}
	}
	for _, c := range m.Components[1:] {
		layouts["component "+c.Name] = c.Type.String() + note(c.Audience != Everyone, "for "+string(c.Audience)) +
			note(c.SpawnOnly, "at spawn only") + note(c.OwnerWrites, "written by its owner")
	}
	for _, in := range m.Inputs {
		layouts["input "+in.Name] = in.Type.String() + note(len(in.Presses) > 0, fmt.Sprint("with the presses ", in.Presses))
	}
	return layouts
}

func note(applies bool, text string) string {
	if !applies {
		return ""
	}
	return " (" + text + ")"
}
