package csharpgen

import (
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// maxName keeps a name, with those of the structs around it, far below what the compiler takes. The rest is cut.
const maxName = 64

// What the library and the language already use, in each scope.
const (
	objectMembers = "Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString Wire "
	clientMembers = objectMembers + `Advance CanResume Config Connect Converged DeltaTime Disconnect Disconnected Find Fraction
		IsConnected IsReady JoinGroup LeaveGroup Master OnConnect OnCorrection OnDisconnect OnLoadScene OnMasterChange OnTick
		PeerId ReadSettings Resume ResumeSecret Scene Settings Stats Step Tick TickRate ViewProgress`
	entityMembers = objectMembers + `CanTakeControl Client Creator DrawnTransform Holder IsHeld IsOwned IsSpawned Kind
		LatestTransform LocalTransform NetId Network Owner Parent Position ReleaseControl ReleaseOwnership RequestOwnership
		TakeControl Transform UserData`
	libraryTypes = `ByteBuffer ClientConfig ClientStats Codecs ComponentDeclaration Declaration DespawnReason Disconnect Empty
		IConnection InputDeclaration Kind LobbyClient LobbyException Method NetTransform NetworkClient NetworkEntity Owner Quat Reader
		RelayTarget RequestError RoomInfo RoomRequest Step System Ticket Tickwire Vec3 WebSocketConnection Wire WireException WireType`
	keywords = `abstract as await base bool break byte case catch char checked class const continue decimal default delegate do
		double else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is
		lock long namespace new null object operator out override params private protected public readonly ref return sbyte sealed
		short sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe ushort using
		virtual void volatile while`
)

// scope is the identifiers that are taken in one class, struct, namespace or list of parameters.
type scope map[string]bool

func newScope(taken string, more ...string) scope {
	s := scope{}
	for _, name := range append(strings.Fields(taken), more...) {
		s[name] = true
	}
	return s
}

// claim takes an identifier, with a number after it if it is taken already.
func (s scope) claim(identifier string) string {
	free := identifier
	for n := 2; s[free]; n++ {
		free = identifier + strconv.Itoa(n)
	}
	s[free] = true
	return free
}

// pascal makes an identifier of a name's letters and digits. It never starts with a lower-case
// ASCII letter, so it is no keyword and none of the generated file's private names.
func pascal(name string) string {
	var out []rune
	for _, word := range strings.FieldsFunc(name, func(r rune) bool { return r > 0xffff || !unicode.IsLetter(r) && (r < '0' || r > '9') }) {
		runes := []rune(word)
		runes[0] = unicode.ToUpper(runes[0])
		out = append(out, runes...)
	}
	if len(out) == 0 || !unicode.IsLetter(out[0]) {
		out = slices.Insert(out, 0, 'N')
	}
	return string(out[:min(len(out), maxName)])
}

// parameter turns a member's identifier into a parameter's.
func (s scope) parameter(member string) string {
	runes := []rune(member)
	for i := 0; i < len(runes) && unicode.IsUpper(runes[i]) && (i == 0 || i+1 == len(runes) || !unicode.IsLower(runes[i+1])); i++ {
		runes[i] = unicode.ToLower(runes[i])
	}
	name := s.claim(string(runes))
	if slices.Contains(strings.Fields(keywords), name) {
		return "@" + name
	}
	return name
}

// literal writes text as a C# string of printable ASCII, since C# also ends a line at U+0085 and U+2028.
func literal(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '"' || unit == '\\':
			b.WriteString(`\` + string(rune(unit)))
		case unit < ' ' || unit > '~':
			fmt.Fprintf(&b, `\u%04x`, unit)
		default:
			b.WriteByte(byte(unit))
		}
	}
	return `"` + b.String() + `"`
}

// summary is a documentation comment that gives a declared name.
func summary(what, name string) string {
	return "/// <summary>" + what + " " + strings.ReplaceAll(html.EscapeString(literal(name)), "&#34;", `"`) + ".</summary>"
}
