package csharpgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/internal/protocol/manifest"
)

// maxParameters is the most fields of a struct that become parameters. A larger struct is passed whole.
const maxParameters = 8

// declareMethod uses Mirror's prefixes: Cmd to the server, Rpc to observers, and Target to one client.
func (g *generator) declareMethod(index int, m *manifest.Method) {
	short := g.shortName(m)
	args := g.value(short+"Args", m.Args)
	if m.Kind == manifest.Request {
		reply := g.value(short+"Reply", m.Reply)
		g.property("The request", m.Name, short, fmt.Sprintf("Request<%s, %s>", args.typ, reply.typ), args.codec, reply.codec)
		return
	}

	handle, typ := fmt.Sprint("method", index), fmt.Sprintf("Method<%s, %s>", g.entityType, args.typ)
	g.client.add("internal readonly %s %s;\n", typ, handle)
	g.constructor.add("%s = new %s(this, %s, %s);", handle, typ, literal(m.Name), args.codec)
	event := func(prefix string) {
		g.client.add("%s\npublic event Action<Call<%s>, %s> %s", summary("Runs for each call of", m.Name), g.entityType, args.typ, g.clientNames.claim(prefix+short))
		g.client.add("{\nadd => %s.OnCall += value;\nremove => %[1]s.OnCall -= value;\n}\n", handle)
	}
	comment := summary("Calls", m.Name)
	parameters, argument := flatten(args)
	list := strings.Join(parameters, ", ")
	switch m.Kind {
	case manifest.Server:
		g.entity.add("%s\npublic bool %s(%s) => this.Client.%s.Send(this, %s);\n", comment, g.entityNames.claim("Cmd"+short), list, handle, argument)
	case manifest.Relay:
		list = strings.Join(append([]string{"RelayTarget to"}, parameters...), ", ")
		g.entity.add("%s\npublic bool %s(%s) => this.Client.%s.Send(this, %s, to);\n", comment, g.entityNames.claim("Relay"+short), list, handle, argument)
		event("Rpc")
	case manifest.Message:
		g.client.add("%s\npublic bool %s(%s) => this.%s.Send(null, %s);\n", comment, g.clientNames.claim("Send"+short), list, handle, argument)
		event("On")
	case manifest.Client:
		event("Target")
	default:
		event("Rpc")
	}
}

// shortName leaves out the kind in a name such as "Tank.Fire", unless another method would then have the same.
func (g *generator) shortName(m *manifest.Method) string {
	shorten := func(name string) string {
		kind, rest, found := strings.Cut(name, ".")
		if found && slices.ContainsFunc(g.manifest.Kinds, func(k manifest.Kind) bool { return k.Name == kind }) {
			return pascal(rest)
		}
		return pascal(name)
	}
	short := shorten(m.Name)
	if short != pascal(m.Name) && slices.ContainsFunc(g.manifest.Methods, func(o manifest.Method) bool { return o.Name != m.Name && shorten(o.Name) == short }) {
		return pascal(m.Name)
	}
	return short
}

// flatten returns a method's parameters, and the expression that makes its arguments of them.
func flatten(args value) (parameters []string, argument string) {
	switch {
	case args.typ == "Empty":
		return nil, "default"
	case len(args.fields) == 0 || len(args.fields) > maxParameters:
		return []string{args.typ + " value"}, "value"
	}
	names := newScope("to")
	var members []string
	for _, f := range args.fields {
		name := names.parameter(f.name)
		parameters = append(parameters, f.typ+" "+name)
		members = append(members, f.name+" = "+name)
	}
	return parameters, fmt.Sprintf("new %s { %s }", args.typ, strings.Join(members, ", "))
}
