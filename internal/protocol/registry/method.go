package registry

import (
	"reflect"

	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// Method is a remote call.
type Method struct {
	Registry *Registry
	Name     string
	Aliases  []string
	Index    int
	Kind     manifest.MethodKind
	Reliable bool

	// Component, if set, is one that the entity must have.
	Component *Component
	AnyCaller bool
	SkipOwner bool
	Buffered  bool
	Builtin   bool
	// InInputTick matters to the server alone, so the manifest leaves it out.
	InInputTick bool

	GoType      reflect.Type
	Args, Reply *codec.Codec
	// OnEntity is false for a message or a request.
	OnEntity bool
}

// NewMethod compiles a method, for its options to be set and then for [Registry.AddMethod].
func NewMethod[T any](name string, kind manifest.MethodKind, reliable bool) *Method {
	t := reflect.TypeFor[T]()
	return &Method{
		Name: name, Kind: kind, Reliable: reliable, GoType: t, Args: compile("method", name, t),
		OnEntity: kind != manifest.Message && kind != manifest.Request,
	}
}

// SetReply compiles the reply of a request.
func (m *Method) SetReply(t reflect.Type) { m.Reply = compile("the reply of", m.Name, t) }

// AddMethod declares m.
func (r *Registry) AddMethod(m *Method) {
	m.check(r)
	m.Registry = r
	r.declare("method", append([]string{m.Name}, m.Aliases...), func() { r.Methods = append(r.Methods, m) })
}

func (m *Method) check(r *Registry) {
	fansOut := m.Kind == manifest.Multicast || m.Kind == manifest.Relay
	switch {
	case m.AnyCaller && m.Kind != manifest.Server && m.Kind != manifest.Relay:
		Panicf("method %q: AnyCaller is for server methods and relays, so remove it", m.Name)
	case m.InInputTick && m.Kind != manifest.Server:
		Panicf("method %q: InInputTick is for server methods, so remove it", m.Name)
	case m.SkipOwner && m.Kind != manifest.Multicast:
		Panicf("method %q: SkipOwner is for multicasts, so remove it", m.Name)
	case m.Buffered && (!fansOut || !m.Reliable):
		Panicf("method %q: only a reliable multicast or relay can be Buffered", m.Name)
	case m.Component != nil && (!m.OnEntity || m.Component.Registry != r):
		Panicf("method %q: only a method on an entity can be bound, and only to a component of its schema", m.Name)
	case !m.Reliable && m.Args.MinSize() > wire.MaxUnreliableArgs:
		Panicf("method %q: its arguments take %d bytes and an unreliable call holds %d, so declare it rpc.Reliable",
			m.Name, m.Args.MinSize(), wire.MaxUnreliableArgs)
	}
}

// OutlastsScene reports whether a call still counts after a change of scene. Only asking for a group
// does, since a peer keeps its groups from scene to scene.
func (m *Method) OutlastsScene() bool { return m == m.Registry.Builtin.Subscribe }

// Describe returns the method's entry in the manifest.
func (m *Method) Describe() manifest.Method {
	d := manifest.Method{
		Name: m.Name, Aliases: m.Aliases, Kind: m.Kind, Reliable: m.Reliable, Args: m.Args.Type(),
		AnyCaller: m.AnyCaller, SkipOwner: m.SkipOwner, Buffered: m.Buffered,
	}
	if m.Reply != nil {
		d.Reply = m.Reply.Type()
	}
	if m.Component != nil {
		d.Component = m.Component.Name
	}
	d.Hash = manifest.Hash([]byte(d.Name + " " + d.Layout()))
	return d
}
