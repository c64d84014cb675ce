// Package quicnet carries the engine's two lanes over QUIC. A server calls [Listen], and a client [Dial].
//
// On the wire, with the ALPN "tickwire/1":
//
//   - The client opens one bidirectional stream, which carries the engine's bytes and nothing else.
//     The server accepts the connection when the first of them arrives.
//   - Each datagram is one QUIC datagram (RFC 9221).
//   - To close, a side finishes its half of the stream, and the other answers by finishing its own.
//     A side that has read to the end opens an empty unidirectional stream, as a receipt. A side that
//     has both read to the end and seen a receipt closes the connection with code 0. After three
//     seconds it closes with code 1 instead.
//   - The close with code 1 has the text "goodbye REASON: DETAIL" if the side had said goodbye, so
//     that a peer behind a backlog still learns why.
//
// The receipt is needed because closing a QUIC connection discards what the peer has not read. If
// both sides finish their halves at once, the end of the peer's half does not prove that it read ours.
//
// With [ServerConfig.WebOrigins], the same port also speaks HTTP/3. A connection may then carry one
// WebTransport session, at the path /tickwire/1, whose streams and datagrams are used as above. A page
// that has said goodbye closes its session with code 3, which counts as the goodbye even if the
// message itself is lost. A page cannot see the text of a close, so the server sends it that text
// along with the goodbye, on a unidirectional stream of its own.
package quicnet
