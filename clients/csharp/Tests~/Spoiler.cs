using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickwire.Tests
{
    /// <summary>Plays what a client received again, to new clients, with some of it spoiled.</summary>
    internal static class Spoiler
    {
        /// <summary>Returns how many runs ended for each reason. An exception or a run that does not end is a failure.</summary>
        public static string Run(List<byte[][]> steps, int firstSeed, int runs)
        {
            var endings = new SortedDictionary<string, int>();
            for (int seed = firstSeed; seed < firstSeed + runs; seed++)
            {
                try
                {
                    string reason = Play(steps, new Random(seed));
                    endings[reason] = endings.GetValueOrDefault(reason) + 1;
                }
                catch (Exception e)
                {
                    throw new InvalidOperationException($"seed {seed}", e);
                }
            }
            return string.Join(" ", endings.Select(e => $"{e.Key}={e.Value}"));
        }

        /// <summary>Feeds spoiled messages to the WebSocket's records, and returns how many were refused.</summary>
        public static int RunRecords(int runs)
        {
            byte[] message = Check.Bytes("0003010203" + "01020405" + "020100" + "030107" + "0609676f6f646279652078" + "080101" + "630100" + "0500");
            new Records().Take(new Reader(message));
            int refused = 0;
            for (int seed = 0; seed < runs; seed++)
            {
                try
                {
                    new Records().Take(new Reader(Spoil(message, new Random(seed))));
                }
                catch (WireException)
                {
                    refused++;
                }
            }
            return refused;
        }

        private static string Play(List<byte[][]> steps, Random random)
        {
            var player = new Player(_ => { });
            var connection = new FakeConnection();
            player.Client.Config.Log = _ => { };
            player.Client.Connect(connection);
            player.Busy = true;
            int from = random.Next(8) == 0 ? 0 : random.Next(steps.Count);
            foreach ((byte[][] step, int i) in steps.Select((step, i) => (step, i)))
            {
                connection.Deliver(step.Select(bytes => i >= from && bytes.Length > 0 && random.Next(4) == 0 ? Spoil(bytes, random) : bytes).ToArray());
                player.Client.Step();
            }
            for (int i = 0; i < 11 * 240 && player.Client.Disconnected == null; i++) player.Client.Step();
            if (!connection.IsClosed) throw new InvalidOperationException("the connection was left open");
            return player.Client.Disconnected!.Reason is var reason && reason is "malformed" or "timed_out" or "match_ended" ? reason : "other";
        }

        private static byte[] Spoil(byte[] whole, Random random)
        {
            byte[] bytes = whole.ToArray();
            // The headers are short, and deserve as many blows as the rest.
            int at = random.Next(random.Next(2) == 0 ? bytes.Length : Math.Min(bytes.Length, 12));
            switch (random.Next(4))
            {
                case 0: return bytes.Take(Math.Max(1, at)).ToArray();
                case 1: bytes[at] ^= (byte)(1 << random.Next(8)); break;
                case 2: bytes[at] = (byte)random.Next(256); break;
                default: bytes.AsSpan(at, Math.Min(bytes.Length - at, random.Next(1, 6))).Fill(random.Next(2) == 0 ? (byte)0 : (byte)0xff); break;
            }
            return bytes;
        }
    }
}
