using System;

namespace Tickwire
{
    /// <summary>Seals or opens the packets of one direction of the UDP lane.</summary>
    internal sealed class LaneKeys : IDisposable
    {
        private const int GenerationBits = 22;

        private readonly Suite suite;
        private readonly byte[] baseKey;
        private readonly uint? id;
        private readonly SequenceWindow opened = new SequenceWindow();
        /// <summary>The keys of the generation before the newest packet's, its own, and the next.</summary>
        private readonly SFrameKey?[] keys = new SFrameKey?[3];

        /// <summary>The client's packets have the lane's <paramref name="id"/>, and the server's none.</summary>
        public LaneKeys(Suite suite, byte[] baseKey, uint? id) => (this.suite, this.baseKey, this.id) = (suite, baseKey, id);

        public void Seal(ByteBuffer packet, ulong counter, ReadOnlySpan<byte> plain)
        {
            SFrameHeader.Write(packet.Clear(), KeyId(counter), counter);
            Key(counter).Seal(packet, counter, plain);
        }

        /// <summary>Returns false for a packet that is forged, replayed or too old.</summary>
        public bool Open(Reader packet, ByteBuffer plain, out ulong counter)
        {
            int start = packet.Position;
            if (!SFrameHeader.TryRead(ref packet, out ulong keyId, out counter) || keyId != KeyId(counter)) return false;
            if (counter >> GenerationBits > (opened.Newest >> GenerationBits) + 1 || !opened.IsFresh(counter)) return false;
            if (!Key(counter).Open(packet.Since(start), counter, packet.Rest, plain)) return false;
            opened.Add(counter);
            return true;
        }

        public void Dispose()
        {
            foreach (SFrameKey? key in keys) key?.Dispose();
        }

        private ulong KeyId(ulong counter) => id == null ? counter >> GenerationBits : counter >> GenerationBits << 32 | id.Value;

        private SFrameKey Key(ulong counter)
        {
            ref SFrameKey? key = ref keys[(counter >> GenerationBits) % 3];
            if (key?.Id == KeyId(counter)) return key;
            key?.Dispose();
            return key = new SFrameKey(suite, baseKey, KeyId(counter));
        }
    }
}
