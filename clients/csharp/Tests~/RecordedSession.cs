using System;
using System.IO;
using System.Linq;

namespace Tickwire.Tests
{
    /// <summary>Plays the server's side of a recorded session of revision 1, and prints the calls that it hears.</summary>
    internal static class RecordedSession
    {
        public static void Play(string path)
        {
            var client = new ParadeGame.ParadeClient();
            void Heard(string method, object args, uint entity, uint from) => Console.WriteLine($"{method} {JsonValues.Show(args)} on {entity} from {from}");
            client.TargetPaid += (call, n) => Heard("Paid", n, call.Entity.NetId, call.From);
            client.RpcWave += (call, text) => Heard("Wave", text, call.Entity.NetId, call.From);
            client.RpcCheer += (call, n) => Heard("Cheer", n, call.Entity.NetId, call.From);
            client.OnChat += (call, text) => Heard("Chat", text, 0, call.From);
            client.Price.Handle(item => 3);
            var connection = new FakeConnection();
            client.Connect(connection);
            foreach (Json step in Json.Parse(File.ReadAllText(path))["down"].Items)
            {
                connection.Deliver(step["datagrams"].Items.Prepend(step["stream"]).Select(hex => Check.Bytes(hex.Text)).ToArray());
                client.Step();
            }
            Console.WriteLine($"{client.Disconnected?.Reason}, converged {client.Converged}");
        }
    }
}
