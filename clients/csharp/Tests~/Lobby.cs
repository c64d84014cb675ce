using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using TrialGame;

namespace Tickwire.Tests
{
    /// <summary>Uses a lobby as a game would, and prints what happens.</summary>
    internal static class Lobby
    {
        public static void Visit(string url, string fingerprint)
        {
            var lobby = new LobbyClient(url, fingerprint);
            Ticket ticket = lobby.CreateAsync(new RoomRequest { Seats = 2, Settings = "{\"Laps\": 5}", Properties = { ["name"] = "\"é\\" } }).Result;
            RoomInfo room = lobby.ListAsync().Result.Rooms.Single(r => r.Id == ticket.Room);
            Console.WriteLine($"listed {Json.Quote(room.Properties["name"])} with {room.Seats} seats, {room.State}");

            TrialClient first = new TrialClient(), friend = new TrialClient(), watcher = new TrialClient();
            ticket.Join(first);
            lobby.JoinAsync(new RoomRequest { Code = ticket.Code }).Result.Join(friend, udp: false);
            void Until(Func<bool> done)
            {
                for (; !done(); Thread.Sleep(1000 / first.TickRate))
                {
                    first.Step();
                    friend.Step();
                    watcher.Step();
                }
            }
            Until(() => first.Pawn.All.Count() == 2 && friend.Pawn.All.Count() == 2);
            Console.WriteLine($"met for {friend.Settings.Laps} laps");

            Ticket watching = lobby.JoinAsync(new RoomRequest { Room = ticket.Room, Spectator = true }).Result;
            Throws<InvalidOperationException>(() => watching.Join(first));
            Check.Equal((ticket.Tokens[0], false), (first.Config.Token, first.Config.Spectator), "the token and role of a client that is connected");
            watching.Join(watcher);
            Until(() => watcher.Pawn.All.Count() == 2 || watcher.Disconnected != null);
            Console.WriteLine(watcher.Disconnected?.ToString() ?? "watched");

            foreach (Action<string>? log in new Action<string>?[] { null, _ => throw new InvalidOperationException("the log is broken") })
            {
                int ticks = 0;
                void Fail() => throw new InvalidOperationException($"tick {++ticks}");
                // Each client logs a kind of fault only once in a while, so each log gets a client.
                TrialClient client = log == null ? friend : watcher;
                client.Config.Log = log;
                client.OnTick += Fail;
                Until(() => ticks >= 2 || client.Disconnected != null);
                client.OnTick -= Fail;
                Console.WriteLine($"played on: {client.IsConnected}");
            }

            Throws<ArgumentException>(() => lobby.CreateAsync(new RoomRequest { Settings = "{Laps" }));
            Refused(lobby.JoinAsync(new RoomRequest { Code = ticket.Code }));
            Refused(lobby.JoinAsync(new RoomRequest { Room = "nowhere" }));
            Refused(new LobbyClient(url, new string('0', 64)).ListAsync());
            Refused(new LobbyClient(url).ListAsync());

            first.OnDisconnect += why => Ticket.Moved(why)?.Join(first);
            first.SendChat("move");
            Until(() => first.Settings.Laps != 5 && first.Pawn.Mine.One != null);
            Console.WriteLine($"moved for {first.Settings.Laps} laps, with {first.Pawn.All.Count()} pawn");
        }

        private static void Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T e)
            {
                Console.WriteLine(e.Message);
            }
        }

        private static void Refused(Task request)
        {
            try
            {
                request.GetAwaiter().GetResult();
            }
            catch (LobbyException e)
            {
                Console.WriteLine($"refused with {e.Status}{(e.Message.Contains("certificate") ? " for its certificate" : "")}");
            }
        }
    }
}
