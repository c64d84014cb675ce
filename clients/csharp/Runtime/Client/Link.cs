using System;
using System.Text;

namespace Tickwire
{
    internal enum MessageType { Hello = 1, Welcome, Commit, Goodbye }

    /// <summary>The messages on a connection's stream.</summary>
    internal sealed class Link
    {
        /// <summary>Covers a welcome with the largest manifest. A longer message is malformed.</summary>
        private const int MaxMessage = 33 << 20;
        /// <summary>What is read in one step. The rest waits.</summary>
        private const int MaxRead = 4 << 20;
        private const int Chunk = 16 << 10, MaxGoodbyeText = 1000;

        public readonly IConnection Connection;
        public int SilentSteps;

        private readonly ByteBuffer received = new ByteBuffer(2 * Chunk), message = new ByteBuffer(256);
        private int position, next;

        public Link(IConnection connection) => Connection = connection;

        public bool HasMessage => Peek(out _, out _);

        public void ReadStream()
        {
            SilentSteps++;
            received.RemoveFirst(position);
            position = 0;
            for (int total = 0, count = 1; count > 0 && total < MaxRead; total += count)
            {
                int at = received.Extend(Chunk);
                count = Connection.ReadStream(received.Data.AsSpan(at, Chunk));
                received.Length = at + count;
                if (count > 0) SilentSteps = 0;
            }
        }

        /// <summary>Shows the next message, if it is whole and of this type. Its bytes last for the step.</summary>
        public bool Peek(MessageType type, out Reader body) => Peek(out MessageType found, out body) && found == type;

        public void Consume() => position = next;

        public void Send(MessageType type, string json) => Send(type, Encoding.UTF8.GetBytes(json));

        public void Send(MessageType type, ReadOnlySpan<byte> body)
        {
            message.Clear().Count(body.Length + 1);
            message.Byte((int)type);
            message.Bytes(body);
            Connection.SendStream(message.Span);
        }

        public Disconnect SayGoodbye(string reason, string detail)
        {
            string sent = detail.Substring(0, Math.Min(detail.Length, MaxGoodbyeText));
            Send(MessageType.Goodbye, Json.Object(("reason", Json.Quote(reason)), ("detail", Json.Optional(sent))));
            Connection.Flush();
            return new Disconnect(reason, detail);
        }

        private bool Peek(out MessageType type, out Reader body)
        {
            (type, body) = (default, default);
            var r = new Reader(received.Data, position, received.Length);
            if (!r.TryVarint(out ulong length)) return false;
            if (length > MaxMessage) throw new WireException($"a message of {length} bytes is longer than {MaxMessage}");
            if ((int)length > r.Left) return false;
            body = r.Take((int)length);
            (type, next) = ((MessageType)body.Byte(), r.Position);
            return true;
        }
    }
}
