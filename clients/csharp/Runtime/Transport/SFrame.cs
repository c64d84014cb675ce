using System;
using System.Buffers.Binary;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Tickwire
{
    /// <summary>The cipher suites of the UDP lane, by their numbers in RFC 9605.</summary>
    internal enum Suite { AesCtrHmac = 1, AesGcm = 4 }

    /// <summary>SFrame's header: a key id and a counter.</summary>
    internal static class SFrameHeader
    {
        public static void Write(ByteBuffer w, ulong keyId, ulong counter)
        {
            int keyBytes = Width(keyId), counterBytes = Width(counter);
            w.Byte((keyBytes == 0 ? (int)keyId : 7 + keyBytes) << 4 | (counterBytes == 0 ? (int)counter : 7 + counterBytes));
            while (keyBytes-- > 0) w.Byte((int)(keyId >> 8 * keyBytes));
            while (counterBytes-- > 0) w.Byte((int)(counter >> 8 * counterBytes));
        }

        public static bool TryRead(ref Reader r, out ulong keyId, out ulong counter)
        {
            (keyId, counter) = (0, 0);
            if (!r.More) return false;
            int first = r.Byte();
            return TryField(ref r, first >> 4, out keyId) && TryField(ref r, first & 15, out counter);
        }

        private static bool TryField(ref Reader r, int bits, out ulong value)
        {
            value = bits < 8 ? (ulong)bits : 0;
            if (r.Left < bits - 7) return false;
            for (; bits > 7; bits--) value = value << 8 | r.Byte();
            return true;
        }

        private static int Width(ulong value)
        {
            int width = 0;
            for (ulong rest = value; value >= 8 && rest != 0; rest >>= 8) width++;
            return width;
        }
    }

    /// <summary>The key and the salt that SFrame derives for one key id.</summary>
    internal sealed class SFrameKey : IDisposable
    {
        private const int NonceBytes = 12;

        public readonly ulong Id;

        private readonly Aead aead;
        private readonly byte[] salt, nonce = new byte[NonceBytes];

        public SFrameKey(Suite suite, byte[] baseKey, ulong id)
        {
            Id = id;
            using var extract = new HMACSHA256(new byte[32]);
            using var expand = new HMACSHA256(extract.ComputeHash(baseKey));
            byte[] Derive(string what, int length)
            {
                var label = new byte[10];
                BinaryPrimitives.WriteUInt64BigEndian(label, id);
                label[9] = (byte)suite;
                byte[] info = Encoding.ASCII.GetBytes($"SFrame 1.0 Secret {what} ").Concat(label).ToArray();
                byte[] first = expand.ComputeHash(info.Append((byte)1).ToArray());
                return first.Concat(expand.ComputeHash(first.Concat(info).Append((byte)2).ToArray())).Take(length).ToArray();
            }
            aead = suite == Suite.AesGcm ? new GcmAead(Derive("key", 16)) : new CtrHmacAead(Derive("key", 48));
            salt = Derive("salt", NonceBytes);
        }

        /// <summary>Appends the ciphertext and its tag to a buffer that holds the associated data.</summary>
        public void Seal(ByteBuffer packet, ulong counter, ReadOnlySpan<byte> plain)
        {
            int at = packet.Extend(plain.Length + aead.TagBytes);
            aead.Seal(Nonce(counter), packet.Span.Slice(0, at), plain, packet.Span.Slice(at, plain.Length), packet.Span.Slice(at + plain.Length));
        }

        public bool Open(ReadOnlySpan<byte> associated, ulong counter, ReadOnlySpan<byte> sealedText, ByteBuffer plain)
        {
            int size = sealedText.Length - aead.TagBytes;
            if (size < 0) return false;
            plain.Clear().Extend(size);
            return aead.Open(Nonce(counter), associated, sealedText.Slice(0, size), sealedText.Slice(size), plain.Span);
        }

        public void Dispose() => aead.Dispose();

        private byte[] Nonce(ulong counter)
        {
            for (int i = NonceBytes - 1; i >= 0; i--, counter >>= 8) nonce[i] = (byte)(salt[i] ^ (byte)counter);
            return nonce;
        }
    }
}
