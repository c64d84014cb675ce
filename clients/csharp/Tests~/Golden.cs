using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Tickwire.Tests
{
    /// <summary>Checks the library against the samples that pin the wire. Each prints how many it has passed.</summary>
    internal static class Golden
    {
        public static void Values(string path)
        {
            IReadOnlyList<Json> samples = Json.Parse(File.ReadAllText(path)).Items;
            int passed = 0;
            foreach (Json sample in samples)
            {
                var type = new WireType(sample["type"]);
                (string what, string hex) = (sample.Source, sample["bytes"].Text);
                if (!sample["bytes"].Exists)
                {
                    try
                    {
                        Encode(type, sample["value"]);
                    }
                    catch (Exception e) when (e is WireException or OverflowException or FormatException)
                    {
                        // The last two are for a value that C#'s type cannot hold in the first place.
                        passed++;
                        continue;
                    }
                    throw new InvalidOperationException($"{what}: it was encoded");
                }
                var bytes = new Reader(Check.Bytes(hex));
                if (!sample["decoded"].Exists)
                {
                    Check.Refused(() => type.Check(bytes), what);
                }
                else
                {
                    type.Check(bytes);
                    if (sample["value"].Exists) Check.Equal(hex, Encode(type, sample["value"]), what);
                    Check.Equal(hex, Encode(type, sample["decoded"]), what);
                    var codec = JsonValues.Codec(type);
                    Check.Equal(JsonValues.Show(JsonValues.From(type, sample["decoded"])), JsonValues.Show(codec.Read(ref bytes, type)), what);
                }
                passed++;
            }
            Console.WriteLine($"{passed} of {samples.Count}");
        }

        public static void Sections(string path)
        {
            Json file = Json.Parse(File.ReadAllText(path));
            var tag = (Tag)file["tag"].Number;
            foreach (Json sample in file["valid"].Items)
            {
                string expected = string.Join(" ", sample["items"].Items.SelectMany(item => item.Members.Values.Select(v => v.Text)));
                Check.Equal(expected, Section(tag, sample["hex"].Text), sample["about"].Text);
            }
            foreach (Json sample in file["malformed"].Items) Check.Refused(() => Section(tag, sample["hex"].Text), sample["about"].Text);
            Console.WriteLine($"{file["valid"].Items.Count} valid, {file["malformed"].Items.Count} malformed");
        }

        /// <summary>Reads the server's sample. The client's is taken apart here, and the library must put it together again.</summary>
        public static void Packed(string folder)
        {
            var frame = new Frame();
            frame.ReadDatagram(new Reader(File.ReadAllBytes(folder + "/packed_server.bin")), 2);
            FrameHeader h = frame.Header;
            Console.Write($"seq {h.Seq} stamp {h.Stamp} gate {h.Gate} seen {h.Seen} ack {h.Ack} missing {h.Missing} ");
            Console.WriteLine($"timing {frame.Timing} state {Hashes.Hex(frame[Tag.State].Rest)}");

            byte[] sample = File.ReadAllBytes(folder + "/packed.bin");
            var bits = new BitReader(new Reader(sample));
            var datagram = new Datagram { Clocked = bits.Bits(2) == 1, Header = FrameHeader.Unpack(ref bits) };
            datagram.Tick = (uint)(datagram.Header.Stamp + bits.Signed(4));
            datagram.Lag = (uint)bits.Golomb(8);
            datagram.Header.Seen = (uint)(datagram.Tick + bits.Signed(4));
            uint id = 0;
            while (bits.Bit())
            {
                id = (uint)bits.Golomb(5);
                (int input, int count, bool regular) = ((int)bits.Golomb(0), (int)bits.Golomb(2), bits.Bit());
                datagram.Tracks.Add((id, input, count));
                for (var entry = new InputEntry { Tick = datagram.Tick - (uint)count, Lag = datagram.Lag }; count > 0; count--)
                {
                    bool repeat = bits.Bit();
                    entry.Tick += 1 + (regular ? 0 : (uint)bits.Signed(0));
                    entry.Lag += regular ? 0 : (uint)bits.Signed(0);
                    if (!repeat) entry.Bytes = new Reader(new byte[entry.Bytes.Left + bits.Signed(0)]);
                    for (int i = 0; !repeat && i < entry.Bytes.Left; i++) entry.Bytes.Data![i] = (byte)bits.Bits(8);
                    datagram.Entries.Add(entry);
                }
            }
            while (bits.Bit()) datagram.Checks.Add((id += (uint)bits.Signed(0), (ushort)bits.Bits(16)));
            for (Reader rest = bits.Rest; rest.More;) ((Tag)rest.Byte() == Tag.Writes ? datagram.Writes : datagram.Calls).Bytes(rest.Sized().Rest);
            var again = new ByteBuffer();
            datagram.Write(again, 2);
            Check.Equal(Hashes.Hex(sample), Hashes.Hex(again.Span), "the client's datagram");
            Console.WriteLine($"{datagram.Tracks.Count} tracks, {datagram.Entries.Count} entries, {datagram.Checks.Count} checks");
        }

        public static void Patch(string path)
        {
            var type = new WireType(Json.Parse(@"{'kind':'struct','fields':[
        {'name':'Slots','type':{'kind':'array','len':8,'elem':{'kind':'uint16'}}},
        {'name':'Log','type':{'kind':'slice','len':1024,'elem':{'kind':'string','len':1024}}},
        {'name':'Stock','type':{'kind':'map','len':1024,'key':{'kind':'string','len':1024},'elem':{'kind':'struct','fields':[
            {'name':'Count','type':{'kind':'uint32'}},{'name':'Price','type':{'kind':'uint32'}}]}}}]}".Replace('\'', '"')));
            string[] lines = File.ReadAllLines(path);
            string Apply(int line, uint held)
            {
                var patch = new Reader(Check.Bytes(lines[4]));
                Reader result = new Patcher().Apply(type, Check.Bytes(lines[line]), ref patch, 5, held);
                patch.Finish();
                return Hashes.Hex(result.Rest);
            }
            for (uint held = 2; held <= 5; held++) Check.Equal(lines[3], Apply((int)held - 2, held), $"the patch on tick {held}");
            Check.Refused(() => Apply(0, 1), "the patch on tick 1");
            Console.WriteLine("fits ticks 2 to 5");
        }

        /// <summary>Lists the items. The samples come without their baselines, so only a whole Transform can be given.</summary>
        public static void Motion(string path)
        {
            var item = new MotionReader();
            for (item.Start(new Reader(Check.Bytes(File.ReadAllText(path).Trim()))); item.Next();)
            {
                Console.Write($"{item.Id} from {item.Newer},{item.Older}");
                if (item.Newer == 0 && item.Resolve(default, default) is var s) Console.Write($" at {s.X},{s.Y},{s.Z} {s.Rotation:x8}");
                foreach (MotionNumber n in item.Numbers.Take(item.NumberCount)) Console.Write($" part {n.Part}/{n.Baselines}={n.X}{(n.Vector ? $",{n.Y},{n.Z}" : "")}");
                Console.WriteLine();
            }
        }

        private static string Encode(WireType type, Json value)
        {
            var w = new ByteBuffer();
            JsonValues.Codec(type).Write(w, type, JsonValues.From(type, value));
            return Hashes.Hex(w.Span);
        }

        private static string Section(Tag tag, string hex)
        {
            var commit = new ByteBuffer();
            commit.Fixed(1, 2);
            commit.Section(tag, Check.Bytes(hex));
            var frame = new Frame();
            frame.ReadCommit(commit.Read());
            if (tag == Tag.Remaining) return $"{frame.Number(tag)}";
            var items = new List<string>();
            for (Reader r = frame[tag]; r.More;)
            {
                // A client sends Checks only packed, so just the numbers of this form are the library's.
                if (tag == Tag.Checks) items.Add($"{r.UInt32()} {r.Fixed(2)}");
                else if (tag == Tag.Exact && EntityItem.Exact(ref r) is var exact) items.Add($"{exact.Id} {Hashes.Hex(exact.Bytes.Rest)}");
                else if (EntityItem.Corner(ref r) is var corner) items.Add($"{corner.Id} {corner.Back} {Hashes.Hex(corner.Bytes.Rest)}");
            }
            return string.Join(" ", items);
        }
    }
}
