using System;
using System.IO;
using System.Text;

namespace Tickwire
{
    /// <summary>The two lanes as records in a WebSocket's messages. It has no socket, and its user locks it.</summary>
    internal sealed class Records
    {
        private const int Stream = 0, Datagram = 1, Credit = 2, Ping = 3, Pong = 4, End = 5, Goodbye = 6, LaneRequest = 7, LaneOffer = 8;
        private const int Window = 256 << 10, CreditEvery = 32 << 10, MaxRecords = 256, MaxChunk = 32 << 10;
        /// <summary>As on the server. Past it the connection ends as too_slow.</summary>
        private const int MaxBacklog = 8 << 20;
        /// <summary>Datagrams that wait for the game, and for the socket. Further ones are lost.</summary>
        private const int MaxUnread = 256, MaxUnwritten = 16;

        /// <summary>What the server said in place of the rest of its stream.</summary>
        public Disconnect? Farewell;
        public byte[]? Offer;
        public bool Closing, SentEnd, ReceivedEnd;

        /// <summary>Each datagram has its size before it.</summary>
        private readonly ByteBuffer streamIn = new ByteBuffer(), streamOut = new ByteBuffer(), datagramsIn = new ByteBuffer(), datagramsOut = new ByteBuffer();
        private readonly ByteBuffer suites = new ByteBuffer(), number = new ByteBuffer();
        private int credit = Window, allowed = Window, taken, unread, unwritten;
        private ulong? owedPong;

        public bool IsDrained => streamIn.Length == 0;

        public void RequestLane(params Suite[] offered)
        {
            foreach (Suite suite in offered) suites.Count((int)suite);
        }

        public bool SendStream(ReadOnlySpan<byte> bytes)
        {
            if (streamOut.Length + bytes.Length > MaxBacklog) return false;
            if (!Closing) streamOut.Bytes(bytes);
            return true;
        }

        public void SendDatagram(ReadOnlySpan<byte> datagram)
        {
            if (Closing || unwritten == MaxUnwritten) return;
            unwritten++;
            datagramsOut.Section((Tag)Datagram, datagram);
        }

        public int ReadStream(Span<byte> buffer)
        {
            int count = Math.Min(buffer.Length, streamIn.Length);
            streamIn.Span.Slice(0, count).CopyTo(buffer);
            streamIn.RemoveFirst(count);
            taken += count;
            return count;
        }

        public int ReadDatagram(Span<byte> buffer)
        {
            if (unread == 0) return 0;
            unread--;
            Reader r = datagramsIn.Read(), datagram = r.Sized();
            datagram.Rest.CopyTo(buffer);
            datagramsIn.RemoveFirst(r.Position);
            return datagram.Left;
        }

        public void Take(Reader message)
        {
            for (int count = 0; message.More; count++)
            {
                if (count == MaxRecords) throw new WireException("a WebSocket message has too many records");
                (ulong type, Reader body) = (message.Varint(), message.Sized());
                switch (type)
                {
                    case Stream:
                        if (ReceivedEnd || body.Left > allowed) throw new WireException("the server sent beyond its credit, or after its end");
                        allowed -= body.Left;
                        if (Closing) taken += body.Left;
                        else streamIn.Bytes(body.Rest);
                        break;
                    case Datagram:
                        if (body.Left > Frame.MaxDatagram) throw new WireException("a datagram is too long");
                        if (!body.More || unread == MaxUnread) break;
                        unread++;
                        datagramsIn.Sized(body.Rest);
                        break;
                    case Credit: credit += body.Count(Window - credit); break;
                    case Ping: owedPong = body.Varint(); break;
                    case End: (ReceivedEnd, Closing) = (true, true); break;
                    case Goodbye: Farewell = ParseGoodbye(Encoding.UTF8.GetString(body.Rest)); break;
                    case LaneOffer: Offer = body.Rest.ToArray(); break;
                }
            }
        }

        /// <summary>Makes the next message, and returns whether there is one.</summary>
        public bool Next(ByteBuffer message)
        {
            message.Clear().Section((Tag)LaneRequest, suites.Span);
            suites.Clear();
            if (owedPong != null) Number(message, Pong, owedPong.Value);
            owedPong = null;
            if (taken >= CreditEvery)
            {
                Number(message, Credit, (ulong)taken);
                (allowed, taken) = (allowed + taken, 0);
            }
            int chunk = Math.Min(Math.Min(credit, MaxChunk), streamOut.Length);
            message.Section(Stream, streamOut.Span.Slice(0, chunk));
            streamOut.RemoveFirst(chunk);
            credit -= chunk;
            message.Bytes(datagramsOut.Span);
            datagramsOut.Clear();
            unwritten = 0;
            if (Closing && !SentEnd && (streamOut.Length == 0 || ReceivedEnd))
            {
                message.Byte(End);
                message.Count(0);
                streamOut.Clear();
                SentEnd = true;
            }
            return message.Length > 0;
        }

        private void Number(ByteBuffer message, int type, ulong value)
        {
            number.Clear().Varint(value);
            message.Section((Tag)type, number.Span);
        }

        private static Disconnect? ParseGoodbye(string text)
        {
            const string Prefix = "goodbye ";
            if (!text.StartsWith(Prefix, StringComparison.Ordinal)) return null;
            string[] parts = text.Substring(Prefix.Length).Split(new[] { ':' }, 2);
            return new Disconnect(parts[0], parts.Length > 1 ? parts[1].TrimStart() : "");
        }
    }
}
