using System;
using System.Diagnostics;
using System.Threading;
using Tickwire;

namespace Samples
{
    /// <summary>The frame loop of a program with no engine around it.</summary>
    public static class ConsoleGame
    {
        /// <summary>Plays until the connection ends, and returns the program's exit status.</summary>
        public static int Play(NetworkClient client, string[] args)
        {
            WebSocketConnection connection;
            try
            {
                if (args.Length is not (1 or 2)) throw new ArgumentException("give the server's --ws address and, if it is self-signed, its fingerprint");
                connection = new WebSocketConnection(args[0], args.Length > 1 ? args[1] : null);
            }
            catch (ArgumentException e)
            {
                Console.Error.WriteLine(e.Message);
                return 2;
            }
            client.Connect(connection);

            bool onUdp = false;
            var clock = Stopwatch.StartNew();
            for (double last = 0; client.Disconnected == null; Thread.Sleep(4))
            {
                if (onUdp != connection.OnUdp) Console.WriteLine(connection.OnUdp ? "datagrams: UDP" : "datagrams: WebSocket");
                onUdp = connection.OnUdp;
                double now = clock.Elapsed.TotalSeconds;
                client.Advance(now - last);
                last = now;
            }
            connection.Closed.Wait();

            Console.WriteLine(client.Disconnected);
            Console.WriteLine($"prediction: {client.Stats.PredictedTicks} ticks, {client.Stats.Corrections} corrections");
            Console.WriteLine($"converged: {(client.Converged ? "yes" : "no")}");
            return client.Converged ? 0 : 1;
        }
    }
}
