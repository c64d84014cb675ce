using System;
using System.Linq;
using HouseGame;
using Samples;
using SiegeGame;

namespace Tickwire.Tests
{
    internal static class Levels
    {
        /// <summary>Runs off the keep's upper floor, and says what it sees on the way.</summary>
        public static int PlaySiege(string[] args)
        {
            var client = new SiegeClient();
            client.Player.Predicts = false;
            client.Keep.OnStartClient += keep => Console.WriteLine($"level: {SiegeClient.KeepLevelHash}");
            bool upstairs = false, landed = false;
            client.OnTick += () =>
            {
                if (client.Player.Mine.One is not SiegeEntity me) return;
                Vec3 at = me.DrawnTransform.Position;
                upstairs |= at.Y > 4;
                // Jumping clears the parapet.
                me.SetAct(new Act { Z = -1, Jump = upstairs && at.Y > 4 && client.Tick % 2 == 0, Aim = at + new Vec3(0, 0, -1) });
                if (landed || !upstairs || at.Y > 1 || !me.Character.Grounded) return;
                landed = true;
                Console.WriteLine($"landed among {client.Monster.All.Count()} monsters");
            };
            return ConsoleGame.Play(client, args);
        }

        public static int VisitHouse(string[] args) => ConsoleGame.Play(new HouseClient(), args);
    }
}
