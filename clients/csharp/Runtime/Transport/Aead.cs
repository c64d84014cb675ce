using System;
using System.Buffers.Binary;
using System.Security.Cryptography;

namespace Tickwire
{
    internal abstract class Aead : IDisposable
    {
        public abstract int TagBytes { get; }

        public abstract void Seal(byte[] nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> plain, Span<byte> cipher, Span<byte> tag);

        public abstract bool Open(byte[] nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> cipher, ReadOnlySpan<byte> tag, Span<byte> plain);

        public abstract void Dispose();
    }

    internal sealed class GcmAead : Aead
    {
        private readonly AesGcm gcm;

        public GcmAead(byte[] key) => gcm = new AesGcm(key);

        public override int TagBytes => 16;

        /// <summary>Mono, and so Unity, has the class but throws from it.</summary>
        public static bool IsSupported()
        {
            try
            {
                using var probe = new GcmAead(new byte[16]);
                probe.Seal(new byte[12], default, new byte[1], new byte[1], new byte[16]);
                return true;
            }
            catch (Exception e) when (e is NotSupportedException or NotImplementedException or CryptographicException)
            {
                return false;
            }
        }

        public override void Seal(byte[] nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> plain, Span<byte> cipher, Span<byte> tag) =>
            gcm.Encrypt(nonce, plain, cipher, tag, associated);

        public override bool Open(byte[] nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> cipher, ReadOnlySpan<byte> tag, Span<byte> plain)
        {
            try
            {
                gcm.Decrypt(nonce, cipher, tag, plain, associated);
                return true;
            }
            catch (CryptographicException)
            {
                return false;
            }
        }

        public override void Dispose() => gcm.Dispose();
    }

    /// <summary>AES-128-CTR and then HMAC-SHA256, as in section 4.5.1 of RFC 9605.</summary>
    internal sealed class CtrHmacAead : Aead
    {
        private const int Block = 16;

        private readonly Aes aes = Aes.Create();
        private readonly ICryptoTransform encryptor;
        private readonly HMACSHA256 hmac;
        private readonly ByteBuffer counters = new ByteBuffer(), keyStream = new ByteBuffer(), signed = new ByteBuffer();
        private readonly byte[] mac = new byte[32];

        public CtrHmacAead(byte[] key)
        {
            (aes.Mode, aes.Padding, aes.Key) = (CipherMode.ECB, PaddingMode.None, key.AsSpan(0, Block).ToArray());
            encryptor = aes.CreateEncryptor();
            hmac = new HMACSHA256(key.AsSpan(Block).ToArray());
        }

        public override int TagBytes => 10;

        public override void Seal(byte[] nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> plain, Span<byte> cipher, Span<byte> tag)
        {
            Xor(nonce, plain, cipher);
            Sign(nonce, associated, cipher).CopyTo(tag);
        }

        public override bool Open(byte[] nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> cipher, ReadOnlySpan<byte> tag, Span<byte> plain)
        {
            if (!CryptographicOperations.FixedTimeEquals(Sign(nonce, associated, cipher), tag)) return false;
            Xor(nonce, cipher, plain);
            return true;
        }

        public override void Dispose()
        {
            encryptor.Dispose();
            aes.Dispose();
            hmac.Dispose();
        }

        private void Xor(byte[] nonce, ReadOnlySpan<byte> from, Span<byte> to)
        {
            if (from.IsEmpty) return;
            counters.Clear();
            for (uint block = 0; counters.Length < from.Length; block++)
            {
                counters.Bytes(nonce);
                counters.Fixed(BinaryPrimitives.ReverseEndianness(block), 4);
            }
            keyStream.Clear().Extend(counters.Length);
            encryptor.TransformBlock(counters.Data, 0, counters.Length, keyStream.Data, 0);
            from.CopyTo(to);
            for (int i = 0; i < from.Length; i++) to[i] ^= keyStream.Data[i];
        }

        private ReadOnlySpan<byte> Sign(byte[] nonce, ReadOnlySpan<byte> associated, ReadOnlySpan<byte> cipher)
        {
            signed.Clear().Fixed(BinaryPrimitives.ReverseEndianness((ulong)associated.Length), 8);
            signed.Fixed(BinaryPrimitives.ReverseEndianness((ulong)cipher.Length), 8);
            signed.Fixed(BinaryPrimitives.ReverseEndianness((ulong)TagBytes), 8);
            signed.Bytes(nonce);
            signed.Bytes(associated);
            signed.Bytes(cipher);
            hmac.TryComputeHash(signed.Span, mac, out _);
            return mac.AsSpan(0, TagBytes);
        }
    }
}
