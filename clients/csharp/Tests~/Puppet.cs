using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text;
using TrialGame;

namespace Tickwire.Tests
{
    /// <summary>
    /// A player that a Go test commands over standard input, a line at a time. It answers with lines that start with
    /// E for an event, S and D for stream bytes and a datagram, C for the close, and last = for the result.
    /// </summary>
    internal sealed class Puppet
    {
        private readonly StringBuilder output = new StringBuilder();
        private readonly List<byte[][]> received = new List<byte[][]>();
        private readonly List<long> stepTimes = new List<long>();
        private readonly Player player;
        /// <summary>The player's client, unless the tag sample's has taken its place.</summary>
        private NetworkClient stepped;
        private FakeConnection? pipe;
        private WebSocketConnection? socket;
        private long allocated;

        public Puppet()
        {
            player = new Player(Say);
            stepped = player.Client;
        }

        private TrialClient Client => player.Client;

        public void Serve()
        {
            using var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8, false, 1 << 16);
            using Stream stdout = Console.OpenStandardOutput();
            while (input.ReadLine() is string line)
            {
                string[] words = line.Split(' ');
                object? result = Connection(words) ?? Action(words) ?? Question(words);
                if (pipe != null) Drain(pipe);
                stdout.Write(Encoding.UTF8.GetBytes(output.Append($"={result}\n").ToString()));
                output.Clear();
            }
        }

        private static string Show(Vec3 v) => $"{v.X:G9} {v.Y:G9} {v.Z:G9}";

        private void Say(string text) => output.Append('E').Append(text.Split('\n')[0]).Append('\n');

        private void Drain(FakeConnection from)
        {
            if (from.SentStream.Length > 0) output.Append($"S{Convert.ToBase64String(from.SentStream.Span)}\n");
            for (Reader r = from.SentDatagrams.Read(); r.More;) output.Append($"D{Convert.ToBase64String(r.Sized().Rest)}\n");
            if (from.IsClosed) output.Append("C\n");
            from.SentStream.Clear();
            from.SentDatagrams.Clear();
        }

        private TrialEntity Entity(string id) => Client.Find(uint.Parse(id)) ?? throw new InvalidOperationException($"there is no entity {id}");

        private object? Connection(string[] w)
        {
            switch (w[0])
            {
                case "tag":
                    Console.SetOut(TextWriter.Null);
                    stepped = Samples.TagPlayer.NewClient();
                    break;
                case "connect": stepped.Connect(pipe = new FakeConnection()); break;
                case "resume": Client.Resume(pipe = new FakeConnection()); break;
                case "dial": Client.Connect(socket = new WebSocketConnection(w[1], w[2])); break;
                case "redial": Client.Resume(socket = new WebSocketConnection(w[1], w[2])); break;
                case "end": pipe!.Ended = new Disconnect(w[1], ""); break;
                case "leave": Client.Disconnect(); break;
                case "view-margin": Client.Config.ViewMargin = TimeSpan.FromMilliseconds(int.Parse(w[1])); break;
                case "spectate": Client.Config.Spectator = true; break;
                case "advance": Client.Advance(double.Parse(w[1]) * Client.DeltaTime); break;
                case "step": Step(w.Skip(1).Select(Convert.FromBase64String).ToArray()); break;
                case "spoil": return Spoiler.Run(received, int.Parse(w[1]), int.Parse(w[2]));
                case "spoil-records": return Spoiler.RunRecords(int.Parse(w[1]));
                default: return null;
            }
            return "";
        }

        private void Step(byte[][] arrived)
        {
            pipe?.Deliver(arrived);
            received.Add(arrived);
            (long bytes, long start) = (GC.GetAllocatedBytesForCurrentThread(), Stopwatch.GetTimestamp());
            stepped.Step();
            long took = Stopwatch.GetTimestamp() - start;
            allocated += GC.GetAllocatedBytesForCurrentThread() - bytes;
            stepTimes.Add(took);
        }

        private object? Action(string[] w)
        {
            switch (w[0])
            {
                case "busy": return player.Busy = bool.Parse(w[1]);
                case "quiet": return player.Quiet = true;
                case "drift": return player.Drift = float.Parse(w[1]);
                case "load-slowly": return player.LoadsSlowly = true;
                case "loaded": player.Loaded!(); return "";
                case "move":
                    var move = new Move { X = float.Parse(w[1]), Z = float.Parse(w[2]), Fire = w.Contains("fire"), Ride = w.Contains("ride") };
                    (move.Buttons.Jump, move.Buttons.Duck) = (w.Contains("jump"), w.Contains("duck"));
                    return player.Move = move;
                case "still": player.Move = null; return "";
                case "place": return Entity(w[1]).Position.X = float.Parse(w[2]);
                case "face": return Entity(w[1]).Emote.Face = byte.Parse(w[2]);
                case "note": return (Entity(w[1]).Emote.Note = new string('n', int.Parse(w[2]))).Length;
                case "aim": return Entity(w[1]).CmdAim(bool.Parse(w[2])) && Client.Stance.Assume(Entity(w[1]), bool.Parse(w[2]));
                case "hit": return Entity(w[1]).CmdHit(long.Parse(w[2]), new Vec3(1, 2, 3));
                case "shoot": return Entity(w[1]).CmdHit(0, Entity(w[2]).DrawnTransform.Position);
                case "nudge": return Entity(w[1]).CmdNudge();
                case "chat": return Client.SendChat(w[1]);
                case "wave": return Entity(w[1]).RelayWave(Target(w[2]), w[2]);
                case "price": return Client.Price.Ask(w[1], int.Parse(w[2]), reply => Say($"price of {w[1]}: {reply}"));
                case "echo":
                    byte[] sent = Enumerable.Range(0, int.Parse(w[1])).Select(i => (byte)(i % 251)).ToArray();
                    return Client.Echo.Ask(new EchoArgs { Bytes = sent }, 1000, reply => Say($"echoed {reply.Ok && reply.Value.Bytes.SequenceEqual(sent)}"));
                case "own": return Entity(w[1]).RequestOwnership(granted => Say($"granted {granted}"));
                case "disown": return Entity(w[1]).ReleaseOwnership();
                case "take": return Entity(w[1]).TakeControl(won => Say($"won {won}"));
                case "release": return Entity(w[1]).ReleaseControl();
                case "group": return bool.Parse(w[2]) ? Client.JoinGroup(uint.Parse(w[1])) : Client.LeaveGroup(uint.Parse(w[1]));
                default: return null;
            }
        }

        private static RelayTarget Target(string name) => name switch
        {
            "all" => RelayTarget.All,
            "via" => RelayTarget.AllViaServer,
            "others" => RelayTarget.Others,
            "owner" => RelayTarget.Owner,
            "rest" => RelayTarget.AllButOwner,
            "master" => RelayTarget.Master,
            _ => RelayTarget.Peers(uint.Parse(name)),
        };

        private object Question(string[] w)
        {
            switch (w[0])
            {
                case "ready": return Client.ViewProgress == 1;
                case "converged": return stepped.Converged;
                case "can-resume": return Client.CanResume;
                case "udp": return socket!.OnUdp;
                case "gone": return socket!.Closed.IsCompleted;
                case "pings": return player.Pings;
                case "predicted": return stepped.Stats.PredictedTicks;
                case "corrections": return stepped.Stats.Corrections;
                case "exact": return Client.Stats.ExactStates;
                case "faults": return Client.Stats.Faults;
                case "has": return Client.Find(uint.Parse(w[1])) != null;
                case "at": return Show(Entity(w[1]).Position);
                case "drawn": return Show(Entity(w[1]).DrawnTransform.Position);
                case "parent": return Entity(w[1]).Parent?.NetId ?? 0;
                case "local": return Show(Entity(w[1]).LocalTransform.Position);
                case "zeal": return Entity(w[1]).HasZeal ? Entity(w[1]).Zeal.Level : -1;
                case "heat": return Client.Heat.Drawn(Entity(w[1]));
                case "jumps": return Entity(w[1]).Fuel.Jumps;
                case "face-of": return Entity(w[1]).Emote.Face;
                case "aiming": return Entity(w[1]).Stance;
                case "secret": return Entity(w[1]).HasSecret;
                case "rockets": return string.Join(",", Client.Rocket.All.Select(rocket => rocket.NetId));
                case "bag":
                    Bag bag = Entity(w[1]).Bag;
                    return $"[{string.Join(" ", bag.Slots)}] [{string.Join(" ", bag.Log)}] {bag.Stock.Sum(entry => entry.Value.Count)}";
                case "drones": return string.Join(";", Client.Drone.All.Select(Describe));
                case "allocated":
                    long bytes = allocated;
                    allocated = 0;
                    return bytes;
                case "median-step":
                    long median = stepTimes.OrderBy(t => t).ElementAt(stepTimes.Count / 2);
                    stepTimes.Clear();
                    return (long)(median * 1e9 / Stopwatch.Frequency);
                default: throw new InvalidOperationException($"there is no command {w[0]}");
            }
        }

        private static string Describe(TrialEntity drone)
        {
            (NetTransform t, Gauges g) = (drone.LatestTransform, drone.Gauges);
            return $"{drone.NetId} {drone.StateTick} {Show(t.Position)} {t.Rotation.X} {t.Rotation.Y} {t.Rotation.Z} {t.Rotation.W} "
                + $"{g.Small} {g.Wide} {g.Signed} {g.Huge} {g.Plain:G9} {g.Fine:G17} {Show(g.Speed)} {Show(g.Aim)}";
        }
    }
}
