using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickwire.Tests
{
    /// <summary>A connection whose bytes a test puts in and takes out. Once warm, it allocates nothing.</summary>
    internal sealed class FakeConnection : IConnection
    {
        /// <summary>Each datagram has its size before it.</summary>
        public readonly ByteBuffer SentStream = new ByteBuffer(1 << 16), SentDatagrams = new ByteBuffer(1 << 16);
        public bool IsClosed;

        private readonly Queue<byte[]> datagrams = new Queue<byte[]>();
        private readonly ByteBuffer stream = new ByteBuffer();

        public Disconnect? Ended { get; set; }

        /// <summary>Takes stream bytes and then datagrams.</summary>
        public void Deliver(IReadOnlyList<byte[]> arrived)
        {
            stream.Bytes(arrived[0]);
            foreach (byte[] datagram in arrived.Skip(1)) datagrams.Enqueue(datagram);
        }

        public int ReadStream(Span<byte> buffer)
        {
            int count = Math.Min(buffer.Length, stream.Length);
            stream.Span.Slice(0, count).CopyTo(buffer);
            stream.RemoveFirst(count);
            return count;
        }

        public int ReadDatagram(Span<byte> buffer)
        {
            if (!datagrams.TryDequeue(out byte[]? datagram)) return 0;
            datagram.CopyTo(buffer);
            return datagram.Length;
        }

        public void SendStream(ReadOnlySpan<byte> bytes) => SentStream.Bytes(bytes);

        public void SendDatagram(ReadOnlySpan<byte> datagram)
        {
            if (datagram.Length > Frame.MaxDatagram) throw new InvalidOperationException($"a datagram has {datagram.Length} bytes");
            SentDatagrams.Sized(datagram);
        }

        public void Flush() { }

        public void Close() => IsClosed = true;
    }
}
