using System;
using System.Globalization;
using System.Linq;

namespace Tickwire.Tests
{
    internal static class Program
    {
        public static int Main(string[] args)
        {
            CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            string[] rest = args.Skip(1).ToArray();
            switch (args[0])
            {
                case "arena": return Samples.ArenaBot.Main(rest);
                case "tag": return Samples.TagPlayer.Main(rest);
                case "siege": return Levels.PlaySiege(rest);
                case "house": return Levels.VisitHouse(rest);
                case "values": Golden.Values(rest[0]); break;
                case "sections": Golden.Sections(rest[0]); break;
                case "packed": Golden.Packed(rest[0]); break;
                case "patch": Golden.Patch(rest[0]); break;
                case "motion": Golden.Motion(rest[0]); break;
                case "lane": GoldenLane.Packets(rest[0]); break;
                case "sframe": GoldenLane.Vectors(rest[0]); break;
                case "session": RecordedSession.Play(rest[0]); break;
                case "names": Names.List(); break;
                case "lobby": Lobby.Visit(rest[0], rest[1]); break;
                default: new Puppet().Serve(); break;
            }
            return 0;
        }
    }

    internal static class Check
    {
        public static void Equal<T>(T expected, T actual, string what)
        {
            if (!Equals(expected, actual)) throw new InvalidOperationException($"{what}: expected {expected}, but got {actual}");
        }

        public static void Refused(Action action, string what)
        {
            try
            {
                action();
            }
            catch (WireException)
            {
                return;
            }
            throw new InvalidOperationException($"{what}: it was not refused");
        }

        public static byte[] Bytes(string hex) => Enumerable.Range(0, hex.Length / 2).Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16)).ToArray();
    }
}
