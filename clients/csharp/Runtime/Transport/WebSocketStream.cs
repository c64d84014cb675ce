using System;
using System.Buffers.Binary;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Tickwire
{
    /// <summary>
    /// The client's side of RFC 6455, for binary messages. One thread may read while another writes.
    /// ClientWebSocket would not do: Mono's cannot pin a certificate, and it hides the address that the UDP lane needs.
    /// </summary>
    internal sealed class WebSocketStream
    {
        /// <summary>The protocol's limit on a message. A longer one is malformed.</summary>
        public const int MaxMessage = 65536;
        public const int Binary = 2, Close = 8, Ping = 9, Pong = 10;
        private const int MaxResponse = 16 << 10, MaxControl = 125;

        private readonly Stream stream;
        private readonly RandomNumberGenerator random = RandomNumberGenerator.Create();
        private readonly ByteBuffer frame = new ByteBuffer(2048);
        private readonly byte[] head = new byte[8], masks = new byte[1024];
        private int masksLeft;

        public WebSocketStream(Stream stream) => this.stream = stream;

        public void Handshake(Uri url)
        {
            var nonce = new byte[16];
            random.GetBytes(nonce);
            string key = Convert.ToBase64String(nonce), host = url.HostNameType == UriHostNameType.IPv6 ? url.Authority : $"{url.IdnHost}:{url.Port}";
            byte[] request = Encoding.ASCII.GetBytes($"GET {(url.AbsolutePath == "/" ? "/tickwire/1" + url.Query : url.PathAndQuery)} HTTP/1.1\r\n"
                + $"Host: {host}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n");
            stream.Write(request, 0, request.Length);

            var response = new StringBuilder();
            for (uint last = 0; last != 0x0d0a0d0a; last = last << 8 | head[0])
            {
                if (response.Length == MaxResponse) throw new IOException("the server's answer is not HTTP");
                Fill(head, 0, 1);
                response.Append((char)head[0]);
            }
            string[] lines = response.ToString().Split('\n');
            using var sha = SHA1.Create();
            string accept = Convert.ToBase64String(sha.ComputeHash(Encoding.ASCII.GetBytes(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")));
            bool Accepts(string line) => line.StartsWith("Sec-WebSocket-Accept:", StringComparison.OrdinalIgnoreCase) && line.Substring(21).Trim() == accept;
            if (!lines[0].StartsWith("HTTP/1.1 101", StringComparison.Ordinal) || !lines.Any(Accepts))
            {
                throw new IOException($"the server did not open a WebSocket, but answered {Json.Quote(lines[0].Trim())}");
            }
        }

        /// <summary>Reads a control frame into <paramref name="control"/>, or adds a frame to the message. It returns 0 until the message is whole.</summary>
        public int Read(ByteBuffer message, ByteBuffer control)
        {
            Fill(head, 0, 2);
            (int opcode, bool final, long size) = (head[0] & 0x7f, head[0] >= 0x80, head[1]);
            if (size > 127 || opcode is not (0 or Binary or Close or Ping or Pong)) throw new WireException("a WebSocket frame is masked, or is not binary");
            if (size > MaxControl)
            {
                Fill(head, 0, size == 126 ? 2 : 8);
                size = size == 126 ? BinaryPrimitives.ReadUInt16BigEndian(head) : BinaryPrimitives.ReadInt64BigEndian(head);
            }
            ByteBuffer into = opcode >= Close ? control.Clear() : message;
            if (size < 0 || size > (opcode >= Close ? MaxControl : MaxMessage - message.Length)) throw new WireException("a WebSocket message is too long");
            int at = into.Extend((int)size);
            Fill(into.Data, at, (int)size);
            return opcode >= Close ? opcode : final ? Binary : 0;
        }

        public void Write(int opcode, ReadOnlySpan<byte> payload)
        {
            frame.Clear().Byte(0x80 | opcode);
            frame.Byte(0x80 | Math.Min(payload.Length, 126));
            if (payload.Length >= 126) frame.Fixed(BinaryPrimitives.ReverseEndianness(checked((ushort)payload.Length)), 2);
            if (masksLeft == 0)
            {
                random.GetBytes(masks);
                masksLeft = masks.Length;
            }
            masksLeft -= 4;
            frame.Bytes(masks.AsSpan(masksLeft, 4));
            int at = frame.Length;
            frame.Bytes(payload);
            for (int i = 0; i < payload.Length; i++) frame.Data[at + i] ^= masks[masksLeft + (i & 3)];
            stream.Write(frame.Data, 0, frame.Length);
        }

        private void Fill(byte[] buffer, int at, int count)
        {
            while (count > 0)
            {
                int read = stream.Read(buffer, at, count);
                if (read == 0) throw new IOException("the server closed the connection");
                (at, count) = (at + read, count - read);
            }
        }
    }
}
