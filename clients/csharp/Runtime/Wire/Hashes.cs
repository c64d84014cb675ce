using System;
using System.Security.Cryptography;

namespace Tickwire
{
    internal static class Hashes
    {
        private static readonly uint[] CrcTable = MakeCrcTable();

        public static string Hex(ReadOnlySpan<byte> bytes) => BitConverter.ToString(bytes.ToArray()).Replace("-", "").ToLowerInvariant();

        /// <summary>Returns the first bytes of the SHA-256, in hexadecimal.</summary>
        public static string Sha256(ReadOnlySpan<byte> bytes, int length)
        {
            using var sha = SHA256.Create();
            return Hex(sha.ComputeHash(bytes.ToArray()).AsSpan(0, length));
        }

        public static uint Crc32(Span<byte> bytes)
        {
            uint crc = uint.MaxValue;
            foreach (byte b in bytes) crc = CrcTable[(byte)crc ^ b] ^ crc >> 8;
            return ~crc;
        }

        private static uint[] MakeCrcTable()
        {
            var table = new uint[256];
            for (uint i = 0; i < table.Length; i++)
            {
                uint crc = i;
                for (int bit = 0; bit < 8; bit++) crc = (crc & 1) != 0 ? 0xedb88320 ^ crc >> 1 : crc >> 1;
                table[i] = crc;
            }
            return table;
        }
    }
}
