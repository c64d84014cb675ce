using System;
using System.IO;
using System.Linq;
using System.Security.Cryptography;

namespace Tickwire.Tests
{
    internal static class GoldenLane
    {
        public static void Packets(string path)
        {
            int passed = 0;
            foreach (string line in File.ReadAllLines(path).Where(line => line[0] != '#'))
            {
                string[] f = line.Split(' ');
                (var suite, bool up, ulong counter, byte[] packet) = ((Suite)int.Parse(f[0]), f[1] == "up", ulong.Parse(f[2]), Check.Bytes(f[4]));
                if (!Has(suite)) continue;
                using var keys = new LaneKeys(suite, Enumerable.Repeat(up ? (byte)0xaa : (byte)0xbb, 32).ToArray(), up ? 16909060u : (uint?)null);
                var made = new ByteBuffer();
                keys.Seal(made, counter, Check.Bytes(f[3]));
                Check.Equal(f[4], Hashes.Hex(made.Span), line);
                for (int i = 0; i < packet.Length; i++)
                {
                    packet[i] ^= 1;
                    Check.Equal(false, keys.Open(new Reader(packet), made, out _), $"{line}, changed at {i}");
                    packet[i] ^= 1;
                    Check.Equal(false, keys.Open(new Reader(packet, 0, i), made, out _), $"{line}, cut at {i}");
                }
                Check.Equal(true, keys.Open(new Reader(packet), made, out ulong opened), line);
                Check.Equal((f[3], counter), (Hashes.Hex(made.Span), opened), line);
                Check.Equal(false, keys.Open(new Reader(packet), made, out _), $"{line}, replayed");
                passed++;
            }
            Console.WriteLine($"{passed} packets");
        }

        /// <summary>Checks the vectors of RFC 9605.</summary>
        public static void Vectors(string path)
        {
            Json file = Json.Parse(File.ReadAllText(path));
            var made = new ByteBuffer();
            foreach (Json v in file["header"].Items)
            {
                (ulong, ulong) header = (ulong.Parse(v["kid"].Text), ulong.Parse(v["ctr"].Text));
                SFrameHeader.Write(made.Clear(), header.Item1, header.Item2);
                Check.Equal(v["encoded"].Text, Hashes.Hex(made.Span), v.Source);
                Reader r = made.Read();
                Check.Equal((true, header), (SFrameHeader.TryRead(ref r, out ulong keyId, out ulong counter), (keyId, counter)), v.Source);
            }
            int passed = 0;
            foreach (Json v in file["sframe"].Items.Where(v => Has((Suite)v["cipher_suite"].Number)))
            {
                using var key = new SFrameKey((Suite)v["cipher_suite"].Number, Check.Bytes(v["base_key"].Text), ulong.Parse(v["kid"].Text));
                made.Set(Check.Bytes(v["aad"].Text));
                key.Seal(made, ulong.Parse(v["ctr"].Text), Check.Bytes(v["pt"].Text));
                Check.Equal(v["ct"].Text, Hashes.Hex(made.Span).Replace(v["metadata"].Text, ""), v.Source);
                passed++;
            }
            Console.WriteLine($"{file["header"].Items.Count} headers, {passed} suites");
        }

        private static bool Has(Suite suite) => suite == Suite.AesCtrHmac || (suite == Suite.AesGcm && GcmAead.IsSupported());
    }
}
